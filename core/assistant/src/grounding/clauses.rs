//! Sentences: whether one asks, and where one request ends and the next begins.

use super::lexicon::{AND, AUXILIARY, COMMAND, Class, FILLER, PRONOUN, QUESTION};
use super::{Facts, Span};

const MAX_CLAUSES: usize = 8;
const MODAL: Class = Class("can could would will", "saad saaksid voiksid void");
const TELLING: Class = Class("tell show list find give know check", "oelda naidata");

impl Facts<'_> {
    /// Whether the sentence has the form of a question. "Could you add ...?" has that of a request.
    pub fn is_question(&self) -> bool {
        let mut words = self
            .words
            .iter()
            .skip_while(|word| word.is(FILLER) || word.is(AND) || word.folded == "kas" && self.has(MODAL))
            .peekable();
        let Some(first) = words.next() else { return false };
        if first.is(MODAL) && words.peek().is_some_and(|second| second.is(PRONOUN))
            || first.is(PRONOUN) && self.has(MODAL)
        {
            return self.has(TELLING);
        }
        let is_inverted = first.is(AUXILIARY) && first.folded != "have" && self.is_open(0);
        (self.text.trim_end().ends_with('?') && !first.is(COMMAND))
            || (first.is(QUESTION) && self.is_open(0))
            || is_inverted
    }

    fn anchors(&self, span: &Span) -> impl Iterator<Item = &Span> {
        let spans =
            self.entities.iter().map(|mention| &mention.span).chain(self.types.iter().map(|mention| &mention.span));
        spans.filter(|anchor| span.start <= anchor.start && anchor.end <= span.end)
    }

    /// The separate requests in the message. One that has no verb of its own gets the opening of the one before.
    pub fn clauses(&self) -> Vec<String> {
        let end = self.words.len();
        let mut parts: Vec<Span> = Vec::new();
        let mut start = 0;
        for index in (1..end).filter(|&index| self.words[index].quote.is_none()) {
            let word = &self.words[index];
            let is_inside_name =
                self.entities.iter().any(|mention| mention.span.start < index && index < mention.span.end);
            let is_joint =
                (word.is(AND) && word.is_grammatical) || word.break_before.is_some_and(|mark| ".;!?,\n".contains(mark));
            let next =
                index + self.words[index..].iter().take_while(|word| word.is(AND) || word.folded == "please").count();
            if is_joint
                && !is_inside_name
                && index > start
                && next < end
                && parts.len() < MAX_CLAUSES
                && self.starts_request(start..index, next)
            {
                parts.push(start..index);
                start = next;
            }
        }
        if parts.is_empty() {
            return vec![self.text.clone()];
        }
        parts.push(start..end);
        let mut opening = "";
        let clause = |part: &Span| {
            let first = self.words[part.start].bytes.start;
            let lead = self.text[..first]
                .chars()
                .last()
                .filter(|_| self.words[part.start].quote.is_some())
                .map_or(0, char::len_utf8);
            let text =
                &self.text[first - lead..self.words.get(part.end).map_or(self.text.len(), |next| next.bytes.start)];
            match self.anchors(part).map(|anchor| anchor.start).min() {
                Some(anchor) if anchor == part.start && self.entities.iter().any(|m| m.span.start == anchor) => {
                    return format!("{opening}{text}");
                }
                Some(anchor) => opening = &self.text[first..self.words[anchor].bytes.start],
                None => {}
            }
            text.to_owned()
        };
        parts.iter().map(clause).collect()
    }

    /// Whether a second request starts at word `next`, after a first one that is whole.
    fn starts_request(&self, first: Span, next: usize) -> bool {
        let rest = next..self.words.len();
        let Some(last_anchor) = self.anchors(&first).map(|anchor| anchor.end).max() else { return false };
        let word = &self.words[next];
        let refers_back =
            self.words.get(next + 1).is_some_and(|word| matches!(word.folded.as_str(), "it" | "its" | "his" | "her"));
        if word.is(COMMAND) && word.is_grammatical {
            return refers_back
                || self.anchors(&rest).next().is_some()
                || self.data_types().any(|t| self.properties(t).iter().any(|m| m.span.start > next));
        }
        // "A to 5 and B to 6" is two requests, and "A and B to 5" one.
        let subject = |span: &Span| self.entities.iter().find(|mention| span.contains(&mention.span.start));
        let (Some(left), Some(right)) = (subject(&first), subject(&rest)) else { return false };
        let says_more = last_anchor < first.end || left.span.end < last_anchor;
        says_more
            && right.span.end < rest.end
            && right.span.start <= next + 4
            && left.what[0].type_name() == right.what[0].type_name()
    }
}
