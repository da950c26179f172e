//! The check that a fit stays near its targets where there are no sites.

use ndarray::{Array2, ArrayView1, Axis};

use crate::error::Result;
use crate::linalg::scattered;
use crate::solve::Model;
use crate::solve::rows::Rows;
use crate::sphere::Points;

/// The share of the targets' range by which a fit may pass either end of it.
const MARGIN: f64 = 0.2;

/// The same for indicators, which good fits overshoot, and beyond S², where sites are sparse.
const WIDE_MARGIN: f64 = 1.0;

/// Sites within about a hemisphere are regional, and a trend may go on beyond them.
const REGIONAL: f64 = 1.7;

/// The margin that each further radius of a region adds, and the most that they add.
const TREND: f64 = 2.0;
const MOST_TREND: f64 = 4.0;

/// No validation error excuses an excess beyond this.
pub(super) const WILD: f64 = 3.0;

/// A lesser excess above 1 multiplies the error by the toll, and by this power of itself. Taming a
/// swing over a hole costs almost nothing, but holding back a trend costs much.
const TOLL: f64 = 1.01;
const POWER: f64 = 0.125;

/// What a fit is ranked by, from its validation `error` and its [excess](Guard::excess).
pub(super) fn score(error: f64, excess: f64) -> Option<f64> {
    let factor = if excess > 1.0 { TOLL * libm::pow(excess, POWER) } else { 1.0 };
    (excess <= WILD).then_some(error * factor)
}

pub(super) struct Guard {
    probes: Points,
    /// For each probe, how many times wider the bands are there.
    leeway: Vec<f64>,
    /// For each output, the middle of what is allowed and half its width.
    bands: Vec<(f64, f64)>,
}

impl Guard {
    pub fn new(rows: &Rows<'_>, intercept: bool) -> Result<Self> {
        let (m, dim) = rows.points.view().dim();
        let band = |column: ArrayView1<'_, f64>| {
            let low = column.fold(f64::INFINITY, |low, &y| low.min(y));
            let high = column.fold(f64::NEG_INFINITY, |high, &y| high.max(y));
            let wide = dim > 3 || column.iter().all(|&y| y == low || y == high);
            // A few rows understate the range.
            let margin = 4.0 / m as f64 + if wide { WIDE_MARGIN } else { MARGIN };
            let (low, high) = if intercept { (low, high) } else { (low.min(0.0), high.max(0.0)) };
            let middle = low / 2.0 + high / 2.0;
            let half = (high - middle) * (1.0 + 2.0 * margin) + 1e-9 * middle.abs();
            (middle, half.max(f64::MIN_POSITIVE))
        };
        let bands = rows.targets.columns().into_iter().map(band).collect();
        let probes = probes(&rows.points)?;
        Ok(Self { leeway: leeway(&rows.points, &probes), probes, bands })
    }

    /// How far the model strays, in units of what is allowed.
    pub fn excess(&self, model: &Model) -> Result<f64> {
        let values = model.predict_many(&self.probes)?;
        let strays = values.indexed_iter().map(|((probe, output), value)| {
            let (middle, half) = self.bands[output];
            (value - middle).abs() / half / self.leeway[probe]
        });
        Ok(strays.fold(0.0, f64::max))
    }
}

/// 1 among the sites, and more outside the cap that holds regional ones.
fn leeway(sites: &Points, probes: &Points) -> Vec<f64> {
    let sum = sites.view().sum_axis(Axis(0));
    let centre = &sum / sum.dot(&sum).sqrt().max(f64::MIN_POSITIVE);
    let angles = |points: &Points| points.view().dot(&centre).mapv(|t| t.clamp(-1.0, 1.0).acos());
    let radius = angles(sites).fold(f64::MIN_POSITIVE, |most, angle| angle.max(most));
    let most = if radius < REGIONAL && centre.dot(&centre) > 0.5 { MOST_TREND } else { 0.0 };
    let margin = |angle: &f64| (TREND * (angle / radius - 1.0)).clamp(0.0, most);
    angles(probes).iter().map(|angle| 1.0 + 2.0 * margin(angle)).collect()
}

/// Even points on S¹ and S². Higher spheres are nearly all far from any data, so there the probes
/// lie halfway between pairs of sites.
fn probes(sites: &Points) -> Result<Points> {
    let (m, dim) = sites.view().dim();
    let count = (2 * m).clamp(2000, 10_000);
    if dim == 3 {
        return Points::fibonacci(count);
    }
    let site = |draw: usize| sites.row((scattered(draw).abs() * m as f64) as usize % m);
    Points::normalized(&Array2::from_shape_fn((2000, dim), |(i, k)| match dim {
        2 => libm::cos(std::f64::consts::TAU * (i as f64 / 2000.0 - k as f64 / 4.0)),
        // Unequal shares keep antipodes from cancelling.
        _ => site(2 * i)[k] + 0.9 * site(2 * i + 1)[k],
    }))
}
