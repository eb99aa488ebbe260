//! Sentences: whether one asks, and where one request ends and the next begins.

use abiline_engine::Kind;

use super::lexicon::{AND, AUXILIARY, COMMAND, Class, FILLER, PRONOUN, PROPERTY_NOUN, QUESTION, TELLING};
use super::{Facts, Span};

const MAX_CLAUSES: usize = 8;
const MODAL: Class = Class("can could would will", "saad saaksid voiksid void");
const ASKER: Class = Class("you we i u", "sa");

const ASKING: Class = Class("ask asks asking asked wonder wondering know", "");
const ASKED: Class = Class("what which who when where how whether if", "");

fn within(span: &Span, part: &Span) -> bool {
    part.start <= span.start && span.end <= part.end
}

impl Facts<'_> {
    /// Whether a sentence has the form of a question, and none that of a request, as "Could you add ...?" has.
    pub fn is_question(&self) -> bool {
        let starts: Vec<usize> = (0..self.words.len()).filter(|&index| self.words[index].starts_sentence).collect();
        let (mut asks, mut requests) = (false, false);
        for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&self.words.len()])) {
            let is_lead = |index: &usize| self.words[*index].is(FILLER) || self.words[*index].is(AND);
            let Some(at) = (start..end).find(|index| !is_lead(index)) else { continue };
            let is_first = |class| self.is_open(at) && self.words[at].is(class);
            let has = |class| (start..end).any(|index| self.acts_as(index, class));
            let next = self.words.get(end).map_or(self.text.len(), |word| word.bytes.start);
            let has_mark = self.text[self.words[end - 1].bytes.end..next].contains('?')
                && self.words[end - 1].quote.is_none()
                || end == self.words.len() && self.text.trim_end().ends_with('?');
            let is_polite = self.words[start..end]
                .windows(2)
                .any(|pair| pair[0].is(MODAL) && pair[1].is(ASKER) || pair[0].folded == "sa" && pair[1].is(MODAL));
            let is_wh = is_first(QUESTION) && !(self.words[at].folded == "kas" && has(MODAL));
            let wants_to_know = has(TELLING) || has(QUESTION) && !is_first(QUESTION) && !has(PROPERTY_NOUN);
            if !is_wh
                && (is_polite
                    || is_first(MODAL) && (has(PROPERTY_NOUN) || has(Class("have get", "")))
                    || is_first(COMMAND))
            {
                requests |= !(is_first(TELLING) || has_mark && wants_to_know);
                asks |= is_polite && wants_to_know;
            } else {
                let is_reported = (start..end).any(|index| self.is_reported_question(index));
                asks |= has_mark
                    || is_wh
                    || is_reported
                    || at == start && is_first(AUXILIARY) && !is_first(Class("have on", ""));
            }
        }
        asks && !requests
    }

    /// Whether a question starts at a word inside a sentence, as in "she asks what it costs".
    pub(super) fn is_reported_question(&self, index: usize) -> bool {
        self.words[index].is(ASKED) && self.words[..index].last().is_some_and(|word| word.is(ASKING))
    }

    /// Whether it starts by forbidding, as in "Don't delete ...", and has no order after that.
    pub fn is_prohibition(&self) -> bool {
        let forbids = self.words.iter().take(3).any(|word| word.is(Class("don't dont", "ara arge")))
            && self.words[0].is(Class("don't dont please", "ara arge palun"))
            || self.text.to_lowercase().trim_start_matches("please ").starts_with("do not ");
        let is_order = |index: usize| {
            self.words[index].is(COMMAND) && self.before(index).is_none_or(|word| word.is(Class("just only but", "")))
        };
        forbids && !self.has(Class("forget", "unusta")) && !(1..self.words.len()).any(is_order)
    }

    /// The separate requests in the message. One that has no verb of its own gets the opening of the one before.
    pub fn clauses(&self) -> Vec<String> {
        let end = self.words.len();
        let mut parts: Vec<Span> = Vec::new();
        let mut start = 0;
        for index in (1..end).filter(|&index| self.words[index].quote.is_none() && !self.is_question()) {
            let word = &self.words[index];
            let is_inside_name = self.entities.iter().any(|m| m.span.start < index && index < m.span.end);
            let is_joint =
                (word.is(AND) && word.is_grammatical) || word.break_before.is_some_and(|mark| ".;!?,\n".contains(mark));
            let is_lead = |word: &&super::Word| word.is_grammatical && (word.is(AND) || word.folded == "please");
            let next = index + self.words[index..].iter().take_while(is_lead).count();
            let is_possible = is_joint && !is_inside_name && index > start && next < end && parts.len() < MAX_CLAUSES;
            if is_possible && self.starts_request(start..index, next) {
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
            let mark = self.text[..first].chars().last().filter(|_| self.words[part.start].quote.is_some());
            let last = self.words.get(part.end).map_or(self.text.len(), |next| next.bytes.start);
            let text = &self.text[first - mark.map_or(0, char::len_utf8)..last];
            match self.entities.iter().find(|mention| within(&mention.span, part)).map(|mention| mention.span.start) {
                Some(subject) if subject == part.start => return format!("{opening}{text}"),
                Some(subject) => opening = &self.text[first..self.words[subject].bytes.start],
                None => opening = "",
            }
            text.to_owned()
        };
        parts.iter().map(clause).collect()
    }

    /// Whether a word gives an order: one that any request may have, or an unknown one that opens a clause and has an
    /// object, as in "and bump the price".
    fn is_imperative(&self, index: usize) -> bool {
        let word = &self.words[index];
        let opens = self.before(index).is_none_or(|before| before.is(AND) || before.folded == "please");
        let has_object = self.before(index + 1).is_some()
            && (self.words.get(index + 1).is_some_and(|next| next.is(Class("the its his her", "")))
                || self.entities.iter().any(|m| m.span.start == index + 1 && !self.is_weak(m)));
        let is_unknown = word.is_plain() && self.is_open(index) && !self.is_schema_word(&(index..index + 1));
        let is_bare = !["ed", "ing", "s"].iter().any(|ending| word.folded.ends_with(ending));
        if word.is_grammatical { word.is(COMMAND) } else { opens && has_object && is_unknown && is_bare }
    }

    /// Whether the words hold something that a property could be set to.
    fn has_value(&self, part: &Span) -> bool {
        let is_flag = |entity_type| {
            let flags = self.properties(entity_type).iter().filter(|mention| mention.what.kind == Kind::Boolean);
            let choices = self.choices(entity_type).iter().map(|mention| &mention.span);
            flags.map(|mention| &mention.span).chain(choices).any(|span| within(span, part))
        };
        self.literals.iter().any(|mention| within(&mention.span, part))
            || self.entities.iter().filter_map(|mention| self.type_of(&mention.what[0])).any(is_flag)
    }

    /// Whether a second request starts at word `next`, after a first one that is whole.
    fn starts_request(&self, first: Span, next: usize) -> bool {
        let rest = next..self.words.len();
        let entity = |part: &Span| self.entities.iter().find(|m| within(&m.span, part) && !self.is_weak(m));
        let named_type = |part: &Span| self.types.iter().find(|mention| within(&mention.span, part));
        let is_command = |index: usize| self.is_imperative(index);
        let is_order = first.clone().any(is_command) && (entity(&first).is_some() || named_type(&first).is_some());
        // "X is done" says something of X itself, and "X gave us 5" does not.
        let is_about_itself = |part: &Span| {
            let own = entity(part).and_then(|mention| self.type_of(&mention.what[0]));
            own.is_some_and(|own| self.spans_of_parts(own).any(|span| within(span, part)))
        };
        // "Add a supplier Acme and a part Bolt from it" makes two things.
        let is_indefinite =
            |m: &&super::Mention<&abiline_engine::EntityType>| self.follows(m.span.start, 2, Class("a an new", "uus"));
        if let (Some(one), Some(other)) =
            (named_type(&first).filter(is_indefinite), named_type(&rest).filter(is_indefinite))
        {
            let has_name = |part: &Span| self.words[part.clone()].iter().any(|word| !word.is_plain());
            let is_next = other.span.start <= next + 3 && (is_command(next) || self.words[next].is(Class("a an", "")));
            if is_next && is_order && has_name(&first) && has_name(&rest) && one.span.end < first.end {
                return true;
            }
        }
        if is_command(next) {
            let is_new = named_type(&first)
                .is_some_and(|named| entity(&first).is_none_or(|m| m.what[0].type_name() != named.what.name));
            let refers_back = self.words[next..].iter().take(3).any(|word| word.is(PRONOUN));
            let brings_more = match refers_back {
                true => !is_new && (self.has_value(&rest) || entity(&rest).is_some()),
                false => {
                    entity(&rest).is_some()
                        || named_type(&rest).is_some()
                        || self.follows((next + 3).min(rest.end), 1, Class("new", ""))
                }
            };
            return brings_more && (is_order || self.has_value(&first) && (is_about_itself(&first) || !refers_back));
        }
        // "A to 5 and B to 6" is two requests, and "A and B to 5" one.
        let (Some(left), Some(right)) = (entity(&first), entity(&rest)) else { return false };
        let is_alike = left.what[0].type_name() == right.what[0].type_name();
        let is_statement = is_about_itself(&first) && is_about_itself(&rest) && self.has_value(&first);
        // "27 of A and 20 of B".
        let is_counted = |entity: &Span, part: &Span| {
            self.literals.iter().any(|m| within(&m.span, part) && (m.span.end..=m.span.end + 2).contains(&entity.start))
        };
        let is_tally = self.literals.iter().any(|m| m.span.start == next)
            && is_counted(&left.span, &first)
            && is_counted(&right.span, &rest);
        (is_tally || left.span.end < first.end && right.span.end < rest.end)
            && right.span.start <= next + 4
            && (next + 1..=right.span.start).all(|index| !self.words[index].starts_sentence)
            && (is_alike && (left.span.start <= first.start + 5 || self.has_value(&first)) || is_statement)
            && left.what != right.what
            && named_type(&first).is_none_or(|named| named.what.name == left.what[0].type_name())
    }
}
