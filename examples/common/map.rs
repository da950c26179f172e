//! A world map of a model's predictions, in the equirectangular projection.

use std::ops::Range;
use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use super::Result;
use super::output::Output;
use super::picture::{self, FONT_FAMILY};
use super::terminal::{one_line, rounded};

/// The picture's width and height, in pixels.
const SIZE: (usize, usize) = (2220, 1420);
/// The model is evaluated at the centre of each of these pixels.
const FIELD: Area = Area { x: 140..2140, y: 160..1160 };
const BAR: Area = Area { x: 480..1800, y: 1250..1286 };

/// The steps of the colour bar.
const SHADES: usize = 1024;
const INK: RGBColor = RGBColor(30, 30, 30);

struct Area {
    x: Range<usize>,
    y: Range<usize>,
}

/// The words on a map.
pub struct Captions<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    /// The quantity and its unit, shown under the colour bar.
    pub quantity: &'a str,
}

/// Checks the path of a map, as [`Output::new`] does, and its ending.
pub fn output(path: &Path, inputs: &[&Path]) -> Result<Output> {
    let output = Output::new(path, inputs)?;
    if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")) {
        return Err(format!("--map draws a PNG, so {} must end in .png", path.display()).into());
    }
    Ok(output)
}

/// Draws `model` as a PNG. The colours span the `targets`, or else the map's values at the model's
/// sites, so that wild predictions in a hole in the data do not wash out the rest. The map states
/// the predictions' own range.
pub fn draw(model: &Model, targets: Option<&[f64]>, captions: &Captions) -> Result<Vec<u8>> {
    let grid = (FIELD.y.len(), FIELD.x.len());
    let field =
        model.predict(&Points::lat_lon_grid(grid.0, grid.1)?)?.into_shape_with_order(grid)?;
    let range = extremes(&field);
    let scale = Scale::spanning(match targets {
        Some(targets) => extremes(targets),
        None if model.centres().is_empty() => range,
        None => extremes_at(&field, model.centres())?,
    });
    let shade = |step: usize| {
        let part = (step as f64 + 0.5) / SHADES as f64;
        scale.colour(scale.low * (1.0 - part) + scale.high * part)
    };
    let shades: Vec<[u8; 3]> = (0..SHADES).map(shade).collect();
    let colour = |part: f64| shades[((part * SHADES as f64) as usize).min(SHADES - 1)];
    let mut pixels = lettering(captions, &scale, range)?;
    BAR.paint(&mut pixels, |_, column| colour((column as f64 + 0.5) / BAR.x.len() as f64));
    FIELD.paint(&mut pixels, |row, column| colour(scale.fraction(field[[row, column]])));
    picture::png(&pixels, SIZE.0, SIZE.1)
}

/// The least and greatest values of the pixels that hold `sites`.
fn extremes_at(field: &Array2<f64>, sites: &Points) -> Result<(f64, f64)> {
    let (lat, lon) = sites.to_lat_lon_degrees()?;
    let cell = |part: f64, count: usize| ((part * count as f64) as usize).min(count - 1);
    Ok(extremes(lat.iter().zip(&lon).map(|(lat, lon)| {
        &field[[cell(0.5 - lat / 180.0, field.nrows()), cell(0.5 + lon / 360.0, field.ncols())]]
    })))
}

fn extremes<'a>(values: impl IntoIterator<Item = &'a f64>) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The values at the two ends of the colour bar.
struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    fn spanning((low, high): (f64, f64)) -> Self {
        let size = low.abs().max(high.abs());
        if high - low > (1e-9 * size).max(f64::MIN_POSITIVE) {
            return Self { low, high };
        }
        let margin = (0.1 * size).max(1.0);
        Self { low: (low - margin).max(f64::MIN), high: (high + margin).min(f64::MAX) }
    }

    /// Where `value` lies, from 0 to 1. Halving keeps the differences finite.
    fn fraction(&self, value: f64) -> f64 {
        ((value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)).clamp(0.0, 1.0)
    }

    /// Blue to red about zero if both signs matter, and dark to light otherwise.
    fn colour(&self, value: f64) -> [u8; 3] {
        let colour = if (0.25..0.75).contains(&self.fraction(0.0)) {
            let signed = value.clamp(self.low, self.high) / self.high.max(-self.low);
            colorous::RED_BLUE.eval_continuous(0.5 - 0.5 * signed)
        } else {
            colorous::VIRIDIS.eval_continuous(self.fraction(value))
        };
        colour.into_array()
    }
}

impl Area {
    /// The place at fractions `x` from the left and `y` from the top.
    fn at(&self, x: f64, y: f64) -> (f64, f64) {
        let along = |range: &Range<usize>, part| range.start as f64 + part * range.len() as f64;
        (along(&self.x, x), along(&self.y, y))
    }

    /// Colours each pixel by its row and column in the area.
    fn paint(&self, pixels: &mut [u8], colour: impl Fn(usize, usize) -> [u8; 3]) {
        let lines = pixels.as_chunks_mut().0.chunks_mut(SIZE.0).skip(self.y.start);
        for (row, line) in lines.take(self.y.len()).enumerate() {
            for (column, pixel) in line[self.x.clone()].iter_mut().enumerate() {
                *pixel = colour(row, column);
            }
        }
    }
}

/// Frames, ticks and text.
fn lettering(captions: &Captions, scale: &Scale, range: (f64, f64)) -> Result<Vec<u8>> {
    picture::use_embedded_font()?;
    let mut pixels = vec![u8::MAX; 3 * SIZE.0 * SIZE.1];
    let backend = BitMapBackend::with_buffer(&mut pixels, (SIZE.0 as u32, SIZE.1 as u32));
    let canvas = backend.into_drawing_area();
    let pixel = |x: f64, y: f64| (x.round() as i32, y.round() as i32);
    let block = |(left, top), (right, bottom)| {
        canvas.draw(&Rectangle::new([pixel(left, top), pixel(right, bottom)], INK.filled()))
    };
    let write = |text: &str, size: f64, align, (x, y)| {
        let font = (FONT_FAMILY, size).into_font().color(&INK);
        let text = one_line(text, (2.0 * FIELD.x.len() as f64 / size) as usize);
        canvas.draw_text(&text, &font.pos(Pos::new(align, VPos::Center)), pixel(x, y))
    };
    let tick_below = |area: &Area, part: f64, label: &str| {
        let (x, y) = area.at(part, 1.0);
        block((x - 1.0, y), (x + 1.0, y + 11.0))?;
        write(label, 30.0, HPos::Center, (x, y + 37.0))
    };

    for area in [&FIELD, &BAR] {
        let ((left, top), (right, bottom)) = (area.at(0.0, 0.0), area.at(1.0, 1.0));
        block((left - 2.0, top - 2.0), (right + 2.0, bottom + 2.0))?;
    }
    for lon in (-180..=180).step_by(30) {
        tick_below(&FIELD, f64::from(lon + 180) / 360.0, &degrees(lon, ["W", "E"]))?;
    }
    for lat in (-90..=90).step_by(30) {
        let (x, y) = FIELD.at(0.0, f64::from(90 - lat) / 180.0);
        block((x - 11.0, y - 1.0), (x, y + 1.0))?;
        write(&degrees(lat, ["S", "N"]), 30.0, HPos::Right, (x - 18.0, y + 4.0))?;
    }
    for (value, label) in picture::ticks(scale.low, scale.high) {
        tick_below(&BAR, scale.fraction(value), &label)?;
    }
    let centre = FIELD.at(0.5, 0.0).0;
    let [low, high] = [range.0, range.1].map(|value| rounded(value).replace('-', "−"));
    let subtitle = format!("{}; predictions from {low} to {high}", captions.subtitle);
    write(captions.title, 52.0, HPos::Center, (centre, 62.0))?;
    write(&subtitle, 30.0, HPos::Center, (centre, 120.0))?;
    write(captions.quantity, 35.0, HPos::Center, (centre, 1376.0))?;
    drop(canvas);
    Ok(pixels)
}

fn degrees(angle: i32, sides: [&str; 2]) -> String {
    let side = if angle % 180 == 0 { "" } else { sides[usize::from(angle > 0)] };
    format!("{}°{side}", angle.abs())
}
