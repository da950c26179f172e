//! Product rules: equal steps round a circle, and a Gauss rule for each further coordinate.

use std::f64::consts::TAU;

use super::{Cubature, shared_area};
use crate::error::{Error, Result};
use crate::expansion::GaussRule;
use crate::memory::Purpose;
use crate::sphere::{Points, Sphere};

impl Cubature {
    /// The most points of a product rule, 2²⁸. On S² that is degree 23,169, in 8.6 GB.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Cubature::gauss(Sphere::S1, Cubature::MAX_POINTS).is_err());
    /// ```
    pub const MAX_POINTS: usize = 1 << 28;

    /// The product Gauss rule of degree `n`: `(n + 1) (⌊n/2⌋ + 1)^(d − 2)` points in ℝᵈ, with
    /// positive weights.
    ///
    /// The last coordinate rises through the nodes of a [`GaussRule`], and at each the others form
    /// the rule of one dimension less. On S² these are rings from south to north.
    ///
    /// # Accuracy
    /// The error for a polynomial is within `1e-13` of the area times its largest value, as
    /// measured up to degree 500 on S² and in up to 12 dimensions.
    ///
    /// # Errors
    /// [`Error::RuleTooLarge`] above [`MAX_POINTS`](Self::MAX_POINTS), [`Error::OutOfMemory`] if
    /// the rule does not fit, and [`Error::Overflow`] from about ℝ⁴³⁰, where the area vanishes.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Cubature::gauss(Sphere::in_ambient(4)?, 9)?.points().len(), 10 * 5 * 5);
    /// let refusal = Cubature::gauss(Sphere::in_ambient(30)?, 9).unwrap_err();
    /// assert!(refusal.to_string().contains("3.7e20 points"));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn gauss(sphere: Sphere, degree: usize) -> Result<Self> {
        let (d, count) = (sphere.ambient_dim(), size(sphere, degree)?);
        let (area, around) = (shared_area(sphere, count)?, degree + 1);
        let purpose = Purpose { what: "the product rule", remedy: "lower the degree" };
        purpose.check(count, d + 1, None)?;
        let mut weights = purpose.reserve(count, 1)?;
        weights.resize(around, area / around as f64);
        let points = Points::filled(sphere, count, |rows| {
            for (step, row) in rows.chunks_exact_mut(d).take(around).enumerate() {
                (row[1], row[0]) = (TAU * step as f64 / around as f64).sin_cos();
            }
            for axis in 2..d {
                let rule = GaussRule::new(Sphere::in_ambient(axis + 1)?, degree / 2 + 1)?;
                stack(&rule, axis, d, rows, &mut weights);
            }
            Ok(())
        })?;
        Ok(Self { points, weights: weights.into(), degree })
    }
}

/// The number of points, unless it is past the limit.
fn size(sphere: Sphere, degree: usize) -> Result<usize> {
    let (nodes, axes, most) = (degree / 2 + 1, sphere.ambient_dim() - 2, Cubature::MAX_POINTS);
    let count = nodes.saturating_pow(axes as u32).saturating_mul(degree.saturating_add(1));
    if count > most {
        let log10_points = (degree as f64 + 1.0).log10() + axes as f64 * (nodes as f64).log10();
        return Err(Error::RuleTooLarge { log10_points, most });
    }
    Ok(count)
}

/// Turns the rule in the coordinates before `axis` into one that includes it, by putting a shrunken
/// copy at each node. The rule so far is the first `weights.len()` of `rows`, each `d` wide.
fn stack(rule: &GaussRule, axis: usize, d: usize, rows: &mut [f64], weights: &mut Vec<f64>) {
    let count = weights.len();
    weights.resize(count * rule.len(), 0.0);
    // The first copy overwrites the original, so it comes last.
    for (node, (angle, share)) in rule.angles().iter().zip(rule.weights()).enumerate().rev() {
        let (start, sine) = (node * count, angle.sine());
        rows.copy_within(..count * d, start * d);
        weights.copy_within(..count, start);
        let copy = rows[start * d..].chunks_exact_mut(d).zip(&mut weights[start..][..count]);
        for (row, weight) in copy {
            row[..axis].iter_mut().for_each(|coordinate| *coordinate *= sine);
            row[axis] = angle.cosine();
            *weight *= share;
        }
    }
}
