//! What a question wants of its rows: a list with some columns, or a figure.

use abiline_engine::host::is_protected;
use abiline_engine::{Definition, EntityType, Field, Formula, Kind};
use abiline_query::{Entry, holds_list, identifier};

use super::filters::is_free;
use super::typed::{Output, Typed, column_of, looked_up, qualified};
use crate::grounding::Span;
use crate::grounding::lexicon::{AUXILIARY, AVERAGE, COUNT, Class, SUM};
use crate::guided::conditions::is_ordered;
use crate::guided::values::prefer;
use crate::guided::{Guide, Step};

pub(super) const PER: Class = Class("per by each every", "iga");
pub(super) const SORTED: Class = Class("sorted ordered sort order ranked", "jarjestatud");

impl<'a> Guide<'a, '_> {
    pub(super) async fn measure(&mut self, typed: &mut Typed<'a>, used: &[Span]) -> Step<()> {
        let (facts, table) = (self.facts.clone(), typed.table);
        let is_compared = |d: &Definition| typed.filters.iter().any(|filter| filter.key == d.name);
        let named =
            facts.properties(table).iter().filter(|mention| is_free(&mention.span, used) && !mention.span.is_empty());
        let asked: Vec<&Definition> =
            named.clone().filter(|mention| !is_compared(mention.what)).map(|mention| mention.what).collect();
        let options = self.figures(typed, &asked);
        let said =
            |option: &Option<(Output, String)>| format!("SELECT {}", option.as_ref().map_or("name", |(_, said)| said));
        if !options.is_empty() {
            typed.measure = self.dialogue.choose(&facts.for_model(), &options, said).await?.map(|(output, _)| output);
        } else if facts.has(Class("which list", "millised")) && typed.group.is_none() {
            typed.measure = None;
        }

        let mut shown: Vec<&Definition> = table.definition("name").into_iter().collect();
        let choices = facts.choices(table).iter().filter(|_| typed.has_focus()).map(|mention| mention.what.0);
        let compared = table.definitions.iter().filter(|d| is_compared(d) && is_ordered(d));
        shown.extend(asked.iter().copied().chain(choices).chain(compared));
        // "How much of the budget is left?" may be answered by what is computed from the budget.
        let is_derived = |d: &&Definition| {
            let formula = d.formula.as_deref().and_then(|text| Formula::parse(text).ok());
            let mut inputs = formula.iter().flat_map(Formula::fields).filter_map(Field::own_property);
            d.kind == Kind::Number && inputs.any(|input| asked.iter().any(|other| other.name == input))
        };
        let says_more = typed.has_focus() && !self.leftovers(Some(table)).is_empty();
        shown.extend(table.definitions.iter().filter(|_| says_more).filter(is_derived));
        // "What is the mobile of the coach of ..." asks for something that has no property's name.
        let is_one = typed.has_focus()
            || typed.filters.len() == 1
                && facts.has(Class("what whats when where", ""))
                && !self.names_many()
                && self.extreme().is_none();
        if is_one && shown.len() == 1 && typed.shown.is_empty() || shown.is_empty() {
            shown.extend(table.definitions.iter().filter(|definition| !is_protected(&definition.name)).take(20));
        }
        let sorted =
            named.clone().find(|mention| facts.follows(mention.span.start, 3, SORTED)).map(|mention| mention.what);
        match self.extreme() {
            Some((_, way)) if typed.measure.is_some() => typed.order = Some((String::new(), way.unwrap_or(true))),
            Some((_, way)) => {
                let (definition, is_descending) = self.ranking(typed, &asked, way).await?;
                typed.order = Some((identifier(&definition.name), is_descending));
                shown.retain(|other| other.name != definition.name);
                shown.push(definition);
            }
            None if sorted.is_some() => {
                typed.order = sorted.map(|d| (identifier(&d.name), facts.has(Class("descending desc", ""))))
            }
            None => {}
        }
        if !asked.is_empty() && typed.has_focus() {
            typed.shown.clear();
        }
        let is_whole = shown.len() > asked.len() + 2 && typed.has_focus();
        let people = table
            .definitions
            .iter()
            .filter(|d| d.target_type().is_some_and(|target| target == "person" || typed.has_focus()));
        shown.extend(
            people.filter(|_| asked.is_empty() && typed.order.is_none() && facts.has(Class("who whom", "kes"))),
        );
        let own = facts.entities.iter().map(|mention| &mention.what[0]).find(|entity| entity.type_name() == table.name);
        let holder =
            own.and_then(|entity| facts.catalogue.named(entity.values("_parent").first()?.entity_type.as_deref()?));
        let holder = holder
            .filter(|holder| is_whole && !EntityType::is_reserved(&holder.name) && holder.definition("name").is_some());
        for definition in shown {
            let cell = self.cell(table, definition).await?;
            typed.shown.extend((!typed.shown.contains(&cell)).then_some(cell));
        }
        let place = holder.map(|holder| Output {
            sql: looked_up(holder, "name", &qualified(table, "_parent")),
            name: holder.name.clone(),
        });
        let place = place.filter(|place| !typed.shown.contains(place));
        typed.shown.extend(place);
        Ok(())
    }

    /// The figures that could be meant, each as a model would say it. `None` is a list.
    fn figures(&self, typed: &Typed<'a>, asked: &[&'a Definition]) -> Vec<Option<(Output, String)>> {
        let facts = &self.facts;
        let is_metric =
            |entry: &&Entry| matches!(entry, Entry::Metric(_)) && entry.entity_type() == Some(&typed.table.name);
        if let Some(metric) = facts.terms(self.vocabulary).into_iter().map(|mention| mention.what).find(is_metric) {
            return vec![Some((Output { sql: metric.operand(), name: metric.names()[0].into() }, String::new()))];
        }
        let is_amount = |d: &&Definition| d.kind == Kind::Number && !holds_list(d);
        let mut numbers: Vec<&Definition> = typed.table.definitions.iter().filter(is_amount).collect();
        let names_number = asked.iter().any(is_amount);
        prefer(&mut numbers, |d| asked.iter().any(|other| other.name == d.name));
        // "total" may be both the property and the sum, and is only the sum beside another property.
        prefer(&mut numbers, |d| !SUM.has(&d.name) || !names_number);
        prefer(&mut numbers, |d| !d.name.contains("year"));
        let each = |function: &'static str| {
            numbers.iter().map(move |d| {
                let (column, word) = (column_of(typed.table, d), if function == "avg" { "average" } else { "total" });
                let sql =
                    if function == "avg" { format!("round(avg({column}), 2)") } else { format!("total({column})") };
                let name = if d.name.contains(word) { d.name.clone() } else { format!("{word}_{}", d.name) };
                Some((Output { sql, name }, format!("{}({})", function.to_uppercase(), d.name)))
            })
        };
        let count = || [Some((Output::count(), "COUNT(*)".to_owned()))].into_iter();
        let has_pair = |first: &str, second: &str| {
            facts.words.windows(2).any(|pair| pair[0].folded == first && pair[1].folded == second)
        };
        let counts = facts.has(COUNT) || has_pair("number", "of");
        let counts_rows = facts.types.iter().any(|m| {
            facts.follows(m.span.start, 3, COUNT) || facts.follows(m.span.start, 1, Class("most fewest much", ""))
        }) || has_pair("number", "of")
            && facts.types.iter().any(|m| facts.follows(m.span.start, 1, Class("of", "")));
        let adds = facts.has(SUM)
            || facts.has(Class("much worth", "palju"))
            || has_pair("add", "up")
            || has_pair("come", "to");
        let is_list = facts.has(Class("which who list show", "millised kes naita"));
        let has_group = typed.group.is_some();
        match () {
            _ if !has_group && (typed.has_focus() || self.extreme().is_some()) => Vec::new(),
            _ if facts.has(AVERAGE) && !numbers.is_empty() => each("avg").collect(),
            _ if counts && counts_rows && names_number => count().chain(each("sum")).collect(),
            _ if counts_rows && !names_number || numbers.is_empty() && (counts || adds || has_group) => {
                count().collect()
            }
            _ if counts && !names_number => {
                count().chain(each("sum").filter(|_| !self.leftovers(Some(typed.table)).is_empty())).collect()
            }
            _ if adds && is_list && !has_group => each("sum").chain([None]).collect(),
            _ if counts || adds || has_group && names_number => each("sum").collect(),
            // "patients per town".
            _ if has_group && typed.measure.is_none() && self.names_many() && self.leftovers(None).is_empty() => {
                count().collect()
            }
            _ if has_group && typed.measure.is_none() => count().chain(each("sum")).collect(),
            // "What did we invoice in March?"
            _ if facts.words.len() > 2
                && facts.words[1].is(AUXILIARY)
                && facts.words[2].is(Class("we i", ""))
                && !is_list
                && facts.has(Class("did", "")) =>
            {
                each("sum").chain([None]).collect()
            }
            _ => Vec::new(),
        }
    }
}
