//! Answering a question. The model and the message fill in a typed query, code writes its SQL, and the reply is made
//! from the rows.

mod filters;
mod group;
mod links;
mod measure;
mod ranking;
mod table;
mod typed;
mod wording;

use abiline_engine::EntityType;
use abiline_query::{Entry, Table};

use super::conditions::is_ordered;
use super::{Guide, Step, Stop};
use crate::grounding::lexicon::{Class, NEGATION, PROPERTY_NOUN, QUESTION, TELLING, TYPE_NOUN};
use crate::grounding::{Facts, Mention, Span, Word, singular};
use crate::tools::Toolbox;
use typed::Typed;

/// How many rows beyond the limit are looked at for a tie.
const TIES: usize = 20;
const REFERRING: Class =
    Class("it its he his him she her they them their those these that ones", "neist nende see selle ta tema");

/// Grammatical words by which one question differs from another.
const DECISIVE: Class = Class(
    "many much who when where or without before after over under since until between more",
    "mitu palju kes millal kus voi alla kuni",
);

impl<'a> Guide<'a, '_> {
    pub(super) async fn answer(&mut self, toolbox: &mut Toolbox<'_>) -> Step<String> {
        if let Some(Entry::Example(example)) = self.example() {
            return Ok(wording::rows(&example.question, toolbox.query(&example.sql).await??, self.facts.language));
        }
        if let Some(description) = self.describe_schema() {
            return Ok(description);
        }
        let mut typed = self.typed_query().await?;
        let Some(limit) = typed.limit else { return Ok(self.tell(&typed, toolbox.query(&typed.sql()).await??)) };
        // Those that tie for the last place are all shown, since any one of them would be an arbitrary pick.
        typed.limit = Some(limit + TIES);
        let table: &mut Table = toolbox.query(&typed.sql()).await??;
        let last = table.rows.get(limit - 1).and_then(|row| row.last());
        let ties = table.rows.iter().skip(limit).take_while(|row| row.last() == last).count();
        typed.limit = Some(limit + ties);
        table.rows.truncate(limit + ties);
        table.sql = typed.sql();
        Ok(self.tell(&typed, table))
    }

    /// A follow-up refines the question that it follows, which may be a follow-up itself.
    async fn typed_query(&mut self) -> Step<Typed<'a>> {
        let mut chain = vec![self.facts.clone()];
        for earlier in self.requests() {
            if chain.last().is_some_and(|later| self.leans_back(later)) {
                chain.push(earlier.clone());
            } else {
                break;
            }
        }
        let mut typed = Err(Stop::Lost);
        for facts in chain.into_iter().rev() {
            self.facts = facts;
            self.facts.skip_preamble();
            typed = match typed {
                Err(Stop::Failed(failure)) => return Err(failure.into()),
                earlier => self.refine(earlier.ok()).await,
            };
        }
        typed
    }

    async fn refine(&mut self, earlier: Option<Typed<'a>>) -> Step<Typed<'a>> {
        let mut typed = match earlier.filter(|earlier| self.goes_on_with(earlier)) {
            Some(earlier) => earlier,
            None => Typed::of(self.choose_table().await?),
        };
        // "And in December?" is about the same day as the question before.
        for definition in
            typed.table.definitions.iter().filter(|d| is_ordered(d) && typed.filters.iter().any(|f| f.key == d.name))
        {
            self.facts.imply(typed.table, definition);
        }
        let mut used: Vec<Span> = Vec::new();
        self.limit(&mut typed, &mut used);
        self.group(&mut typed, &mut used).await?;
        self.filter(&mut typed, &mut used).await?;
        self.measure(&mut typed, &used).await?;
        Ok(typed)
    }

    /// Whether a message is no whole question, or points back.
    fn leans_back(&self, facts: &Facts<'a>) -> bool {
        let narrows = facts.words.iter().take(3).any(|word| word.is(Class("only just", "ainult")));
        let goes_on = facts.words.iter().take(2).any(|word| word.is(Class("and about now same", "aga ja")))
            || facts.has(Class("instead", ""));
        let is_whole = (facts.has(QUESTION) || facts.has(TELLING)) && !facts.has(Class("about", ""));
        let names_rows = !facts.types.is_empty()
            || !facts.entities.is_empty()
            || facts.data_types().any(|each| !facts.choices(each).is_empty())
            || !facts.terms(self.vocabulary).is_empty();
        let has_noun = facts.types.first().is_some_and(|m| !facts.follows(m.span.start, 2, measure::PER));
        narrows
            || goes_on && !is_whole
            || !has_noun && (facts.has(REFERRING) || !names_rows || !is_whole && facts.words.len() < 6)
    }

    /// Whether the earlier query's table has a use for what is named now.
    fn goes_on_with(&self, earlier: &Typed) -> bool {
        let facts = &self.facts;
        let is_elsewhere =
            |span: &Span| !facts.spans_of_parts(earlier.table).any(|own| own == span) && !self.is_grouper(span);
        let mut properties = facts.data_types().flat_map(|each| facts.properties(each));
        // "And clients?" asks anew, and "only for clients in Riga" does not.
        let is_other = |m: &Mention<&EntityType>| {
            m.what.id != earlier.table.id
                && !facts.follows(m.span.start, 2, Class("per by each for of in from with", ""))
        };
        if facts.types.first().is_some_and(|mention| is_other(mention) && !self.describes_entity(&mention.span)) {
            return false;
        }
        if facts.has(Class("he his him she her", "")) && !earlier.has_focus() {
            return false;
        }
        !earlier.has_focus() || !properties.any(|mention| is_elsewhere(&mention.span))
    }

    pub(super) fn names_vocabulary(&self) -> bool {
        !self.facts.terms(self.vocabulary).is_empty() || self.example().is_some()
    }

    pub(super) fn names_metric(&self) -> bool {
        self.facts.terms(self.vocabulary).iter().any(|mention| matches!(mention.what, Entry::Metric(_)))
    }

    /// The example that has all of this question's telling words, and no others.
    fn example(&self) -> Option<&'a Entry> {
        let telling = |facts: &Facts| {
            let words =
                facts.words.iter().filter(|word| !word.is_grammatical || word.is(DECISIVE) || word.is(NEGATION));
            let said = |word: &Word| if word.is(NEGATION) { "not".to_owned() } else { singular(&word.folded) };
            words.map(said).collect::<std::collections::BTreeSet<_>>()
        };
        let own = telling(&self.facts);
        let is_same =
            |question: &str| telling(&Facts::of_words(self.facts.catalogue, question, self.facts.language)) == own;
        self.vocabulary
            .iter()
            .find(|entry| matches!(entry, Entry::Example(example) if !own.is_empty() && is_same(&example.question)))
    }

    /// The answer to a question about types and their properties, if this is one.
    fn describe_schema(&self) -> Option<String> {
        let facts = &self.facts;
        let named = facts.types.first().map(|mention| mention.what);
        if facts.entities.iter().any(|mention| !facts.is_weak(mention)) {
            return None;
        }
        let types = facts.data_types().filter(|each| named.is_none_or(|named| named.id == each.id));
        let property = types.flat_map(|each| facts.properties(each)).next().map(|mention| mention.what);
        let is_about_rules = facts.has(Class(
            "can possible allowed options choose mandatory required formula",
            "voimalikud lubatud kohustuslik",
        ));
        match property {
            Some(definition)
                if is_about_rules
                    && (!definition.set.is_empty() || !facts.has(Class("you i we", "")))
                    && !facts.has(TELLING) =>
            {
                Some(wording::definition(definition, facts.language))
            }
            _ if facts.has(PROPERTY_NOUN)
                || facts.has(Class("record store track", "")) && facts.has(Class("about", ""))
                || facts.has(TYPE_NOUN) && named.is_none() && property.is_none() =>
            {
                Some(self.describe_types(named))
            }
            _ => None,
        }
    }
}
