//! Holding a small model's statement to the conversation. What it has made up is left out, or the statement is refused.

mod definitions;
mod grounds;
mod names;
mod values;

use abiline_engine::say;
use abiline_sql::{Alteration, Assignment, Change, Literal, Selection, Stored, compared_texts, fold};

use crate::dialogue::{Dialogue, MAX_CHOICES};
use crate::stop::{Step, Stop};

pub(super) use grounds::{Grounds, Source};
pub(super) use names::{ask_which, identify, table_of};

const REMOVALS: [(&str, &str); 2] = [
    (
        "Dracula war doppelt, weg damit |  | What is to be removed: the whole book, its author, its price or none?",
        "the whole book",
    ),
    ("Quita el móvil de Lise Roy |  | What is to be removed: the whole vet, its phone, its city or none?", "its phone"),
];

pub(crate) struct Grounded {
    pub change: Change,
    /// The best that any of its names and values has.
    pub source: Source,
    /// How many entities it picks by their names, if it does.
    pub named: usize,
    /// Nothing in the conversation spells out which rows it takes, or that it adds a namesake.
    is_guess: bool,
    pub remarks: Vec<String>,
}

impl Grounded {
    /// Whether it is proposed only if the model is sure of it.
    pub fn is_risky(&self) -> bool {
        self.is_guess || self.is_destructive()
    }

    /// Whether it would cost something that is stored, if it were not asked for.
    pub fn is_destructive(&self) -> bool {
        let drops = |steps: &[Alteration]| steps.iter().any(|step| matches!(step, Alteration::Drop { .. }));
        matches!(&self.change, Change::Delete(_)) || matches!(&self.change, Change::Alter { steps, .. } if drops(steps))
    }
}

impl Grounds<'_> {
    /// `is_only` says that the model has written no other statement for the message.
    pub async fn ground(&mut self, mut change: Change, is_only: bool, dialogue: &mut Dialogue<'_>) -> Step<Grounded> {
        let (mut source, mut named, mut remarks) = (Source::Message, 0, Vec::new());
        let mut is_guess = matches!(change, Change::InsertFrom { .. });
        match (self.table(change.table()), &mut change) {
            (_, Change::Alter { table, steps }) => {
                definitions::ground(self, table, steps, dialogue).await?;
                self.defined.push(table.clone());
            }
            // The compiler knows a table that an earlier statement makes, and refuses any other.
            (None, _) | (_, Change::InsertFrom { .. }) => {}
            (Some(table), Change::Insert { rows, .. }) => {
                source = Source::Nowhere;
                for row in rows {
                    source = source.max(values::of_new_row(self, table, row, dialogue).await?);
                    is_guess |= self.admit_new(table, row)?;
                }
            }
            (Some(table), Change::Update { rows, values }) => {
                (source, named) = self.ground_rows(table, rows, dialogue).await?;
                self.updated.extend(compared_texts(&rows.query, &self.schema).iter().map(|(_, text)| fold(text)));
                is_guess = source == Source::Implied;
                let own;
                self.refuse_taken_name(table, values)?;
                (own, remarks) = values::of_update(self, table, values, is_only, dialogue).await?;
                source = if source == Source::Nowhere { own } else { source.max(own) };
            }
            (Some(table), Change::Delete(rows)) => {
                (source, named) = self.ground_rows(table, rows, dialogue).await?;
                self.require_whole_removal(table, dialogue).await?;
            }
        }
        Ok(Grounded { change, source, named, is_guess, remarks })
    }

    /// Whatever singles rows out must come from the conversation. Returns from where, and how many names it has.
    async fn ground_rows(
        &self,
        table: usize,
        rows: &mut Selection,
        dialogue: &mut Dialogue<'_>,
    ) -> Step<(Source, usize)> {
        let own = &self.schema.tables[table];
        let unsure = || say!(self.language, "cause-unsure-rows", table = own.label(self.language));
        if rows.is_whole_table() {
            let (question, ways) = (format!("Which {} rows is that about", own.name), ["all of them", "one of them"]);
            return match dialogue.pick(&[], &self.question(&question), &ways).await? {
                Some(0) => Ok((Source::Implied, 0)),
                _ => Err(self.give_up(unsure())),
            };
        }
        // A name that is compared with the wrong reference, where there is exactly one other that could hold it.
        for (target, name) in &self.hints.entities {
            let mut leading = own.columns.iter().filter(|column| column.target() == Some(*target));
            let wrong = own
                .columns
                .iter()
                .find(|column| column.target().is_some_and(|to| to != *target) && rows.names(name, &column.name));
            if let (Some(wrong), Some(right), None) = (wrong, leading.next(), leading.next())
                && self.hints.entities.iter().all(|(other, own)| own != name || other == target)
            {
                rows.query.replace_column(&wrong.name, &right.name);
            }
        }
        let (mut source, mut named, mut compared) = (Source::Implied, 0, compared_texts(&rows.query, &self.schema));
        compared.dedup();
        let all: Vec<String> = compared.iter().map(|(_, text)| text.clone()).collect();
        for (place, text) in compared {
            let is_name = self.schema.tables[place.0].labels() == [place.1];
            let (stored, from) = match is_name {
                true => names::identify_among(self, place.0, &text, &all)?,
                false => values::stored_text(self, place, &text),
            };
            if is_name && from == Source::Nowhere {
                return Err(self.give_up(unsure()));
            }
            rows.query.replace_text(&text, &stored);
            (source, named) = (
                source.max(from),
                named
                    + usize::from(
                        is_name && rows.names(&stored, &own.columns[own.labels().first().copied().unwrap_or(0)].name),
                    ),
            );
        }
        let numbers = rows
            .query
            .literals()
            .into_iter()
            .filter_map(|own| if let Literal::Number(n) = own { Some(n) } else { None });
        let numbers: Vec<f64> = numbers.skip(1).collect();
        if let Some(doubt) = self.asked.doubts.iter().find(|doubt| numbers.iter().any(|&number| doubt.may_be(number))) {
            return Err(Stop::Say(doubt.question(self.language)));
        }
        let is_said = abiline_sql::numerals(&self.asked.message).iter().any(|said| numbers.contains(said));
        Ok((if is_said { Source::Message } else { source }, named))
    }

    /// Asked to take a value away, a small model may delete its row. It tells the two apart when it is given the choice.
    async fn require_whole_removal(&self, table: usize, dialogue: &mut Dialogue<'_>) -> Step<()> {
        let own = &self.schema.tables[table];
        let parts: Vec<&str> =
            own.columns.iter().skip(1).filter(|own| own.is_writable).map(|own| own.name.as_str()).collect();
        let whole = [format!("the whole {}", own.name)].into_iter();
        let choices: Vec<String> =
            whole.chain(parts.iter().take(MAX_CHOICES).map(|name| format!("its {name}"))).collect();
        let cause = say!(self.language, "cause-unsure-deletion", table = own.label(self.language));
        match dialogue.pick(&REMOVALS, &self.question("What is to be removed"), &choices).await? {
            Some(0) => Ok(()),
            Some(_) => Err(self.unfounded(cause)),
            None => Err(self.give_up(cause)),
        }
    }

    /// Told "Ulysses too", a small model may give that name to the book that it has just changed.
    fn refuse_taken_name(&self, table: usize, values: &[Assignment]) -> Step<()> {
        let own = &self.schema.tables[table];
        let given = values
            .iter()
            .filter(|each| own.is_keyed_by_name() && each.column == "name")
            .flat_map(|each| each.value.texts());
        let is_taken = |name: &String| {
            !self.updated.contains(&fold(name)) && own.key().values.iter().any(|own| own.folded == fold(name))
        };
        match given.into_iter().find(is_taken).filter(|_| !own.key().is_category()) {
            Some(name) => Err(self.unfounded(say!(self.language, "cause-exists", name = name))),
            None => Ok(()),
        }
    }

    /// News about an entity is easily taken for a new one. Two invoices may well have a row of the same name, so
    /// under a parent it only says whether there is such a namesake.
    fn admit_new(&mut self, table: usize, row: &[Assignment]) -> Step<bool> {
        let own = &self.schema.tables[table];
        let [label] = own.labels()[..] else { return Ok(false) };
        let column = |each: &Assignment| own.columns.iter().find(|own| own.name == each.column);
        let text =
            |each: &Assignment| if let Some(Literal::Text(text)) = each.value.literal() { Some(text) } else { None };
        // A computed name, such as a person's, is usually made of the first two texts.
        let parts = row.iter().filter(|each| column(each).is_some_and(|own| own.target().is_none())).filter_map(text);
        let given = row.iter().find(|each| each.column == own.columns[label].name).and_then(text);
        let name = given.unwrap_or_else(|| parts.take(2).collect::<Vec<_>>().join(" "));
        let (names, folded) = (&own.columns[label], fold(&name));
        let has_parent = row.iter().filter_map(column).any(|own| own.is_parent());
        // One that is only on the waiting card is replaced by this one.
        let may_clash = !folded.is_empty() && !names.is_category() && !self.waiting_names.contains(&folded);
        let has_namesake = may_clash && names.values.iter().any(|value| value.folded == folded);
        let is_new_parent = row.iter().any(|each| each.value.is_last_row());
        if has_namesake && !has_parent {
            let cause = say!(self.language, "cause-exists", name = name);
            return Err(if self.updated.contains(&folded) { Stop::Unfounded(cause) } else { self.give_up(cause) });
        }
        let names = &mut self.schema.tables[table].columns[label];
        names.values.push(Stored { text: name, folded, translations: Vec::new() });
        names.seen += 1;
        Ok(has_namesake && !is_new_parent)
    }
}
