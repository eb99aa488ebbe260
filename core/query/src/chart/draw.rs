//! Drawing each kind of chart as SVG.

use std::f64::consts::TAU;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serde_json::Value as Json;

use super::shape::{MAX_SERIES, moment};
use crate::result::Table;
use abiline_engine::internal::ChartKind;

const WIDTH: u32 = 640;
/// The room for the names of bars.
const LABELS: i32 = 190;
/// These read on a light page and on a dark one.
const INK: RGBColor = RGBColor(122, 129, 140);
const COLOURS: [RGBColor; MAX_SERIES] = [
    RGBColor(47, 133, 205),
    RGBColor(224, 130, 49),
    RGBColor(52, 160, 110),
    RGBColor(165, 105, 205),
    RGBColor(214, 84, 96),
    RGBColor(60, 180, 190),
    RGBColor(190, 165, 50),
    RGBColor(140, 110, 90),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The table must have the shape for the kind.
pub(super) fn svg(kind: ChartKind, table: &Table) -> Option<String> {
    let (series, rows) = (table.columns.len().saturating_sub(1) as i32, table.rows.len() as i32);
    let (height, draw): (_, fn(&Area<'_>, &Table) -> Drawn) = match kind {
        ChartKind::Figure => (120, figure),
        ChartKind::Line => (280 + below_legend(table), line),
        ChartKind::Bar => (4 + below_legend(table) + rows * (12 + 16 * series), bars),
        ChartKind::Stacked => (4 + below_legend(table) + rows * 28, stacked),
        ChartKind::Pie => (280, pie),
        ChartKind::Table => return None,
    };
    let mut svg = String::new();
    draw(&SVGBackend::with_string(&mut svg, (WIDTH, height as u32)).into_drawing_area(), table).ok()?;
    Some(svg)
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

fn figure(area: &Area<'_>, table: &Table) -> Drawn {
    let middle = WIDTH as i32 / 2;
    let text = Table::text(&table.rows[0][0]);
    let size = (WIDTH * 2 / text.len() as u32).min(64);
    area.draw_text(&text, &font(size, HPos::Center).color(&COLOURS[0]), (middle, 48))?;
    area.draw_text(&caption(&table.columns[0], 60), &font(18, HPos::Center), (middle, 98))
}

/// The legend has four series in a line.
fn below_legend(table: &Table) -> i32 {
    if table.columns.len() > 5 { 62 } else { 40 }
}

/// Names each series in its colour, and returns the range of all their numbers, with zero in it.
fn legend(area: &Area<'_>, table: &Table) -> Result<(f64, f64), DrawingAreaErrorKind<std::io::Error>> {
    for ((name, colour), place) in table.columns[1..].iter().zip(COLOURS).zip(0..) {
        let (left, top) = (12 + 155 * (place % 4), 9 + 22 * (place / 4));
        area.draw(&Rectangle::new([(left, top), (left + 10, top + 10)], colour.filled()))?;
        let length = if table.columns.len() == 2 { 80 } else { 20 };
        area.draw_text(&caption(name, length), &font(16, HPos::Left), (left + 16, top + 5))?;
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
    let (low, high) = legend(area, table)?;
    let numbers = table.rows.iter().flat_map(|row| &row[1..]);
    let longest = f64::from(WIDTH as i32 - LABELS - room_for(numbers.map(Table::text)));
    let across = |number: f64| LABELS + ((number - low) / (high - low) * longest) as i32;
    let thickness = 16 * (table.columns.len() as i32 - 1);
    for (row, top) in table.rows.iter().zip((below_legend(table)..).step_by(thickness as usize + 12)) {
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
        .margin_top(below_legend(table))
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

fn stacked(area: &Area<'_>, table: &Table) -> Drawn {
    legend(area, table)?;
    let total = |row: &Vec<Json>| row[1..].iter().filter_map(Json::as_f64).sum::<f64>();
    let in_words = |row: &Vec<Json>| Table::text(&((total(row) * 100.0).round() / 100.0).into());
    let longest = f64::from(WIDTH as i32 - LABELS - room_for(table.rows.iter().map(in_words)));
    let highest = table.rows.iter().map(total).fold(0.0, f64::max);
    let across = |number: f64| LABELS + (number / highest * longest) as i32;
    for (row, top) in table.rows.iter().zip((below_legend(table)..).step_by(28)) {
        area.draw_text(&caption(&Table::text(&row[0]), 26), &font(16, HPos::Right), (LABELS - 8, top + 8))?;
        let mut sum = 0.0;
        for (cell, colour) in row[1..].iter().zip(COLOURS) {
            let left = across(sum);
            sum += cell.as_f64().unwrap_or_default();
            area.draw(&Rectangle::new([(left, top), (across(sum), top + 15)], colour.filled()))?;
        }
        area.draw_text(&in_words(row), &font(15, HPos::Left), (across(sum) + 6, top + 8))?;
    }
    Ok(())
}

/// The names stand beside it, where thin slices do not crowd them.
fn pie(area: &Area<'_>, table: &Table) -> Drawn {
    let (middle, radius) = ((140, 140), 128.0);
    let amount = |row: &Vec<Json>| row[1].as_f64().unwrap_or_default();
    let (total, mut start) = (table.rows.iter().map(amount).sum::<f64>(), 0.0);
    let first = middle.1 + 14 - 14 * table.rows.len() as i32;
    for ((row, colour), top) in table.rows.iter().zip(COLOURS).zip((first..).step_by(28)) {
        let share = amount(row) / total;
        let rim = (0..=60).map(|step| {
            let (sine, cosine) = ((start + share * f64::from(step) / 60.0) * TAU).sin_cos();
            (middle.0 + (radius * sine).round() as i32, middle.1 - (radius * cosine).round() as i32)
        });
        area.draw(&Polygon::new(rim.chain([middle]).collect::<Vec<_>>(), colour.filled()))?;
        area.draw(&Rectangle::new([(300, top - 5), (310, top + 5)], colour.filled()))?;
        let text = format!("{}: {} ({:.0}%)", caption(&Table::text(&row[0]), 26), Table::text(&row[1]), 100.0 * share);
        area.draw_text(&text, &font(16, HPos::Left), (316, top))?;
        start += share;
    }
    Ok(())
}
