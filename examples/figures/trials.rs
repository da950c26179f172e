//! Runs a figure's trials in parallel, and summarises them.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use spherical_kernels::rand::{SeedableRng, rngs::ChaCha8Rng};

use crate::common::Result;
use crate::figure::{Average, Figure, Sample};

/// A figure's numbers.
pub struct Outcome {
    pub seed: u64,
    /// In order of panel, series and `x`.
    pub points: Vec<Point>,
}

pub struct Point {
    pub panel: usize,
    pub series: usize,
    pub x: f64,
    pub y: f64,
    /// `None` for an exact value.
    pub spread: Option<Spread>,
}

/// The trials behind a point.
pub struct Spread {
    pub mean: f64,
    pub extremes: [f64; 2],
    /// The furthest trials within 1.5 interquartile ranges of the box, or else its edges.
    pub whiskers: [f64; 2],
    /// Interpolated linearly between trials.
    pub quartiles: [f64; 3],
}

impl Spread {
    fn of(sorted: &[f64]) -> Self {
        let last = sorted.len() - 1;
        let quartiles = [0.25, 0.5, 0.75].map(|share| {
            let at = share * last as f64;
            let (below, above) = (sorted[at as usize], sorted[at.ceil() as usize]);
            below + at.fract() * (above - below)
        });
        let [low, _, high] = quartiles;
        let reach = 1.5 * (high - low);
        let near = || sorted.iter().copied().filter(|y| (low - reach..=high + reach).contains(y));
        Self {
            mean: sorted.iter().sum::<f64>() / sorted.len() as f64,
            extremes: [sorted[0], sorted[last]],
            whiskers: [near().fold(low, f64::min), near().fold(high, f64::max)],
            quartiles,
        }
    }
}

/// Runs every trial of every experiment, with a progress bar if standard error is a terminal.
pub fn run(name: &str, figure: &Figure, seed: u64) -> Result<Outcome> {
    let tasks = figure.experiments.len() * figure.trials;
    let progress = ProgressBar::new(tasks as u64)
        .with_style(ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} ({elapsed})")?)
        .with_message(name.to_owned())
        .with_finish(ProgressFinish::AndClear);
    let task = |index: usize| {
        let experiment = &figure.experiments[index / figure.trials];
        let samples =
            (experiment.trial)(&mut generator(seed, &experiment.stream, index % figure.trials));
        progress.inc(1);
        samples
    };
    let samples: Result<Vec<_>> = (0..tasks).into_par_iter().with_max_len(1).map(task).collect();
    let mut points = summarise(samples?.concat(), figure.average);
    let exact = |&Sample { panel, series, x, y }| Point { panel, series, x, y, spread: None };
    points.extend(figure.exact.iter().map(exact));
    points.sort_by(|a, b| (a.panel, a.series).cmp(&(b.panel, b.series)).then(a.x.total_cmp(&b.x)));
    Ok(Outcome { seed, points })
}

/// The key is the seed and the stream's name, folded to fit. The trial picks ChaCha's stream.
fn generator(seed: u64, stream: &str, trial: usize) -> ChaCha8Rng {
    let mut key = [0; 32];
    let (number, name) = key.split_at_mut(8);
    number.copy_from_slice(&seed.to_le_bytes());
    for (place, byte) in (0..name.len()).cycle().zip(stream.bytes()) {
        name[place] = name[place].rotate_left(3) ^ byte;
    }
    let mut rng = ChaCha8Rng::from_seed(key);
    rng.set_stream(trial as u64);
    rng
}

fn summarise(mut samples: Vec<Sample>, average: Average) -> Vec<Point> {
    let place = |sample: &Sample| (sample.panel, sample.series, sample.x.to_bits());
    samples.sort_by(|a, b| place(a).cmp(&place(b)).then(a.y.total_cmp(&b.y)));
    let point = |trials: &[Sample]| {
        let spread = Spread::of(&trials.iter().map(|trial| trial.y).collect::<Vec<_>>());
        let y = match average {
            Average::Mean => spread.mean,
            Average::Median => spread.quartiles[1],
        };
        let Sample { panel, series, x, .. } = trials[0];
        Point { panel, series, x, y, spread: Some(spread) }
    };
    samples.chunk_by(|a, b| place(a) == place(b)).map(point).collect()
}
