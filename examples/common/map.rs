//! A world map of a model's predictions, in the equirectangular projection.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use super::Result;
use super::picture::{self, FONT_FAMILY};
use super::terminal::{one_line, rounded};

/// The model is evaluated every half degree, and interpolated between.
const GRID: (usize, usize) = (360, 720);

/// The picture's width and height, in pixels.
const SIZE: (usize, usize) = (1200, 780);
const FIELD: Area = Area { x: 76..1156, y: 88..628 };
const BAR: Area = Area { x: 256..976, y: 680..700 };

/// Plotters puts letters on whole pixels, so text is drawn this much larger and then reduced.
const OVERSAMPLING: usize = 3;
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

/// Draws `model` as a PNG. The colours span the `targets`, so that wild predictions in a hole in
/// the data do not wash out the rest; the map states the predictions' own range.
pub fn draw(model: &Model, targets: &[f64], captions: &Captions) -> Result<Vec<u8>> {
    let field =
        model.predict(&Points::lat_lon_grid(GRID.0, GRID.1)?)?.into_shape_with_order(GRID)?;
    let scale = Scale::spanning(targets);
    let mut pixels = reduce(&lettering(captions, &scale, extremes(&field))?);
    BAR.paint(&mut pixels, |x, _| scale.colour(scale.low * (1.0 - x) + scale.high * x));
    FIELD.paint(&mut pixels, |x, y| scale.colour(interpolate(&field, x, y)));
    picture::png(&pixels, SIZE.0, SIZE.1)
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
    fn spanning(values: &[f64]) -> Self {
        let (low, high) = extremes(values);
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

/// The field between its cell centres, at fractions `x` from the west and `y` from the north.
fn interpolate(field: &Array2<f64>, x: f64, y: f64) -> f64 {
    let (rows, columns) = field.dim();
    let (row, column) = ((y * rows as f64 - 0.5).max(0.0), (x + 1.0) * columns as f64 - 0.5);
    let mix = |a: f64, b: f64, at: f64| a * (1.0 - at.fract()) + b * at.fract();
    let at = |i: usize, j: usize| field[[i.min(rows - 1), j % columns]];
    let along = |i| mix(at(i, column as usize), at(i, column as usize + 1), column);
    mix(along(row as usize), along(row as usize + 1), row)
}

impl Area {
    /// The place at fractions `x` from the left and `y` from the top.
    fn at(&self, x: f64, y: f64) -> (f64, f64) {
        let along = |range: &Range<usize>, part| range.start as f64 + part * range.len() as f64;
        (along(&self.x, x), along(&self.y, y))
    }

    /// Colours each pixel by the fractions at its centre.
    fn paint(&self, pixels: &mut [u8], colour: impl Fn(f64, f64) -> [u8; 3]) {
        let part =
            |range: &Range<usize>, at| ((at - range.start) as f64 + 0.5) / range.len() as f64;
        for y in self.y.clone() {
            for x in self.x.clone() {
                let colour = colour(part(&self.x, x), part(&self.y, y));
                pixels[3 * (y * SIZE.0 + x)..][..3].copy_from_slice(&colour);
            }
        }
    }
}

/// Frames, ticks and text, oversampled.
fn lettering(captions: &Captions, scale: &Scale, range: (f64, f64)) -> Result<Vec<u8>> {
    picture::use_embedded_font()?;
    let (width, height) = (SIZE.0 * OVERSAMPLING, SIZE.1 * OVERSAMPLING);
    let mut pixels = vec![u8::MAX; 3 * width * height];
    let backend = BitMapBackend::with_buffer(&mut pixels, (width as u32, height as u32));
    let canvas = backend.into_drawing_area();
    let zoom = OVERSAMPLING as f64;
    let fine = |x: f64, y: f64| ((x * zoom) as i32, (y * zoom) as i32);
    let block = |(left, top), (right, bottom)| {
        canvas.draw(&Rectangle::new([fine(left, top), fine(right, bottom)], INK.filled()))
    };
    let write = |text: &str, size: f64, align, (x, y)| {
        let font = (FONT_FAMILY, size * zoom).into_font().color(&INK);
        let text = one_line(text, (2.0 * FIELD.x.len() as f64 / size) as usize);
        canvas.draw_text(&text, &font.pos(Pos::new(align, VPos::Center)), fine(x, y))
    };
    let tick_below = |area: &Area, part: f64, label: &str| {
        let (x, y) = area.at(part, 1.0);
        block((x - 0.5, y), (x + 0.5, y + 6.0))?;
        write(label, 16.0, HPos::Center, (x, y + 20.0))
    };

    for area in [&FIELD, &BAR] {
        let ((left, top), (right, bottom)) = (area.at(0.0, 0.0), area.at(1.0, 1.0));
        block((left - 1.0, top - 1.0), (right + 1.0, bottom + 1.0))?;
    }
    for lon in (-180..=180).step_by(30) {
        tick_below(&FIELD, f64::from(lon + 180) / 360.0, &degrees(lon, ["W", "E"]))?;
    }
    for lat in (-90..=90).step_by(30) {
        let (x, y) = FIELD.at(0.0, f64::from(90 - lat) / 180.0);
        block((x - 6.0, y - 0.5), (x, y + 0.5))?;
        write(&degrees(lat, ["S", "N"]), 16.0, HPos::Right, (x - 10.0, y + 2.0))?;
    }
    for (value, label) in picture::ticks(scale.low, scale.high) {
        tick_below(&BAR, scale.fraction(value), &label)?;
    }
    let centre = FIELD.at(0.5, 0.0).0;
    let [low, high] = [range.0, range.1].map(|value| rounded(value).replace('-', "−"));
    let subtitle = format!("{}; predictions from {low} to {high}", captions.subtitle);
    write(captions.title, 28.0, HPos::Center, (centre, 34.0))?;
    write(&subtitle, 16.0, HPos::Center, (centre, 66.0))?;
    write(captions.quantity, 19.0, HPos::Center, (centre, 752.0))?;
    drop(canvas);
    Ok(pixels)
}

fn degrees(angle: i32, sides: [&str; 2]) -> String {
    let side = if angle % 180 == 0 { "" } else { sides[usize::from(angle > 0)] };
    format!("{}°{side}", angle.abs())
}

/// Averages each square of oversampled pixels.
fn reduce(fine: &[u8]) -> Vec<u8> {
    let mut sums = vec![0u16; 3 * SIZE.0 * SIZE.1];
    for (y, row) in fine.chunks(3 * SIZE.0 * OVERSAMPLING).enumerate() {
        for (x, pixel) in row.chunks(3).enumerate() {
            let at = 3 * (y / OVERSAMPLING * SIZE.0 + x / OVERSAMPLING);
            sums[at..].iter_mut().zip(pixel).for_each(|(sum, &byte)| *sum += u16::from(byte));
        }
    }
    sums.into_iter().map(|sum| (usize::from(sum) / OVERSAMPLING.pow(2)) as u8).collect()
}
