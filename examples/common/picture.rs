//! What pictures share: the embedded font, round tick values and PNG encoding.

use plotters::style::{FontStyle, register_font};

use super::Result;

/// DejaVu Sans, cut down to Latin, Greek and mathematical signs.
pub const FONT: &[u8] = include_bytes!("../data/DejaVuSans-subset.ttf");

/// The name under which plotters finds [`FONT`].
pub const FONT_FAMILY: &str = "sans-serif";

/// Makes the embedded font the one that plotters draws with.
pub fn use_embedded_font() -> Result<()> {
    register_font(FONT_FAMILY, FontStyle::Normal, FONT).map_err(|_| "the font is damaged".into())
}

/// Up to nine round values from `low` to `high`, with their labels.
pub fn ticks(low: f64, high: f64) -> Vec<(f64, String)> {
    let least = high / 8.0 - low / 8.0;
    let power = least.log10().floor() as i32;
    let steps = [(1.0, power), (2.0, power), (5.0, power)];
    let size = |(digit, power): (f64, i32)| digit * 10f64.powf(power.into());
    let (digit, power) = steps.into_iter().find(|&s| size(s) >= least).unwrap_or((1.0, power + 1));
    let step = size((digit, power));
    let largest = low.abs().max(high.abs());
    let label = |value: f64| {
        if value == 0.0 {
            "0".to_owned()
        } else if (1e-3..1e7).contains(&largest) {
            format!("{value:.*}", (-power).max(0) as usize)
        } else {
            format!("{value:.*e}", (largest.log10().floor() as i32 - power).max(0) as usize)
        }
    };
    let values = (0..9).map(|index| ((low / step).ceil() + f64::from(index)) * step);
    values.filter(|&value| value <= high).map(|v| (v, label(v).replace('-', "−"))).collect()
}

/// Encodes rows of red, green and blue bytes.
pub fn png(pixels: &[u8], width: usize, height: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
