//! What the names in one `SELECT` stand for.

use sqlparser::ast::{Expr, Ident, ObjectName};

use crate::schema::{Column, Place, Schema};
use crate::tree::{bare, column_path, is_named};

/// What a name in `FROM` stands for.
#[derive(Clone)]
pub(crate) enum Rows {
    /// By its place in the schema.
    Table(usize),
    Query(Vec<Output>),
    /// It may have any column.
    Unknown,
}

/// A column of a query's result.
#[derive(Clone)]
pub(crate) struct Output {
    pub name: Option<Ident>,
    /// The column that it passes on unchanged.
    pub source: Option<Found>,
}

#[derive(Clone)]
pub(crate) struct Binding {
    pub alias: Ident,
    pub rows: Rows,
    /// An outer join may leave its columns empty.
    pub is_optional: bool,
    /// The statement is written for the tables of `/ai/query`, as a saved example is.
    pub is_stored: bool,
}

/// The column that a name stands for.
#[derive(Clone, PartialEq)]
pub(crate) struct Found {
    pub alias: Ident,
    pub name: Ident,
    /// The column of the schema whose values it has.
    pub place: Option<Place>,
    /// It is read from its table, and not through a query.
    pub is_direct: bool,
    /// It is named as `/ai/query` has it, and not as the schema does, so it has the stored cell.
    pub is_stored: bool,
    /// It holds a JSON array.
    pub is_list: bool,
    /// It belongs to a query around this one.
    pub is_outer: bool,
    pub is_optional: bool,
}

pub(crate) enum Lookup {
    Found(Found),
    Ambiguous(Vec<Found>),
    Missing,
    /// The name of an output, or of something that is not understood.
    Unknown,
}

pub(crate) struct Scope<'a> {
    pub schema: &'a Schema,
    pub outer: Option<&'a Scope<'a>>,
    /// Those of a `WITH`.
    pub queries: Vec<(Ident, Rows)>,
    pub bindings: Vec<Binding>,
    /// The columns that `USING` has made one of two.
    pub merged: Vec<Ident>,
    /// The names that outputs have been given.
    pub aliases: Vec<Ident>,
    /// As a binding has it.
    pub is_stored: bool,
}

impl Found {
    pub fn is_same(&self, other: &Self) -> bool {
        is_named(&self.alias, &other.alias.value) && is_named(&self.name, &other.name.value)
    }

    pub fn qualified(&self) -> Expr {
        Expr::CompoundIdentifier(vec![self.alias.clone(), self.name.clone()])
    }
}

impl Binding {
    pub fn table(&self) -> Option<usize> {
        if let Rows::Table(table) = self.rows { Some(table) } else { None }
    }

    pub fn column(&self, name: &Ident, schema: &Schema) -> Option<Found> {
        let (alias, is_optional) = (self.alias.clone(), self.is_optional);
        let plain = Found {
            alias,
            name: name.clone(),
            place: None,
            is_direct: false,
            is_stored: false,
            is_list: false,
            is_outer: false,
            is_optional,
        };
        match &self.rows {
            Rows::Unknown => None,
            Rows::Query(outputs) => {
                let is_it = |output: &&Output| output.name.as_ref().is_some_and(|own| is_named(own, &name.value));
                Some(match &outputs.iter().find(is_it)?.source {
                    Some(Found { place, is_stored, is_list, .. }) => {
                        Found { place: *place, is_stored: *is_stored, is_list: *is_list, is_optional: true, ..plain }
                    }
                    None => plain,
                })
            }
            Rows::Table(table) => {
                let columns = || schema.tables[*table].visible();
                let is_stored = |column: &Column| !column.is_vocabulary() && is_named(name, &column.property);
                // Where two stored names differ only in their letter case, quotes tell which is meant.
                let exact = columns().find(|(_, own)| name.quote_style.is_some() && own.property == name.value);
                let shown = exact.filter(|_| schema.is_external);
                let shown = shown.or_else(|| columns().find(|(_, own)| is_named(name, &own.name)));
                let (at, is_stored) = match shown.or_else(|| columns().find(|(_, own)| is_stored(own))) {
                    Some((at, own)) => (Some(at), self.is_stored && is_stored(own)),
                    None if schema.is_external || !BUILT_IN.contains(&name.value.as_str()) => return None,
                    None => ((name.value == "_id").then_some(0), true),
                };
                let place = at.map(|at| (*table, at));
                let is_list = !schema.is_external && place.is_some_and(|place| schema.column(place).is_list);
                Some(Found { place, is_direct: true, is_stored, is_list, ..plain })
            }
        }
    }

    /// The names that `*` stands for, if they are known.
    pub fn names(&self, schema: &Schema) -> Option<Vec<Ident>> {
        match &self.rows {
            Rows::Unknown => None,
            Rows::Query(outputs) => outputs.iter().map(|output| output.name.clone()).collect(),
            Rows::Table(table) => {
                let table = &schema.tables[*table];
                let mut columns: Vec<&Column> = table.visible().map(|(_, own)| own).collect();
                columns.retain(|column| !column.is_vocabulary());
                if let Some(info) = &table.info {
                    columns.sort_by_key(|own| info.columns.iter().position(|stored| stored.name == own.property));
                }
                Some(columns.into_iter().map(|column| crate::tree::ident(&column.name, schema.dialect)).collect())
            }
        }
    }
}

/// The columns that every type's table has, whether or not the schema shows them.
const BUILT_IN: [&str; 4] = ["_id", "_parent", "_created", "_changed"];

impl<'a> Scope<'a> {
    pub fn new(schema: &'a Schema, outer: Option<&'a Self>) -> Self {
        Self {
            schema,
            outer,
            queries: Vec::new(),
            bindings: Vec::new(),
            merged: Vec::new(),
            aliases: Vec::new(),
            is_stored: outer.is_some_and(|outer| outer.is_stored),
        }
    }

    /// Itself, and then those around it.
    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    /// Nothing if there is no query or table of that name.
    pub fn rows(&self, name: &ObjectName) -> Option<Rows> {
        let path: Vec<&str> = name.0.iter().filter_map(|part| Some(part.as_ident()?.value.as_str())).collect();
        let (name, tables) = (path.join("."), &self.schema.tables);
        let query = self.chain().flat_map(|scope| &scope.queries).find(|(own, _)| is_named(own, &name));
        let is_it = |own: &str| own.to_lowercase() == name.to_lowercase();
        let table = || {
            let stored = self.schema.named(&name).filter(|_| name.contains(char::is_uppercase));
            let shown = stored.or_else(|| tables.iter().position(|table| is_it(&table.name)));
            let has_path = |table: &crate::Table| table.info.as_ref().is_some_and(|info| is_it(&info.path.join(".")));
            shown.or_else(|| tables.iter().position(|table| is_it(table.stored_name()) || has_path(table)))
        };
        query.map(|(_, rows)| rows.clone()).or_else(|| table().map(Rows::Table))
    }

    pub fn binding(&self, alias: &Ident) -> Option<&Binding> {
        self.chain().flat_map(|scope| &scope.bindings).find(|binding| is_named(&binding.alias, &alias.value))
    }

    pub fn look_up(&self, table: Option<&Ident>, name: &Ident) -> Lookup {
        for (depth, scope) in self.chain().enumerate() {
            let is_meant = |binding: &&Binding| table.is_none_or(|table| is_named(&binding.alias, &table.value));
            let meant = || scope.bindings.iter().filter(is_meant);
            let mut found: Vec<Found> = meant().filter_map(|binding| binding.column(name, self.schema)).collect();
            // A reference has its stored name too, and gives way to a column that is shown under that name.
            let is_shown = |own: &Found| {
                !own.is_direct || own.place.is_none_or(|place| is_named(name, &self.schema.column(place).name))
            };
            if found.iter().any(is_shown) {
                found.retain(is_shown);
            }
            if scope.merged.iter().any(|own| is_named(own, &name.value)) {
                found.sort_by_key(|own| own.is_optional);
                found.truncate(1);
            }
            let is_alias = table.is_none() && scope.aliases.iter().any(|own| is_named(own, &name.value));
            match found.len() {
                0 if is_alias || meant().any(|binding| matches!(binding.rows, Rows::Unknown)) => {
                    return Lookup::Unknown;
                }
                0 if table.is_some() && meant().next().is_some() => return Lookup::Missing,
                0 => {}
                1 => return Lookup::Found(Found { is_outer: depth > 0, ..found.remove(0) }),
                _ => return Lookup::Ambiguous(found),
            }
        }
        Lookup::Missing
    }

    /// The column that an expression is, if it is one.
    pub fn find(&self, expr: &Expr) -> Option<Found> {
        let (table, name) = column_path(bare(expr))?;
        if let Lookup::Found(found) = self.look_up(table, name) { Some(found) } else { None }
    }

    pub fn place(&self, expr: &Expr) -> Option<Place> {
        self.find(expr)?.place
    }

    pub fn column(&self, expr: &Expr) -> Option<&'a Column> {
        self.place(expr).map(|place| self.schema.column(place))
    }

    pub fn is_missing(&self, expr: &Expr) -> bool {
        column_path(expr).is_some_and(|(table, name)| matches!(self.look_up(table, name), Lookup::Missing))
    }

    /// The places of the tables that it reads itself.
    pub fn tables(&self) -> Vec<usize> {
        self.bindings.iter().filter_map(Binding::table).collect()
    }
}
