//! What a person needs beside the columns that were asked for: names in place of ids, and the figure that rows are
//! ranked by.

use crate::check::field;
use crate::retrieve::{Place, Role, Schema, words};
use crate::sql::{Expr, Field, Op, Origin, Output, Select, Source};

pub(super) fn present(select: &mut Select, schema: &Schema, message: &str) {
    let repeated = key_of_repeated(select, schema);
    select.groups.extend(repeated);
    let key = key_asked_for(select, schema, message);
    select.outputs.splice(..0, key.map(Output::from));
    let mut outputs: Vec<Output> = Vec::new();
    for output in &select.outputs {
        for shown in with_names(output, select, schema) {
            outputs.extend(outputs.iter().all(|other| other.expr != shown.expr).then_some(shown));
        }
    }
    let first_key = select.order.first().map(|(key, _)| key).filter(|key| !select.is_distinct || key.has_aggregate());
    let is_id =
        |key: &&Expr| key.field().and_then(|own| origin(own, select)).and_then(|p| schema.identity(p)).is_some();
    if let Some(key) = first_key.filter(|key| !is_id(key) && outputs.iter().all(|output| output.expr != **key)) {
        outputs.push(key.clone().into());
    }
    // A figure for each group means nothing without its group.
    if outputs.iter().all(|output| output.expr.has_aggregate()) && !select.is_distinct {
        let groups = select.groups.iter().flat_map(|key| with_names(&key.clone().into(), select, schema));
        outputs.splice(..0, groups);
    }
    for place in 0..outputs.len() {
        let plain = outputs[place].name.clone().unwrap_or_else(|| name_of(&outputs[place].expr));
        let is_taken = |name: &String| outputs[..place].iter().any(|other| other.name.as_ref() == Some(name));
        let table = outputs[place].expr.field().and_then(|own| own.place).map(|(table, _)| &schema.tables[table].name);
        let others =
            table.map(|table| format!("{table}_{plain}")).into_iter().chain((2..).map(|n| format!("{plain}_{n}")));
        outputs[place].name = [plain.clone()].into_iter().chain(others).find(|name| !is_taken(name));
    }
    select.outputs = outputs;
}

/// The key of the one table whose texts are listed, if a join that only narrows its rows repeats them.
fn key_of_repeated(select: &Select, schema: &Schema) -> Option<Expr> {
    let first = select.outputs[0].expr.field()?;
    let is_own_text = |output: &Output| {
        output
            .expr
            .field()
            .is_some_and(|own| own.source == first.source && own.place.is_some_and(|p| schema.column(p).is_text()))
    };
    let mut links = select.conditions().filter_map(Expr::as_link).flat_map(|(a, b)| [(a, b), (b, a)]);
    let is_repeated = select.outputs.iter().all(is_own_text)
        && select.groups.is_empty()
        && select.order.is_empty()
        && links.any(|(own, other)| own.source == first.source && other.place.is_some_and(|p| schema.repeats(p)));
    is_repeated.then_some(field(schema, &first.source, (first.place?.0, 0)))
}

/// The key of the rows that are shown, if the message has the last word of its name and the model has left it out.
fn key_asked_for(select: &Select, schema: &Schema, message: &str) -> Option<Expr> {
    let shown = select.outputs.iter().find_map(|output| output.expr.field())?;
    let table = shown.place.filter(|&place| schema.identity(place).is_none())?.0;
    let (key, own) = (field(schema, &shown.source, (table, 0)), schema.tables[table].key());
    let is_said = own.property != "_id" && words(message).contains(words(&own.name).last()?);
    let is_row = !select.is_distinct && (!select.is_grouped() || select.groups.contains(&key));
    (is_said && is_row && select.outputs.iter().all(|output| output.expr != key)).then_some(key)
}

fn name_of(expr: &Expr) -> String {
    match expr {
        Expr::Field(field) => field.name.clone(),
        Expr::Apply(Op::Function(name), arguments) => match &arguments[..] {
            [Expr::Text(format), _] if format == "%Y" => "year".into(),
            [Expr::Text(format), _] if format.ends_with("%m") => "month".into(),
            _ if name == "count" => name.clone(),
            [only] if expr.is_aggregate() => format!("{name}_{}", name_of(only)),
            [.., last] if name == "strftime" => name_of(last),
            _ => arguments.first().map_or_else(|| name.clone(), name_of),
        },
        Expr::Apply(Op::AsNumber | Op::Cast(_) | Op::Distinct, inner) => name_of(&inner[0]),
        Expr::Query(query) => name_of(&query.outputs[0].expr),
        _ => "result".into(),
    }
}

/// The stored column that a field shows, also through the queries that it is selected from.
fn origin(field: &Field, select: &Select) -> Option<Place> {
    let Origin::Queries(queries) = &select.source(&field.source)?.origin else { return field.place };
    let query = &queries[0].1;
    let output = query.outputs.iter().find(|output| output.name.as_ref() == Some(&field.name))?;
    origin(output.expr.field()?, query)
}

/// A key that people use stays, with the name beside it. An `_id` gives way to the name.
fn with_names(output: &Output, select: &Select, schema: &Schema) -> Vec<Output> {
    let found = output.expr.field().and_then(|own| Some((own, origin(own, select)?)));
    let Some((own, place, table)) = found.and_then(|(own, place)| Some((own, place, schema.identity(place)?))) else {
        return vec![output.clone()];
    };
    let (labels, is_own_key) =
        (schema.tables[table].labels(), own.place.is_some() && schema.column(place).role == Role::Key);
    let is_label = |(t, c): Place| t == table && labels.contains(&c);
    let mut others = select.outputs.iter().filter_map(|other| other.expr.field());
    let is_named = others.any(|other| origin(other, select).is_some_and(is_label) && (table != place.0 || is_own_key));
    let is_opaque = schema.tables[table].key().property == "_id";
    let mut shown = Vec::from_iter((!is_opaque || labels.is_empty()).then(|| output.clone()));
    if is_named || labels.is_empty() {
        return shown;
    }
    let alias = if is_own_key { own.source.as_str() } else { "named" };
    let mut parts: Vec<Expr> = labels.iter().map(|&label| field(schema, alias, (table, label))).collect();
    let mut expr = match parts.len() {
        1 => parts.remove(0),
        _ => Expr::call("concat_ws", [vec![Expr::Text(" ".into())], parts].concat()),
    };
    let stem = own.name.trim_end_matches("_id");
    let name = match is_own_key {
        true => expr.field().map_or("name".to_owned(), |label| label.name.clone()),
        false if is_opaque && stem != "id" => stem.to_owned(),
        false => format!("{}_name", if stem == "id" { &schema.tables[table].name } else { stem }),
    };
    if !is_own_key {
        let sources = vec![Source::new(Origin::Table(table), alias.to_owned())];
        let filters = vec![field(schema, alias, (table, 0)).compare("=", output.expr.clone())];
        expr = Expr::Query(Select { outputs: vec![expr.into()], sources, filters, ..Select::default() }.into());
    }
    shown.push(Output { expr, name: Some(name) });
    shown
}
