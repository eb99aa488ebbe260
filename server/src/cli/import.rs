//! `import`: a file goes in with one command, after the person has seen what it would do.

use std::io::Read;
use std::path::{Path, PathBuf};

use abiline_engine::Id;
use abiline_service::Member;
use abiline_service::imports::{
    self, ColumnMapping, Counts, Import, Received, RowProblem, SheetMapping, Status, Upload,
};
use abiline_sheets::{MAX_FILE_BYTES, sqlite_with_log};
use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value as Json, json};

use super::agreement::is_agreed;
use super::who::{Who, Zone};
use crate::backends::Backends;
use crate::importing::settled;

#[derive(Args)]
pub struct ImportCommand {
    #[command(flatten)]
    who: Who,
    /// CSV, TSV, XLSX or SQLite
    file: PathBuf,
    /// The type that the rows are of [default: after the file's name, or each sheet's]
    #[arg(long = "type", value_name = "TYPE")]
    entity_type: Option<String>,
    /// The property by which a row finds the entity that it updates
    #[arg(long, value_name = "PROPERTY")]
    key: Option<String>,
    /// Make the key's property unique
    #[arg(long)]
    unique_key: bool,
    /// Of a CSV file that is not in UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// Corrections and answers, such as {"columns": [{"name": "Due", "dateOrder": "dmy"}]}
    #[arg(long, value_name = "JSON")]
    mapping: Option<String>,
    /// Apply it without being asked
    #[arg(long)]
    yes: bool,
    /// Import the other rows if some are refused
    #[arg(long)]
    skip_refused: bool,
    /// Write the refused rows to this file
    #[arg(long, value_name = "FILE")]
    refused: Option<PathBuf>,
    #[command(flatten)]
    zone: Zone,
}

/// A file's text must not move the cursor or pass for another line.
fn say(line: &str) {
    println!("{}", line.replace(char::is_control, " "));
}

fn describe(column: &ColumnMapping) -> String {
    let Some(property) = &column.property else { return "left out".to_owned() };
    let target = column
        .target
        .as_ref()
        .map(|target| format!(" to {target} by {}", column.target_key.as_deref().unwrap_or("name")));
    let state = if column.ignored {
        ", not written"
    } else if column.new {
        ", new"
    } else {
        ""
    };
    format!(
        "{property} ({}{}{state})",
        column.kind.map(|kind| kind.word()).unwrap_or_default(),
        target.unwrap_or_default()
    )
}

fn print(import: &Import) {
    for sheet in &import.sheets {
        let (new, key) = (
            if sheet.new { "the new type" } else { "the type" },
            sheet.key.as_ref().map(|key| format!(", by the key {key}")),
        );
        if sheet.skip {
            say(&format!("The sheet {} is left out", sheet.name));
            continue;
        }
        say(&format!("{} rows into {new} {}{}", sheet.rows, sheet.entity_type, key.unwrap_or_default()));
        sheet.columns.iter().for_each(|column| say(&format!("  {} → {}", column.name, describe(column))));
        for (column, note) in sheet.columns.iter().filter_map(|column| Some((&column.name, column.note.as_ref()?))) {
            say(&format!("  {column}: {note}"));
        }
        sheet.notes.iter().for_each(|note| say(&format!("  {note}")));
        sheet.left_out.iter().for_each(|part| say(&format!("  Left out: {part}")));
    }
    let place = |sheet: &str, row: u32| format!("{sheet} row {row}").trim_start().to_owned();
    for row in &import.diff {
        let cells = row.changes.iter().map(|own| match row.id {
            Some(_) => format!("{}: {:.40} → {:.40}", own.property, own.before, own.after),
            None => format!("{}: {:.40}", own.property, own.after),
        });
        say(&format!(
            "{}, {}: {}",
            place(&row.sheet, row.row),
            row.name.as_deref().unwrap_or("new"),
            cells.collect::<Vec<_>>().join(", ")
        ));
    }
    for RowProblem { sheet, row, column, message, hint, .. } in &import.problems {
        say(&format!(
            "Refused: {}{}: {message}; {hint}",
            place(sheet, *row),
            column.as_ref().map(|own| format!(", {own}")).unwrap_or_default()
        ));
    }
    let counts = import.counts;
    say(&format!(
        "{} new, {} changed, {} unchanged, {} refused",
        counts.new, counts.changed, counts.unchanged, counts.refused
    ));
    if counts.removed > 0 {
        say(&format!("Values that it removes: {}", counts.removed));
    }
}

/// A SQLite file comes with the changes that are still in its log.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut log = path.canonicalize().unwrap_or_default().into_os_string();
    log.push("-wal");
    let copy = std::fs::metadata(&log).is_ok_and(|log| log.len() > 0).then(|| sqlite_with_log(path)).transpose()?;
    let (mut bytes, file) = (Vec::new(), std::fs::File::open(copy.as_ref().map_or(path, |copy| copy.path())));
    let read = file.and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// A value for `--mapping` that answers every question in the first way that it allows.
fn example_answers(import: &Import) -> Json {
    let named = |name: &str, answer: Option<&Json>| {
        let mut answer = answer.cloned().unwrap_or(json!({}));
        answer["name"] = name.into();
        answer
    };
    let sheet = |own: &SheetMapping| {
        let open = own.columns.iter().filter(|column| column.open.question.is_some());
        let mut answer = named(&own.name, own.open.answers.first());
        answer["columns"] = open.map(|column| named(&column.name, column.open.answers.first())).collect();
        answer.as_object_mut().into_iter().for_each(|own| own.retain(|_, field| *field != json!([]) && *field != ""));
        answer
    };
    let mut sheets: Vec<Json> =
        import.sheets.iter().filter(|own| own.questions().next().is_some()).map(sheet).collect();
    if import.sheets.len() == 1 { sheets.remove(0) } else { json!({"sheets": sheets}) }
}

impl ImportCommand {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        let file = read_file(&self.file)?;
        let member = self.who.find_active(backends).await?;
        let name = self.file.file_name().map(|name| name.to_string_lossy().into_owned());
        let upload = Upload {
            entity_type: self.entity_type.clone(),
            key: self.key.clone(),
            unique_key: self.unique_key,
            name,
            encoding: self.encoding.clone(),
            time_zone: None,
        };
        let Received { id, is_new } = imports::create(&member, file, upload, &self.zone.of(&member).await?).await?;
        if let Err(error) = self.confirm(&member, id).await {
            // One that has failed already cannot be rejected, and need not be.
            if is_new {
                let _ = imports::reject(&member, id).await;
            }
            return Err(error);
        }
        let undo = format!("abiline undo-import {} {} {id}", self.who.db, member.person());
        let import = settled(&member, id).await.with_context(|| {
            format!("a part may be imported. The console's Import page can go on with it, and `{undo}` takes it back")
        })?;
        if import.status == Status::Applied {
            let outcome = if import.counts.new + import.counts.changed > 0 { "Imported" } else { "No row has changed" };
            eprintln!("{outcome}. To take it back, run: {undo}");
            imports::finish_rebuilds(&member).await?;
        }
        Ok(())
    }

    async fn confirm(&self, member: &Member, id: Id) -> Result<()> {
        if let Some(mapping) = &self.mapping {
            imports::correct(member, id, serde_json::from_str(mapping).context("--mapping cannot be read")?).await?;
        }
        let import = settled(member, id).await?;
        print(&import);
        let refused = import.counts.refused;
        if let Some(path) = self.refused.as_ref().filter(|_| refused > 0) {
            std::fs::write(path, imports::refused_rows(member, id, None).await?)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        import.questions.iter().for_each(|question| say(question));
        ensure!(
            import.questions.is_empty(),
            "nothing is imported; give your answers to --mapping, in this form: {}",
            example_answers(&import)
        );
        let Counts { new, changed, unchanged, .. } = import.counts;
        ensure!(new + changed + unchanged > 0, "nothing is imported, because the file has no row that can be");
        ensure!(
            refused == 0 || self.skip_refused || !self.yes,
            "nothing is imported, because rows are refused; correct them, or add --skip-refused"
        );
        let question =
            if refused > 0 { format!("Apply it without the {refused} refused rows?") } else { "Apply it?".to_owned() };
        ensure!(self.yes || is_agreed(question).await?, "nothing is imported");
        Ok(imports::confirm(member, id, true).await?)
    }
}

pub async fn undo(member: &Member, id: Id) -> Result<()> {
    imports::undo(member, id).await?;
    settled(member, id).await?;
    eprintln!("Undone.");
    Ok(imports::finish_rebuilds(member).await?)
}
