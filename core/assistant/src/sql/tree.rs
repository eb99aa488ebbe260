//! The part of SQL that changes need. It has few kinds of node, so that a check is a short walk.

/// A column of one of a statement's sources.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Field {
    /// The source's alias. Empty for an output's own name, and where the model gave none.
    pub source: String,
    pub name: String,
    /// The places of its table and its column in the schema, once it is known to be one.
    pub place: Option<(usize, usize)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Op {
    And,
    Or,
    Not,
    /// `=`, `<>`, `<`, `<=`, `>`, `>=`, `LIKE` or `IS`.
    Compare(&'static str),
    /// `+`, `-`, `*`, `/`, `%` or `||`.
    Compute(&'static str),
    /// The first argument is among the others, or among the rows of a query.
    In,
    Between,
    Exists,
    /// Pairs of a condition and a result, and then the result for when none holds.
    Case,
    Cast(&'static str),
    /// Text as the number that it starts with, or NULL if it starts with none.
    AsNumber,
    /// Its name is in lower case.
    Function(String),
    /// Around the argument of an aggregate.
    Distinct,
    /// A function, its partitions, and its sort keys, which each descend or not.
    Over(Vec<bool>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expr {
    Field(Field),
    Text(String),
    Number(f64),
    Null,
    /// All the columns of a source or, if that is empty, of every one.
    Star(String),
    Apply(Op, Vec<Expr>),
    Query(Box<Select>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Origin {
    Named(String),
    /// By its place in the schema.
    Table(usize),
    /// Queries, each after the first with the operator that combines it, such as `EXCEPT`.
    Queries(Vec<(&'static str, Select)>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Source {
    pub origin: Origin,
    pub alias: String,
    /// It is the right side of a `LEFT JOIN`.
    pub is_optional: bool,
    /// Only an optional source has any. The conditions of an inner join are among the filters.
    pub on: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Output {
    pub expr: Expr,
    pub name: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Select {
    pub is_distinct: bool,
    pub outputs: Vec<Output>,
    pub sources: Vec<Source>,
    /// All of them must hold.
    pub filters: Vec<Expr>,
    pub groups: Vec<Expr>,
    pub having: Vec<Expr>,
    /// Each key, and whether it descends.
    pub order: Vec<(Expr, bool)>,
    pub limit: Option<usize>,
    pub offset: usize,
}

impl From<Expr> for Output {
    fn from(expr: Expr) -> Self {
        Self { expr, name: None }
    }
}

impl Source {
    pub fn new(origin: Origin, alias: String) -> Self {
        Self { origin, alias, is_optional: false, on: Vec::new() }
    }

    pub fn table(&self) -> Option<usize> {
        if let Origin::Table(table) = self.origin { Some(table) } else { None }
    }
}

impl Expr {
    pub fn call(name: &str, arguments: Vec<Self>) -> Self {
        Self::Apply(Op::Function(name.to_owned()), arguments)
    }

    pub fn compare(self, operator: &'static str, other: Self) -> Self {
        Self::Apply(Op::Compare(operator), vec![self, other])
    }

    pub fn among(self, others: impl IntoIterator<Item = Self>) -> Self {
        Self::Apply(Op::In, [self].into_iter().chain(others).collect())
    }

    pub fn negated(self) -> Self {
        Self::Apply(Op::Not, vec![self])
    }

    pub fn field(&self) -> Option<&Field> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_call(&self) -> Option<(&str, &[Self])> {
        if let Self::Apply(Op::Function(name), arguments) = self { Some((name, arguments)) } else { None }
    }

    /// The two columns, if it says that they are equal.
    pub fn as_link(&self) -> Option<(&Field, &Field)> {
        let Self::Apply(Op::Compare("="), sides) = self else { return None };
        sides[0].field().zip(sides[1].field()).filter(|(one, other)| one.source != other.source)
    }

    pub fn is_aggregate(&self) -> bool {
        self.as_call().is_some_and(|(name, arguments)| match name {
            "min" | "max" => arguments.len() == 1,
            name => matches!(name, "count" | "sum" | "total" | "avg" | "group_concat"),
        })
    }

    /// Whether it is computed from a group of rows.
    pub fn has_aggregate(&self) -> bool {
        match self {
            Self::Apply(Op::Over(_), parts) => {
                let arguments = parts[0].as_call().into_iter().flat_map(|(_, arguments)| arguments);
                arguments.chain(&parts[1..]).any(Self::has_aggregate)
            }
            Self::Apply(_, arguments) => self.is_aggregate() || arguments.iter().any(Self::has_aggregate),
            _ => false,
        }
    }

    /// Itself and all inside it, subqueries too.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Apply(_, arguments) => arguments.iter().flat_map(Self::parts).collect(),
            Self::Query(select) => select.parts(),
            _ => Vec::new(),
        };
        [vec![self], inner].concat()
    }

    pub fn reads(&self, source: &str) -> bool {
        self.parts().into_iter().filter_map(Self::field).any(|field| field.source == source)
    }

    /// Changes each part, inner ones first. It does not enter subqueries.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Self)) {
        if let Self::Apply(_, arguments) = self {
            arguments.iter_mut().for_each(|argument| argument.rewrite(change));
        }
        change(self);
    }
}

impl Select {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let listed = self.outputs.iter().map(|output| &output.expr).chain(self.order.iter().map(|(key, _)| key));
        listed.chain(self.conditions()).chain(&self.groups).chain(&self.having)
    }

    /// Those on single rows: the filters, and the conditions of the optional sources.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.filters.iter().chain(self.sources.iter().flat_map(|source| &source.on))
    }

    /// Every expression at any depth.
    pub fn parts(&self) -> Vec<&Expr> {
        self.exprs().flat_map(Expr::parts).chain(self.derived().flat_map(Self::parts)).collect()
    }

    /// The queries that it selects from.
    pub fn derived(&self) -> impl Iterator<Item = &Self> {
        let origins = self.sources.iter().map(|source| &source.origin);
        origins.flat_map(|origin| if let Origin::Queries(all) = origin { &all[..] } else { &[] }).map(|(_, each)| each)
    }

    pub fn source(&self, alias: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.alias == alias)
    }

    pub fn is_grouped(&self) -> bool {
        !self.groups.is_empty() || self.outputs.iter().any(|output| output.expr.has_aggregate())
    }

    /// Changes each of its own expressions, as [`Expr::rewrite`] does.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        let outputs = self.outputs.iter_mut().map(|output| &mut output.expr);
        let joins = self.sources.iter_mut().flat_map(|source| &mut source.on);
        let others = self.filters.iter_mut().chain(&mut self.groups).chain(&mut self.having);
        let order = self.order.iter_mut().map(|(key, _)| key);
        outputs.chain(joins).chain(others).chain(order).for_each(|expr| expr.rewrite(change));
    }

    /// Changes each query inside it, and then itself.
    pub fn for_each(&mut self, change: &mut dyn FnMut(&mut Self)) {
        for source in &mut self.sources {
            if let Origin::Queries(queries) = &mut source.origin {
                queries.iter_mut().for_each(|(_, query)| query.for_each(change));
            }
        }
        self.rewrite(&mut |expr| {
            if let Expr::Query(query) = expr {
                query.for_each(change);
            }
        });
        change(self);
    }
}
