//! Finds polynomials that stand in for a function of the angle, and checks them.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};
use std::sync::{LazyLock, OnceLock};

use fearless_simd::{Level, dispatch};

use super::cosines::{self, NEAR};
use super::profile::{Function, Polynomial, Profile, Variable};
use super::series::Series;
use crate::sphere::Angle;

/// The largest error allowed at a check, relative to the function's peak.
const TOLERANCE: f64 = 4e-14;

/// Terms below this share of the peak are dropped even from a function without noise.
const NEGLIGIBLE: f64 = 2e-16;

/// Node counts, tried in turn. Longer series would be no faster than a typical function itself.
const NODES: [usize; 2] = [64, 256];

/// Signed gaps at which a fit is checked: 1,920 evenly spread angles, and 64 at each end that
/// fall geometrically to 1e-14. No feature of a positive definite kernel is narrower than its peak
/// at 0, so these leave none unseen.
static CHECKS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let even = (0..960).map(|i| FRAC_PI_2 * (f64::from(i) + 0.5) / 960.0);
    let crowded = (0..64).map(|i| 0.01 * 0.645_f64.powi(i));
    let gaps = even.chain(crowded).map(|angle| 2.0 * (0.5 * angle).sin().powi(2));
    gaps.flat_map(|gap| [gap, -gap]).collect()
});

impl Profile {
    /// The fit that `cell` holds, made first if need be. No lock is held while `function` runs.
    pub(crate) fn cached(cell: &OnceLock<Self>, function: Function) -> Self {
        cell.get().cloned().unwrap_or_else(|| {
            let profile = Self::fit(function);
            cell.get_or_init(|| profile).clone()
        })
    }

    /// The fastest form that matches `function` to [`TOLERANCE`]: polynomials everywhere, or away
    /// from the ends (where formulas in the cosine are noisy and peaks are narrow), or nowhere.
    fn fit(function: Function) -> Self {
        let wanted: Vec<f64> = CHECKS.iter().map(|&gap| function(cosines::angle(gap))).collect();
        let ends = [Angle::ZERO, Angle::STRAIGHT].map(function);
        if !wanted.iter().chain(&ends).all(|value| value.is_finite()) {
            return Self::DIRECT;
        }
        let peak = wanted.iter().chain(&ends).fold(0.0, |peak, value| value.abs().max(peak));
        let inner = NEAR.sqrt() + (2.0 - NEAR).sqrt();
        let ranges = [(SQRT_2, f64::MIN_POSITIVE), (inner, NEAR)];
        let attempts = NODES.into_iter().flat_map(|nodes| ranges.map(|range| (nodes, range)));
        let mut fits = attempts.filter_map(|(nodes, (least, direct_below))| {
            let terms = truncated(interpolate(function, least, nodes), peak)?;
            let variable = Variable::Halves { bias: 0.0, least };
            let series = Series::new(terms, 0.0).into();
            Some(Polynomial { series, variable, scale: 1.0, ends, direct_below })
        });
        Self(fits.find(|fit| {
            let mut got = CHECKS.clone();
            dispatch!(Level::new(), simd => fit.map(simd, function, &mut got)).is_ok()
                && got.iter().zip(&wanted).all(|(got, want)| (got - want).abs() <= TOLERANCE * peak)
        }))
    }
}

/// The terms of `A` and `B` that match the function at Chebyshev nodes in `y`, `w = 2y² − 1`.
fn interpolate(function: Function, least: f64, nodes: usize) -> Vec<[f64; 2]> {
    let cosines: Vec<f64> = (0..8 * nodes).map(|i| cosine_of_turn(i, 8 * nodes)).collect();
    let mut terms = vec![[0.0; 2]; nodes];
    for node in (1..2 * nodes).step_by(2) {
        let y = cosines[node];
        let sum = 2.0 - y * y * (2.0 - least);
        let o_over_y = ((2.0 - least) * (2.0 + sum)).sqrt();
        let s = 0.5 * (sum - y * o_over_y);
        let [near, far] = [s * s, -s * s].map(|gap| function(cosines::angle(gap)));
        let parts = [(near + far) / nodes as f64, (near - far) / (o_over_y * nodes as f64)];
        for (degree, term) in terms.as_flattened_mut().iter_mut().enumerate() {
            *term += parts[degree % 2] * cosines[(degree * node) & (8 * nodes - 1)];
        }
    }
    terms[0][0] *= 0.5;
    terms
}

/// `cos(2π i / whole)`, with the angle reduced first so that its rounding stays small.
fn cosine_of_turn(i: usize, whole: usize) -> f64 {
    let quarter_turn_less = whole as f64 / 4.0 - i.min(whole - i) as f64;
    (2.0 * PI * quarter_turn_less / whole as f64).sin()
}

/// The terms that stand above the noise, which the last quarter shows; `None` if it is too loud.
fn truncated(mut terms: Vec<[f64; 2]>, peak: f64) -> Option<Vec<[f64; 2]>> {
    let size = |term: &[f64; 2]| term[0].abs().max(term[1].abs());
    let noise = terms[terms.len() * 3 / 4..].iter().map(size).fold(0.0, f64::max);
    let floor = (3.0 * noise).max(NEGLIGIBLE * peak);
    terms.truncate(terms.iter().rposition(|term| size(term) > floor).map_or(0, |last| last + 1));
    (noise <= TOLERANCE * peak).then_some(terms)
}
