//! The description of a figure: its panels, its series and the experiments that fill them.
//!
//! In labels, text between asterisks is set in italics.

use spherical_kernels::rand::rngs::ChaCha8Rng;

use crate::common::Result;

/// How much work the user asked for.
#[derive(Clone, Copy)]
pub struct Effort {
    pub quick: bool,
    pub trials: Option<usize>,
}

impl Effort {
    /// The trials for a figure that has `usual` by default.
    pub fn trials(self, usual: usize) -> usize {
        self.trials.unwrap_or(self.pick(usual, 3))
    }

    pub fn pick<T>(self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }

    /// The values along an axis.
    pub fn grid(self, full: &[usize], quick: &[usize]) -> Vec<usize> {
        self.pick(full, quick).to_vec()
    }
}

#[derive(Default)]
pub struct Figure {
    /// Row by row.
    pub panels: Vec<Panel>,
    pub columns: usize,
    /// Whether all panels have the same vertical range.
    pub shared_range: bool,
    pub series: Vec<Series>,
    pub trials: usize,
    pub average: Average,
    /// What the paper leaves open and how it is settled here, in sentences.
    pub choices: Vec<String>,
    pub experiments: Vec<Experiment>,
    /// Values with no randomness.
    pub exact: Vec<Sample>,
}

impl Figure {
    /// Adds an experiment. Those with the same `stream` see the same draws in a given trial.
    pub fn simulate(
        &mut self,
        stream: impl Into<String>,
        trial: impl Fn(&mut ChaCha8Rng) -> Result<Vec<Sample>> + Sync + 'static,
    ) {
        self.experiments.push(Experiment { stream: stream.into(), trial: Box::new(trial) });
    }
}

type Trial = dyn Fn(&mut ChaCha8Rng) -> Result<Vec<Sample>> + Sync;

pub struct Experiment {
    pub stream: String,
    pub trial: Box<Trial>,
}

/// One measurement, with the indices of its panel and its series.
#[derive(Clone, Copy)]
pub struct Sample {
    pub panel: usize,
    pub series: usize,
    pub x: f64,
    pub y: f64,
}

/// How trials become one point.
#[derive(Clone, Copy, Default)]
pub enum Average {
    #[default]
    Mean,
    Median,
}

pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
}

impl Panel {
    /// Test error against `x`, on logarithmic axes.
    pub fn errors(title: impl Into<String>, x: &'static str) -> Self {
        Self { title: title.into(), x: Axis::log(x), y: Axis::log("test MSE") }
    }
}

/// The letter of the panel with this index.
pub fn letter(panel: usize) -> char {
    ('a'..).nth(panel).expect("a figure has few panels")
}

/// A label without its italics.
pub fn plain(label: &str) -> String {
    label.replace('*', "")
}

#[derive(Clone, Copy)]
pub struct Axis {
    pub label: &'static str,
    pub is_log: bool,
}

impl Axis {
    pub const fn log(label: &'static str) -> Self {
        Self { label, is_log: true }
    }

    pub const fn linear(label: &'static str) -> Self {
        Self { label, is_log: false }
    }
}

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub mod colour {
    pub const BLACK: &str = "#000";
    pub const BLUE: &str = "#0072b2";
    pub const GREEN: &str = "#009e73";
    pub const ORANGE: &str = "#e69f00";
    pub const PURPLE: &str = "#cc79a7";
    pub const RED: &str = "#d55e00";
    pub const SKY: &str = "#56b4e9";
}

#[derive(Clone, Copy)]
pub enum Marker {
    Circle,
    Square,
    Diamond,
    Up,
    Left,
    Right,
}

#[derive(Clone, Copy)]
pub enum Line {
    Solid,
    Dashed,
}

pub struct Series {
    pub label: String,
    pub colour: &'static str,
    pub marker: Option<Marker>,
    pub line: Option<Line>,
    /// Whether each point has a box plot of its trials.
    pub has_boxes: bool,
}

impl Series {
    /// Markers joined by a solid line.
    pub fn new(label: impl Into<String>, (colour, marker): (&'static str, Marker)) -> Self {
        Self { marker: Some(marker), ..Self::curve(label, colour, Line::Solid) }
    }

    /// A line with no markers.
    pub fn curve(label: impl Into<String>, colour: &'static str, line: Line) -> Self {
        Self { label: label.into(), colour, marker: None, line: Some(line), has_boxes: false }
    }
}

/// The usual looks of three series.
pub const LOOKS: [(&str, Marker); 3] =
    [(colour::BLUE, Marker::Circle), (colour::ORANGE, Marker::Square), (colour::GREEN, Marker::Up)];
