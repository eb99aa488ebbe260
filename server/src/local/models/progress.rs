//! How far a download has come.

use std::io::IsTerminal;

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

/// A bar on a terminal, and a line for each tenth in a log.
pub(super) struct DownloadProgress {
    bar: ProgressBar,
    tenths: u64,
}

impl DownloadProgress {
    pub fn new(title: String) -> Self {
        eprintln!("{title}");
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
        Self {
            bar: ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            tenths: 0,
        }
    }

    pub fn show(&mut self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        let tenths = done * 10 / total.max(1);
        if tenths != std::mem::replace(&mut self.tenths, tenths)
            && total > 10_000_000
            && !std::io::stderr().is_terminal()
        {
            eprintln!("  {} of {}", HumanBytes(done), HumanBytes(total));
        }
    }
}
