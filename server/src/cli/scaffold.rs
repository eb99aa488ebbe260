//! `abiline plugin new`.

use std::path::{Path, PathBuf};

use abiline_sql::capitalised;
use anyhow::{Context, Result, ensure};
use clap::Args;
use reqwest::Url;

const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("../../templates/plugin/Cargo.toml.in")),
    (".gitignore", "/target\n"),
    ("src/lib.rs", include_str!("../../templates/plugin/lib.rs.in")),
    ("src/main.rs", include_str!("../../templates/plugin/main.rs.in")),
];
const WORKSPACE: &str = include_str!("../../../Cargo.toml");

#[derive(Args)]
pub struct Scaffold {
    /// The folder to make, whose name is the plugin's, such as room-bookings
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// Abiline's git repository [default: the checkout that this program was built in]
    #[arg(long, value_name = "URL")]
    git: Option<Url>,
}

impl Scaffold {
    pub fn write(self) -> Result<()> {
        let package = self.folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = package.replace('-', "_");
        let is_fit = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        ensure!(
            is_fit && name.len() <= 64,
            "a plugin's name starts with a letter, and has up to 64 of a-z, 0-9, - and _"
        );
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().filter(|own| own.join(".git").exists());
        let git = self
            .git
            .or_else(|| Url::from_file_path(checkout?).ok())
            .context("give Abiline's repository with --git URL")?;
        // Cargo takes profiles only from the crate that is built, and without these a build takes far longer.
        let profiles = &WORKSPACE[WORKSPACE.find("[profile.").unwrap_or(WORKSPACE.len())..];
        let type_name: String = name.split('_').map(capitalised).chain(["Plugin".to_owned()]).collect();
        let blanks = [
            ("{{package}}", &*package),
            ("{{name}}", &name),
            ("{{type}}", &type_name),
            ("{{profiles}}", profiles),
            ("{{git}}", git.as_str()),
        ];

        let folder = self.folder.display();
        std::fs::create_dir(&self.folder).with_context(|| format!("cannot make {folder}"))?;
        std::fs::create_dir(self.folder.join("src"))?;
        for (path, template) in FILES {
            std::fs::write(
                self.folder.join(path),
                blanks.iter().fold(template.to_owned(), |text, (blank, own)| text.replace(blank, own)),
            )?;
        }
        eprintln!(
            "Made {folder}. In it, `cargo test` runs its examples, and `cargo run --features server -- demo` serves it."
        );
        Ok(())
    }
}
