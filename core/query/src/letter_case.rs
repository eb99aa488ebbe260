//! `lower`, `upper`, `LIKE` and `COLLATE NOCASE` for every script. SQLite's own know only A to Z.

use std::borrow::Cow;

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};

pub(crate) fn install(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("lower", 1, flags, |call| Ok(text(call, 0).map(|text| text.to_lowercase())))?;
    connection.create_scalar_function("upper", 1, flags, |call| Ok(text(call, 0).map(|text| text.to_uppercase())))?;
    install_like(connection)?;
    connection.create_collation("NOCASE", |one, other| one.chars().map(fold).cmp(other.chars().map(fold)))
}

/// For a file, whose indexes are built with SQLite's own `lower`, `upper` and `NOCASE`, and would miss rows with others.
pub(crate) fn install_like(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    connection.create_scalar_function("like", 2, flags, like)?;
    connection.create_scalar_function("like", 3, flags, like)
}

fn text<'a>(call: &'a Context<'_>, place: usize) -> Option<Cow<'a, str>> {
    match call.get_raw(place) {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into()),
        ValueRef::Real(number) => Some(format!("{number:?}").into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
    }
}

/// One letter for all of its cases. Going by the capital makes `ς` and `σ` the same.
pub(crate) fn fold(letter: char) -> char {
    let mut capitals = letter.to_uppercase();
    let capital = capitals.next().filter(|_| capitals.next().is_none()).unwrap_or(letter);
    capital.to_lowercase().next().unwrap_or(letter)
}

#[derive(PartialEq)]
enum Piece {
    Letter(char),
    AnyLetter,
    AnyText,
}

/// The arguments are the pattern, the text, and perhaps the escape character.
fn like(call: &mut Context<'_>) -> Result<Option<bool>> {
    let Some(texts) = (0..call.len()).map(|place| text(call, place)).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let escape = texts.get(2).map(|escape| escape.parse::<char>()).transpose();
    let escape = escape.map_err(|_| Error::UserFunctionError("ESCAPE takes a single character".into()))?;
    let (mut letters, mut pattern) = (texts[0].chars(), Vec::new());
    while let Some(letter) = letters.next() {
        pattern.push(match letter {
            _ if Some(letter) == escape => Piece::Letter(fold(letters.next().unwrap_or(letter))),
            '%' => Piece::AnyText,
            '_' => Piece::AnyLetter,
            _ => Piece::Letter(fold(letter)),
        });
    }
    Ok(Some(matches(&pattern, &texts[1].chars().map(fold).collect::<Vec<_>>())))
}

/// The first part must start the text and the last must end it. Each of the others is taken where it first fits.
fn matches(pattern: &[Piece], text: &[char]) -> bool {
    let fits = |part: &[Piece], text: &[char]| {
        part.len() == text.len()
            && part
                .iter()
                .zip(text)
                .all(|(piece, &letter)| *piece == Piece::AnyLetter || *piece == Piece::Letter(letter))
    };
    let parts: Vec<&[Piece]> = pattern.split(|piece| *piece == Piece::AnyText).collect();
    let [first, middle @ .., last] = &parts[..] else { return fits(pattern, text) };
    let between = || {
        let (start, rest) = text.split_at_checked(first.len())?;
        let (rest, end) = rest.split_at(rest.len().checked_sub(last.len())?);
        (fits(first, start) && fits(last, end)).then_some(rest)
    };
    let mut middle = middle.iter().filter(|part| !part.is_empty());
    let after = |rest: usize, part: &&[Piece], text: &[char]| {
        text[rest..].windows(part.len()).position(|window| fits(part, window)).map(|at| rest + at + part.len())
    };
    between().is_some_and(|text| middle.try_fold(0, |rest, part| after(rest, part, text)).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_agrees_with_sqlite_on_ascii() {
        let [own, original] = [(); 2].map(|()| Connection::open_in_memory().unwrap());
        install(&own).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |letters: &str| {
            (0..random.usize(..6))
                .map(|_| random.choice(letters.chars().collect::<Vec<_>>()).unwrap())
                .collect::<String>()
        };
        for _ in 0..3_000 {
            let (text, pattern) = (word("abA%"), word("aB%%_!") + "%");
            let sql = format!("SELECT '{text}' LIKE '{pattern}' ESCAPE '!', '{text}' LIKE '{}'", word("ab%%_"));
            let ask =
                |connection: &Connection| connection.query_row(&sql, [], |row| <(bool, bool)>::try_from(row)).unwrap();
            assert_eq!(ask(&own), ask(&original), "{sql}");
        }
    }
}
