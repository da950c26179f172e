//! Chebyshev series `Σ c_k T_k(x)` on `[−1, 1]`, to and from values at the points `cos(πj/n)`.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::bisection::first_where;
use crate::linalg::largest;

/// The `n + 1` extreme points of `T_n`, from 1 down to −1.
pub(crate) struct Nodes {
    fft: Arc<dyn RealToComplex<f64>>,
    /// `(1 − x) / 2` at each, which keeps its digits near `x = 1`.
    falls: Vec<f64>,
}

impl Nodes {
    pub fn new(n: usize) -> Self {
        let falls = (0..=n).map(|j| (FRAC_PI_2 * j as f64 / n as f64).sin().powi(2)).collect();
        Self { fft: RealFftPlanner::new().plan_fft_forward(2 * n), falls }
    }

    /// `f((1 − x) / 2, (1 + x) / 2)` at each node.
    pub fn sample(&self, f: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        self.falls.iter().zip(self.falls.iter().rev()).map(|(&fall, &rise)| f(fall, rise)).collect()
    }

    /// The series that takes these values at the nodes.
    pub fn terms(&self, values: &[f64]) -> Vec<f64> {
        let (mut terms, n) = (self.cosine_sums(values), values.len() - 1);
        terms.iter_mut().for_each(|term| *term /= n as f64);
        terms[0] *= 0.5;
        terms[n] *= 0.5;
        terms
    }

    /// The most that the terms past `degree` add up to at a node; NaN if one is not finite.
    pub fn tail(&self, terms: &[f64], degree: usize) -> f64 {
        if !terms.iter().all(|term| term.is_finite()) {
            return f64::NAN;
        }
        let mut rest = terms.to_vec();
        rest[..=degree].fill(0.0);
        rest[terms.len() - 1] *= 2.0;
        0.5 * largest(&self.cosine_sums(&rest))
    }

    /// The least degree up to `most` whose [`tail`](Self::tail) is within `error`.
    pub fn degree_within(&self, terms: &[f64], error: f64, most: usize) -> Option<usize> {
        least_passing(most, |degree| self.tail(terms, degree) <= error)
    }

    /// `x_0 + (−1)ᵏ x_n + 2 Σ x_j cos(πjk/n)` for each `k`.
    fn cosine_sums(&self, x: &[f64]) -> Vec<f64> {
        let mut even: Vec<f64> = x.iter().chain(x[1..x.len() - 1].iter().rev()).copied().collect();
        let mut sums = self.fft.make_output_vec();
        self.fft.process(&mut even, &mut sums).expect("there is a value for each node");
        sums.iter().map(|sum| sum.re).collect()
    }
}

/// The least number up to `most` that passes, by bisection: those above it should pass too.
pub(crate) fn least_passing(most: usize, passes: impl Fn(usize) -> bool) -> Option<usize> {
    Some(first_where(0..most + 1, passes)).filter(|&least| least <= most)
}

/// The series at `x`, by Clenshaw's recurrence.
pub(crate) fn sum(terms: &[f64], x: f64) -> f64 {
    let step = |(last, before): (f64, f64), term: &f64| (2.0 * x * last + (term - before), last);
    let (last, before) = terms.iter().rev().fold((0.0, 0.0), step);
    last - x * before
}

/// The series at `x = ±(1 − gap)`, by Reinsch's recurrence, which keeps the digits of a small gap.
/// A negative gap lies outside the interval.
pub(crate) fn sum_near(terms: &[f64], sign: f64, gap: f64) -> f64 {
    let (mut last, mut change) = (0.0, 0.0);
    for (k, term) in terms.iter().enumerate().rev() {
        last += change;
        change += if k % 2 == 0 { *term } else { sign * term } - 2.0 * gap * last;
    }
    change + gap * last
}

/// The same function as a series of Legendre polynomials.
///
/// `P_l(cos θ) = Σ g_j g_{l−j} cos((l − 2j) θ)`, with `g_j = (1/2)_j / j!`, so the terms are taken
/// out from the top. Unlike quadrature, this leaves no error that grows with the degree.
pub(crate) fn to_legendre(mut terms: Vec<f64>) -> Vec<f64> {
    let next = |g: &mut f64, j: usize| {
        Some(std::mem::replace(g, *g * (j as f64 + 0.5) / (j as f64 + 1.0)))
    };
    let g: Vec<f64> = (0..terms.len()).scan(1.0, next).collect();
    for l in (1..terms.len()).rev() {
        let twice = terms[l] / g[l];
        terms[l] = 0.5 * twice;
        for j in 1..=l / 2 {
            terms[l - 2 * j] -= if 2 * j == l { 0.5 } else { 1.0 } * twice * g[j] * g[l - j];
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sphere;
    use crate::expansion::gegenbauer::to_chebyshev;
    use crate::linalg::scattered;

    #[test]
    fn a_series_gives_back_its_function() {
        let nodes = Nodes::new(32);
        let terms = nodes.terms(&nodes.sample(|fall, rise| (rise - fall).exp()));
        assert!((sum(&terms, 0.3) - 0.3_f64.exp()).abs() < 2e-15);
        assert!((sum_near(&terms, -1.0, 0.01) - (-0.99_f64).exp()).abs() < 2e-15);
        assert!((sum_near(&terms[..15], 1.0, -0.01) - 1.01_f64.exp()).abs() < 1e-14);
        // The terms of the exponential are 2 I_k(1): 5.5e-10 at degree 10, and 2.5e-11 at 11.
        assert_eq!(nodes.degree_within(&terms, 1e-10, 24), Some(10));
        assert_eq!(nodes.degree_within(&terms, 1e-10, 9), None);
    }

    #[test]
    fn legendre_series_come_back_from_chebyshev_ones() {
        let legendre: Vec<f64> = (0..300).map(|l| scattered(l) / (1 + l) as f64).collect();
        let back = to_legendre(to_chebyshev(Sphere::S2, &legendre));
        assert!(back.iter().zip(&legendre).all(|(got, want)| (got - want).abs() < 2e-15));
    }
}
