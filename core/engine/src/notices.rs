//! Who is to be told of a draft's changes, once they are committed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::draft::{Origin, ServerDraft};
use crate::error::Result;
use crate::model::{Caller, Entity, EventKind, Id, Row};
use crate::occurrence::Occurrence;
use crate::plugin::{ListenerEntry, Registry};

#[derive(Debug, Clone)]
pub struct Webhook {
    pub id: Id,
    pub entity_type: Id,
    pub events: Vec<EventKind>,
    pub url: String,
    /// It is told only of what this person can see. There is none for a `plugin` entity that only administrators have set
    /// up, which is told of everything, as in Entu.
    pub maker: Option<Id>,
}

pub enum Recipient {
    Webhook(Webhook),
    Listener(&'static str, Occurrence),
}

pub struct Notice {
    pub recipient: Recipient,
    pub kind: EventKind,
    pub entity: Id,
}

/// What has happened to one entity.
struct Happening<'a> {
    kind: EventKind,
    /// As it is now or, if it is deleted, as it was.
    entity: Arc<Entity>,
    before: Option<Arc<Entity>>,
    properties: BTreeSet<&'a str>,
    operations: BTreeSet<&'a String>,
}

impl Happening<'_> {
    /// Somebody who has only a shared view is not told that a hidden value has changed.
    fn shows_to(&self, person: Id) -> bool {
        let Some(now) = self.entity.view(Caller::Person(person)) else { return false };
        let before = self.before.as_ref().and_then(|before| before.view(Caller::Person(person)));
        let is_seen = |property: &&str| [&now].into_iter().chain(&before).any(|view| !view.values(property).is_empty());
        self.kind != EventKind::Edit || now.right().is_some() || self.properties.iter().any(is_seen)
    }
}

/// As in Entu, an entity that is only rebuilt, or that only loses a reference to a deleted one, has no event.
fn happenings(draft: &ServerDraft) -> impl Iterator<Item = Happening<'_>> {
    let mut written: BTreeMap<Id, (BTreeSet<&str>, BTreeSet<&String>)> = BTreeMap::new();
    for entry in draft.own_journal().iter().filter(|entry| !matches!(entry.origin, Origin::Upkeep | Origin::Cascade)) {
        let (properties, operations) = written.entry(entry.row.entity).or_default();
        properties.insert(&entry.row.property);
        operations.extend(&*entry.operations);
    }
    written.into_iter().filter_map(|(id, (properties, operations))| {
        let (before, after) = (draft.entity_at_start(id), draft.built(id));
        let kind = match (&before, &after) {
            (None, _) => EventKind::Add,
            (_, None) => EventKind::Delete,
            _ => EventKind::Edit,
        };
        Some(Happening { kind, entity: after.or(before.clone())?, before, properties, operations })
    })
}

/// The first author of these rows who is no administrator now, or is disabled.
async fn untrusted_author(draft: &ServerDraft, rows: &[&Arc<Row>]) -> Result<Option<Id>> {
    let authors: Vec<Id> = rows.iter().filter_map(|row| row.created.by).collect();
    draft.load(authors.clone()).await?;
    let is_trusted = |id: Id| draft.administers(id) && draft.built(id).is_some_and(|own| !own.is_disabled());
    Ok(authors.into_iter().find(|&id| !is_trusted(id)))
}

/// Those that the `plugin` entities of a type define.
async fn plugin_webhooks_of(draft: &ServerDraft, entity_type: &Entity) -> Result<Vec<Webhook>> {
    let plugins: BTreeSet<Id> = entity_type.references("plugin").collect();
    if plugins.is_empty() {
        return Ok(Vec::new());
    }
    draft.load(plugins.clone()).await?;
    draft.load_for_writing(&plugins.iter().copied().chain([entity_type.id]).collect::<Vec<_>>()).await?;
    let mut webhooks = Vec::new();
    for plugin in plugins.into_iter().filter_map(|id| draft.built(id)).filter(|own| own.type_name() == Some("plugin")) {
        let is_of = |kind: &EventKind| {
            plugin.values("type").iter().any(|own| own.string.as_deref() == Some(kind.plugin_type()))
        };
        let events: Vec<EventKind> = EventKind::ALL.into_iter().filter(is_of).collect();
        let (urls, mut others) = (draft.rows_of(plugin.id, "url"), draft.rows_of(entity_type.id, "plugin"));
        others.retain(|row| row.value.reference == Some(plugin.id));
        others.extend(draft.rows_of(plugin.id, "type"));
        for value in plugin.values("url").iter().filter(|_| !events.is_empty()) {
            let Some(url) = value.string.clone() else { continue };
            let rows: Vec<_> = urls.iter().filter(|row| Some(row.id) == value.id).chain(&others).collect();
            let maker = untrusted_author(draft, &rows).await?;
            webhooks.push(Webhook { id: plugin.id, entity_type: entity_type.id, events: events.clone(), url, maker });
        }
    }
    Ok(webhooks)
}

/// All that `plugin` entities define, whoever may see those.
pub async fn plugin_webhooks(draft: &ServerDraft) -> Result<Vec<Webhook>> {
    let mut all = Vec::new();
    for entity_type in draft.whole_catalogue().types() {
        all.extend(plugin_webhooks_of(draft, &entity_type.source).await?);
    }
    Ok(all)
}

/// For the listeners, the `plugin` entities, and the webhooks that administrators have added.
pub async fn notices(draft: &ServerDraft, added: &[Webhook]) -> Result<Vec<Notice>> {
    let mut by_type: BTreeMap<Id, Vec<Happening<'_>>> = BTreeMap::new();
    for happening in happenings(draft) {
        if let Some(type_id) = happening.entity.type_id() {
            by_type.entry(type_id).or_default().push(happening);
        }
    }
    let mut notices = Vec::new();
    for (type_id, happenings) in by_type {
        // It may have been deleted with its last entities.
        let Some(entity_type) = draft.built(type_id).or_else(|| draft.entity_at_start(type_id)) else { continue };
        let mut webhooks = plugin_webhooks_of(draft, &entity_type).await?;
        webhooks.extend(added.iter().filter(|webhook| webhook.entity_type == type_id).cloned());
        for happening in happenings {
            let (kind, entity) = (happening.kind, happening.entity.id);
            let told = webhooks
                .iter()
                .filter(|own| own.events.contains(&kind) && own.maker.is_none_or(|maker| happening.shows_to(maker)));
            let hears = |own: &&&ListenerEntry| {
                let is_installed = own.plugin.is_none_or(|name| draft.whole_catalogue().version_of(name).is_some());
                Some(own.entity_type) == entity_type.name() && own.events.contains(&kind) && is_installed
            };
            let occurrence = || Occurrence::of(draft, entity, happening.operations.iter().copied().cloned().collect());
            let listening =
                Registry::get()?.listeners.iter().filter(hears).map(|own| Recipient::Listener(own.name, occurrence()));
            let recipients = told.cloned().map(Recipient::Webhook).chain(listening);
            notices.extend(recipients.map(|recipient| Notice { recipient, kind, entity }));
        }
    }
    Ok(notices)
}
