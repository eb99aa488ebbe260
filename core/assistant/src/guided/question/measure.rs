//! What a question wants of its rows: a list or a figure, in groups or not, and in which order.

use abiline_engine::host::{Language, is_protected};
use abiline_engine::{Definition, EntityType, Kind};
use abiline_query::{Entry, holds_list, identifier};

use super::filters::is_free;
use super::typed::{Group, Output, Typed, looked_up, qualified};
use crate::grounding::lexicon::{AUXILIARY, AVERAGE, COUNT, Class, GREATEST, LEAST, SUM};
use crate::grounding::{Literal, Span, Word, overlap};
use crate::guided::conditions::is_ordered;
use crate::guided::values::prefer;
use crate::guided::{Guide, Step};

pub(super) const PER: Class = Class("per by each every", "iga");
const SORTED: Class = Class("sorted ordered sort order ranked", "jarjestatud");

/// The words for each stretch of time, and the one that a day `{}` is in.
const BUCKETS: [(Class, &str); 5] = [
    (Class("month months monthly", "kuu kuude kuus"), "substr({}, 1, 7)"),
    (Class("year years yearly annually", "aasta aastate"), "substr({}, 1, 4)"),
    (Class("day days daily", "paeva paevade"), "substr({}, 1, 10)"),
    (Class("week weeks weekly", "nadala nadalate"), "date({}, '-6 days', 'weekday 1')"),
    (
        Class("quarter quarters quarterly", "kvartali kvartalite"),
        "substr({}, 1, 4) || '-Q' || ((substr({}, 6, 2) + 2) / 3)",
    ),
];

impl<'a> Guide<'a, '_> {
    /// Where a word such as "most" or "cheapest" stands, and whether it means the highest, if it says.
    fn extreme(&self) -> Option<(usize, Option<bool>)> {
        let facts = &self.facts;
        let is_superlative = |word: &Word| {
            word.folded == "koige"
                || word.folded.len() > 5 && word.folded.ends_with("est") && facts.language == Language::English
        };
        let is_name =
            |index: usize| facts.data_types().any(|each| facts.spans_of_parts(each).any(|span| span.contains(&index)));
        (0..facts.words.len()).filter(|&i| facts.is_open(i) && facts.words[i].is_plain()).find_map(|i| {
            match &facts.words[i] {
                _ if facts.follows(i, 1, Class("at", ""))
                    || is_name(i)
                    || facts.types_in(&(i..i + 1)).next().is_some() =>
                {
                    None
                }
                word if word.is(GREATEST) => Some((i, Some(true))),
                word if word.is(LEAST) => Some((i, Some(false))),
                word => is_superlative(word).then_some((i, None)),
            }
        })
    }

    /// Where the question turns from what it ranks to what it ranks by, if it ranks groups: "which client has | the most
    /// projects", "top 3 customers | by revenue".
    pub(super) fn pivot(&self) -> Option<usize> {
        let (facts, (at, _)) = (&self.facts, self.extreme()?);
        let pivot = facts.find(Class("by", "")).filter(|&by| by > at && facts.words[at].folded == "top").unwrap_or(at);
        let ranked = facts.types.iter().find(|mention| mention.span.end <= pivot).map(|mention| mention.what);
        let is_after = |m: &&crate::grounding::Mention<&Definition>| m.span.start > pivot && is_ordered(m.what);
        let names_own = ranked.is_some_and(|own| facts.properties(own).iter().any(|m| is_after(&m)));
        let names_other =
            ranked.is_some() && facts.data_types().any(|each| facts.properties(each).iter().any(|m| is_after(&m)));
        let leftovers = self.leftovers(None);
        let counts = facts.types.iter().any(|m| {
            let is_direct = !leftovers
                .iter()
                .any(|p| p.end > pivot + 1 && p.end <= m.span.start && facts.words[p.end - 1].folded != "number")
                || !facts.terms(self.vocabulary).is_empty();
            m.span.start > pivot
                && self.is_plural(m)
                && is_direct
                && facts.words[pivot].is(Class("most fewest least highest largest lowest by", ""))
        });
        let rest = &facts.words[pivot + 1..];
        let adds_up = rest.iter().any(|word| word.is(SUM) || word.is(AVERAGE))
            || rest.iter().all(|word| word.folded == "often") && facts.words[pivot].is(Class("most least", ""));
        let ranks_people = facts.has(Class("who", ""))
            && facts.words[pivot].is(Class("most least", ""))
            && facts.types.iter().all(|m| m.span.start < pivot || self.is_plural(m));
        let has_metric = facts.terms(self.vocabulary).iter().any(|m| matches!(m.what, Entry::Metric(_)));
        (!names_own && (counts || adds_up || names_other || has_metric || ranks_people)).then_some(pivot)
    }

    /// Whether the words say what the rows are grouped by.
    pub(super) fn is_grouper(&self, span: &Span) -> bool {
        let facts = &self.facts;
        let is_led = (facts.follows(span.start, 1, PER)
            || facts.follows(span.start, 2, PER) && facts.before(span.start).is_some_and(|w| w.is_grammatical))
            && !facts.follows(span.start, 3, SORTED)
            && self.pivot().is_none_or(|pivot| span.start < pivot);
        // "each plant category".
        let is_led = is_led
            || facts.types.iter().any(|m| {
                m.span.end == span.start && facts.before(span.start).is_some() && facts.follows(m.span.start, 1, PER)
            });
        let qualifies = facts.types_in(span).any(|each| {
            facts.properties(each).iter().any(|m| m.span.start == span.end && facts.before(span.end).is_some())
        });
        // "by freelance coaches" says which, and not what to group by.
        let qualifies = qualifies || facts.types.iter().any(|m| m.span.start == span.end && self.is_plural(m) && is_led);
        let is_value = facts.data_types().any(|each| {
            facts.choices(each).iter().any(|m| m.span == *span)
                || facts
                    .properties(each)
                    .iter()
                    .any(|m| m.span == *span && m.what.kind == Kind::Number && !m.what.name.contains("year"))
        });
        let is_closed = facts.words.get(span.end).is_some_and(|next| next.is(Class("", "kaupa loikes jargi kohta")));
        let is_ranked = self.pivot().is_some_and(|pivot| span.end <= pivot)
            && !facts.follows(span.start, 2, Class("of in for among", ""));
        let is_ranked = is_ranked
            || self.pivot().is_some() && span.start <= 3 && facts.follows(span.start, 1, Class("which what", ""));
        (is_led || is_closed || is_ranked)
            && !is_value
            && !qualifies
            && !self.describes_entity(span)
            && !facts.entities.iter().any(|m| m.span.start == span.end && facts.before(span.end).is_some())
    }

    /// The number in "top 5" and "the 3 oldest".
    pub(super) fn limit(&self, typed: &mut Typed, used: &mut Vec<Span>) {
        let Some((at, _)) = self.extreme() else { return };
        let is_count = |span: &Span| {
            span.end == at
                || span.start == at + 1
                || span.end < at && self.facts.follows(span.start, 1, Class("which the", ""))
        };
        let count = self.facts.literals.iter().find_map(|mention| match mention.what {
            Literal::Number(count) if is_count(&mention.span) && (1.0..=1000.0).contains(&count) => {
                Some((count as usize, &mention.span))
            }
            _ => None,
        });
        used.extend(count.map(|(_, span)| span.clone()));
        let is_plural = self.facts.types.first().is_some_and(|m| self.is_plural(m) && m.span.start > at)
            && self.pivot().is_none()
            && !self.facts.follows(self.facts.types[0].span.start, 2, Class("of among", ""));
        typed.limit = Some(count.map_or(if is_plural { 5 } else { 1 }, |(count, _)| count));
    }

    pub(super) async fn group(&mut self, typed: &mut Typed<'a>, used: &mut Vec<Span>) -> Step<()> {
        let (facts, table) = (self.facts.clone(), typed.table);
        let is_bucket = |index: usize| {
            let is_in_name = facts.properties(table).iter().any(|m| {
                m.span.contains(&index) && m.what.kind == Kind::Number && m.what.name != facts.words[index].folded
            });
            let is_meant = (self.is_grouper(&(index..index + 1)) || facts.words[index].folded.ends_with("ly"))
                && !is_in_name
                && (self.extreme().is_none() || self.pivot().is_some());
            BUCKETS
                .iter()
                .find(|(class, _)| facts.is_open(index) && facts.words[index].is(*class) && is_meant)
                .map(|bucket| (index, bucket))
        };
        let bucket = (0..facts.words.len()).find_map(is_bucket);
        let is_whole_bucket = |m: &&crate::grounding::Mention<&Definition>| {
            bucket.is_some_and(|(index, _)| m.span.contains(&index) && m.what.name != facts.words[index].folded)
        };
        let own = facts.properties(table).iter().filter(|m| !is_whole_bucket(m));
        let mut own: Vec<_> = own
            .filter(|m| {
                self.is_grouper(&m.span) && (bucket.is_none() || !matches!(m.what.kind, Kind::Date | Kind::Datetime))
            })
            .collect();
        prefer(&mut own, |mention| mention.what.kind != Kind::Boolean && !is_ordered(mention.what));
        let mut by = own.first().map(|mention| mention.what);
        if by.is_none() && self.pivot().is_some() && facts.has(Class("who", "kes")) {
            let people: Vec<_> =
                table.definitions.iter().filter(|d| d.target_type().as_deref() == Some("person")).collect();
            if !people.is_empty() {
                by = Some(self.dialogue.choose(&facts.for_model(), &people, |d| format!("SELECT {}", d.name)).await?);
            }
        }
        // "per client city" is the city.
        let next = own.first().map(|mention| mention.span.end);
        for other in facts.data_types().filter(|other| other.id != table.id && bucket.is_none()) {
            let named = facts.properties(other).iter().find(|m| {
                let follows = Some(m.span.start) == next
                    || facts.types.iter().any(|t| t.span.end == m.span.start && self.is_grouper(&t.span));
                (follows || by.is_none() && self.is_grouper(&m.span))
                    && !facts.spans_of_parts(table).any(|span| overlap(span, &m.span))
                    && facts.types_in(&m.span).next().is_none()
                    && !holds_list(m.what)
            });
            let whole = facts.types.iter().find(|m| m.what.id == other.id && by.is_none() && self.is_grouper(&m.span));
            let column =
                named.map(|m| (m.what, &m.span)).or(whole.and_then(|m| Some((other.definition("name")?, &m.span))));
            let Some((column, span)) = column else { continue };
            if let Some(id) = self.reach(table, other).await? {
                let name = if named.is_some() { &column.name } else { &other.name };
                let value = looked_up(other, &column.name, &id);
                let label = Output { sql: self.readable(other, column, &value).await?, name: name.clone() };
                typed.group = Some(Group {
                    key: if named.is_some() { value } else { id },
                    label,
                    items_of: None,
                    is_time: false,
                });
                used.extend([span].into_iter().chain(whole.map(|m| &m.span)).cloned());
                return Ok(());
            }
        }
        if let Some(definition) = by {
            let list = holds_list(definition).then(|| qualified(table, &definition.name));
            let value = if list.is_some() { "item.value".to_owned() } else { qualified(table, &definition.name) };
            let label = Output { sql: self.readable(table, definition, &value).await?, name: definition.name.clone() };
            let key = if definition.kind == Kind::Boolean { label.sql.clone() } else { value };
            typed.group = Some(Group { key, label, items_of: list, is_time: is_ordered(definition) });
            used.extend(own.first().map(|mention| mention.span.clone()));
        } else if let Some((index, (words, form))) = bucket
            && let Some(day) = self.day_column(typed).await?
        {
            let label = Output { sql: form.replace("{}", &day), name: words.0.split(' ').take(1).collect() };
            typed.group = Some(Group { key: label.sql.clone(), label, items_of: None, is_time: true });
            used.push(index..index + 1);
        }
        Ok(())
    }

    /// The day that places a row in time: one of its own, or else its parent's.
    async fn day_column(&mut self, typed: &Typed<'a>) -> Step<Option<String>> {
        let (facts, table) = (self.facts.clone(), typed.table);
        for holder in [table].into_iter().chain(facts.data_types().take(12)) {
            let mut days: Vec<&Definition> =
                holder.definitions.iter().filter(|d| matches!(d.kind, Kind::Date | Kind::Datetime)).collect();
            let link = if days.is_empty() || holder.id == table.id { None } else { self.link(table, holder).await? };
            if days.is_empty() || holder.id != table.id && !matches!(link, Some(super::links::Link::Parent)) {
                continue;
            }
            prefer(&mut days, |d| facts.properties(holder).iter().any(|mention| mention.what.name == d.name));
            prefer(&mut days, |d| typed.filters.iter().any(|filter| filter.key == d.name));
            let statement = |d: &&Definition| format!("SELECT MONTH({})", d.name);
            let day = self.dialogue.choose(&facts.for_model(), &days, statement).await?;
            // A period in the same question is one of the same day.
            self.facts.imply(holder, day);
            return Ok(Some(if link.is_some() {
                looked_up(holder, &day.name, &qualified(table, "_parent"))
            } else {
                identifier(&day.name)
            }));
        }
        Ok(None)
    }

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
        // "What is the mobile of the coach of ..." asks for something that has no property's name.
        let is_one = typed.has_focus() || typed.filters.len() == 1 && facts.has(Class("what whats when where", "")) && !self.names_many() && self.extreme().is_none();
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
        let people = table.definitions.iter().filter(|d| d.target_type().as_deref() == Some("person"));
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
                let (column, word) = (identifier(&d.name), if function == "avg" { "average" } else { "total" });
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
        let counts_rows = facts
            .types
            .iter()
            .any(|m| facts.follows(m.span.start, 3, COUNT) || facts.follows(m.span.start, 1, Class("most fewest", "")));
        let adds = facts.has(SUM)
            || facts.has(Class("much worth", "palju"))
            || has_pair("add", "up")
            || has_pair("come", "to");
        let is_list = facts.has(Class("which who list show", "millised kes naita"));
        let has_group = typed.group.is_some();
        match () {
            _ if typed.has_focus() && !has_group || self.extreme().is_some() && !has_group => Vec::new(),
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

    /// The property by which "the cheapest" or "the oldest" is found, and whether from the highest.
    async fn ranking(
        &mut self,
        typed: &Typed<'a>,
        asked: &[&'a Definition],
        way: Option<bool>,
    ) -> Step<(&'a Definition, bool)> {
        let facts = &self.facts;
        let mut properties: Vec<&Definition> =
            typed.table.definitions.iter().filter(|d| is_ordered(d) && !holds_list(d)).collect();
        prefer(&mut properties, |d| asked.iter().any(|other| other.name == d.name));
        let is_day = |d: &Definition| d.kind != Kind::Number || d.name.contains("year");
        let is_about_time =
            facts.has(Class("latest newest earliest recent recently oldest youngest longest", "uusim vanim"));
        prefer(&mut properties, |d| is_about_time == (is_day(d) || d.name == "age"));
        let way = |d: &Definition| match () {
            // More age is an earlier day.
            _ if facts.has(Class("oldest longest", "vanim")) => Some(!is_day(d)),
            _ if facts.has(Class("newest youngest", "uusim")) => Some(is_day(d)),
            _ => way,
        };
        let ways = |&d: &&'a Definition| {
            [true, false]
                .into_iter()
                .filter(move |down| way(d).is_none_or(|way| way == *down))
                .map(move |down| (d, down))
        };
        let options: Vec<(&Definition, bool)> = properties.iter().flat_map(ways).collect();
        let names: Vec<&str> = properties.iter().take(12).map(|d| d.name.as_str()).collect();
        let question = format!("Table {}({})\n{}", typed.table.name, names.join(", "), facts.for_model());
        let statement = |(d, down): &(&Definition, bool)| {
            format!("SELECT name FROM {} ORDER BY {} {}", typed.table.name, d.name, if *down { "DESC" } else { "ASC" })
        };
        self.dialogue.choose(&question, &options, statement).await
    }
}
