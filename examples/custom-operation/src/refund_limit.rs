use abiline_engine::{Draft, Example, Problem, Query, Result, Revision, Rule, async_trait, json, register_rule};

/// The refunds of an invoice do not exceed its total, also if some of them are hidden from whoever adds one.
struct RefundLimit;

#[async_trait]
impl Rule for RefundLimit {
    async fn check(&self, revision: &Revision<'_>, _: &Draft) -> Result<Vec<Problem>> {
        let is_changed = revision.changed("amount") || revision.changed("invoice");
        let refund = revision.after().filter(|entity| entity.type_name() == "refund" && is_changed);
        let Some(invoice) = refund.and_then(|refund| refund.reference("invoice")) else { return Ok(Vec::new()) };

        let total = revision.entity(invoice).await?.and_then(|invoice| invoice.number("total")).unwrap_or(0.0);
        let all = Query::of_type("refund").filter("invoice.reference", &invoice.to_string())?.limit(10_000);
        let refunded: f64 = revision.find(&all).await?.entities.iter().filter_map(|own| own.number("amount")).sum();
        if (refunded * 100.0).round() <= (total * 100.0).round() {
            return Ok(Vec::new());
        }
        // It gives no figure, since the caller may not be allowed to see the other refunds.
        Ok(vec![
            Problem::new("refund_limit", "The refunds would exceed the invoice's total", "refund less").on("amount"),
        ])
    }

    fn examples(&self) -> Vec<Example> {
        let define = |name, kind| json!({"entityType": "refund", "name": name, "type": kind});
        let refund = |name: &str, amount: f64| {
            let values = json!([
                {"type": "name", "string": name},
                {"type": "invoice", "reference": "@Invoice 1001"},
                {"type": "amount", "number": amount},
            ]);
            json!({"type": "refund", "properties": values})
        };
        let after_one = |amount| {
            Example::new("Refund some more", refund("Second", amount))
                .of("create_entity")
                .after("create_entity_type", json!({"name": "refund", "label": "Refund"}))
                .after("add_property_definition", define("name", "string"))
                .after("add_property_definition", define("invoice", "reference"))
                .after("add_property_definition", define("amount", "number"))
                .after("create_entity", refund("First", 4.0))
        };
        vec![after_one(1.0).gives("Second", "amount", &["1"]), after_one(4.0).refused(400, "exceed")]
    }
}

register_rule!(RefundLimit);
