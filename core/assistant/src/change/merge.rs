//! Merging duplicates, for which a model often writes a deletion or a renaming. Either would leave the references behind.

use abiline_engine::say;
use serde_json::json;

use super::{Call, Verb};
use crate::check;
use crate::sql::{Expr, Statement};
use crate::stop::{Step, Stop};
use crate::work::Work;

const DUPLICATES: [(&str, &str); 2] = [
    (
        "Emma and Ulysses can both go |  | What is to be done with the book Emma: delete it, merge it with Ulysses or none?",
        "delete it",
    ),
    (
        "Rex und Rexi sind derselbe Hund, mach einen daraus |  | What is to be done with the pet Rexi: delete it, merge it with Rex or none?",
        "merge it with Rex",
    ),
];

const STAYS: (&str, &str) = ("Fold Rexi into Rex |  | Which pet is to stay: Rexi, Rex or none?", "Rex");

impl Work<'_, '_> {
    /// A table of which the message names several entities, and their names.
    fn named_together(&self) -> Option<(usize, Vec<String>)> {
        let of = |table: usize| {
            let mut names = Vec::new();
            for (_, name) in self.hints.entities.iter().filter(|(own, _)| *own == table) {
                names.extend((!names.contains(name)).then(|| name.clone()));
            }
            (table, names)
        };
        self.hints.entities.iter().map(|(table, _)| of(*table)).find(|(_, names)| names.len() > 1)
    }

    pub(super) async fn is_merge(&mut self, statement: &Statement) -> Step<bool> {
        let Some(merge) = self.offered(Verb::Merge) else { return Ok(false) };
        let (rows, written) = match statement {
            Statement::Call(name) => return Ok(name == merge.name),
            Statement::Delete(rows) => (rows, "delete it"),
            Statement::Update(rows, values) if values.iter().any(|(column, _)| column == "name") => (rows, "rename it"),
            _ => return Ok(false),
        };
        let (texts, (table, names)) = (check::texts(rows), self.named_together().unwrap_or_default());
        let own = names.iter().find(|name| texts.contains(&name.as_str()));
        let Some((own, other)) = own.zip(names.iter().find(|name| Some(*name) != own)) else { return Ok(false) };
        let question = format!("What is to be done with the {} {own:.60}", self.schema.tables[table].name);
        let ways = [written.to_owned(), format!("merge it with {other}")];
        Ok(self.pick(&DUPLICATES, &question, &ways).await? == Some(1))
    }

    pub(super) async fn merge(&mut self) -> Step<Vec<Call>> {
        let (operation, language) = (self.operation(Verb::Merge)?, self.language());
        let unclear = || Stop::Say(say!(language, "ask-merge"));
        // A third name may be that of a bystander, or of another pair.
        let (table, names) = self.named_together().filter(|(_, names)| names.len() == 2).ok_or_else(unclear)?;
        let question = format!("Which {} is to stay", self.schema.tables[table].name);
        let kept = self.pick(&[STAYS], &question, &names).await?.ok_or_else(unclear)?;
        self.progress.context.push(names.join(" "));
        let mut ids = Vec::new();
        for name in names {
            ids.push(self.find_named(table, Expr::Text(name)).await?.id());
        }
        Ok(vec![(operation, json!({"_id": ids.remove(kept), "duplicates": ids}))])
    }
}
