//! `import`: a file goes in with one command, after the person has seen what it would do.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use abiline_engine::Id;
use abiline_service::Member;
use abiline_service::imports::{self, ColumnMapping, Import, RowProblem, Status, Upload};
use abiline_sheets::MAX_FILE_BYTES;
use anyhow::{Context, Result, ensure};
use clap::Args;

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
    for RowProblem { sheet, row, column, message, hint } in &import.problems {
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
}

async fn is_agreed(question: String) -> Result<bool> {
    ensure!(std::io::stdin().is_terminal(), "nothing is imported, with no terminal to ask at; add --yes to apply it");
    eprint!("{question} [y/N] ");
    let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await?.transpose()?;
    Ok(answer.is_some_and(|answer| ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())))
}

impl ImportCommand {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        let mut file = Vec::new();
        let read =
            std::fs::File::open(&self.file).and_then(|own| own.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut file));
        read.with_context(|| format!("cannot read {}", self.file.display()))?;
        let mut log = self.file.clone().into_os_string();
        log.push("-wal");
        ensure!(
            std::fs::metadata(&log).map_or(0, |log| log.len()) == 0,
            "some of its data is still in {}; close the program that has it open, or import a copy made with SQLite's VACUUM INTO",
            log.display()
        );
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
        let id = imports::create(&member, file, upload, &self.zone.of(&member).await?).await?;
        if let Err(error) = self.confirm(&member, id).await {
            // One that has failed already cannot be rejected, and need not be.
            let _ = imports::reject(&member, id).await;
            return Err(error);
        }
        let undo = format!("abiline undo-import {} {} {id}", self.who.db, member.person());
        let import =
            settled(&member, id).await.with_context(|| format!("a part may be imported, which `{undo}` takes back"))?;
        if import.status == Status::Applied {
            eprintln!("Imported. To take it back, run: {undo}");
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
            r#"nothing is imported; answer with --mapping, with the parts that you need of {{"headerRow": 1, "columns": [{{"name": "Due", "dateOrder": "dmy"}}, {{"name": "Price", "decimal": "comma"}}]}}"#
        );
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
