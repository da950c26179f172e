//! Point sets that are hard on a preconditioner, or that make the Gram matrix singular.

use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use crate::oracle::uniform;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Uniform,
    /// Five tight clusters.
    Clustered,
    /// Six arcs, so one intrinsic dimension in any space.
    Tracks,
    /// Latitudes and longitudes in the first three coordinates, with rows at the poles.
    Grid,
    Repeats,
    /// A tenth of the sites have a neighbour this far away.
    NearRepeats(f64),
    Antipodes,
}

pub const ALL: [Layout; 9] = [
    Layout::Uniform,
    Layout::Clustered,
    Layout::Tracks,
    Layout::Grid,
    Layout::Repeats,
    Layout::NearRepeats(1e-4),
    Layout::NearRepeats(1e-8),
    Layout::NearRepeats(1e-13),
    Layout::Antipodes,
];

impl Layout {
    /// About `n` points in `ℝᵈ`.
    pub fn points(self, d: usize, n: usize, seed: u64) -> Points {
        let base = uniform(d, n, seed);
        let (u, tenth, side) = (base.view(), n / 10, n.isqrt() & !1);
        let entry = |(i, k): (usize, usize)| match self {
            Self::Clustered => u[[i % 5, k]] + 0.03 * u[[i, k]],
            Self::Tracks => {
                let angle = 2.5 * (i / 6 + 1) as f64 / (n / 6) as f64;
                angle.cos() * u[[i % 6, k]] + angle.sin() * u[[6 + i % 6, k]]
            }
            Self::Grid => {
                let turn = std::f64::consts::TAU / side as f64;
                let (polar, lon) = (turn / 2.0 * (i / side) as f64, turn * i as f64);
                let (polar, lon) =
                    if d == 2 { (1.0, turn * i as f64 / side as f64) } else { (polar, lon) };
                *[polar.sin() * lon.cos(), polar.sin() * lon.sin(), polar.cos()]
                    .get(k)
                    .unwrap_or(&0.0)
            }
            Self::Repeats if i < 3 * tenth => u[[n - 1 - i % tenth, k]],
            Self::NearRepeats(gap) if i < tenth => u[[n - 1 - i, k]] + gap * u[[i, k]],
            Self::Antipodes if i < 3 * tenth => -u[[n - 1 - i, k]],
            _ => u[[i, k]],
        };
        Points::normalized(&Array2::from_shape_fn((n, d), entry)).unwrap()
    }
}
