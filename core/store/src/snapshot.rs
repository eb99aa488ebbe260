//! The engine's reads.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use abiline_engine::internal::{
    Backlog, Batches, Caller, Entity, Found, Job, Link, ROLE_MARK, Referrers, Row, SavedStatement, Snapshot,
};
use abiline_engine::{Catalogue, Id, Query, Result, Value, View, async_trait};
use bson::{Document, RawDocumentBuf, doc};
use futures_util::TryStreamExt;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use mongodb::options::{FindOptions, Hint};

use crate::codec::{id, instant, oid, oids, read_entity, read_row};
use crate::collections::SETTINGS;
use crate::connection::{Connection, QUERY_TIME, unavailable};
use crate::filter;
use crate::jobs::Rebuilds;

fn live(mut filter: Document) -> Document {
    filter.insert("deleted", doc! {"$exists": false});
    filter
}

fn without_search() -> Document {
    doc! {"search": false}
}

/// The indexed path that leads back from the children or referrers, and the filter that finds them.
fn linked_to(targets: &[Id], link: &Link) -> (String, Document) {
    let path = format!("private.{}.reference", link.relation.backlink().unwrap_or_default());
    let mut filter = doc! {&path: {"$in": oids(targets)}};
    filter.extend(link.entity_type.as_ref().map(|name| ("private._type.string".to_owned(), bson::Bson::from(name))));
    (path, filter)
}

impl Connection {
    pub(crate) async fn entities_where(&self, filter: Document, mut options: FindOptions) -> Result<Vec<Entity>> {
        options.projection.get_or_insert_with(without_search);
        self.find_as("entity", filter, options, read_entity).await
    }

    /// The sort values are fetched and sorted here. That takes one pass, where MongoDB needs another for the count. Its
    /// collations would also apply to the filters, which could then use no index.
    async fn find_sorted(&self, query: &Query, caller: Caller) -> Result<Found> {
        let fields = query.sort.iter().filter_map(|key| key.field.as_ref());
        let paths: Vec<String> = fields.map(|(property, part)| format!("{property}.{}", part.name())).collect();
        let (mut batches, mut views) = (self.scan(std::slice::from_ref(query), caller, &paths, QUERY_TIME), Vec::new());
        let (up_to_page, mut passed_over) = (query.up_to_page(), 0);
        while let Some(batch) = batches.try_next().await? {
            views.extend(batch.iter().filter_map(|entity| entity.view(caller)));
            if views.len() / 2 > up_to_page.limit {
                passed_over += views.len() - up_to_page.limit;
                views = up_to_page.page(views);
            }
        }
        let count = passed_over + views.len();
        let page: Vec<Id> = query.page(views).iter().map(View::id).collect();
        let mut found: HashMap<Id, Entity> =
            self.entities(&page).await?.into_iter().map(|entity| (entity.id, entity)).collect();
        Ok(Found { entities: page.iter().filter_map(|id| found.remove(id)).collect(), count })
    }

    async fn rows_where(&self, filter: Document, options: FindOptions) -> Result<Vec<Row>> {
        self.find_as("property", filter, options, read_row).await
    }
}

#[async_trait]
impl Snapshot for Connection {
    fn database_name(&self) -> &str {
        self.database.name()
    }

    async fn time_zone(&self) -> Result<Option<TimeZone>> {
        let settings = self.find_one(SETTINGS, doc! {"_id": "settings"}).await?;
        Ok(settings.and_then(|own| TimeZone::get(own.get_str("timeZone").ok()?).ok()))
    }

    async fn frozen(&self) -> Result<Arc<dyn Snapshot>> {
        if self.session.is_some() {
            return Ok(Arc::new(self.clone()));
        }
        let now = self.at(None).await?;
        let guard = now.guard().await?;
        Ok(Arc::new(match guard.pinned_at {
            Some(time) => self.at(Some(time)).await?,
            None => Self { guard: Some(guard), ..now },
        }))
    }

    async fn backlog(&self) -> Result<Backlog> {
        Ok(self.guard().await?.backlog())
    }

    async fn jobs(&self, limit: usize) -> Result<Vec<Job>> {
        Ok(self.waiting(Rebuilds::Own, limit as i64).await?.0.into_iter().map(|queued| queued.job).collect())
    }

    async fn catalogue(&self) -> Result<Arc<Catalogue>> {
        self.read_catalogue().await
    }

    async fn entities(&self, ids: &[Id]) -> Result<Vec<Entity>> {
        self.entities_where(doc! {"_id": {"$in": oids(ids)}}, FindOptions::default()).await
    }

    async fn rows_of(&self, entities: &[Id], with_deleted: bool) -> Result<Vec<Row>> {
        let filter = doc! {"entity": {"$in": oids(entities)}};
        let options = FindOptions::builder().hint(Hint::Keys(doc! {"entity": 1, "type": 1, "deleted": 1})).build();
        self.rows_where(if with_deleted { filter } else { live(filter) }, options).await
    }

    async fn rows(&self, ids: &[Id]) -> Result<Vec<Row>> {
        self.rows_where(doc! {"_id": {"$in": oids(ids)}}, FindOptions::default()).await
    }

    async fn referrers(&self, Referrers { targets, via, after, limit }: Referrers<'_>) -> Result<Vec<Row>> {
        let order = doc! {"reference": 1, "type": 1, "entity": 1};
        let options = |limit: usize| {
            FindOptions::builder().sort(order.clone()).hint(Hint::Keys(order.clone())).limit(limit as i64).build()
        };
        // Two ranges of the index, asked for one after the other: as one `$or`, every page would scan those before it.
        let ranges = match (via, after) {
            (None, None) => vec![doc! {}],
            (Some(via), None) => vec![doc! {"type": via}],
            (_, Some((property, entity))) => {
                let rest_of_property = doc! {"type": property, "entity": {"$gt": oid(*entity)}};
                [rest_of_property].into_iter().chain(via.is_none().then(|| doc! {"type": {"$gt": property}})).collect()
            }
        };
        let mut rows = Vec::new();
        for mut range in ranges {
            if rows.len() < limit {
                range.insert("reference", doc! {"$in": oids(targets)});
                rows.extend(self.rows_where(live(range), options(limit - rows.len())).await?);
            }
        }
        Ok(rows)
    }

    /// The index alone answers this. Looking at their types could mean reading any number of them.
    async fn is_crowded(&self, targets: &[Id], backlink: &str, limit: usize) -> Result<bool> {
        let path = format!("private.{backlink}.reference");
        let filter = doc! {&path: {"$in": oids(targets)}};
        let options = FindOptions::builder().projection(doc! {"_id": true}).hint(Hint::Keys(doc! {path: 1}));
        Ok(!self.find("entity", filter, options.skip(limit as u64).limit(1).build()).await?.is_empty())
    }

    async fn count_linked(&self, target: Id, link: &Link) -> Result<usize> {
        let (path, filter) = linked_to(&[target], link);
        // A transaction has no `count` command, and one group is one batch.
        let pipeline = vec![doc! {"$match": filter}, doc! {"$count": "count"}];
        let reply =
            self.command(doc! {"aggregate": "entity", "pipeline": pipeline, "hint": {path: 1}, "cursor": {}}).await?;
        let groups =
            reply.get_document("cursor").and_then(|cursor| cursor.get_array("firstBatch")).map_err(unavailable)?;
        Ok(groups.first().and_then(|group| group.as_document()?.get_i32("count").ok()).unwrap_or(0) as usize)
    }

    async fn last_edits(&self, entities: &[Id]) -> Result<HashMap<Id, Timestamp>> {
        let own = doc! {"$match": {"entity": {"$in": oids(entities)}, ROLE_MARK: {"$exists": false}}};
        let latest = doc! {"$group": {"_id": "$entity", "at": {"$max": {"$max": ["$created.at", "$deleted.at"]}}}};
        let read = |group: &RawDocumentBuf| {
            Some((id(group.get_object_id("_id").ok()?), instant(group.get_datetime("at").ok()?)?))
        };
        Ok(self.query("property", vec![own, latest]).await?.iter().filter_map(read).collect())
    }

    async fn linked(&self, targets: &[Id], link: &Link) -> Result<Vec<Entity>> {
        let (backlink, (path, filter)) = (link.relation.backlink().unwrap_or_default(), linked_to(targets, link));
        let mut projection = doc! {format!("private.{}", link.property): true};
        if link.property != backlink {
            projection.insert(&path, true);
        }
        let options = FindOptions::builder().projection(projection).hint(Hint::Keys(doc! {path: 1}));
        self.entities_where(filter, options.build()).await
    }

    async fn find(&self, query: &Query, caller: Caller, except: &[Id]) -> Result<Found> {
        let sorts_by_values = query.sort.iter().any(|key| key.field.is_some());
        if sorts_by_values && query.limit > 0 && !query.sample && except.is_empty() {
            return self.find_sorted(query, caller).await;
        }
        let matching = doc! {"$match": filter::matching(query, caller, except)};
        let mut entities = Vec::new();
        if query.limit > 0 {
            let page = self.query("entity", [vec![matching.clone()], filter::paging(query, caller)].concat()).await?;
            entities.extend(page.iter().filter_map(|document| read_entity(document)));
        }
        let is_last_page = entities.len() < query.limit && (query.skip == 0 || !entities.is_empty());
        let count = if is_last_page || query.sample {
            query.skip + entities.len()
        } else {
            self.count("entity", vec![matching]).await?
        };
        Ok(Found { entities, count })
    }

    fn scan(&self, queries: &[Query], caller: Caller, paths: &[String], time_limit: Duration) -> Batches {
        self.start_scan(queries, caller, paths, time_limit)
    }

    async fn saved_statements(&self) -> Result<Vec<SavedStatement>> {
        self.read_statements().await
    }

    async fn highest_count(&self, property: &str, types: &[Id]) -> Result<Option<Value>> {
        const LOOKED_AT: i32 = 100;
        // Nobody can enter a value that has both a number and a text.
        let number = doc! {"$gt": f64::NEG_INFINITY, "$lt": f64::INFINITY};
        let is_count = doc! {"$match": live(doc! {"type": property, "number": number, "string": {"$exists": true}})};
        // The rows say which type an entity has, because a deleted one has no document.
        let is_of_type = doc! {"$match": {"type": "_type", "reference": {"$in": oids(types)}}};
        let beside = |wanted: &Document| {
            doc! {"$lookup": {"from": "property", "localField": "entity", "foreignField": "entity", "pipeline": [wanted], "as": "beside"}}
        };
        let (descending, first) = (doc! {"$sort": {"number": -1}}, doc! {"$limit": 1});
        let among_the_highest = vec![
            is_count.clone(),
            descending.clone(),
            doc! {"$limit": LOOKED_AT},
            beside(&is_of_type),
            doc! {"$match": {"beside": {"$ne": []}}},
            first.clone(),
            doc! {"$unset": "beside"},
        ];
        // Where another sequence is far ahead, this costs only as much as these types have entities.
        let among_all = vec![
            is_of_type,
            beside(&is_count),
            doc! {"$unwind": "$beside"},
            doc! {"$replaceWith": "$beside"},
            descending,
            first,
        ];
        for pipeline in [among_the_highest, among_all] {
            if let Some(document) = self.query("property", pipeline).await?.first() {
                return Ok(read_row(document).map(|row| row.value));
            }
        }
        Ok(None)
    }
}
