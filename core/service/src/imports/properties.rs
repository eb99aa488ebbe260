//! Which property each column of a sheet goes to.

use abiline_engine::internal::{ServerDraft, Unit, is_protected};
use abiline_engine::{EntityType, Kind, Name, Right};
use abiline_sheets::{Sheet, free_name, kind_of, name_for, signs_of};

use super::choices::{ColumnChoice, SheetChoice};
use super::habits::{Habits, definition_of};
use super::links::find_link;
use super::matching::{Fit, column_for, find_definition, find_type, split_language, system_column};
use super::notes::tell_doubt;
use super::shapes::{ColumnMapping, SheetMapping};
use crate::columns::{ID, PROBLEM};
use crate::error::{Error, Result};

pub(super) struct Mapper<'a> {
    pub reader: &'a ServerDraft,
    pub sheets: &'a [Sheet],
    /// Of all the sheets, with their types.
    pub mappings: &'a [SheetMapping],
    pub place: usize,
    pub habits: &'a Habits,
}

fn left_out(heading: &str, note: Option<&str>) -> ColumnMapping {
    ColumnMapping { name: heading.to_owned(), note: note.map(str::to_owned), ..ColumnMapping::default() }
}

fn unmapped(heading: &str, question: String) -> ColumnMapping {
    let mut column = left_out(heading, None);
    column.open.ask(question, "property", [None::<&str>]);
    column
}

/// The name of a new property. If its words are taken, it is told apart by its sign, as `margin_percent` is.
fn name_for_column(heading: &str, at: usize, kind: Kind, type_name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let name = name_for(heading);
    let stem = name.strip_suffix("_id").filter(|stem| kind == Kind::Reference && is_free(stem)).unwrap_or(&name);
    let name = match stem {
        "" => format!("column_{}", at + 1),
        stem if !is_free(stem) && signs_of(heading) == "%" => format!("{stem}_percent"),
        stem => stem.to_owned(),
    };
    free_name(&name, type_name, is_free)
}

impl Mapper<'_> {
    fn entity_type(&self) -> Option<&EntityType> {
        self.reader.catalogue().named(&self.mappings[self.place].entity_type)
    }

    fn new_column(&self, at: usize, choice: &ColumnChoice, is_free: impl Fn(&str) -> bool) -> Result<ColumnMapping> {
        let (sheet, own) = (&self.sheets[self.place], &self.mappings[self.place]);
        let (heading, given) = (&sheet.columns[at], choice.property.clone().flatten());
        let linked = find_link(self.sheets, |to| !self.mappings[to].skip, self.place, at);
        let chosen =
            choice.target.as_ref().map(|given| find_type(self.reader, given).map_or(given, |own| &own.name).clone());
        let target = chosen.or(linked.map(|(to, _)| self.mappings[to].entity_type.clone()));
        let known = choice.kind.or(target.is_some().then_some(Kind::Reference)).map(|kind| (kind, None));
        let is_wanted = given.is_some() || name_for(heading) == "name";
        let Some((kind, doubt)) = known.or_else(|| kind_of(sheet, at)).or(is_wanted.then_some((Kind::String, None)))
        else {
            let note =
                "It has no value to tell its kind by, so a later file defines it. To define it now, give its `kind`";
            return Ok(left_out(heading, Some(note)));
        };
        if kind.field().is_none() {
            return Err(Error::invalid(format!("A column cannot be of the kind {kind}")));
        }
        if let Some(given) = given.as_ref().filter(|given| Name::check(given).is_err() || !is_free(given)) {
            return Err(Error::invalid(format!(
                "`{given:.100}` cannot be a new property's name; use a-z, digits and _"
            )));
        }
        let property = given.unwrap_or_else(|| name_for_column(heading, at, kind, &own.entity_type, is_free));
        let mut column =
            ColumnMapping { property: Some(property), kind: Some(kind), new: true, ..left_out(heading, None) };
        if let Some(other) =
            find_type(self.reader, heading).filter(|other| target.is_none() && other.name != own.entity_type)
        {
            let name = &other.name;
            column.add_note(format!(
                "There is a type {name}. If the cells name its entities, give this column the `target` {name}"
            ));
        }
        doubt.into_iter().for_each(|doubt| tell_doubt(&mut column, doubt));
        Ok(ColumnMapping { target: target.filter(|_| kind == Kind::Reference), ..column })
    }

    /// Where the type's last file with this heading had it go, unless the heading itself now says better.
    fn remembered(&self, heading: &str, fit: Option<&Fit<'_>>) -> Option<ColumnMapping> {
        let (habit, entity_type) = (self.habits.of_heading(heading).next()?, self.entity_type()?);
        let Some(id) = habit.definition else {
            return Some(left_out(
                heading,
                Some("It is left out, as in the type's earlier files. To import it, give its `property`"),
            ));
        };
        let definition = definition_of(entity_type, id)?;
        if matches!(fit, Some(Fit::Same(own)) if own.name == definition.name || !habit.is_chosen) {
            return None;
        }
        let note = format!("It goes to {}, as in the type's earlier files", definition.name);
        Some(ColumnMapping { note: Some(note), ..column_for(heading, definition) })
    }

    fn column(&self, at: usize, choice: &ColumnChoice, is_free: impl Fn(&str) -> bool) -> Result<ColumnMapping> {
        let (sheet, entity_type) = (&self.sheets[self.place], self.entity_type());
        let (heading, chosen) = (&sheet.columns[at], choice.property.as_ref().and_then(Option::as_deref));
        let is_filler = *heading == format!("Column {}", at + 1) && sheet.cells(at).next().is_none();
        if choice.property == Some(None) || is_filler || heading == PROBLEM {
            return Ok(left_out(heading, None));
        }
        let translated = || {
            let found = find_definition(entity_type?, split_language(heading).0);
            found.filter(|fit| chosen.is_none() && matches!(fit, Fit::Same(own) if own.multilingual))
        };
        let fit = entity_type.and_then(|own| find_definition(own, chosen.unwrap_or(heading))).or_else(translated);
        let is_undecided = chosen.is_none() && choice.kind.is_none() && !sheet.columns.iter().any(|own| own == ID);
        let known = system_column(heading, chosen.unwrap_or(heading));
        if let Some(column) = known.or_else(|| self.remembered(heading, fit.as_ref()).filter(|_| is_undecided)) {
            return Ok(column);
        }
        let may_define = entity_type.is_none_or(|own| self.reader.right_on_type(own) >= Some(Right::Expander));
        Ok(match fit {
            Some(Fit::Same(definition)) => column_for(heading, definition),
            Some(Fit::Doubtful(definition)) => {
                let (mut column, name) = (column_for(heading, definition), &definition.name);
                let question = format!(
                    "\"{heading}\" is named like the property {name}, but only one of them is a percentage. Is it that property, or a new one? Give its `property`"
                );
                let new =
                    name_for_column(heading, at, definition.kind, &self.mappings[self.place].entity_type, is_free);
                column.open.ask(question, "property", [name.clone(), new]);
                column
            }
            fit if may_define => {
                let mut column = self.new_column(at, choice, is_free)?;
                if let Some(Fit::Other(other)) = fit {
                    column.add_note(format!(
                        "It is not taken for the property {}, whose label has another sign",
                        other.name
                    ));
                }
                column
            }
            _ => {
                let type_name = &self.mappings[self.place].entity_type;
                unmapped(
                    heading,
                    format!(
                        "\"{heading}\" is no property of {type_name}, and you may not add one. Give its `property`, or null"
                    ),
                )
            }
        })
    }

    pub fn columns(&self, choice: &SheetChoice) -> Result<Vec<ColumnMapping>> {
        let mut columns: Vec<ColumnMapping> = Vec::new();
        for (at, heading) in self.sheets[self.place].columns.iter().enumerate() {
            let choice = choice.column(heading);
            let is_free = |name: &str| {
                !is_protected(name)
                    && self.entity_type().is_none_or(|own| own.definition(name).is_none())
                    && columns.iter().all(|other| other.property.as_deref() != Some(name))
            };
            let mut column = self.column(at, &choice, is_free)?;
            let is_rival =
                |other: &&ColumnMapping| (&other.property, &other.language) == (&column.property, &column.language);
            if let Some(other) = columns.iter().find(is_rival).filter(|_| column.property.is_some()) {
                let question = format!(
                    "\"{heading}\" is for the same property as \"{}\". Give it another `property`, or null",
                    other.name
                );
                column = unmapped(heading, question);
            }
            if let Some(unit) = choice.unit.as_ref().filter(|unit| Unit::named(unit).is_none()) {
                return Err(Error::invalid(format!(
                    "`{unit:.20}` is no `unit`; give %, or a currency such as € or USD"
                )));
            }
            let remembered_key = || {
                let target = self.reader.catalogue().named(column.target.as_ref()?)?;
                let id = self.habits.of_heading(heading).find_map(|own| own.target_key)?;
                let is_export = self.sheets[self.place].columns.iter().any(|own| own == ID);
                Some(definition_of(target, id).filter(|_| !is_export)?.name.clone())
            };
            let ColumnChoice { target_key, date_order, decimal, percent, unit, repeated_hour, .. } = choice;
            let target_key = target_key.or_else(remembered_key);
            columns.push(ColumnMapping { target_key, date_order, decimal, percent, unit, repeated_hour, ..column });
        }
        Ok(columns)
    }
}
