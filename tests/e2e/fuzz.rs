//! Seeded noise for the parsers. Whatever it is, the answer is no 500.

use abiline_engine::{Formula, Query};

use crate::harness::*;

fn noise(random: &mut fastrand::Rng, pieces: &str, joints: &[&str]) -> String {
    let pieces: Vec<&str> = pieces.split(' ').collect();
    let length = random.usize(1..10);
    let piece = |_| {
        let piece = if random.u8(..12) == 0 {
            random.char(..).to_string()
        } else {
            pieces[random.usize(..pieces.len())].to_owned()
        };
        piece + joints[random.usize(..joints.len())]
    };
    (0..length).map(piece).collect()
}

const FORMULA: &str = "price year name _id _child.*.price _referrer.lending._id a.b.c.d . .. 1 -0 1e999 0.1 \"x\" 'õ \" \\ true CONCAT \
                       CONCAT_WS SUM SUBTRACT MULTIPLY DIVIDE AVERAGE COUNT MIN MAX IN NIN ABS EXISTS EQ GT ROUND WHEN IF 400";
const FILTER: &str = "name.string name.string.regex= year.number.gt= issued.date.in= _id.reference= price.number.exists= sort= q= props= limit= \
                      skip= & & = . , - / ( ) [ * + {9999} \\ %00 %FF õ 1 1e999 99999999999999999999 31.02.2026 true $where /i";

#[test]
fn no_text_makes_a_parser_panic() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(10), [0; 2]);
    for _ in 0..20_000 {
        accepted[0] += usize::from(Formula::parse(&noise(&mut random, FORMULA, &[" ", " ", " ", ""])).is_ok());
        accepted[1] += usize::from(Query::parse(&noise(&mut random, FILTER, &[""])).is_ok());
    }
    assert!(accepted.iter().all(|count| (100..19_900).contains(count)), "{accepted:?}");
}

#[tokio::test]
async fn no_formula_filter_or_message_gets_a_500() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let (mut random, owner) = (fastrand::Rng::with_seed(11), app.owner());
    let words = "Add Delete set how many which the a to of and per top most not it 's \" ' : , . ? ( book books folder invoices lendings \
                 price status author name lent Small_Tides Oskar Fiction Öö 5 1,200 03/04/2026 March last_year today field type called \
                 with from by each all times who between 2026 a@b.example first lisa on";
    app.model.will([Script::Any]);
    for _ in 0..300 {
        let plan = json!({"operations": [formula("book", "noise", &noise(&mut random, FORMULA, &[" "]))]});
        let query = noise(&mut random, FILTER, &[""]).replace('#', "");
        let texts = [(); 3].map(|()| noise(&mut random, words, &[" "]).replace('_', " "));
        let texts: Vec<&str> = texts.iter().map(String::as_str).take([1, 3][random.usize(..2)]).collect();
        for reply in [
            owner.post("ai/plan", plan.clone()).await,
            owner.get(&format!("entity?{query}")).await,
            owner.talk(&texts).await,
        ] {
            assert!(
                reply.status < 500 && reply.body["error"]["statusCode"] != 500,
                "{plan} {query} {texts:?}: {reply:?}"
            );
        }
    }
}

#[tokio::test]
async fn no_statement_of_a_model_gets_a_500() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let mut random = fastrand::Rng::with_seed(12);
    let columns = "name author price year status folder_id id summary lending_count nope";
    let values = "'Small_Tides' 'Öö' '' NULL 5 -0 1e300 price price*1.1 price/0 ROUND() ROUND(price,99) author||'Öö' ARRAY[] \
                  ARRAY_REMOVE() DATE('now')+5 MAX(price) (SELECT_1) (SELECT_id_FROM_folder) LAST_INSERT_ROWID() '2026-02-30'";
    let mut pick = |pieces: &str| {
        let pieces: Vec<&str> = pieces.split_whitespace().collect();
        pieces[random.usize(..pieces.len())].to_owned()
    };
    for round in 0..200 {
        let ([one, other], [value, second]) = ([(); 2].map(|()| pick(columns)), [(); 2].map(|()| pick(values)));
        let [value, second] =
            [value, second].map(|own| if own.starts_with(['\'', '(']) { own.replace('_', " ") } else { own });
        let sql = match round % 4 {
            0 => format!("INSERT INTO book ({one}, {other}) VALUES ({value}, {second})"),
            1 => format!("UPDATE book SET {one} = {value} WHERE {other} = {second}"),
            2 => format!("UPDATE book SET {one} = {value}, {other} = {second}"),
            _ => format!("ALTER TABLE book ADD x REAL AS ({value}); DELETE FROM book WHERE {other} = {second}"),
        };
        app.model.will([Script::Change(sql.clone().leak())]);
        let reply = app.owner().ask("Small Tides, Öö, 5 and 10%").await;
        assert_eq!(reply.status, 200, "{sql}: {reply:?}");
    }
}
