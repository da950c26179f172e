//! Figures 3, 5, 6 and 7: two and three layers with each bias, without noise.

use std::sync::Arc;

use spherical_kernels::prelude::*;
use spherical_kernels::rand::rngs::ChaCha8Rng;

use super::{GRID, SINGULAR, Type};
use crate::common::Result;
use crate::figure::{Effort, Figure, Line, Marker, Panel, Sample, Series, colour};
use crate::simulation::{Data, test_set};

const ALL: &[Type] = &[Type::A, Type::B, Type::C];
const DIMENSIONS: [usize; 2] = [2, 15];
const BIASES: [(&str, Bias); 3] =
    [("no", Bias::NONE), ("normal", Bias::NORMAL), ("balanced", Bias::BALANCED)];

/// For each bias, two layers and then three.
const LOOKS: [[(&str, Marker); 2]; 3] = [
    [(colour::RED, Marker::Right), (colour::BLUE, Marker::Circle)],
    [(colour::PURPLE, Marker::Left), (colour::SKY, Marker::Square)],
    [(colour::ORANGE, Marker::Up), (colour::GREEN, Marker::Diamond)],
];

/// The width of the layer that does not vary.
const FIXED_WIDTH: usize = 100;

/// Figure 3.
pub fn odd_target(effort: Effort) -> Result<Figure> {
    compare(effort, &[Type::B], Varied::Size)
}

/// Figure 5.
pub fn three_targets(effort: Effort) -> Result<Figure> {
    compare(effort, ALL, Varied::Size)
}

/// Figure 6.
pub fn against_first_width(effort: Effort) -> Result<Figure> {
    compare(effort, ALL, Varied::FirstWidth)
}

/// Figure 7.
pub fn against_second_width(effort: Effort) -> Result<Figure> {
    compare(effort, ALL, Varied::SecondWidth)
}

/// What the horizontal axis shows.
#[derive(Clone, Copy, PartialEq)]
enum Varied {
    Size,
    FirstWidth,
    SecondWidth,
}

impl Varied {
    fn label(self) -> &'static str {
        match self {
            Self::Size => "sample size *n*",
            Self::FirstWidth => "width *p* or *p*₁",
            Self::SecondWidth => "width *p* or *p*₂",
        }
    }

    /// The kernels of two and of three layers, at `x` on the horizontal axis.
    fn kernels(
        self,
        sphere: Sphere,
        bias: Bias,
        x: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<[Arc<dyn Kernel>; 2]> {
        let (p1, p2) = match self {
            Self::Size => {
                return Ok([
                    Arc::new(TwoLayer::new(sphere).with_bias(bias)),
                    Arc::new(ThreeLayer::new(sphere).with_bias(bias)),
                ]);
            }
            Self::FirstWidth => (x, FIXED_WIDTH),
            Self::SecondWidth => (FIXED_WIDTH, x),
        };
        Ok([
            Arc::new(TwoLayerFeatures::sample_biased(sphere, bias, x, rng)?),
            Arc::new(ThreeLayerFeatures::sample_biased(sphere, bias, p1, p2, rng)?),
        ])
    }
}

/// A row of panels for each of the `types`, and a column for each dimension.
fn compare(effort: Effort, types: &[Type], varied: Varied) -> Result<Figure> {
    let (tests, test_choice) = test_set(effort);
    let mut figure = Figure {
        columns: DIMENSIONS.len(),
        trials: effort.trials(10),
        choices: vec![
            "The curves are two and three layers with each of the three biases.".into(),
            "In a trial, they share their data.".into(),
            test_choice,
            GRID.into(),
        ],
        ..Figure::default()
    };
    for ((bias, _), looks) in BIASES.iter().zip(LOOKS) {
        let series = |(layers, look)| Series::new(format!("{layers} layers, {bias} bias"), look);
        figure.series.extend([2, 3].into_iter().zip(looks).map(series));
    }
    let null_risk = figure.series.len();
    figure.series.push(Series::curve("null risk", colour::BLACK, Line::Dashed));

    let sizes = (varied != Varied::Size).then_some([50, effort.pick(1000, 300)]);
    let grid = if let Some([small, large]) = sizes {
        let size_choice = format!("The sample size is {small} for d = 2 and {large} for d = 15.");
        figure.choices.extend([size_choice, SINGULAR.into()]);
        effort.grid(&[100, 200, 500, 1000, 2000], &[100, 300, 1000])
    } else {
        effort.grid(&[10, 20, 50, 100, 200, 500, 1000], &[10, 50, 200, 1000])
    };
    for kind in types {
        for (column, d) in DIMENSIONS.into_iter().enumerate() {
            let size = sizes.map_or(String::new(), |sizes| format!(", *n* = {}", sizes[column]));
            let title = format!("type {kind:?}, *d* = {d}{size}");
            let (panel, sphere) = (figure.panels.len(), Sphere::in_ambient(d)?);
            let y = kind.target(sphere, 0.0)?.powers(sphere)?.iter().sum();
            let level = |&x: &usize| Sample { panel, series: null_risk, x: x as f64, y };
            figure.exact.extend(grid.iter().map(level));
            figure.panels.push(Panel::errors(title, varied.label()));
        }
    }
    for (column, d) in DIMENSIONS.into_iter().enumerate() {
        let sphere = Sphere::in_ambient(d)?;
        let targets: Vec<_> =
            types.iter().map(|kind| kind.target(sphere, 0.0)).collect::<Result<_>>()?;
        for &x in &grid {
            let (n, targets) = (sizes.map_or(x, |sizes| sizes[column]), targets.clone());
            figure.simulate(format!("biases, d = {d}"), move |rng| {
                let data = Data::draw(sphere, &targets, [n, tests], rng)?;
                let mut samples = Vec::new();
                for (index, (_, bias)) in BIASES.into_iter().enumerate() {
                    for (series, kernel) in (2 * index..).zip(varied.kernels(sphere, bias, x, rng)?)
                    {
                        let panels = (column..).step_by(DIMENSIONS.len());
                        let errors = panels.zip(data.interpolation_errors(kernel)?);
                        samples.extend(errors.map(|(panel, y)| Sample {
                            panel,
                            series,
                            x: x as f64,
                            y,
                        }));
                    }
                }
                Ok(samples)
            });
        }
    }
    Ok(figure)
}
