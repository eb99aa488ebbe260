//! On data with no NULLs, a statement of the model's that runs gives what the database itself gives.

use fastrand::Rng;

use crate::harness::*;

/// `"Unit Price"` is `unit_price` to the model.
pub const TABLES: &str = r#"
    CREATE TABLE store (store_id INTEGER PRIMARY KEY, name VARCHAR(20), city VARCHAR(20), rating BOOLEAN);
    CREATE TABLE sale (sale_id INTEGER PRIMARY KEY, store_id INTEGER, item VARCHAR(20), year INTEGER, amount INTEGER,
        "Unit Price" DECIMAL(8, 2), FOREIGN KEY (store_id) REFERENCES store (store_id));
    INSERT INTO store VALUES (1, 'North', 'Tartu', TRUE), (2, 'O''Hara', 'Oslo', FALSE), (3, 'South', 'Tartu', TRUE), (4, 'West', 'Riga', TRUE);
    INSERT INTO sale VALUES (11, 1, 'pen', 1998, 3, 14.50), (12, 1, 'ink', 2003, 2, 15.25), (13, 2, 'pen', 2003, 7, 99.75),
        (14, 3, 'cap', 2011, 1, 4.50), (15, 3, 'a;b', 1987, 12, 250.25), (16, 2, 'ink', 2019, 2, 25.50), (17, 1, 'cap', 2011, 5, 8.25)"#;
const STATEMENTS: usize = 60;

struct Writer {
    random: Rng,
    engine: Engine,
}

impl Writer {
    fn one_of(&mut self, choices: &[&str]) -> String {
        (*self.random.choice(choices).unwrap()).to_owned()
    }

    fn number(&mut self, depth: u8) -> String {
        let inner = |own: &mut Self| own.number(depth - 1);
        match if depth == 0 { 0 } else { self.random.u8(..9) } {
            0..3 => self.one_of(&["s.year", "amount", "unit_price", "s.unit_price", "s.store_id", "sale_id", "3"]),
            3 => format!("({} {} {})", inner(self), self.one_of(&["+", "-", "*", "- -"]), inner(self)),
            4 => format!("floor(-unit_price - {})", inner(self)),
            5 => format!("round(unit_price / {})", self.one_of(&["10", "amount", "4.0"])),
            6 => format!("CASE WHEN {} THEN {} ELSE 0 END", self.condition(depth - 1), inner(self)),
            7 => {
                format!("(SELECT {}(amount) FROM sale x WHERE x.year <= s.year)", self.one_of(&["max", "count", "sum"]))
            }
            _ => format!("abs({} - 5)", inner(self)),
        }
    }

    fn condition(&mut self, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 4 } else { 8 }) {
            0 => format!("{} {} {}", self.number(depth), self.one_of(&["=", "<>", "<", ">="]), self.random.u8(1..30)),
            1 => format!(
                "item {}",
                self.one_of(&[
                    "= 'pen'",
                    "<> 'ink'",
                    "= 'a;b'",
                    "NOT LIKE 'p%'",
                    "IN ('cap', 'whistle')",
                    "NOT IN ('pen')"
                ])
            ),
            2 => self.one_of(&[
                "unit_price = (SELECT max(unit_price) FROM sale)",
                "s.year BETWEEN 1990 AND 2011",
                "s.year > 2000",
            ]),
            3 => {
                let stores = self.one_of(&["city IN ('Tartu', 'Paris')", "name = 'O''Hara'", "city <> 'Oslo'"]);
                format!("s.store_id {} (SELECT store_id FROM store WHERE {stores})", self.one_of(&["IN", "NOT IN"]))
            }
            4 => format!("NOT ({})", self.condition(depth - 1)),
            5 => format!(
                "EXISTS (SELECT * FROM sale x WHERE x.store_id = s.store_id AND x.amount > {})",
                self.random.u8(..9)
            ),
            _ => {
                format!("({} {} {})", self.condition(depth - 1), self.one_of(&["AND", "OR"]), self.condition(depth - 1))
            }
        }
    }

    /// Each has a complete order, so that its rows can be compared one by one.
    fn statement(&mut self) -> String {
        let join = self.one_of(&[
            "JOIN store t ON t.store_id = s.store_id",
            "LEFT JOIN store t USING (store_id)",
            "JOIN store t ON t.store_id = s.amount",
            "CROSS JOIN store t",
        ]);
        let (number, condition, way) = (self.number(2), self.condition(2), self.one_of(&["", " DESC"]));
        let from = format!("FROM sale s {join} WHERE {condition}");
        match self.random.u8(..9) {
            0 => format!(
                "SELECT sale_id, t.name, {number} AS n {from} ORDER BY n{way}, 1, 2 LIMIT {}",
                self.random.u8(1..6)
            ),
            1 => format!(
                "SELECT city, count(*), sum({number}), round(avg(amount)) {from} GROUP BY city ORDER BY 2{way}, city"
            ),
            2 => format!(
                "SELECT round(unit_price / 10) AS band, count(DISTINCT item) {from} GROUP BY round(unit_price / 10) ORDER BY band"
            ),
            3 => format!("SELECT DISTINCT item, s.store_id {from} ORDER BY item{way}, 2"),
            4 => format!(
                "SELECT sale_id, sum({number}) OVER (ORDER BY sale_id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), rank() OVER (ORDER BY amount{way}) FROM sale s ORDER BY 1"
            ),
            5 => format!(
                "SELECT s.store_id {from} {} SELECT store_id FROM store WHERE city = 'Tartu' ORDER BY 1",
                self.one_of(&["UNION", "UNION ALL", "EXCEPT", "INTERSECT"])
            ),
            6 => format!(
                "WITH kept AS (SELECT s.* {from}) SELECT store_id, max(unit_price) FROM kept GROUP BY store_id HAVING count(*) > 0 ORDER BY 1"
            ),
            7 => format!(
                "WITH RECURSIVE years (y) AS (SELECT 2002 UNION ALL SELECT y + 1 FROM years WHERE y < 2004) \
                 SELECT y, (SELECT count(*) FROM sale s WHERE s.year = y AND {condition}) FROM years ORDER BY y"
            ),
            _ if self.engine == Engine::Postgres => {
                format!(
                    "SELECT DISTINCT ON (item COLLATE \"C\") item, sale_id {from} ORDER BY item COLLATE \"C\", sale_id{way}"
                )
            }
            _ if self.engine == Engine::MySql => {
                format!("SELECT count(*), sum(rating = 3), round(avg(t.store_id)) {from}")
            }
            _ => format!("SELECT s.year / 10 * 10 AS decade, item || s.year {from} ORDER BY item COLLATE NOCASE, 1, 2"),
        }
    }
}

/// Numbers as floats, since a database may give one as its digits.
fn comparable(rows: &Json) -> Vec<Vec<String>> {
    let cell = |cell: &Json| {
        cell.as_f64()
            .or_else(|| cell.as_str()?.parse().ok())
            .map_or_else(|| cell.to_string(), |own| format!("{:.6}", own + 0.0))
    };
    rows.as_array().unwrap().iter().map(|row| row.as_array().unwrap().iter().map(cell).collect()).collect()
}

/// The source `shop` has the tables, and is asked directly. The question goes to `source`, or else to the entities.
pub async fn compare(app: &App, engine: Engine, source: Option<&str>) {
    let (owner, mut writer, mut with_rows) = (app.owner(), Writer { random: Rng::with_seed(30), engine }, 0);
    for _ in 0..STATEMENTS {
        let written = writer.statement();
        let stored =
            written.replace("unit_price", if engine == Engine::MySql { "`Unit Price`" } else { "\"Unit Price\"" });
        let right = owner.post("ai/query", json!({"source": "shop", "sql": stored})).await.ok();
        app.model.will([Script::Write(written.clone().leak())]);
        let asked = json!({"source": source, "messages": [{"role": "user", "content": "Tell me"}]});
        let answer = owner.post("ai/query", asked).await.ok();
        assert!(
            answer["sql"] != "" && comparable(&answer["rows"]) == comparable(&right["rows"]),
            "{written}\n{answer}\n{right}"
        );
        with_rows += usize::from(right["rows"] != json!([]));
    }
    assert!(with_rows > STATEMENTS / 2);
}

#[tokio::test]
async fn a_statement_on_the_entities_gives_what_it_gives_on_the_file_that_they_came_from() {
    let (app, file) = tokio::join!(App::with(&[("LLM", "ollama")]), SqlServer::start(Engine::Sqlite));
    file.execute(TABLES).await;
    assert!(app.run(&["source", "add", "library", "shop", &file.url()]).await.0);
    app.owner().import("name=shop.db", std::fs::read(file.path("shop.db")).unwrap()).await;
    compare(&app, Engine::Sqlite, None).await;
}
