use jiff::civil::Date;
use serde_json::{Value as Json, json};

/// A use of a plugin on the [sample database](crate::testing::Sandbox), and what must come of it.
///
/// In parameters, `"@Emma"` stands for the id of the entity named Emma, and `"@Emma.price"` for the id of its
/// first price.
#[derive(Debug, Clone)]
#[must_use]
pub struct Example {
    #[doc(hidden)]
    pub request: &'static str,
    pub(crate) op: Option<&'static str>,
    #[doc(hidden)]
    pub params: Json,
    #[doc(hidden)]
    pub today: Option<Date>,
    pub(crate) settings: Option<Json>,
    pub(crate) person: Option<&'static str>,
    pub(crate) setup: Vec<Json>,
    pub(crate) expectations: Vec<Expectation>,
}

#[derive(Debug, Clone)]
pub(crate) enum Expectation {
    Values { entity: &'static str, property: &'static str, values: Vec<&'static str> },
    Gone(&'static str),
    Warning(&'static str),
    Result(Json),
    Refusal(u16, &'static str),
}

impl Example {
    /// `request` is what a person might say. Small models are shown those of an operation's examples that succeed.
    pub fn new(request: &'static str, params: Json) -> Self {
        Self {
            request,
            op: None,
            params,
            today: None,
            settings: None,
            person: None,
            setup: Vec::new(),
            expectations: Vec::new(),
        }
    }

    /// The operation to run. A rule's examples need one.
    pub fn of(mut self, op: &'static str) -> Self {
        self.op = Some(op);
        self
    }

    /// Runs it as this person and not as the owner.
    pub fn by(mut self, person: &'static str) -> Self {
        self.person = Some(person);
        self
    }

    /// Runs it at noon of this day, such as `2027-03-15`, and not now.
    pub fn on(mut self, day: &str) -> Self {
        self.today = Some(day.parse().expect("a day such as 2027-03-15"));
        self
    }

    /// Runs it with these of its plugin's settings changed.
    pub fn with_settings(mut self, settings: Json) -> Self {
        self.settings = Some(settings);
        self
    }

    /// An operation that the owner executes first.
    pub fn after(mut self, op: &str, params: Json) -> Self {
        self.setup.push(json!({"op": op, "params": params}));
        self
    }

    /// Afterwards, the named entity's property has exactly these values.
    pub fn gives(self, entity: &'static str, property: &'static str, values: &[&'static str]) -> Self {
        self.expect(Expectation::Values { entity, property, values: values.to_vec() })
    }

    /// Afterwards, no entity has this name.
    pub fn deletes(self, entity: &'static str) -> Self {
        self.expect(Expectation::Gone(entity))
    }

    /// An operation's result has these fields. For a read tool, it is the list of all its rows, each with at least these fields.
    pub fn returns(self, result: Json) -> Self {
        self.expect(Expectation::Result(result))
    }

    pub fn warns(self, text: &'static str) -> Self {
        self.expect(Expectation::Warning(text))
    }

    /// It fails with this status and a message that contains `text`, and changes nothing.
    pub fn refused(self, status: u16, text: &'static str) -> Self {
        self.expect(Expectation::Refusal(status, text))
    }

    fn expect(mut self, expectation: Expectation) -> Self {
        self.expectations.push(expectation);
        self
    }

    /// Whether it needs nothing but its plugin's sample.
    #[doc(hidden)]
    pub fn stands_alone(&self) -> bool {
        self.setup.is_empty() && self.settings.is_none()
    }

    #[doc(hidden)]
    pub fn succeeds(&self) -> bool {
        !self.expectations.iter().any(|expectation| matches!(expectation, Expectation::Refusal(..)))
    }
}
