//! Draws a figure as SVG: a legend above a grid of panels.

mod scale;
mod svg;

use crate::figure::{Figure, Panel, Series, colour, letter, plain};
use crate::trials::{Outcome, Point, Spread};
use scale::Scale;
use svg::{Place, Svg, markup};

const WIDTH: f64 = 780.0;
const PANEL_HEIGHT: f64 = 260.0;

/// The room around a panel's frame: left, right, above and below.
const MARGINS: [f64; 4] = [70.0, 10.0, 28.0, 44.0];

const LEGEND_ROW: f64 = 18.0;

/// The room for a legend's sample of a line, and a generous width for each letter after it.
const KEY_WIDTH: f64 = 34.0;
const LETTER_WIDTH: f64 = 6.4;

const GRID_COLOUR: &str = "#e4e4e4";

pub fn draw(title: &str, figure: &Figure, outcome: &Outcome) -> String {
    let legend = legend(&figure.series);
    let top = legend.iter().map(|&(_, y)| y + 8.0).fold(0.0, f64::max);
    let rows = figure.panels.len().div_ceil(figure.columns);
    let description = format!(
        "{} {}, seed {}, {} trials. {}",
        env!("CARGO_PKG_NAME"),
        env!("CARGO_PKG_VERSION"),
        outcome.seed,
        figure.trials,
        figure.choices.join(" ")
    );
    let mut svg = Svg::new((WIDTH, top + rows as f64 * PANEL_HEIGHT), title, &description);
    for (series, (x, y)) in figure.series.iter().zip(legend) {
        svg.series(series, &[Some((x, y)), Some((x + 28.0, y))], &[(x + 14.0, y)]);
        svg.text((x + KEY_WIDTH, y + 4.0), "start", &markup(&series.label));
    }
    let width = WIDTH / figure.columns as f64;
    for (index, panel) in figure.panels.iter().enumerate() {
        let left = (index % figure.columns) as f64 * width;
        let top = top + (index / figure.columns) as f64 * PANEL_HEIGHT;
        let across = [left + MARGINS[0], left + width - MARGINS[1]];
        let up = [top + PANEL_HEIGHT - MARGINS[3], top + MARGINS[2]];
        let own: Vec<_> = outcome.points.iter().filter(|point| point.panel == index).collect();
        let ranged = outcome.points.iter().filter(|p| figure.shared_range || p.panel == index);
        let heights = ranged.flat_map(|point| {
            let whiskers = boxed(&figure.series[point.series], point).map(|s| s.whiskers);
            whiskers.into_iter().flatten().chain([point.y])
        });
        let frame = Frame {
            x: Scale::new(panel.x, own.iter().map(|point| point.x), across),
            y: Scale::new(panel.y, heights, up),
        };
        frame.axes(&mut svg, letter(index), panel);
        for points in own.chunk_by(|a, b| a.series == b.series) {
            frame.series(&mut svg, &figure.series[points[0].series], points);
        }
    }
    svg.finish()
}

/// Where each series' key starts, column by column in as few rows as fit. A lone series has none.
fn legend(series: &[Series]) -> Vec<Place> {
    if series.len() < 2 {
        return Vec::new();
    }
    let width = |column: &[Series]| {
        let letters = column.iter().map(|series| plain(&series.label).chars().count()).max();
        KEY_WIDTH + LETTER_WIDTH * letters.unwrap_or(0) as f64 + 14.0
    };
    let total = |rows| series.chunks(rows).map(width).sum::<f64>();
    let rows = (1..series.len()).find(|&rows| total(rows) <= WIDTH).unwrap_or(series.len());
    let (mut places, mut x) = (Vec::new(), (WIDTH - total(rows)) / 2.0 + 14.0);
    for column in series.chunks(rows) {
        places.extend((0..column.len()).map(|row| (x, 14.0 + row as f64 * LEGEND_ROW)));
        x += width(column);
    }
    places
}

/// The trials of a point that has a box plot.
fn boxed<'a>(series: &Series, point: &'a Point) -> Option<&'a Spread> {
    point.spread.as_ref().filter(|_| series.has_boxes)
}

/// A panel's two axes.
struct Frame {
    x: Scale,
    y: Scale,
}

impl Frame {
    fn axes(&self, svg: &mut Svg, letter: char, panel: &Panel) {
        let ([left, right], [bottom, top]) = (self.x.ends, self.y.ends);
        let (mut grid, mut ink) =
            (String::new(), format!("M{left} {top}H{right}V{bottom}H{left}z"));
        for tick in self.x.ticks() {
            let x = tick.place;
            ink += &format!("M{x:.1} {bottom}v{}", if tick.label.is_some() { 5 } else { 2 });
            if let Some(label) = tick.label {
                grid += &format!("M{x:.1} {bottom}V{top}");
                svg.text((x, bottom + 19.0), "middle", &label);
            }
        }
        for tick in self.y.ticks() {
            let y = tick.place;
            ink += &format!("M{left} {y:.1}h-{}", if tick.label.is_some() { 5 } else { 2 });
            if let Some(label) = tick.label {
                grid += &format!("M{left} {y:.1}H{right}");
                svg.text((left - 7.0, y + 4.0), "end", &label);
            }
        }
        svg.stroke(&grid, GRID_COLOUR);
        svg.stroke(&ink, colour::BLACK);
        let title = markup(&panel.title);
        let title = format!("<tspan font-weight=\"bold\">({letter})</tspan> {title}");
        svg.text((left, top - 8.0), "start", &title);
        svg.text((left.midpoint(right), bottom + 36.0), "middle", &markup(panel.x.label));
        svg.upright_text((left - 56.0, top.midpoint(bottom)), &markup(panel.y.label));
    }

    fn series(&self, svg: &mut Svg, series: &Series, points: &[&Point]) {
        let boxes = points.iter().filter_map(|point| self.box_plot(point.x, boxed(series, point)?));
        svg.stroke(&boxes.collect::<String>(), series.colour);
        let place = |point: &&Point| self.x.place(point.x).zip(self.y.place(point.y));
        let line: Vec<_> = points.iter().map(place).collect();
        svg.series(series, &line, &line.iter().flatten().copied().collect::<Vec<_>>());
    }

    /// The path of a box, its median and its whiskers.
    fn box_plot(&self, x: f64, spread: &Spread) -> Option<String> {
        let x = self.x.place(x)?;
        let [low, high] = spread.whiskers.map(|y| self.y.place(y));
        let [q1, median, q3] = spread.quartiles.map(|y| self.y.place(y));
        let (low, q1, median, q3, high, left) = (low?, q1?, median?, q3?, high?, x - 7.0);
        Some(format!(
            "M{left:.1} {q1:.1}h14V{q3:.1}h-14zM{left:.1} {median:.1}h14\
             M{x:.1} {q1:.1}V{low:.1}m-4 0h8M{x:.1} {q3:.1}V{high:.1}m-4 0h8"
        ))
    }
}
