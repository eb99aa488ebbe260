//! A chart, chosen from the shape of a result.

use std::collections::HashSet;

use jiff::civil::Date;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::result::Table;

const WIDTH: u32 = 640;
const MAX_BARS: usize = 40;
const MAX_POINTS: usize = 1_000;
/// These read on a light page and on a dark one.
const INK: RGBColor = RGBColor(122, 129, 140);
const COLOURS: [RGBColor; 4] =
    [RGBColor(47, 133, 205), RGBColor(224, 130, 49), RGBColor(52, 160, 110), RGBColor(165, 105, 205)];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    /// One number.
    Figure,
    Bar,
    /// Over days, months or years.
    Line,
    /// No picture says it better than the rows do.
    Table,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chart {
    pub kind: ChartKind,
    /// For bars and lines, the column of the labels and then those of the numbers.
    pub columns: Vec<String>,
    /// Absent for a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub svg: Option<String>,
}

/// Where a day, a month or a year lies, in days.
fn moment(cell: &Json) -> Option<f64> {
    let text = Table::text(cell);
    let day = match text.len() {
        4 if ("1000".."3000").contains(&text.as_str()) => format!("{text}-01-01"),
        7 => format!("{text}-01"),
        _ => text.get(..10).filter(|day| day.matches('-').count() == 2)?.to_owned(),
    };
    Some(Date::ZERO.duration_until(day.parse().ok()?).as_hours() as f64 / 24.0)
}

/// Counts or sums by month, with zeros for the months in between that have no row. An average has no such value.
fn with_empty_months(table: &Table) -> Option<Table> {
    let sql = table.sql.to_lowercase();
    let calls = |names: &[&str]| names.iter().any(|name| sql.contains(&format!("{name}(")));
    // These may have left a month out on purpose.
    let is_partial = [" limit ", " having ", " over ", " or ", " in ('"].iter().any(|part| sql.contains(part));
    if !calls(&["count", "sum", "total"]) || calls(&["avg", "min", "max"]) || is_partial {
        return None;
    }
    let number = |row: &Vec<Json>| {
        let text = row[0].as_str()?;
        let (year, month) =
            text.split_once('-').or((sql.contains("'%m'") || sql.contains("'mm'")).then_some(("0", text)))?;
        let month = month.parse::<u32>().ok().filter(|month| (1..=12).contains(month))?;
        Some(u32::from(year.parse::<u16>().ok()?) * 12 + month - 1)
    };
    let months: HashSet<u32> = table.rows.iter().map(number).collect::<Option<_>>()?;
    let span = *months.iter().min()?..=*months.iter().max()?;
    let mut filled = (span.clone().count() <= MAX_POINTS && months.len() == table.rows.len()).then(|| table.clone())?;
    for month in span.filter(|month| !months.contains(month)) {
        let label = format!("{:04}-{:02}", month / 12, month % 12 + 1);
        let zeros = table.columns[1..].iter().map(|_| Json::from(0));
        filled.rows.push([label.trim_start_matches("0000-").into()].into_iter().chain(zeros).collect());
    }
    (filled.rows.len() > table.rows.len()).then(|| {
        filled.rows.sort_by_key(number);
        filled
    })
}

/// The backend escapes markup. What XML cannot hold at all is left out here.
fn caption(text: &str, length: usize) -> String {
    let clean: String = text.chars().filter(|&c| !c.is_control() && !matches!(c, '\u{FFFE}' | '\u{FFFF}')).collect();
    match clean.chars().count() {
        0 => "–".to_owned(),
        count if count > length => format!("{clean:.0$}…", length - 1),
        _ => clean,
    }
}

fn font(size: u32, horizontal: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK).pos(Pos::new(horizontal, VPos::Center))
}

impl Chart {
    pub fn of(table: &Table) -> Self {
        let table = table.approximated();
        let table = &with_empty_months(&table).unwrap_or(table);
        let cells = |column: usize| table.rows.iter().map(move |row| &row[column]).filter(|cell| !cell.is_null());
        // A number too large to lay out is left to the table.
        let is_plottable = |cell: &Json| cell.as_f64().is_some_and(|number| number.abs() < 1e15);
        let is_numeric = |column: usize| cells(column).next().is_some() && cells(column).all(is_plottable);
        let is_amount = |column: usize| is_numeric(column) && !table.columns[column].ends_with("year");
        let (width, height) = (table.columns.len(), table.rows.len());
        let has_series =
            (2..=1 + COLOURS.len()).contains(&width) && (1..width).all(is_amount) && height > 1 && !table.truncated;
        // A line has no place for a row without a day, or for two on the same one.
        let days = || table.rows.iter().filter_map(|row| moment(&row[0]).map(f64::to_bits));
        let is_over_time = || days().collect::<HashSet<_>>().len() == height;
        let (kind, pixels, draw): (_, _, fn(&Area<'_>, &Table) -> Drawn) = match () {
            _ if (width, height) == (1, 1) && is_numeric(0) => (ChartKind::Figure, 120, figure),
            _ if has_series && height <= MAX_POINTS && is_over_time() => (ChartKind::Line, 320, line),
            _ if has_series && height <= MAX_BARS => (ChartKind::Bar, 44 + height * (12 + 16 * (width - 1)), bars),
            _ => return Self { kind: ChartKind::Table, columns: table.columns.clone(), svg: None },
        };
        let mut svg = String::new();
        let drawn = draw(&SVGBackend::with_string(&mut svg, (WIDTH, pixels as u32)).into_drawing_area(), table);
        Self { kind, columns: table.columns.clone(), svg: drawn.ok().map(|()| svg) }
    }
}

fn figure(area: &Area<'_>, table: &Table) -> Drawn {
    let middle = WIDTH as i32 / 2;
    let text = Table::text(&table.rows[0][0]);
    let size = (WIDTH * 2 / text.len() as u32).min(64);
    area.draw_text(&text, &font(size, HPos::Center).color(&COLOURS[0]), (middle, 48))?;
    area.draw_text(&caption(&table.columns[0], 60), &font(18, HPos::Center), (middle, 98))
}

/// Names each series in its colour, and returns the range of all their numbers, with zero in it.
fn legend(area: &Area<'_>, table: &Table) -> Result<(f64, f64), DrawingAreaErrorKind<std::io::Error>> {
    for ((name, colour), left) in table.columns[1..].iter().zip(COLOURS).zip((12..).step_by(155)) {
        area.draw(&Rectangle::new([(left, 9), (left + 10, 19)], colour.filled()))?;
        let length = if table.columns.len() == 2 { 80 } else { 20 };
        area.draw_text(&caption(name, length), &font(16, HPos::Left), (left + 16, 14))?;
    }
    let numbers = table.rows.iter().flat_map(|row| &row[1..]).filter_map(Json::as_f64);
    let (low, high) = numbers.fold((0.0_f64, 0.0_f64), |(low, high), number| (low.min(number), high.max(number)));
    Ok((low, high.max(low + 0.01)))
}

/// The pixels that the longest of these numbers needs beside a bar or an axis.
fn room_for(numbers: impl Iterator<Item = String>) -> i32 {
    (numbers.map(|text| text.len() as i32).max().unwrap_or(0) * 8 + 12).max(72)
}

/// Lying down, so that long names stay readable.
fn bars(area: &Area<'_>, table: &Table) -> Drawn {
    const LABELS: i32 = 190;
    let (low, high) = legend(area, table)?;
    let numbers = table.rows.iter().flat_map(|row| &row[1..]);
    let longest = f64::from(WIDTH as i32 - LABELS - room_for(numbers.map(Table::text)));
    let across = |number: f64| LABELS + ((number - low) / (high - low) * longest) as i32;
    let thickness = 16 * (table.columns.len() as i32 - 1);
    for (row, top) in table.rows.iter().zip((40..).step_by(thickness as usize + 12)) {
        area.draw_text(&caption(&Table::text(&row[0]), 26), &font(16, HPos::Right), (LABELS - 8, top + thickness / 2))?;
        for ((cell, colour), top) in row[1..].iter().zip(COLOURS).zip((top..).step_by(16)) {
            let number = cell.as_f64().unwrap_or_default();
            let (left, right) = (across(number.min(0.0)), across(number.max(0.0)));
            area.draw(&Rectangle::new([(left, top), (right, top + 15)], colour.filled()))?;
            area.draw_text(&caption(&Table::text(cell), usize::MAX), &font(15, HPos::Left), (right + 6, top + 8))?;
        }
    }
    Ok(())
}

fn line(area: &Area<'_>, table: &Table) -> Drawn {
    let (low, high) = legend(area, table)?;
    let mut rows: Vec<(f64, &Vec<Json>)> = table.rows.iter().filter_map(|row| Some((moment(&row[0])?, row))).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (first, last) = (rows[0].0, rows[rows.len() - 1].0.max(rows[0].0 + 1.0));
    let mut chart = ChartBuilder::on(area)
        .margin_top(40)
        .margin_right(48)
        .margin_bottom(32)
        .y_label_area_size(room_for([low, high * 1.05].into_iter().map(|number| format!("{number:.0}"))))
        .build_cartesian_2d(first..last, low..high + (high - low) * 0.05)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh().y_labels(6).max_light_lines(0).bold_line_style(INK.mix(0.25)).axis_style(TRANSPARENT);
    mesh.label_style(font(15, HPos::Right)).y_label_formatter(&|number| Table::text(&(*number).into())).draw()?;
    let mut free_from = i32::MIN;
    for (at, row) in &rows {
        let (x, y) = chart.backend_coord(&(*at, low));
        if x >= free_from {
            area.draw_text(&format!("{:.10}", Table::text(&row[0])), &font(15, HPos::Center), (x, y + 16))?;
            free_from = x + 80;
        }
    }
    for (column, colour) in (1..table.columns.len()).zip(COLOURS) {
        let points = rows.iter().filter_map(|(at, row)| Some((*at, row[column].as_f64()?)));
        let dot = if rows.len() <= 60 { 3 } else { 0 };
        chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(dot))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_month_without_rows_is_zero_for_a_sum_and_absent_for_an_average() {
        let filled = |sql: &str, rows: Json| {
            let (columns, rows) = (vec!["month".into(), "figure".into()], serde_json::from_value(rows).unwrap());
            json!(
                with_empty_months(&Table { sql: sql.into(), columns, rows, truncated: false }).map(|table| table.rows)
            )
        };
        let rows = json!([["2025-12", 5], ["2026-02", 7]]);
        assert_eq!(filled("SELECT m, SUM(x)", rows.clone()), json!([["2025-12", 5], ["2026-01", 0], ["2026-02", 7]]));
        assert_eq!(filled("SELECT m, avg(x)", rows), Json::Null);
        let of_a_year = filled("SELECT strftime('%m', d), count(*)", json!([["01", 5], ["03", 7]]));
        assert_eq!(of_a_year, json!([["01", 5], ["02", 0], ["03", 7]]));
    }
}
