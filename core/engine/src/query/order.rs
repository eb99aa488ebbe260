//! Sorting in memory.

use std::cmp::Ordering;

use super::accents::plain;
use super::matching::read;
use super::{Operand, Query, SortKey};
use crate::model::View;

/// A text that sorts as people would: whatever its letter case and accents, and with 2 before 10.
fn natural(text: &str) -> String {
    let letters: Vec<char> = text.trim().to_lowercase().chars().map(plain).collect();
    let part = |run: &[char]| {
        let run = String::from_iter(run);
        match run.trim_start_matches('0') {
            digits if run.starts_with(|first: char| first.is_ascii_digit()) => format!("{:06}{digits}", digits.len()),
            _ => run,
        }
    };
    letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(part).collect()
}

impl Query {
    fn sort_value(&self, key: &SortKey, view: &View) -> Option<Operand> {
        let Some((property, part)) = &key.field else { return Some(Operand::Id(view.id())) };
        let operands = view.values(property).iter().filter_map(|value| match read(part, value)? {
            Operand::String(text) if self.sorts_naturally => Some(Operand::String(natural(&text))),
            other => Some(other),
        });
        operands.reduce(|best, next| if (next > best) == key.descending { next } else { best })
    }

    /// The same query for its page and all the pages before it.
    #[doc(hidden)]
    pub fn up_to_page(&self) -> Self {
        Self { skip: 0, limit: self.skip.saturating_add(self.limit), ..self.clone() }
    }

    /// Sorts the matches and keeps those of the requested page.
    #[doc(hidden)]
    pub fn page(&self, views: Vec<View>) -> Vec<View> {
        let values = |view: &View| self.sort.iter().map(|key| self.sort_value(key, view)).collect::<Vec<_>>();
        let mut keyed: Vec<_> = views.into_iter().map(|view| (values(&view), view)).collect();
        keyed.sort_by(|(a, one), (b, other)| {
            let mut orders = self.sort.iter().zip(a.iter().zip(b)).map(|(key, (a, b))| {
                let order = a.partial_cmp(b).unwrap_or(Ordering::Equal);
                if key.descending { order.reverse() } else { order }
            });
            orders.find(|order| order.is_ne()).unwrap_or_else(|| one.id().cmp(&other.id()))
        });
        keyed.into_iter().map(|(_, view)| view).skip(self.skip).take(self.limit).collect()
    }
}
