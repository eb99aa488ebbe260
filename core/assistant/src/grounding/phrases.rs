//! The words that name nothing in the database, grouped into what could be a name or a value.

use super::lexicon::{AND, ARTICLE, ASSIGNING, COMPARISONS, Class, NEGATION};
use super::{Facts, Span, overlap};

/// Small words that a name has between its capitalised ones, as in "Atlas of the Sea".
const WITHIN_NAME: Class = Class("of the de van von der da la in on and", "ja");

impl Facts<'_> {
    /// Whether a phrase is set off as a name: by quotes, a capital, or by being a code or an address.
    pub fn is_marked(&self, span: &Span) -> bool {
        let first = &self.words[span.start];
        let starts_name =
            first.is_capitalised && self.words[span.clone()].get(1).is_some_and(|second| second.is_proper);
        first.quote.is_some() || first.is_proper || starts_name || first.has_digit() || first.folded.contains('@')
    }

    /// The phrases outside `taken`. With `and_splits`, "Red and Blue" is two of them.
    pub fn phrases(&self, taken: &[Span], and_splits: bool) -> Vec<Span> {
        let is_free = |index: usize| index < self.words.len() && !taken.iter().any(|span| span.contains(&index));
        let is_content = |index: usize| is_free(index) && !self.words[index].is_grammatical;
        let mut phrases: Vec<Span> = Vec::new();
        for index in (0..self.words.len()).filter(|&index| is_content(index)) {
            let word = &self.words[index];
            let joins = phrases.last().is_some_and(|phrase| {
                let last = &self.words[phrase.end - 1];
                if word.quote.is_some() || last.quote.is_some() {
                    return word.quote == last.quote;
                }
                let between = phrase.end..index;
                let is_unbroken = self.words[phrase.end..=index].iter().all(|word| word.break_before.is_none());
                let is_link =
                    |i: usize| is_free(i) && self.words[i].is(WITHIN_NAME) && !(and_splits && self.words[i].is(AND));
                // "in" and "on" are far more often a phrase's end, so they need "the" after them.
                let is_linked = between.clone().all(is_link)
                    && !matches!(&self.words[between.clone()], [only] if matches!(only.folded.as_str(), "in" | "on"));
                let is_same_style = word.is_proper == last.is_capitalised
                    || (!word.is_proper && !last.is_proper)
                    || word.has_digit() && between.is_empty();
                let is_address = word.folded.contains('@') || last.folded.contains('@');
                is_unbroken && is_linked && is_same_style && !is_address
            });
            match phrases.last_mut() {
                Some(phrase) if joins => phrase.end = index + 1,
                _ => phrases.push(index..index + 1),
            }
        }
        phrases
    }

    /// Whether `later` goes on a list that `earlier` is in: only a comma or "and", and articles, lie between.
    pub fn are_listed(&self, earlier: &Span, later: &Span) -> bool {
        let between = &self.words[earlier.end.min(later.start)..later.start];
        let is_separated = between.iter().any(|word| word.is(AND))
            || self.words[earlier.end.min(later.start)].break_before == Some(',');
        is_separated
            && between
                .iter()
                .all(|word| word.is(AND) || word.is(ARTICLE) || word.folded == "their" || word.folded == "its")
    }

    /// What follows "to", "as" or a colon after word `from`, up to `end` or the next of `stops` that a list brings in.
    pub fn assigned_after(&self, from: usize, stops: &[Span]) -> Option<Span> {
        let mut start = from;
        while self.words.get(start).is_some_and(|word| {
            !matches!(word.break_before, Some(':' | '=')) && word.is_grammatical && !word.is(ASSIGNING)
        }) {
            start += 1;
        }
        let leads = self.words[start.min(self.words.len())..]
            .iter()
            .take_while(|word| word.is(ASSIGNING) && !word.is_proper)
            .count();
        if leads == 0 && !matches!(self.words.get(start)?.break_before, Some(':' | '=')) {
            return None;
        }
        start += leads;
        let quote = self.words.get(start)?.quote;
        let mut end =
            start + self.words[start..].iter().take_while(|word| quote.is_none() || word.quote == quote).count();
        for stop in stops.iter().filter(|stop| stop.start > start && quote.is_none()) {
            let lead_in = self.words[start..stop.start].iter().rev().take_while(|word| word.is_grammatical).count();
            let first = stop.start - lead_in;
            if self.words[first..=stop.start].iter().any(|word| word.is(AND) || word.break_before.is_some()) {
                end = end.min(first);
            }
        }
        while end > start + 1
            && matches!(self.words[end - 1].folded.as_str(), "please" | "now" | "instead")
            && quote.is_none()
        {
            end -= 1;
        }
        Some(start..end).filter(|span| !span.is_empty())
    }

    /// Whether one of the few words before `span`, or the one that is assigned to it, says no.
    pub fn is_negated(&self, span: &Span) -> bool {
        let before = self.words[..span.start].iter().rev().take(4).take_while(|word| !word.is(AND));
        let after = self.assigned_after(span.end, &[]).map(|value| &self.words[value.start]);
        before
            .chain(after)
            .chain(self.words.get(span.end).filter(|word| word.folded == "false"))
            .any(|word| word.is(NEGATION))
    }

    /// The comparison that the words around a value make, with those words.
    pub fn comparison(&self, value: &Span) -> Option<(&'static str, Span)> {
        let is_before = |span: &Span| {
            span.end <= value.start && self.words[span.end..value.start].iter().all(|word| !word.has_digit())
        };
        let around = (value.start.saturating_sub(3)..self.words.len().min(value.end + 3)).rev();
        let spans: Vec<Span> = around
            .flat_map(|start| [start..start + 2, start..start + 1])
            .filter(|span| span.end <= self.words.len())
            .collect();
        COMPARISONS.iter().find_map(|&(comparison, class)| {
            let means_it = |span: &&Span| {
                let phrase =
                    self.words[Span::clone(span)].iter().map(|word| word.folded.as_str()).collect::<Vec<_>>().join("_");
                class.has(&phrase) && !overlap(span, value) && (is_before(span) != phrase.starts_with("or_"))
            };
            spans.iter().find(means_it).map(|span| (comparison, span.clone()))
        })
    }
}
