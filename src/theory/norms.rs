//! Norms of polynomials on the sphere.

use std::f64::consts::PI;

use realfft::RealFftPlanner;

use super::RidgePolynomial;
use crate::error::{Result, in_range, representable};
use crate::expansion::{Gegenbauer, gegenbauer};
use crate::parallel;
use crate::sphere::Angle;

impl RidgePolynomial {
    /// `‖f_l‖₂` for each degree `l`, under the uniform probability measure. By the addition
    /// formula, `‖f_l‖₂² = Σᵢⱼ c_il c_jl P_l(aᵢ · aⱼ) / N(d, l)`.
    ///
    /// # Accuracy
    /// Where several axes cancel, a norm keeps half the digits of the terms. A degree is taken as
    /// absent if its norm is below `√(4 (l + 4) ε)` times the sum of its terms' norms, where `ε` is
    /// 2.2e-16.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// let norms = f.norms_by_degree();
    /// assert!(norms[1] > norms[3] && norms[2] == 0.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn norms_by_degree(&self) -> Vec<f64> {
        self.ln_norms().into_iter().map(f64::exp).collect()
    }

    /// `‖f‖₂ = √E[f²]`, under the uniform probability measure. It is at least `‖f‖₁`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// approx::assert_relative_eq!(f.norm().powi(2), 1.0 / 7.0, max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn norm(&self) -> f64 {
        root_sum_of_squares(self.ln_norms())
    }

    /// An upper bound on `‖f‖_∞`: the sum of the terms' suprema.
    ///
    /// # Accuracy
    /// Each supremum comes from a grid and Bernstein's inequality, and is at most 0.008% too large.
    /// So for one axis this is `‖f‖_∞` to four digits.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// assert!((1.0..1.0001).contains(&f.sup_bound()));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sup_bound(&self) -> f64 {
        let mut planner = RealFftPlanner::new();
        self.profiles.iter().map(|p| supremum(p, &mut planner)).sum()
    }

    /// The needlet paper's norm of order `r`: `√(Σ_l (l + (d − 2)/2)^(2r) ∫ f_l²)`.
    ///
    /// As in that paper, the integral is against the surface measure, and on the circle a positive
    /// order ignores constants. The class `W_r` is the unit ball.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) unless `0 ≤ r ≤ 1e9`, and
    /// [`Overflow`](crate::Error::Overflow) beyond `f64`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let cosine = RidgePolynomial::zonal(&[1.0, 0.0], &Gegenbauer::polynomial(Sphere::S1, 3)?)?;
    /// let expected = 9.0 * std::f64::consts::PI.sqrt();
    /// approx::assert_relative_eq!(cosine.sobolev_norm(2.0)?, expected, max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sobolev_norm(&self, r: f64) -> Result<f64> {
        let r = in_range("the smoothness", r, (0.0..=1e9).contains(&r), "[0, 1e9]")?;
        let shift = 0.5 * self.sphere().ambient_dim() as f64 - 1.0;
        let ln_weight = |l: usize| if r == 0.0 { 0.0 } else { r * (l as f64 + shift).ln() };
        let ln_root_area = 0.5 * self.sphere().ln_area();
        let norms = self.ln_norms().into_iter().enumerate();
        finite_norm(norms.map(|(l, ln_norm)| ln_norm + ln_weight(l) + ln_root_area))
    }

    /// `ln ‖f_l‖₂`, which is `−∞` only where a degree is absent.
    pub(super) fn ln_norms(&self) -> Vec<f64> {
        let (sphere, degrees) = (self.sphere(), self.degree() + 1);
        let mut sizes = vec![0.0; degrees];
        for p in &self.profiles {
            sizes.iter_mut().zip(p.coefficients()).for_each(|(size, c)| *size += c.abs());
        }
        let share = |(&c, size): (&f64, &f64)| if c == 0.0 { 0.0 } else { c / size };
        let shares: Vec<Vec<f64>> = (self.profiles.iter())
            .map(|p| p.coefficients().iter().zip(&sizes).map(share).collect())
            .collect();

        let mut rows = shares.clone();
        let cost = 0.5 * rows.len() as f64 * self.nanoseconds_a_point();
        parallel::for_each(
            rows.iter_mut().enumerate().rev(),
            cost,
            || (),
            |(), (i, row)| {
                for (j, other) in shares[..i].iter().enumerate() {
                    let angle = Angle::between(self.axes.row(i), self.axes.row(j));
                    for ((sum, c), p) in
                        row.iter_mut().zip(other).zip(gegenbauer::values(sphere, angle))
                    {
                        *sum += 2.0 * c * p;
                    }
                }
            },
        );

        let ln_norm = |l: usize| {
            let products = rows.iter().zip(&shares).filter_map(|(r, c)| Some(r.get(l)? * c[l]));
            let square: f64 = products.sum();
            if square <= 4.0 * (l + 4) as f64 * f64::EPSILON {
                return f64::NEG_INFINITY;
            }
            sizes[l].ln() + 0.5 * (square.ln() - sphere.ln_multiplicity(l))
        };
        (0..degrees).map(ln_norm).collect()
    }
}

/// A cosine series of degree `L` falls from its peak no faster than `cos Lθ`, so the largest value
/// on a grid bounds the peak.
fn supremum(p: &Gegenbauer, planner: &mut RealFftPlanner<f64>) -> f64 {
    let size = (256 * (p.degree() + 1)).next_power_of_two();
    let transform = planner.plan_fft_forward(size);
    let mut series = gegenbauer::to_chebyshev(p.sphere(), p.coefficients());
    series.resize(size, 0.0);
    let mut values = transform.make_output_vec();
    transform.process(&mut series, &mut values).expect("the lengths are the plan's");
    let largest = values.iter().map(|value| value.re.abs()).fold(0.0, f64::max);
    largest / (PI * p.degree() as f64 / size as f64).cos()
}

/// `√(Σ x²)`, given each `ln x`.
pub(super) fn root_sum_of_squares(logarithms: impl IntoIterator<Item = f64>) -> f64 {
    logarithms.into_iter().map(f64::exp).fold(0.0, f64::hypot)
}

/// As [`root_sum_of_squares`], for weighted norms, which can overflow.
pub(super) fn finite_norm(logarithms: impl IntoIterator<Item = f64>) -> Result<f64> {
    let norm = root_sum_of_squares(logarithms);
    representable("the norm", [&norm], "scale the polynomial down").map(|()| norm)
}
