//! A query as a MongoDB pipeline that sees only the reader's view of each entity.

use abiline_engine::internal::{Caller, Comparison, Condition, Operand, Part, SearchWord, SortKey, Test};
use abiline_engine::{Id, Query};
use bson::{Bson, DateTime, Document, doc};

use crate::codec::{date, oid, oids};

fn operand(operand: &Operand) -> Bson {
    match operand {
        Operand::Number(number) => (*number).into(),
        Operand::String(text) => text.into(),
        Operand::Id(id) => oid(*id).into(),
        Operand::Boolean(boolean) => (*boolean).into(),
        Operand::Instant(instant) => date(*instant).into(),
    }
}

/// That some value of one property passes the condition's test.
fn passes(property: String, condition: &Condition) -> Document {
    let part = condition.part.name();
    let on_part = |test: Document| doc! {format!("{property}.{part}"): test};
    match &condition.test {
        Test::Exists => on_part(doc! {"$exists": true}),
        Test::OneOf(choices) => on_part(doc! {"$in": choices.iter().map(operand).collect::<Bson>()}),
        // `(*UCP)` makes `\w` and `\b` know letters beyond ASCII, as they do in memory.
        Test::Matches(pattern) => on_part(doc! {"$regex": format!("(*UCP){pattern}")}),
        Test::Compare(comparison, bound) => {
            let operator = match comparison {
                Comparison::Greater => "$gt",
                Comparison::AtLeast => "$gte",
                Comparison::Less => "$lt",
                Comparison::AtMost => "$lte",
            };
            on_part(doc! {operator: operand(bound)})
        }
        Test::OnDays(days) => {
            let within = days.iter().map(|&start| {
                let end = DateTime::from_millis(date(start).timestamp_millis() + 86_400_000);
                doc! {&property: {"$elemMatch": {part: {"$gte": date(start), "$lt": end}}}}
            });
            doc! {"$or": within.collect::<Bson>()}
        }
    }
}

fn condition(view: &str, condition: &Condition) -> Document {
    let mut tests: Vec<Document> =
        condition.properties().map(|name| passes(format!("{view}.{name}"), condition)).collect();
    match tests.len() {
        _ if condition.negated => doc! {"$nor": tests},
        1 => tests.remove(0),
        _ => doc! {"$or": tests},
    }
}

fn has_word(view: &str, word: &SearchWord) -> Document {
    let terms = format!("search.{view}");
    // The last choice never holds. It has no index, which keeps MongoDB from running the pattern over all of this one.
    let mut test = doc! {"$or": [{&terms: &word.0}, {&terms: {"$regex": word.pattern()}}, {"search": false}]};
    if view == "private" {
        test.insert(terms, doc! {"$in": word.index_terms()});
    }
    test
}

fn in_view(view: &str, query: &Query, wanted: impl Fn(&&Condition) -> bool) -> Vec<Document> {
    let words = query.words.iter().map(|word| has_word(view, word));
    query.conditions.iter().filter(wanted).map(|each| condition(view, each)).chain(words).collect()
}

fn all_of(parts: Vec<Document>) -> Document {
    if parts.is_empty() {
        doc! {}
    } else {
        doc! {"$and": parts}
    }
}

/// `Query::select` has the same rule in memory, and `Entity::is_seen_as` has it for a whole type.
pub(crate) fn matching(query: &Query, caller: Caller, except: &[Id]) -> Document {
    let mut parts = match caller.person().map(oid) {
        None => in_view("private", query, |_| true),
        Some(person) => {
            // A shared view is a part of the private one, so whatever must be there is in `private` too.
            // Saying so once lets the indexes on `private` serve every reader.
            let mut parts = in_view("private", query, |condition| !condition.negated);
            let with_right = query.conditions.iter().filter(|each| each.negated).map(|each| condition("private", each));
            let with_right = all_of(with_right.chain([doc! {"access": person}]).collect());
            let [domain, public] = ["domain", "public"].map(|view| {
                let reader = [doc! {"access": view}, doc! {"access": {"$ne": person}}];
                all_of(in_view(view, query, |_| true).into_iter().chain(reader).collect())
            });
            parts.extend([
                doc! {"$or": [with_right, domain, public]},
                doc! {"private._noaccess.reference": {"$ne": person}},
            ]);
            parts
        }
    };
    // Every reference is in `_reference` too, which has an index.
    let is_to_target = |each: &&Condition| {
        matches!((&each.part, &each.test, each.negated), (Part::Reference, Test::OneOf(_), false))
            && each.properties().all(|name| !name.starts_with('_'))
    };
    parts
        .extend(query.conditions.iter().filter(is_to_target).map(|each| passes("private._reference".to_owned(), each)));
    parts.extend((!except.is_empty()).then(|| doc! {"_id": {"$nin": oids(except)}}));
    parts.extend(query.rebuilt_since.map(|instant| doc! {"aggregated": {"$not": {"$lt": date(instant)}}}));
    all_of(parts)
}

fn sort_value(key: &SortKey, caller: Caller) -> Option<Bson> {
    let (property, part) = key.field.as_ref()?;
    let path = |view: &str| Bson::from(format!("${view}.{property}.{}", part.name()));
    let seen = match caller.person() {
        None => path("private"),
        Some(person) => {
            let shared = doc! {"$ifNull": [path("domain"), path("public")]};
            doc! {"$cond": [{"$in": [oid(person), "$access"]}, path("private"), shared]}.into()
        }
    };
    Some(doc! {if key.descending { "$max" } else { "$min" }: seen}.into())
}

/// The stages that follow the match and give one page.
pub(crate) fn paging(query: &Query, caller: Caller) -> Vec<Document> {
    let (mut order, mut values) = (Document::new(), Document::new());
    for (place, key) in query.sort.iter().enumerate() {
        // The id is sorted as it is, so that an index can give the order.
        let value = sort_value(key, caller).map(|value| (format!("_sort{place}"), value));
        let name = value.as_ref().map_or("_id", |(name, _)| name);
        order.entry(name).or_insert(Bson::from(if key.descending { -1 } else { 1 }));
        values.extend(value);
    }
    order.entry("_id").or_insert(1.into());
    let count = |count: usize| i64::try_from(count).unwrap_or(i64::MAX / 2);
    let page = [
        doc! {"$sort": order},
        doc! {"$skip": count(query.skip)},
        doc! {"$limit": count(query.limit)},
        doc! {"$unset": "search"},
    ];
    (!values.is_empty())
        .then(|| doc! {"$set": values})
        .into_iter()
        .chain(page.into_iter().skip(query.sample.into()))
        .collect()
}
