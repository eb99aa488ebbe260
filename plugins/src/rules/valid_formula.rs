use abiline_engine::{
    Draft, EntityType, Example, Field, Formula, Kind, Problem, Result, Revision, Rule, async_trait, closest, json,
    register_rule,
};

/// A formula parses, can give a value, and does not read its own result. A field that is not defined yet is only a warning.
struct ValidFormula;

#[async_trait]
impl Rule for ValidFormula {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let Some(entity) = revision.after().filter(|entity| entity.type_name() == "property") else {
            return Ok(Vec::new());
        };
        let mut problems = Vec::new();
        if !["formula", "type", "name", "_parent"].iter().any(|property| revision.changed(property)) {
            return Ok(problems);
        }
        for (entity_type, definition) in revision.catalogue().holding(entity) {
            let name = &definition.name;
            match definition.formula.as_deref().map(Formula::parse) {
                None if definition.kind == Kind::Formula => {
                    problems.push(
                        Problem::new("invalid_formula", format!("`{name}` has no formula"), "give it one")
                            .on("formula"),
                    );
                }
                None => {}
                Some(Err(problem)) => problems.push(problem),
                Some(Ok(_)) if entity_type.is_circular(name) => {
                    let message = format!("The formula of `{name}` depends on its own result");
                    problems.push(Problem::new("circular_formula", message, "break the cycle").on("formula"));
                }
                Some(Ok(formula)) => {
                    // Entu accepts such a formula. One that is stored must not stop a rename, which rewrites its fields.
                    let earlier = revision.before().and_then(|own| Formula::parse(own.string("formula")?).ok());
                    let was_sound = earlier.is_none_or(|own| flaws(entity_type, &own).next().is_none());
                    problems
                        .extend(flaws(entity_type, &formula).map(|own| if was_sound { own } else { own.warning() }));
                    for field in formula.fields() {
                        problems.extend(
                            field.own_property().and_then(|read| undefined(draft, Some(&entity_type.name), read)),
                        );
                        problems.extend(field.remote().and_then(|(type_name, read)| undefined(draft, type_name, read)));
                    }
                }
            }
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let params = |name, formula| json!({"entityType": "book", "name": name, "type": "number", "formula": formula});
        let define =
            |formula| Example::new("Add a formula to books", params("result", formula)).of("add_property_definition");
        vec![
            define("price 2 MULTIPLY").gives("Emma", "result", &["24"]),
            define("prise 2 MULTIPLY").warns("did you mean `price`?"),
            define("_child.chapter.pages SUM").warns("no type `chapter`"),
            define("price 0 GT price 2 MULTIPLY 0 IF").refused(400, "takes the whole stack"),
            define("_parent.folder._id COUNT").gives("Emma", "result", &["1"]),
            define("year.folder.name").refused(400, "`year` is no reference"),
            define("name '(?=m)' 'x' REGEX").refused(400, "no lookaround"),
            define("price * 2").refused(400, "`*` at character 7"),
            define("price 2 MULTIPY").refused(400, "did you mean MULTIPLY?"),
            define("other 1 SUM")
                .after("add_property_definition", params("other", "result 1 SUM"))
                .refused(400, "its own result"),
        ]
    }
}

/// Why it can never give a value.
fn flaws(entity_type: &EntityType, formula: &Formula) -> impl Iterator<Item = Problem> {
    let hint = "an earlier operator takes the whole stack, so give that part a property of its own";
    let starved = formula.flaw().map(|flaw| Problem::new("no_result", flaw, hint));
    let dead_ends = formula.fields().filter_map(|field| dead_end(entity_type, field));
    starved.into_iter().chain(dead_ends).map(|own| own.on("formula"))
}

/// What to say of a field that follows a property to where that never leads.
fn dead_end(entity_type: &EntityType, field: &Field) -> Option<Problem> {
    let (link, (wanted, _)) = (entity_type.definition(field.own_property()?)?, field.remote()?);
    let message = match link.target_type().zip(wanted) {
        _ if link.kind != Kind::Reference => format!("`{}` is no reference", link.name),
        Some((target, wanted)) if target != wanted => {
            format!("`{}` leads to a {target}, and to no {wanted}", link.name)
        }
        _ => return None,
    };
    Some(Problem::new("no_result", message, "a field of another entity is `<reference>.<type>.<name>`"))
}

/// What to say of a field that no definition has, on the named type or on any.
fn undefined(draft: &Draft, type_name: Option<&str>, property: &str) -> Option<Problem> {
    let is_meant = |entity_type: &&EntityType| type_name.is_none_or(|name| name == entity_type.name);
    let types: Vec<&EntityType> = draft.catalogue().types().filter(is_meant).collect();
    let names =
        || types.iter().flat_map(|entity_type| &entity_type.definitions).map(|definition| definition.name.as_str());
    let problem = |message: String, hint: String| Problem::new("unknown_field", message, hint).on("formula");
    if let Some(name) = type_name.filter(|_| types.is_empty()) {
        return Some(
            problem(format!("There is no type `{name}` yet"), "the formula has no input until there is".into())
                .warning(),
        );
    }
    if property.starts_with('_') || names().any(|name| name == property) {
        return None;
    }
    let operator = Formula::operator_like(property).map(|operator| format!("did you mean {operator}?"));
    // No definition can be given such a name later.
    if property.contains(char::is_uppercase) {
        let hint = operator.unwrap_or_else(|| "fields are in lower case, and text goes in quotes".into());
        return Some(problem(format!("`{property}` in the formula is neither an operator nor a field"), hint));
    }
    let hint = closest(property, names()).map(|similar| format!("did you mean `{similar}`?")).or(operator);
    Some(
        problem(
            format!("`{property}` is not defined yet"),
            hint.unwrap_or_else(|| "it reads as empty until it is".into()),
        )
        .warning(),
    )
}

register_rule!(ValidFormula);
