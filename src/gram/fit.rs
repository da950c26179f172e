//! Finds polynomials that stand in for a function of the angle, and checks them.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};
use std::sync::{Arc, LazyLock, OnceLock};

use fearless_simd::{Level, dispatch, prelude::*};

use super::polynomial::{Polynomial, Variable, paired};
use super::profile::{Form, Function, Profile};
use super::series::Series;
use super::table::{Source, Table};
use super::{cosines, octaves};
use crate::linalg::largest;
use crate::sphere::Angle;

/// The largest error allowed at a check, relative to the function's peak.
const TOLERANCE: f64 = 4e-14;

/// Terms below this share of the peak are dropped even from a function without noise.
const NEGLIGIBLE: f64 = 2e-16;

/// The nodes of a series. A function that needs more takes a table.
const NODES: usize = 64;

/// A polynomial in the cosine of up to this degree moves by less than 1e-12 of its peak when the
/// cosine is rounded. A longer one is summed from the gap near the ends.
const GENTLE_DEGREE: usize = 64;

/// Up to this gap that is the more accurate way, which the samples for a table take.
const STEEPEST: f64 = 0.25;

/// The octaves of a function's table. Angles below 4e-8 are then left to a function with a cusp.
const OCTAVES: u32 = 46;

/// The bits that cut an octave into pieces: the fewest, and the most for a function.
const BITS: [u32; 2] = [4, 7];

/// The radians that a function's table is not refined for, and those that make it pointless.
const MISSED: [f64; 2] = [0.02, 2.0];

/// The terms that may be summed for one table of a polynomial: about a tenth of a second.
const TABLE_TERMS: usize = 1 << 28;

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

    /// The series `Σ terms[k] T_k(t)`, whose values at 1 and −1 are `ends`.
    pub(crate) fn chebyshev(terms: &[f64], ends: [f64; 2]) -> Self {
        let series = |steep: f64| Self::series(paired(terms), Variable::Cosine { steep }, ends);
        let (octaves, exact) = (2 * terms.len().max(1).ilog2() + 2, series(STEEPEST));
        let error = TOLERANCE * terms.iter().map(|term| term.abs()).sum::<f64>();
        let affordable = |&bits: &u32| Table::samples(octaves, bits) * terms.len() <= TABLE_TERMS;
        // A needlet takes six bits at any high degree. What finer pieces don't mend is noise.
        let mut last = f64::INFINITY;
        let mut tables = (if terms.len() < GENTLE_DEGREE { 5 } else { 6 }..)
            .take_while(|bits| exact.is_long() && affordable(bits))
            .map(|bits| Table::fit(&|gaps| exact.sample(gaps), octaves, bits, error))
            .take_while(|table| table.missed < 0.9 * std::mem::replace(&mut last, table.missed));
        match tables.find(|table| table.missed == 0.0) {
            Some(table) => Self { form: Form::Table(table.into(), (0.0, 1.0)), ends },
            None => series(if terms.len() > GENTLE_DEGREE { cosines::NEAR } else { 0.0 }),
        }
    }

    /// The fastest form that matches `function` to [`TOLERANCE`]: a short series or a table, which
    /// leaves kinks and noise to the function itself.
    fn fit(function: Function) -> Self {
        let wanted: Vec<f64> = CHECKS.iter().map(|&gap| function(cosines::angle(gap))).collect();
        let ends = [Angle::ZERO, Angle::STRAIGHT].map(function);
        if !wanted.iter().chain(&ends).all(|value| value.is_finite()) {
            return Self::DIRECT;
        }
        let peak = largest(wanted.iter().chain(&ends));
        let misses = |profile: &Self| {
            let mut got = CHECKS.clone();
            profile.map(Level::new(), function, &mut got).unwrap_or_else(|_| got.fill(f64::NAN));
            let close = |&i: &usize| (got[i] - wanted[i]).abs() <= TOLERANCE * peak;
            (0..got.len()).filter(|i| !close(i)).map(|i| CHECKS[i]).collect::<Vec<f64>>()
        };
        let tabulate = |source: Source| {
            (BITS[0]..=BITS[1]).find_map(|bits| {
                let mut table = Arc::new(Table::fit(source, OCTAVES, bits, TOLERANCE * peak / 2.0));
                let profile = |table| Self { form: Form::Table(table, (0.0, 1.0)), ends };
                // A noisy piece can pass its own checks by luck.
                let missed = misses(&profile(table.clone()));
                for gap in missed {
                    Arc::get_mut(&mut table)?.give_up(gap);
                }
                (table.missed <= MISSED[usize::from(bits == BITS[1])]).then(|| profile(table))
            })
        };
        let series = truncated(interpolate(function), peak)
            .map(|terms| Self::series(terms, Variable::Halves { bias: 0.0 }, ends));
        match series.filter(|series| misses(series).is_empty()) {
            Some(short) if !short.is_long() => short,
            Some(long) => tabulate(&|gaps| long.sample(gaps)).unwrap_or(long),
            None => {
                let sample = octaves::sampler(function, TOLERANCE * peak / 2.0);
                let each = |gap: &mut f64| *gap = sample(*gap);
                tabulate(&|gaps| gaps.iter_mut().for_each(each)).unwrap_or(Self::DIRECT)
            }
        }
    }

    fn series(terms: Vec<[f64; 2]>, variable: Variable, ends: [f64; 2]) -> Self {
        let (series, direct_below) = (Series::new(terms, 0.0).into(), f64::MIN_POSITIVE);
        Self { form: Form::Series(Polynomial { series, variable, scale: 1.0, direct_below }), ends }
    }

    /// Whether a table is quicker at this machine's vector width. It takes as long as about three
    /// pairs of terms for each lane.
    fn is_long(&self) -> bool {
        fn lanes<S: Simd>(_: S) -> usize {
            S::f64s::LEN
        }
        let most = 3 * dispatch!(Level::new(), simd => lanes(simd)) - 4;
        matches!(&self.form, Form::Series(own) if own.series.len() > most)
    }

    /// Maps gaps that are 0 or normal numbers, for which a series needs no function.
    fn sample(&self, gaps: &mut [f64]) {
        self.map(Level::new(), &|_| f64::NAN, gaps).unwrap_or_else(|_| gaps.fill(f64::NAN));
    }
}

/// The terms of `A` and `B` that match the function at Chebyshev nodes in `y`, `w = 2y² − 1`.
fn interpolate(function: Function) -> Vec<[f64; 2]> {
    let cosines: Vec<f64> = (0..8 * NODES).map(|i| cosine_of_turn(i, 8 * NODES)).collect();
    let mut terms = vec![[0.0; 2]; NODES];
    for node in (1..2 * NODES).step_by(2) {
        let y = cosines[node];
        let sum = 2.0 - y * y * (2.0 - SQRT_2);
        let o_over_y = ((2.0 - SQRT_2) * (2.0 + sum)).sqrt();
        let s = 0.5 * (sum - y * o_over_y);
        let [near, far] = [s * s, -s * s].map(|gap| function(cosines::angle(gap)));
        let parts = [(near + far) / NODES as f64, (near - far) / (o_over_y * NODES as f64)];
        for (degree, term) in terms.as_flattened_mut().iter_mut().enumerate() {
            *term += parts[degree % 2] * cosines[(degree * node) & (8 * NODES - 1)];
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;

    #[test]
    fn long_and_sharp_kernels_get_whole_tables() {
        let needlet = |frequency| Box::new(Needlet::new(Sphere::S2, frequency).unwrap());
        let kernels: [Box<dyn Zonal>; 6] = [
            needlet(32),
            needlet(64),
            needlet(1000),
            Box::new(Spectral::matern(Sphere::S2, 2.5, 0.3).unwrap()),
            Box::new(Matern::new(Sphere::S2, Smoothness::Half, 1e-3).unwrap()),
            Box::new(Gaussian::new(Sphere::S2, 1e-4).unwrap()),
        ];
        for (which, kernel) in kernels.iter().enumerate() {
            let form = kernel.known().unwrap().profile().form;
            assert!(matches!(form, Form::Table(table, _) if table.missed < 1e-6), "{which}");
        }
    }

    #[test]
    fn noise_near_the_ends_costs_only_its_own_pieces() {
        for range in [0.03, 0.1, 0.3, 1.0, 3.0] {
            let form = Profile::fit(&|angle| (-angle.cosine().acos() / range).exp()).form;
            assert!(matches!(form, Form::Table(table, _) if table.missed < 0.2), "{range}");
        }
    }
}
