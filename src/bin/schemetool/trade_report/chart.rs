//! A chart as SVG. It has only numbers and times in it, and no text of the user's.

use anyhow::Result;
use plotters::prelude::*;

use super::curve::{Curve, Point};
use super::timeline::Timeline;

const SIZE: (u32, u32) = (960, 320);
/// Fewer than so many get larger marks.
const FEW_FILLS: usize = 100;
const INK: RGBColor = RGBColor(36, 52, 71);
const FAINT: RGBColor = RGBColor(228, 231, 235);
const GREY: RGBColor = RGBColor(140, 148, 158);
/// By side. The page's legend has the same.
const FILLS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0)];

pub enum Kind<'a> {
    Money,
    Contracts,
    /// With the fills of each side.
    Price(&'a [Curve; 2]),
}

pub fn draw(timeline: &Timeline, curve: &Curve, kind: &Kind<'_>) -> Result<String> {
    let line = curve.points();
    let fills = if let Kind::Price(fills) = kind { fills.each_ref().map(Curve::extremes) } else { Default::default() };
    let zero = (!matches!(kind, Kind::Price(_))).then_some(0.0);
    let values = line.iter().chain(fills.iter().flatten()).map(|point| point.1).chain(zero);
    let low = values.clone().reduce(f64::min).unwrap_or(0.0);
    let high = values.reduce(f64::max).unwrap_or(0.0);
    // Far from zero, a narrow range would be lost in rounding.
    let margin = if low < high { (high - low) / 15.0 } else { 1.0 }.max(high.abs() * 1e-9);
    let end = timeline.end.max(1);
    let ticks = timeline.ticks();
    let places = (-end / 100 - 1..end + end / 100 + 1).with_key_points(ticks.iter().map(|tick| tick.0).collect());

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        // The room for labels fits the larger type that the page gives them on a narrow screen.
        let mut chart = ChartBuilder::on(&area)
            .margin_top(14)
            .margin_right(50)
            .x_label_area_size(44)
            .y_label_area_size(130)
            .build_cartesian_2d(places, low - margin..high + margin)?;
        let time =
            |place: &i64| ticks.iter().find(|tick| tick.0 == *place).map_or(String::new(), |tick| tick.1.clone());
        let number = |value: &f64| match kind {
            Kind::Contracts if value.fract().abs() > 1e-6 => String::new(),
            // Adding zero turns -0 into 0.
            _ => ((value * 1e5).round() / 1e5 + 0.0).to_string(),
        };
        chart
            .configure_mesh()
            .y_labels(7)
            .max_light_lines(0)
            .light_line_style(TRANSPARENT)
            .bold_line_style(FAINT)
            .axis_style(GREY)
            .label_style(("sans-serif", 16, &INK))
            .x_label_formatter(&time)
            .y_label_formatter(&number)
            .draw()?;
        let color = if zero.is_some() { INK } else { GREY };
        chart.draw_series(LineSeries::new(steps(&line, timeline.end), color.stroke_width(1)))?;
        let size = if fills[0].len() + fills[1].len() < FEW_FILLS { 7 } else { 4 };
        for ((points, color), tip) in fills.iter().zip(FILLS).zip([-size, size]) {
            chart.draw_series(points.iter().map(|&point| {
                EmptyElement::at(point) + Polygon::new([(0, tip), (-size, -tip), (size, -tip)], color.filled())
            }))?;
        }
        area.present()?;
    }
    Ok(svg)
}

/// Each value holds until the next, and the last one until the end.
fn steps(points: &[Point], end: i64) -> Vec<Point> {
    let mut corners: Vec<Point> = Vec::new();
    for &(place, value) in points {
        match corners.last() {
            Some(&(_, before)) if before == value => {}
            Some(&(_, before)) => corners.extend([(place, before), (place, value)]),
            None => corners.push((place, value)),
        }
    }
    corners.extend(corners.last().map(|last| (end, last.1)));
    corners
}
