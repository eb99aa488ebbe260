//! Which property each value in a message belongs to.

use abiline_engine::host::Language;
use abiline_engine::{Definition, EntityType, Kind, Value, View};
use jiff::civil::{Date, Time};
use serde_json::{Value as Json, json};

use super::subject::{Named, can_refer};
use super::{Guide, Step};
use crate::grounding::lexicon::{AND, ASSIGNING, Class, PREPOSITION};
use crate::grounding::{Literal, Mention, Span, holds_money, overlap};

/// A value in the message, with each property that could hold it and the form that it would have there.
#[derive(Clone)]
pub(super) struct Clue<'a> {
    pub span: Span,
    pub options: Vec<(&'a Definition, Value)>,
}

#[derive(Clone)]
pub(super) struct Given<'a> {
    pub span: Span,
    pub definition: &'a Definition,
    pub value: Value,
}

pub(super) fn is_text(definition: &Definition) -> bool {
    matches!(definition.kind, Kind::String | Kind::Text) && definition.set.is_empty()
}

pub(super) fn is_same(stored: &Value, given: &Value) -> bool {
    given.reference.map_or_else(|| stored.to_string() == given.to_string(), |target| stored.reference == Some(target))
}

pub(super) fn is_stored(entity: &View, definition: &Definition, value: &Value) -> bool {
    entity.values(&definition.name).iter().any(|stored| is_same(stored, value))
}

/// A property as a person would call it.
pub(super) fn called(definition: &Definition, language: Language) -> String {
    let label =
        definition.labels.iter().find(|label| label.language.as_deref().is_none_or(|code| code == language.code()));
    label.map_or_else(|| definition.name.replace('_', " "), |label| label.string.to_lowercase())
}

/// What a value holds, as JSON has it.
pub(super) fn operand(value: &Value) -> Json {
    value.day().map_or_else(|| json!(value)[value.field().unwrap_or("string")].take(), |day| day.to_string().into())
}

/// A value as an operation takes it.
pub(super) fn parameter(definition: &Definition, value: &Value, language: Language) -> Json {
    let mut parameter = json!({"type": definition.name, value.field().unwrap_or("string"): operand(value)});
    if definition.multilingual {
        parameter["language"] = language.code().into();
    }
    parameter
}

/// Keeps the things that pass, unless none does.
pub(super) fn prefer<T>(things: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if things.iter().any(&passes) {
        things.retain(passes);
    }
}

impl<'a> Guide<'a, '_> {
    /// A day as a value of the property, if that holds days.
    pub(super) fn moment(&self, definition: &Definition, day: Date, time: Option<Time>) -> Option<Value> {
        match definition.kind {
            Kind::Date => Some(day.into()),
            Kind::Datetime => self.zone.to_timestamp(day.to_datetime(time.unwrap_or(Time::MIN))).ok().map(Value::from),
            _ => None,
        }
    }

    /// The literals, allowed values, yes-or-no properties and entities that could be values on a type.
    pub(super) fn clues(&self, entity_type: &'a EntityType, for_writing: bool) -> Vec<Clue<'a>> {
        let facts = &self.facts;
        let usable =
            || entity_type.definitions.iter().filter(move |definition| !for_writing || definition.is_writable());
        let is_named = |d: &Definition| facts.properties(entity_type).iter().any(|mention| mention.what.name == d.name);
        let mut clues = Vec::new();
        let mut add = |span: &Span, fit: &dyn Fn(&Definition) -> Option<Value>, suits: &dyn Fn(&Definition) -> bool| {
            let mut options = usable().filter_map(|definition| Some((definition, fit(definition)?))).collect();
            prefer(&mut options, |(definition, _)| suits(definition) || is_named(definition));
            clues.extend((!options.is_empty()).then(|| Clue { span: span.clone(), options }));
        };
        for Mention { span, what } in &facts.literals {
            // The number in "two books" counts them.
            let counts = |m: &Mention<&EntityType>| {
                m.what.id == entity_type.id
                    && self.is_plural(m)
                    && (span.end..=span.end + 1).contains(&m.span.start)
                    && !facts.words[span.end].is(PREPOSITION)
                    && facts.words[span.end].break_before.is_none()
            };
            let is_year = |d: &Definition| d.name.contains("year") || d.name.contains("aasta");
            match *what {
                Literal::Number(_)
                    if facts.types.iter().any(counts)
                        || facts.choices(entity_type).iter().any(|m| {
                            m.span.start == span.end
                                && facts.before(span.end).is_some()
                                && facts.words[span.end].is_plural()
                        })
                        || !for_writing && facts.typed(span) == "one" && facts.comparison(span).is_none() => {}
                Literal::Number(number) => {
                    let may_be_year = number.fract() == 0.0 && (1000.0..2200.0).contains(&number);
                    let is_money = facts.is_money(span) && usable().any(holds_money);
                    let fit = |d: &Definition| {
                        (d.kind == Kind::Number
                            && (!is_money
                                || holds_money(d)
                                || is_named(d) && !usable().any(|other| holds_money(other) && is_named(other))))
                        .then(|| number.into())
                    };
                    add(span, &fit, &|d| is_year(d) == may_be_year);
                }
                // A day without a time is for a date, and one with a time for a datetime, if the type has both.
                Literal::Day(day, time) => {
                    // "in 9 days" is also 9, for a property that counts days.
                    let days = facts
                        .words
                        .get(span.start + 1)
                        .filter(|_| span.len() == 3)
                        .and_then(|word| word.folded.parse::<f64>().ok());
                    let counts_days = |d: &Definition| {
                        d.kind == Kind::Number && d.name.contains("day") && facts.typed(span).ends_with("days")
                    };
                    let fit =
                        |d: &Definition| self.moment(d, day, time).or(days.filter(|_| counts_days(d)).map(Value::from));
                    add(span, &fit, &|d| (d.kind == Kind::Datetime) == time.is_some());
                }
                Literal::Period(from, _) if !for_writing => add(span, &|d| self.moment(d, from, None), &|_| true),
                Literal::Contact(words) => {
                    let suits = |d: &Definition| words.iter().any(|word| d.name.contains(word));
                    let may_hold = |d: &Definition| is_text(d) && d.name != "name" && (suits(d) || is_named(d));
                    add(span, &|d| may_hold(d).then(|| facts.typed(span).into()), &suits);
                }
                _ => {}
            }
        }
        for Mention { span, what: (owner, choice) } in facts.choices(entity_type) {
            add(span, &|d| (d.name == owner.name && d.kind != Kind::Number).then(|| (*choice).into()), &|_| true);
        }
        for Mention { span, what: flag } in
            facts.properties(entity_type).iter().filter(|m| m.what.kind == Kind::Boolean)
        {
            // The words of one label, as in "thank-you not sent", are one mention.
            let parts = facts.properties(entity_type).iter().filter(|other| other.what.name == flag.name);
            let mut parts = parts.filter(|other| {
                other.span.start.abs_diff(span.start) <= 2 && flag.labels.iter().any(|l| l.string.contains(' '))
            });
            let is_no =
                facts.is_negated(span, &flag.name) || parts.any(|other| facts.is_negated(&other.span, &flag.name));
            // In "paid by card" the word leads to another value.
            let leads_on = facts.words.get(span.end).is_some_and(|next| next.folded == "by")
                && !for_writing
                && facts.choices(entity_type).iter().any(|choice| choice.span.start == span.end + 1);
            add(span, &|d| (d.name == flag.name && !leads_on).then(|| (!is_no).into()), &|_| true);
        }
        for Mention { span, what } in &facts.entities {
            let target =
                |d: &Definition| what.iter().find(|entity| can_refer(d, entity)).map(|entity| entity.id().into());
            add(span, &target, &|d| d.reference_query.is_some());
        }
        clues.sort_by_key(|clue| clue.span.start);
        clues
    }

    /// Gives each clue to a property: the one that is named nearest to it, the only likely one, or the model's choice.
    pub(super) async fn assign(
        &mut self,
        entity_type: &'a EntityType,
        subject: Option<&View>,
        clues: Vec<Clue<'a>>,
        given: &mut Vec<Given<'a>>,
    ) -> Step<()> {
        let mut open = Vec::new();
        for clue in &clues {
            match self.nearest_named(entity_type, clue, &clues) {
                Some((definition, value)) => given.push(Given { span: clue.span.clone(), definition, value }),
                None => open.push(clue.clone()),
            }
        }
        // The surest go first, and so leave fewer choices for the others.
        open.sort_by_key(|clue| clue.options.len());
        for Clue { span, mut options } in open {
            let is_free = |d: &Definition| d.list || given.iter().all(|other| other.definition.name != d.name);

            // In "from 20 to 22" or "22, not 20", the old value shows which property the new one is for.
            let is_quoted = |d: &Definition| {
                let stored = subject.map_or(&[][..], |subject| subject.values(&d.name));
                let mut said = clues.iter().flat_map(|clue| &clue.options).filter(|(other, _)| other.name == d.name);
                clues.len() > 1 && said.any(|(_, value)| stored.iter().any(|stored| is_same(stored, value)))
            };
            prefer(&mut options, |(d, _)| is_quoted(d));
            let usual = self.usual_roles(entity_type, &options).await?;
            // "Give Ann's jobs to Ben" has two values for one property.
            prefer(&mut options, |(d, _)| self.names_many() && usual.contains(&d.name.as_str()));
            prefer(&mut options, |(d, _)| is_free(d) || self.names_many() && d.kind == Kind::Reference);
            prefer(&mut options, |(d, _)| self.names_many() && d.kind == Kind::Reference && !is_free(d));
            prefer(&mut options, |(d, _)| d.formula.is_none());
            prefer(&mut options, |(d, _)| self.was_named(entity_type, d));
            let is_new = subject.is_none() && !self.facts.is_question() && !self.names_many();
            prefer(&mut options, |(d, _)| is_new && d.mandatory && d.kind == Kind::Reference);
            prefer(&mut options, |(d, _)| self.suits_day(d, &span));
            // With no word to go by, a number is likeliest for the property whose value is nearest to it.
            let gap = |(d, value): &(&Definition, Value)| {
                Some(((subject?.number(&d.name)?.abs() + 1.0) / (value.number?.abs() + 1.0)).ln().abs())
            };
            let is_bare = self
                .leftovers(Some(entity_type))
                .iter()
                .all(|phrase| self.facts.words[phrase.start].starts_sentence && phrase.len() == 1);
            prefer(&mut options, |option| {
                is_bare
                    && !self.facts.has(Class("off by", ""))
                    && self.requests().all(|earlier| !earlier.is_question())
                    && gap(option).is_some_and(|gap| gap < 0.5)
            });
            let is_outright = self.facts.follows(span.start, 1, ASSIGNING)
                && self
                    .facts
                    .before(span.end)
                    .is_none_or(|_| span.end == self.facts.words.len() || self.facts.words[span.end].is_grammatical)
                || self.facts.words.get(span.end).is_some_and(|next| next.folded == "of");
            prefer(&mut options, |option| is_outright && gap(option).is_some_and(|gap| gap < 0.3));
            prefer(&mut options, |(d, _)| usual.contains(&d.name.as_str()));
            prefer(&mut options, |(d, _)| subject.is_none() && d.mandatory && d.default.is_none());
            let (definition, value) = self.which_property(entity_type, &span, &options).await?;
            given.push(Given { span, definition, value });
        }
        given.sort_by_key(|given| given.span.start);
        self.check_references(given)
    }

    /// Whether the request before this one named the property, and this one names no entity of its own.
    pub(super) fn was_named(&self, entity_type: &EntityType, definition: &Definition) -> bool {
        let last = self.requests().next().filter(|_| self.facts.entities.is_empty());
        last.is_some_and(|last| last.properties(entity_type).iter().any(|m| m.what.name == definition.name))
    }

    fn nearest_named(
        &self,
        entity_type: &EntityType,
        clue: &Clue<'a>,
        all: &[Clue<'a>],
    ) -> Option<(&'a Definition, Value)> {
        let words = &self.facts.words;
        let distance = |mention: &Mention<&Definition>, clue: &Clue| {
            let between = clue.span.end.min(mention.span.end)..clue.span.start.max(mention.span.start);
            let crossed = words.get(between.start..=between.end).unwrap_or_default();
            let joints =
                crossed.iter().filter(|word| word.is(AND) || word.break_before.is_some_and(|mark| mark != ':'));
            (joints.count(), between.len(), mention.span.start > clue.span.start)
        };
        let option = |clue: &Clue<'a>, name: &str| clue.options.iter().find(|(d, _)| d.name == name).cloned();
        let candidates = self.facts.properties(entity_type).iter().filter_map(|mention| {
            let own = distance(mention, clue);
            let mut rivals = all.iter().filter(|other| option(other, &mention.what.name).is_some());
            let is_listed = rivals.clone().any(|other| {
                let (first, second) = if other.span.start < clue.span.start { (other, clue) } else { (clue, other) };
                first.span != second.span && self.facts.are_listed(&first.span, &second.span)
            });
            // A property that is named goes with its nearest value, and with others only in the same breath.
            let is_taken =
                own.0 > 0 && rivals.any(|other| distance(mention, other) < own) && !(mention.what.list && is_listed);
            Some((own, option(clue, &mention.what.name).filter(|_| !is_taken)?))
        });
        candidates.min_by_key(|(distance, _)| *distance).map(|(_, option)| option)
    }

    /// "from Monday" is a start, and "until Friday" an end.
    fn suits_day(&self, definition: &Definition, span: &Span) -> bool {
        let facts = &self.facts;
        let has = |words: &[&str]| words.iter().any(|word| definition.name.contains(word));
        let opens_range = facts.words.get(span.end).is_some_and(|next| next.is(Class("to until till", "kuni")));
        let closes_range = facts.literals.iter().any(|first| first.span.end + 1 == span.start);
        match definition.kind {
            Kind::Date | Kind::Datetime
                if facts.follows(span.start, 1, Class("from starting", "alates")) || opens_range =>
            {
                has(&["start", "from", "begin"])
            }
            Kind::Date | Kind::Datetime
                if facts.follows(span.start, 1, Class("until till by", "kuni"))
                    || closes_range
                    || facts.has(Class("extend", "pikenda")) =>
            {
                has(&["end", "due", "until", "deadline", "expir"])
            }
            _ => false,
        }
    }

    /// The references by which entities of the type already point at this one: a mechanic is seldom the customer.
    async fn usual_roles(&self, entity_type: &EntityType, options: &[(&'a Definition, Value)]) -> Step<Vec<&'a str>> {
        let is_open = options.len() > 1 && options[0].1.reference.is_some();
        let sample = if is_open { self.sample(entity_type).await? } else { Vec::new() };
        let is_usual = |(d, value): &&(&Definition, Value)| sample.iter().any(|entity| is_stored(entity, d, value));
        Ok(options.iter().filter(is_usual).map(|(definition, _)| definition.name.as_str()).collect())
    }

    pub(super) async fn which_property<T: Clone>(
        &mut self,
        entity_type: &EntityType,
        span: &Span,
        options: &[(&'a Definition, T)],
    ) -> Step<(&'a Definition, T)> {
        let facts = &self.facts;
        let earlier = self.requests().next().filter(|_| facts.entities.is_empty() && facts.types.is_empty());
        let context = earlier.map(|earlier| format!("{:.200} ", earlier.for_model())).unwrap_or_default();
        let name = |definition: &Definition| called(definition, Language::English);
        let names: Vec<String> = options.iter().take(20).map(|(definition, _)| name(definition)).collect();
        let (kind, value) = (entity_type.name.replace('_', " "), format!("{:.40}", facts.typed(span)));
        let question = format!(
            "A {kind} has: {}.\n\"{context}{:.300}\"\nWhat is {value} here?",
            names.join(", "),
            facts.for_model()
        );
        self.dialogue.choose(&question, options, |(definition, _)| format!("{value} is the {}", name(definition))).await
    }

    /// Asks which entity is meant wherever a value refers to one of several.
    fn check_references(&self, given: &[Given<'a>]) -> Step<()> {
        for given in given.iter().filter(|given| given.value.reference.is_some()) {
            for mention in self.facts.entities.iter().filter(|mention| overlap(&mention.span, &given.span)) {
                let what = mention.what.iter().filter(|entity| can_refer(given.definition, entity)).cloned().collect();
                self.only(&Named { span: mention.span.clone(), what })?;
            }
        }
        Ok(())
    }

    pub(super) fn ask_for<T>(&self, definition: &Definition) -> Step<T> {
        let name = called(definition, self.facts.language);
        let choices =
            if definition.set.is_empty() { String::new() } else { format!(" ({})", definition.set.join(", ")) };
        self.say(format!("What should the {name} be{choices}?"), format!("Mis peaks olema {name}{choices}?"))
    }
}
