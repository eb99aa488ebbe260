//! The model's statements, terms and published APIs on a source.

use super::question;
use crate::harness::Script::{Change, Write};
use crate::harness::*;

pub async fn the_models_own_dialect_runs_with_its_names_mapped(app: &App, engine: Engine) {
    for (written, right) in [
        ("SELECT city FROM customers WHERE name = 'cy ray'", json!([["Tartu"]])),
        ("SELECT city FROM customer WHERE name = 'Lind'", json!([["Oslo"]])),
        ("SELECT COUNT(*) FROM customer WHERE vip <> TRUE", json!([[2]])),
        ("SELECT SUM(CASE WHEN city = 'Oslo' THEN 1 END) / COUNT(*) > 0.3 FROM customer", json!([[1]])),
        ("SELECT MAX(total) FROM \"order\" WHERE city = 'tartu'", json!([[20.2]])),
        ("SELECT total FROM \"order\" ORDER BY total DESC LIMIT 2", json!([[20.2], [10.1]])),
        ("SELECT total AS t FROM \"order\" ORDER BY t LIMIT 2", json!([[5], [10.1]])),
        ("SELECT COUNT(*) FROM (SELECT * FROM \"order\") o WHERE placed_at >= '2025-03-05 08:00:00'", json!([[2]])),
        ("SELECT name FROM customer WHERE id NOT IN (SELECT customer_id FROM \"order\")", json!([["Cy Ray"]])),
    ] {
        let written = if engine == Engine::MySql { written.replace('"', "`").leak() } else { written };
        app.model.will([Write(written)]);
        let answer = question(&app.owner(), "Tell me of tartu").await;
        assert_eq!(
            answer["rows"],
            right,
            "{written}\n{answer}\n{}",
            app.model.requests().pop().unwrap()["messages"].as_array().unwrap().last().unwrap()
        );
    }
    let prompt = json!(app.model.requests()).to_string();
    assert!(
        prompt.contains("REFERENCES customer(id)") && !prompt.contains("4711") && !prompt.contains("salary"),
        "{prompt}"
    );

    app.model.will([Write("SELECT name FROM pragma_table_info('customer')")]);
    let columns = question(&app.owner(), "What is kept?").await["message"].to_string();
    assert!(columns.contains("- city") && !columns.contains("pin"), "{columns}");
    for script in [Change("UPDATE customer SET city = 'Riga'"), Write("DELETE FROM tag")] {
        app.model.will([script]);
        let asked = json!({"source": "shop", "messages": [{"role": "user", "content": "They have all moved to Riga"}]});
        let reply = app.owner().post("ai/chat", asked).await.ok();
        assert!(
            reply["message"].as_str().unwrap().contains("I cannot change this source") && reply["proposal"].is_null(),
            "{reply}"
        );
    }
}

pub async fn terms_and_published_apis_run_there(app: &App, engine: Engine) {
    let owner = app.owner();
    let term = json!({"kind": "term", "name": "local", "type": "Customer", "condition": "city = 'Tartu' AND id > 0", "source": "SHOP"});
    owner.post("admin/semantics", term).await.ok();
    let metric = |expression| json!({"kind": "metric", "name": "revenue", "type": "order", "expression": expression, "source": "shop"});
    owner.post("admin/semantics", metric("total")).await.refused(400, "one figure");
    owner.post("admin/semantics", metric("sum(total) * 10")).await.ok();
    let order = if engine == Engine::MySql { "`order`" } else { "\"order\"" };
    app.model.will([Write(
        format!("SELECT SUM(revenue) FROM {order} o JOIN customer c ON c.id = o.customer_id WHERE c.local = 1").leak(),
    )]);
    let revenue = question(&owner, "What is the local revenue?").await;
    assert!((revenue["rows"][0][0].as_f64().unwrap() - 303.0).abs() < 1e-9, "{revenue}");

    let parameters = json!([{"name": "who", "type": "string"}, {"name": "least", "type": "integer"}]);
    let sql = "SELECT city FROM customer WHERE name = :who AND id -:least > 0";
    let api = json!({"path": "city", "sql": sql, "source": "shop", "parameters": parameters, "authentication": "jwt", "live": true, "cacheSeconds": 60});
    owner.post("admin/apis", api).await.ok();
    for (who, right) in [("Bo%20%5C%20Lind", json!([["Oslo"]])), ("%5C'%20OR%201=1%20--%20", json!([]))] {
        assert_eq!(owner.get(&format!("published/city?who={who}&least=-1")).await.ok()["rows"], right);
    }
    let sql = "SELECT count(*) FROM customer WHERE id * 1.2 > :least AND city = :city AND id <> :id";
    let api = json!({"path": "count", "sql": sql, "source": "shop", "authentication": "jwt", "live": true});
    let inferred = owner.post("admin/apis", api).await.ok()["parameters"].take();
    assert_eq!([0, 1, 2].map(|place| inferred[place]["type"].clone()), ["number", "string", "integer"]);
    assert_eq!(owner.get("published/count?least=2&city=Tartu&id=2").await.ok()["rows"], json!([[1]]));
    app.client("viewer").get("published/city?who=x&least=1").await.refused(404, "not found");
}
