//! The words that name nothing in the database, grouped into what could be a name or a value.

use super::lexicon::{AND, ARTICLE, ASSIGNING, COMPARISONS, Class, NEGATION};
use super::{Facts, Span, Word, overlap};

/// Small words that a name has between its capitalised ones, as in "Atlas of the Sea".
const WITHIN_NAME: Class = Class("of the de van von der da la in on and", "ja");

const UNDOING: Class = Class("untick uncheck unmark unflag", "");
const EXCLUDING: Class = Class("except excluding exclude ignoring ignore", "");
const LEAVING: Class = Class("leave leaving filter", "");

impl Facts<'_> {
    /// Whether a phrase is set off as a name: by quotes, a capital, or by being a code or an address.
    pub fn is_marked(&self, span: &Span) -> bool {
        let first = &self.words[span.start];
        let starts_name =
            first.is_capitalised && self.words[span.clone()].get(1).is_some_and(|second| second.is_proper);
        first.quote.is_some() || first.is_proper || starts_name || first.has_digit()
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
                    || (!word.is_proper && !last.is_proper && between.is_empty())
                    || (word.has_digit() || last.has_digit() && word.is_proper) && between.is_empty();
                is_unbroken && is_linked && is_same_style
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

    /// What follows "to", "as" or a colon after word `from`: a quotation, or all up to the next of `stops` that a list
    /// brings in.
    pub fn assigned_after(&self, from: usize, stops: &[Span]) -> Option<Span> {
        let is_colon = |word: &Word| matches!(word.break_before, Some(':' | '='));
        let rest = self.words.get(from..)?;
        let skipped =
            rest.iter().take_while(|word| !is_colon(word) && word.is_grammatical && !word.is(ASSIGNING)).count();
        let is_lead = |word: &&Word| word.is(ASSIGNING) && word.is_plain() && !is_colon(word);
        let leads = rest[skipped..].iter().take_while(is_lead).count();
        let start = from + skipped + leads;
        let first = self.words.get(start).filter(|first| leads > 0 || is_colon(first))?;
        if first.quote.is_some() {
            return Some(
                start..start + self.words[start..].iter().take_while(|word| word.quote == first.quote).count(),
            );
        }
        let mut end = self.words.len();
        for stop in stops.iter().filter(|stop| stop.start > start) {
            let lead_in = self.words[start..stop.start].iter().rev().take_while(|word| word.is_grammatical).count();
            let first = stop.start - lead_in;
            if self.words[first..=stop.start].iter().any(|word| word.is(AND) || word.break_before.is_some()) {
                end = end.min(first);
            }
        }
        while end > start + 1 && self.words[end - 1].is(Class("please now instead thanks", "palun")) {
            end -= 1;
        }
        Some(start..end).filter(|span| !span.is_empty())
    }

    /// A quotation whole, with its own punctuation, and any other phrase from its first word to its last.
    pub fn text_of(&self, span: &Span) -> String {
        let (text, first) = (&self.text, &self.words[span.start]);
        let (start, end) = (first.bytes.start, self.words[span.end - 1].bytes.end);
        let is_mark = |c: char| "\"“”„«»'‘’".contains(c);
        let next = self.words.get(span.end).map_or(text.len(), |word| word.bytes.start);
        let is_whole = first.quote.is_some() && self.words.get(span.end).is_none_or(|word| word.quote != first.quote);
        match (text[..start].rmatch_indices(is_mark).next(), text[end..next].rfind(is_mark)) {
            (Some((open, mark)), Some(_)) if is_whole => {
                let tail = &text[end..next];
                let possessive = ["'s", "’s"].iter().find(|ending| tail.starts_with(**ending)).map_or(0, |e| e.len());
                let close = tail[possessive..].find(is_mark).map_or(0, |close| possessive + close);
                text[open + mark.len()..end + close].to_owned()
            }
            _ => text[start..end].to_owned(),
        }
    }

    /// Whether one of the few words before `span`, or the one that is assigned to it, says no. `name` is what the words
    /// name, which tells "unpaid" from "undecided".
    pub fn is_negated(&self, span: &Span, name: &str) -> bool {
        let before = (0..=span.start).rev().take(4).map_while(|index| self.before(index)).take_while(|w| !w.is(AND));
        let assigned = self.assigned_after(span.end, &[]).map(|value| &self.words[value.start]);
        // In "laptops aren't encrypted" the no is for the word after it.
        let is_for_next = |word: &Word| {
            word.is_english
                && self.before(span.end + 1).is_some()
                && self.words.get(span.end + 1).is_some_and(|next| !next.is_grammatical)
        };
        let after = self.words.get(span.end).filter(|word| word.break_before != Some(',') && !is_for_next(word));
        let is_prefixed = self.words[span.start].folded.starts_with("un") && !name.starts_with("un");
        let mut around = before.chain(assigned).chain(after);
        let is_off = self.has(Class("turn switch", "")) && self.has(Class("off", ""))
            || self.has(UNDOING)
            || self.follows(span.start, 1, Class("off", ""))
                && !self.follows(span.start, 2, Class("tick check sign mark", ""));
        let is_denied = is_prefixed || is_off || around.any(|word| word.is(NEGATION) || word.folded == "without");
        let leaves_out = |index: usize| {
            self.words[index].is(EXCLUDING) || self.words[index].folded == "out" && self.follows(index, 1, LEAVING)
        };
        let clause = (1..=span.start).rev().take(7).take_while(|&index| self.before(index).is_some());
        is_denied != clause.map(|index| index - 1).any(leaves_out)
    }

    /// The comparison that the words around a value make, with those words.
    pub fn comparison(&self, value: &Span) -> Option<(&'static str, Span)> {
        let is_before = |span: &Span| {
            span.end <= value.start
                && self.words[span.end..value.start].iter().all(|word| !word.has_digit() && !word.is(AND))
        };
        let around = (value.start.saturating_sub(4)..self.words.len().min(value.end + 3)).rev();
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
