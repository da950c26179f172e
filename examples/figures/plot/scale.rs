//! Places values along an axis, and chooses its ticks.

use crate::common::picture;
use crate::figure::Axis;

/// The share of the data's range that is left free at each end.
const MARGIN: f64 = 0.06;

/// The most powers of ten that an axis labels.
const MOST_DECADES: f64 = 8.0;

pub struct Scale {
    is_log: bool,
    /// The ends, as logarithms on a logarithmic axis.
    range: [f64; 2],
    /// Where the ends lie in the picture.
    pub ends: [f64; 2],
}

pub struct Tick {
    pub place: f64,
    /// SVG text; `None` for a minor tick.
    pub label: Option<String>,
}

impl Scale {
    /// An axis from `ends[0]` to `ends[1]` with room for all the `values` that it can show.
    pub fn new(axis: Axis, values: impl Iterator<Item = f64>, ends: [f64; 2]) -> Self {
        let mut scale = Self { is_log: axis.is_log, range: [0.0, 1.0], ends };
        let spans = values.filter_map(|value| scale.coordinate(value)).map(|at| [at, at]);
        if let Some([low, high]) = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
            let margin = if high > low { MARGIN * (high - low) } else { 0.5 };
            scale.range = [low - margin, high + margin];
        }
        scale
    }

    fn coordinate(&self, value: f64) -> Option<f64> {
        Some(if self.is_log { value.log10() } else { value }).filter(|at| at.is_finite())
    }

    /// Where `value` lies in the picture, if on the axis at all.
    pub fn place(&self, value: f64) -> Option<f64> {
        let ([low, high], [start, end]) = (self.range, self.ends);
        let share = (self.coordinate(value)? - low) / (high - low);
        (0.0..=1.0).contains(&share).then_some(start + share * (end - start))
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let [low, high] = self.range;
        let values = match self.is_log {
            true if high - low > 0.9 => logarithmic(low, high),
            true => round(10f64.powf(low), 10f64.powf(high)),
            false => round(low, high),
        };
        let tick = |(value, label)| Some(Tick { place: self.place(value)?, label });
        values.into_iter().filter_map(tick).collect()
    }
}

fn round(low: f64, high: f64) -> Vec<(f64, Option<String>)> {
    picture::ticks(low, high).into_iter().map(|(value, label)| (value, Some(label))).collect()
}

/// Ticks between two powers of ten. A short axis also labels 2 and 5, and a long one skips powers.
fn logarithmic(low: f64, high: f64) -> Vec<(f64, Option<String>)> {
    let is_short = high - low < 2.0;
    let stride = ((high - low) / MOST_DECADES).ceil() as i32;
    let mut ticks = Vec::new();
    for power in low.floor() as i32..=high.floor() as i32 {
        for digit in 1..if stride == 1 { 10 } else { 2 } {
            let value = f64::from(digit) * 10f64.powi(power);
            let is_labelled = power % stride == 0 && (digit == 1 || is_short && 10 % digit == 0);
            let label = || {
                if is_short && low > -4.3 && high < 5.0 {
                    return format!("{value:.*}", (-power).max(0) as usize);
                }
                let factor = if digit == 1 { String::new() } else { format!("{digit}×") };
                let power = power.to_string().replace('-', "−");
                format!(r#"{factor}10<tspan dy="-5" font-size="9">{power}</tspan>"#)
            };
            ticks.push((value, is_labelled.then(label)));
        }
    }
    ticks
}
