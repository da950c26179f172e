//! The markers that stand for a missing value.

use clap::Args;

use super::number;

/// Numbers that often stand for no value.
pub const USUAL: [f64; 9] =
    [-99.9, -99.99, -999.0, -999.9, -9999.0, -99999.0, 9999.0, 99999.0, 1e20];

/// Words that often do.
pub const USUAL_WORDS: [&str; 6] = ["NA", "N/A", "#N/A", "NaN", "null", "?"];

/// The markers that the user declares.
#[derive(Args, Clone, Default)]
pub struct Missing {
    /// Skip rows that hold this marker, as in NA, -999 or "" for empty cells; may be repeated
    #[arg(long = "missing", value_name = "MARKER", allow_hyphen_values = true)]
    markers: Vec<String>,
}

impl Missing {
    /// Whether `cell` is a marker, in any letter case or any spelling of the same number.
    pub fn marks_text(&self, cell: &str) -> bool {
        self.markers.iter().any(|marker| {
            marker.trim().eq_ignore_ascii_case(cell)
                || number::parse(marker).is_some_and(|value| number::parse(cell) == Some(value))
        })
    }

    /// Whether `value` is a marker, in double or single precision.
    pub fn marks_number(&self, value: f64) -> bool {
        self.markers.iter().filter_map(|marker| marker.parse::<f64>().ok()).any(|marker| {
            [marker, f64::from(marker as f32)].contains(&value)
                || (marker.is_nan() && value.is_nan())
        })
    }
}
