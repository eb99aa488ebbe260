//! A new value stands in the message, is an allowed value or a stored entity, or is computed from those. A model
//! invents the others.

use abiline_engine::internal::{json_number, number_text, parse_date, parse_datetime, refuse_inexact};
use abiline_engine::{Kind, say};
use abiline_query::{Table, literal};
use abiline_sql::{Column, Place, Role, fold, is_derived, numerals, words};
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::{Value as Json, json};

use super::{MAX_CHOICES, arithmetic};
use crate::check::{self, Checker, Finding};
use crate::dialogue::NONE;
use crate::retrieve::{Doubt, days, inert, resemblance};
use crate::sql::{Expr, Op, Select};
use crate::stop::{Step, Stop};
use crate::work::{Created, Work};

/// How far a number may be from its column's usual ones and still settle what `13,500` means.
const MAX_RATIO: f64 = 20.0;
const DAYS: [(&str, &str); 2] = [
    ("Rex kommt morgen |  | Which day does that mention: yesterday, today, tomorrow, another day or none?", "tomorrow"),
    ("We have a new vet |  | Which day does that mention: yesterday, today, tomorrow, another day or none?", NONE),
];
const KINDS: [(&str, &str); 2] = [
    ("Wir haben eine neue Katze |  | Which kind does that mention: dog, cat or none?", "cat"),
    ("Add Rex, who belongs to Ann |  | Which kind does that mention: dog, cat or none?", NONE),
];
const HANDOVER: [(&str, &str); 1] =
    [("Tom gave Rex to Ann |  | What is the new owner: Tom Hill, Ann Lee or none?", "Ann Lee")];

pub(super) enum Given {
    /// For the field of its property's kind.
    Value(Json),
    /// It depends on the row.
    Computed(Expr),
    Empty,
    Invented,
}

/// How much it takes to believe a value that the message does not spell out, such as a status in another language.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trust {
    /// It is all that its statement changes, so the message is about it.
    Alone,
    /// Beside others, it may only be there to fill a column.
    AmongOthers,
}

/// The day that a message speaks of in words.
#[derive(PartialEq)]
enum Spoken {
    Day(Date),
    Other,
    Nothing,
}

impl Work<'_, '_> {
    pub(super) async fn given(&mut self, place: Place, mut expr: Expr, trust: Trust) -> Step<Given> {
        let column = self.schema.column(place);
        let (kind, is_text) = (column.kind, column.is_text());
        if expr == Expr::Null || expr.text() == Some("") {
            return Ok(Given::Empty);
        }
        if let Role::Reference(target) = column.role {
            return self.reference(place, target, expr).await;
        }
        // A placeholder, such as `new_price`.
        if expr
            .field()
            .is_some_and(|own| own.source.is_empty() && check::column(&self.schema, place.0, &own.name).is_err())
        {
            return Ok(Given::Invented);
        }
        if matches!(kind, Kind::Date | Kind::Datetime) {
            expr.rewrite(&mut arithmetic::mend_steps);
        }
        let typed = match &expr {
            Expr::Text(text) => text.trim().to_owned(),
            Expr::Number(number) => number_text(*number),
            _ => return self.calculation(place, expr, trust).await,
        };
        match kind {
            _ if is_text => self.text(place, &typed, trust).await,
            Kind::Number => self.number(place, &typed).await,
            Kind::Boolean => {
                let tick = typed.to_lowercase().parse().or_else(|_| typed.parse().map(|n: u8| n > 0));
                let tick: bool = tick.map_err(|_| self.misfit(place))?;
                // A model fills in "no" for whatever it has not been told.
                let is_filler = !tick && trust == Trust::AmongOthers && !self.is_named(place);
                // Asked for a tick that the table lacks, a model makes up a column, and only on a retry takes a wrong one.
                let is_sure = trust == Trust::Alone && !self.progress.is_second_attempt;
                let is_meant =
                    is_sure || !is_filler && self.is_meant(place, if tick { "TRUE" } else { "FALSE" }, trust).await?;
                self.progress.has_inference |= is_meant && !self.is_named(place);
                Ok(if is_meant { Given::Value(tick.into()) } else { Given::Invented })
            }
            _ => self.day(place, &typed, trust).await,
        }
    }

    async fn day(&mut self, place: Place, typed: &str, trust: Trust) -> Step<Given> {
        let (day, today) = (parse_date(typed).map_err(|_| self.misfit(place))?, self.conversation.today());
        let value = Given::Value(self.cell_value(place, &json!(typed)).ok_or_else(|| self.misfit(place))?);
        // The month is left to the model, unless the message has it in digits.
        let has = |part: i16| self.asked.has_number(part.into());
        let is_spelt = days(&self.asked.requests).contains(&day)
            || days(&self.asked.message).is_empty()
                && has(day.day().into())
                && (has(day.year()) || (day.year() - today.year()).abs() <= 1);
        if is_spelt {
            return Ok(value);
        }
        if day == today && trust == Trust::Alone {
            return self.today_or_beside(place, value).await;
        }
        match self.day_spoken_of().await? {
            Spoken::Day(spoken) if spoken == day => Ok(value),
            // A model that counts days gets them wrong.
            spoken if trust == Trust::Alone || spoken == Spoken::Other => Err(Finding::CountedDays.into()),
            _ => Ok(Given::Invented),
        }
    }

    /// A model writes today for yesterday and tomorrow too, though it can tell them apart when asked.
    async fn today_or_beside(&mut self, place: Place, today: Given) -> Step<Given> {
        let Spoken::Day(day) = self.day_spoken_of().await? else { return Ok(today) };
        if day == self.conversation.today() || self.agrees("Does that mention today as well?").await? {
            return Ok(today);
        }
        if self.schema.column(place).kind == Kind::Date {
            Ok(Given::Value(json!(day)))
        } else {
            Err(Finding::CountedDays.into())
        }
    }

    fn misfit(&self, place: Place) -> Finding {
        Finding::Invalid(format!("{} takes a {}.", self.schema.full_name(place), self.schema.column(place).kind))
    }

    /// Whether the message has a column's name or one of its labels.
    pub(super) fn is_named(&self, place: Place) -> bool {
        let column = self.schema.column(place);
        resemblance(column.aliases.iter().chain([&column.name]).map(String::as_str), &words(&self.asked.message)) > 0
    }

    /// Whether the message has a tick or an allowed value in other words. At a loss, a model sets any that it sees.
    async fn is_meant(&mut self, place: Place, value: &str, trust: Trust) -> Step<bool> {
        let question =
            format!("Does that mean that {} is now {value}?", self.schema.column(place).name.replace('_', " "));
        Ok(trust == Trust::Alone && self.is_named(place) || self.agrees(&question).await?)
    }

    async fn day_spoken_of(&mut self) -> Step<Spoken> {
        Ok(
            match self
                .pick(&DAYS, "Which day does that mention", &["yesterday", "today", "tomorrow", "another day"])
                .await?
            {
                Some(near @ 0..3) => Spoken::Day(self.conversation.today() + (near as i64 - 1).days()),
                Some(_) => Spoken::Other,
                None => Spoken::Nothing,
            },
        )
    }

    async fn text(&mut self, place: Place, text: &str, trust: Trust) -> Step<Given> {
        // The model has been told a whole name for a word that may stand for itself.
        let said: Vec<&str> = text.split(' ').filter(|word| self.asked.mentions(word)).collect();
        let is_completed = self.hints.entities.iter().any(|(_, name)| name == text) && !said.is_empty();
        let text = &if is_completed { said.join(" ") } else { text.to_owned() };
        let (column, folded) = (self.schema.column(place), fold(text));
        let stored = column.values.iter().map(|value| &value.text).filter(|_| column.is_category());
        let known = column.allowed.iter().chain(stored).find(|known| fold(known) == folded).cloned();
        let spelt = self.asked.spelling_of(text);
        let is_name = |word: &str| word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
        Ok(match (known, spelt) {
            (Some(known), Some(_)) => Given::Value(known.into()),
            (Some(known), None) if !column.allowed.is_empty() => match self.is_chosen(place, &known, trust).await? {
                true => {
                    self.progress.has_inference |= !self.is_named(place);
                    Given::Value(known.into())
                }
                false => Given::Invented,
            },
            (None, spelt) if !column.allowed.is_empty() && (spelt.is_some() || trust == Trust::Alone) => {
                return Err(Finding::NotAllowed(text.clone(), inert(&column.allowed.join(", "))).into());
            }
            (_, Some(spelt)) => Given::Value(spelt.into()),
            // The message may have it with other endings.
            _ if !words(text).is_empty() && self.asked.mentions(text) => Given::Value(text.as_str().into()),
            // A model adds what it knows, such as a composer's first name.
            _ if said.len() * 2 >= text.split(' ').count() && text.split(' ').all(is_name) => {
                self.asked.spelling_of(&said.join(" ")).map_or(Given::Invented, |part| Given::Value(part.into()))
            }
            _ => Given::Invented,
        })
    }

    /// Whether the message has an allowed value in other words. Asked for a yes or no, a model agrees to a usual one.
    async fn is_chosen(&mut self, place: Place, value: &str, trust: Trust) -> Step<bool> {
        let Column { name, allowed, .. } = self.schema.column(place).clone();
        if trust == Trust::Alone || allowed.len() > MAX_CHOICES {
            return self.is_meant(place, &literal(value), trust).await;
        }
        let picked = self.pick(&KINDS, &format!("Which {name} does that mention"), &allowed).await?;
        Ok(picked.is_some_and(|at| allowed[at] == value))
    }

    async fn number(&mut self, place: Place, typed: &str) -> Step<Given> {
        let number = typed.parse().ok().filter(|n: &f64| n.is_finite() && refuse_inexact(typed).is_ok());
        let number = number.ok_or_else(|| self.misfit(place))?;
        let doubt = Doubt::of_numbers(&self.asked.requests).find(|doubt| doubt.may_be(number));
        let is_settled = doubt
            .as_ref()
            .is_some_and(|doubt| self.asked.earlier.contains(&doubt.question(self.language())))
            || Doubt::of_numbers(&self.asked.message).count() == 0 && numerals(&self.asked.message).contains(&number);
        if let Some(doubt @ Doubt::Number(_, readings)) = doubt.as_ref().filter(|_| !is_settled) {
            return match readings.map(|reading| self.is_usual(place, reading)) {
                [true, false] => Ok(Given::Value(json_number(readings[0].copysign(number)))),
                [false, true] => Ok(Given::Value(json_number(readings[1].copysign(number)))),
                _ => Err(Stop::Say(doubt.question(self.language()))),
            };
        }
        let is_rescaled = |said: f64| {
            let power = (number / said).log10();
            (power - power.round()).abs() < 1e-9 && self.is_usual(place, said) && !self.is_usual(place, number)
        };
        Ok(match [number, -number.abs()].into_iter().find(|&signed| self.asked.has_number(signed)) {
            Some(signed) => Given::Value(json_number(signed)),
            // A model turns 8% into 0.08, and hectares into square metres.
            None if let Some(said) = numerals(&self.asked.message).into_iter().find(|said| is_rescaled(*said)) => {
                Given::Value(json_number(said))
            }
            // It may be there in words.
            None if place.1 > 0 && number.fract() == 0.0 && self.is_in_words(number).await? => {
                Given::Value(json_number(number))
            }
            None => Given::Invented,
        })
    }

    fn is_usual(&self, place: Place, number: f64) -> bool {
        let mut stored = self.schema.column(place).values.iter().filter_map(|value| value.text.parse::<f64>().ok());
        stored.any(|own| (1.0 / MAX_RATIO..MAX_RATIO).contains(&(number / own.abs())))
    }

    async fn is_in_words(&mut self, number: f64) -> Step<bool> {
        self.agrees(&format!("Does that mention the number {number}?")).await
    }

    async fn calculation(&mut self, place: Place, expr: Expr, trust: Trust) -> Step<Given> {
        if let Some(doubt) = self.asked.doubts.first() {
            return Err(Stop::Say(doubt.question(self.language())));
        }
        let (mut parts, said) = (Vec::new(), numerals(&self.asked.requests));
        expr.clone().rewrite(&mut |part| parts.push(part.clone()));
        let (column, reads_row) = (self.schema.column(place), parts.iter().any(|part| part.field().is_some()));
        let mut texts = parts.iter().filter_map(Expr::text).filter(|text| column.is_text() && !words(text).is_empty());
        if texts.any(|text| self.asked.spelling_of(text).is_none() && !column.allowed.iter().any(|own| own == text)) {
            return Ok(Given::Invented);
        }
        let is_share =
            |number: f64| [" %", "%"].iter().any(|sign| self.asked.message.contains(&format!("{number}{sign}")));
        let is_in_per_cent = column.aliases.iter().any(|label| label.contains('%'));
        if is_in_per_cent && self.asked.message.contains('%') && matches!(expr, Expr::Apply(Op::Compute("*"), _)) {
            return Err(Finding::Invalid(format!("{} is in per cent. Do not multiply it.", column.name)).into());
        }
        if let Expr::Apply(Op::Compute("+" | "-"), sides) = &expr
            && let Expr::Number(step) = sides[1]
            && is_share(step)
            && !is_in_per_cent
        {
            return Err(Finding::Invalid(format!("{step}% is a share of the old value, and no amount.")).into());
        }
        let operands = parts
            .iter()
            .flat_map(|part| if let Expr::Apply(Op::Compute(_) | Op::Case, own) = part { &own[..] } else { &[] });
        for number in
            operands.filter_map(|own| if let Expr::Number(n) = own { Some(n.abs()) } else { None }).collect::<Vec<_>>()
        {
            let is_said = [0.0, 1.0, 100.0].contains(&number) || said.iter().any(|own| is_derived(number, own.abs()));
            // Doubling and halving need no digits.
            let may_be_words = number.fract() == 0.0 || number == 0.5;
            if !(is_said || may_be_words && self.agrees("Does that say by how much the value changes?").await?) {
                return Ok(Given::Invented);
            }
        }
        if reads_row {
            return Ok(Given::Computed(expr));
        }
        if let Some(("date", [Expr::Text(day)])) = expr.as_call()
            && parse_date(day).is_ok()
        {
            return self.day(place, day, trust).await;
        }
        let outputs = self.inputs(place, &expr).into_iter().chain([Expr::Number(1.0)]).map(Into::into).collect();
        let mut select = Select { outputs, ..Select::default() };
        self.resolve(&mut select).await?;
        Checker::mend(&mut select, &self.schema)?;
        let cells = self.cells(&select).await?.concat();
        let value = self.computed(place, &expr, &cells).ok_or_else(|| self.misfit(place))?;
        let (today, day) = (
            self.conversation.today(),
            cells.first().and_then(|cell| Table::text(cell).get(..10)?.parse::<Date>().ok()),
        );
        if trust == Trust::Alone && day == Some(today) {
            return self.today_or_beside(place, Given::Value(value)).await;
        }
        let is_near = day.is_some_and(|day| (day - today).get_days().abs() <= 1);
        let is_founded = !matches!(self.schema.column(place).kind, Kind::Date | Kind::Datetime)
            || trust == Trust::Alone && !is_near
            || match self.day_spoken_of().await? {
                Spoken::Day(spoken) => day == Some(spoken),
                Spoken::Other => !is_near,
                // Beside other values, a day may only be there to fill its column.
                Spoken::Nothing => trust == Trust::Alone || self.is_named(place),
            };
        Ok(if is_founded { Given::Value(value) } else { Given::Invented })
    }

    /// What has to be selected for [`Self::computed`].
    pub(super) fn inputs(&self, place: Place, expr: &Expr) -> Vec<Expr> {
        if self.schema.column(place).kind == Kind::Number { arithmetic::inputs(expr) } else { vec![expr.clone()] }
    }

    pub(super) fn computed(&self, place: Place, expr: &Expr, cells: &[Json]) -> Option<Json> {
        match self.schema.column(place).kind {
            Kind::Number => arithmetic::compute(expr, cells).map(json_number),
            _ => self.cell_value(place, cells.first()?),
        }
    }

    fn cell_value(&self, place: Place, cell: &Json) -> Option<Json> {
        let text = Some(Table::text(cell)).filter(|text| !text.is_empty())?;
        Some(match self.schema.column(place).kind {
            Kind::Boolean => json!(cell.as_f64()? != 0.0),
            Kind::Date => json!(parse_date(&text).ok()?),
            Kind::Datetime => json!(parse_datetime(&text, &self.conversation.zone).ok()?),
            _ => text.into(),
        })
    }

    /// A name, a query, or whatever the model writes for the row that it has just inserted.
    async fn reference(&mut self, place: Place, target: usize, expr: Expr) -> Step<Given> {
        let texts: Vec<String> = expr.parts().into_iter().filter_map(Expr::text).map(str::to_owned).collect();
        let is_it =
            |new: &&Created| words(&texts.join(" ")).iter().all(|word| words(&new.texts.join(" ")).contains(word));
        if let Some(new) = self.progress.created.iter().rev().filter(|created| created.table == target).find(is_it) {
            return Ok(Given::Value(json!(new.temp_id)));
        }
        let named = self.hints.entities.iter().filter(|(table, _)| *table == target);
        let named: Vec<String> = named.map(|(_, name)| name.clone()).collect();
        let by_name = || Finding::Invalid("Give a reference as a name in quotes, and never as an id.".into());
        let entity = match expr {
            _ if texts.iter().any(|text| self.said_name(text).is_none()) => return Ok(Given::Invented),
            Expr::Query(query) if query.filters.is_empty() && query.order.is_empty() => return Ok(Given::Invented),
            Expr::Query(query) => {
                let selected = query.outputs.first().and_then(|output| output.expr.field());
                let selected = selected.and_then(|field| check::column(&self.schema, target, &field.name).ok());
                let is_other = selected.is_some_and(|place| self.schema.column(place).target().is_some());
                let found = Some(self.find_one(*query).await?).filter(|(table, _)| *table == target && !is_other);
                found.ok_or_else(by_name)?.1
            }
            Expr::Text(_) => self.find_named(target, expr).await?,
            Expr::Number(key) if self.asked.has_number(key) && key > 1.0 => self.find_named(target, expr).await?,
            _ if named.is_empty() => return Ok(Given::Invented),
            // The model has never seen an id, but the message may name the one entity that it can mean.
            _ if let [only] = &named[..]
                && target != place.0 =>
            {
                self.find_named(target, Expr::Text(only.clone())).await?
            }
            _ => {
                let question = format!("What is the new {}", self.schema.column(place).name.trim_end_matches("_id"));
                let Some(picked) = self.pick(&HANDOVER, &question, &named).await? else { return Ok(Given::Invented) };
                self.find_named(target, Expr::Text(named[picked].clone())).await?
            }
        };
        Ok(Given::Value(json!(entity.id())))
    }

    pub fn ask_for(&self, place: Place) -> Stop {
        Stop::Say(self.question_for(place))
    }

    pub fn question_for(&self, place: Place) -> String {
        say!(self.language(), "ask-value", property = self.schema.column(place).label(self.language()))
    }

    /// A value as an operation takes it.
    pub(super) fn property_value(&self, place: Place, value: Json) -> Json {
        let column = self.schema.column(place);
        let field = if let Role::Reference(_) = column.role { Some("reference") } else { column.kind.field() };
        let mut given = json!({"type": column.property, field.unwrap_or("string"): value});
        if column.is_multilingual {
            given["language"] = self.language().code().into();
        }
        given
    }
}
