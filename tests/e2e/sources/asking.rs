//! The model's statements, terms and published APIs on a source.

use super::question;
use crate::harness::Script::{Change, Write};
use crate::harness::*;

pub async fn the_models_sqlite_is_translated(app: &App) {
    for (written, right) in [
        ("SELECT city FROM customers WHERE name = 'bo \\ lind'", json!([["Oslo"]])),
        ("SELECT substr(city, -2), substr(city, 0, 3) FROM customer WHERE name = 'Cy Ray'", json!([["tu", "Ta"]])),
        (
            "SELECT city, name, ROUND(MAX(id + 0)), COUNT(*) FROM customer WHERE city = 'tartu' GROUP BY city",
            json!([["Tartu", "Cy Ray", 3, 2]]),
        ),
        ("SELECT COUNT(*) FROM customer WHERE vip = 0", json!([[2]])),
        ("SELECT COUNT(*) FROM customer WHERE name LIKE '%RAY'", json!([[1]])),
        ("SELECT SUM(vip), SUM(city = 'Oslo') / COUNT(*) > 0.3 FROM customer", json!([[1, 1]])),
        (
            "SELECT c.name, COUNT(*) FROM customer c JOIN \"order\" o GROUP BY c.id ORDER BY 2 DESC LIMIT 1",
            json!([["Ann O'Neil", 2]]),
        ),
        ("SELECT city, MAX(total) FROM customer JOIN \"order\" ON customer.id = customer_id", json!([["Tartu", 20.2]])),
        ("SELECT total FROM \"order\" ORDER BY total DESC LIMIT 2", json!([[20.2], [10.1]])),
        ("SELECT total FROM \"order\" ORDER BY total LIMIT 2", json!([[5], [10.1]])),
        ("SELECT ROUND(AVG(total), 1) FROM \"order\"", json!([[11.8]])),
        (
            "SELECT strftime('%Y-%m', placed_at), COUNT(*) FROM \"order\" WHERE YEAR(placed_at) = 2025 GROUP BY 1 ORDER BY 1",
            json!([["2025-01", 1], ["2025-03", 2]]),
        ),
        ("SELECT COUNT(*) FROM \"order\" WHERE placed_at BETWEEN '2025-01-31' AND '2025-03-31'", json!([[3]])),
        ("SELECT COUNT(*) FROM \"order\" WHERE placed_at >= '2025-03-05 08:00:00' AND due >= '2025'", json!([[2]])),
        (
            "SELECT COUNT(*) FROM \"order\" WHERE due < DATE('now', 'start of month', '-1 days') AND due LIKE '2025%'",
            json!([[3]]),
        ),
        ("SELECT MAX(julianday(due) - julianday(date(placed_at))) FROM \"order\"", json!([[10]])),
        (
            "SELECT date('2025-03-05', 'weekday 0', '+1 month'), strftime('%w', '2025-03-05')",
            json!([["2025-04-09", "3"]]),
        ),
        ("SELECT name FROM customer WHERE id NOT IN (SELECT customer_id FROM \"order\")", json!([["Cy Ray"]])),
        (
            "SELECT name FROM customer WHERE id IN (SELECT customer_id FROM \"order\" ORDER BY total LIMIT 1)",
            json!([["Bo \\ Lind"]]),
        ),
        ("SELECT DISTINCT city FROM customer ORDER BY id DESC", json!([["Tartu"], ["Oslo"]])),
        (
            "SELECT customer_id, COUNT(id) FROM tag GROUP BY customer_id ORDER BY 1",
            json!([[1, "Ann O'Neil", 2], [2, "Bo \\ Lind", 1]]),
        ),
        (
            "SELECT city || '!', LENGTH(GROUP_CONCAT(name)) FROM customer WHERE city = 'tartu' GROUP BY city",
            json!([["Tartu!", 17]]),
        ),
        (
            "SELECT c.name FROM customer c JOIN tag t ON t.customer_id = c.id WHERE word = 'NEW' AND word = 'big'",
            json!([["Ann O'Neil"]]),
        ),
    ] {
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
    for script in [Change("UPDATE customer SET city = 'Riga'"), Write("SELECT COUNT(*) FROM tag; DELETE FROM tag")] {
        app.model.will([script]);
        let asked = json!({"source": "shop", "messages": [{"role": "user", "content": "They have all moved to Riga"}]});
        let reply = app.owner().post("ai/chat", asked).await.ok();
        assert!(
            reply["message"].as_str().unwrap().contains("I cannot change this source") && reply["proposal"].is_null(),
            "{reply}"
        );
    }
}

pub async fn terms_and_published_apis_run_there(app: &App) {
    let owner = app.owner();
    let term = json!({"kind": "term", "name": "local", "type": "Customer", "condition": "city = 'Tartu' AND id > 0", "source": "SHOP"});
    owner.post("admin/semantics", term).await.ok();
    let metric = |expression| json!({"kind": "metric", "name": "revenue", "type": "order", "expression": expression, "source": "shop"});
    owner.post("admin/semantics", metric("total")).await.refused(400, "one figure");
    owner.post("admin/semantics", metric("sum(total) * 10")).await.ok();
    app.model.will([Write(
        "SELECT SUM(revenue) FROM \"order\" o JOIN customer c ON c.id = o.customer_id WHERE c.local = 1",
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
    app.client("viewer").get("published/city?who=x&least=1").await.refused(404, "not found");
}
