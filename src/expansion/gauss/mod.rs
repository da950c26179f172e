//! Gauss–Gegenbauer rules in linear time.
//!
//! With `a = (d − 3)/2`, `ρ = n + a + ½` and `s = 1 − t²`, the nodes are the zeros of a solution of
//! `s² U″ + ((ρ² − ¼) s + 1 − a²) U = 0`, and each weight is proportional to `sᵃ / U′²`. An
//! asymptotic series gives all nodes but the outermost few, and Taylor steps carry on from there.

mod march;
mod phase;

use std::f64::consts::PI;
use std::{fmt, slice};

use super::wide::exact_sum;
use crate::error::{Error, Result, count_in, representable};
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::elementary::{exp, ln_of_fraction};
use crate::sphere::{Angle, Sphere};
use phase::Phase;

/// The nodes at each end that are too near the turning point for the asymptotic series.
const OUTER: usize = 20;

/// A cosine, a weight, its logarithm and an angle.
const NUMBERS_PER_NODE: usize = 6;
const _: () = assert!(size_of::<Angle>() == size_of::<[f64; 3]>());

/// The nodes of one task.
const TASK: usize = 1024;

/// The Gauss rule for the mean of a zonal function over a sphere.
///
/// `Σ wᵢ f(tᵢ) ≈ c ∫ f(t) (1 − t²)^((d − 3)/2) dt` over `[−1, 1]`, where `c` makes the mean of 1
/// equal to 1. A rule of `n` nodes is exact for polynomials of degree below `2n`. It is the
/// Gauss–Chebyshev rule on [`Sphere::S1`], and Gauss–Legendre with halved weights on [`Sphere::S2`].
///
/// # Accuracy
/// Nodes are within 2e-15, relative. So are angles, measured from the nearer end, except that the
/// outermost twenty are within 3e-14. Weights are within 1e-12, relative, until they underflow,
/// and their logarithms within `4e-15 (10 + |ln w|)` everywhere.
///
/// ```
/// use spherical_kernels::{Sphere, expansion::GaussRule};
///
/// let rule = GaussRule::new(Sphere::in_ambient(784)?, 100)?;
/// let variance = rule.mean(|angle| angle.cosine().powi(2))?;
/// approx::assert_relative_eq!(variance, 1.0 / 784.0, max_relative = 1e-14);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct GaussRule {
    /// The nodes, the weights, their logarithms and the angles. Fresh pages cost more than the
    /// arithmetic, and one block takes the fewest.
    numbers: Vec<f64>,
}

impl GaussRule {
    /// The most nodes, 2²⁴. The rule then takes 805 MB.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// assert!(GaussRule::new(Sphere::S2, GaussRule::MAX_NODES + 1).is_err());
    /// ```
    pub const MAX_NODES: usize = 1 << 24;

    /// The rule of `n` nodes, in time proportional to `n` whatever the dimension.
    ///
    /// # Errors
    /// [`Error::TooSmall`] if `n` is 0, [`Error::TooLarge`] above [`Self::MAX_NODES`], and
    /// [`Error::OutOfMemory`] if the rule does not fit.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// assert_eq!(GaussRule::new(Sphere::S2, 1)?.nodes(), [0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(sphere: Sphere, n: usize) -> Result<Self> {
        let n = count_in("the number of nodes", n, 1, Self::MAX_NODES)?;
        let purpose = Purpose { what: "the Gauss rule", remedy: "use fewer nodes" };
        let mut numbers = purpose.zeros(n, NUMBERS_PER_NODE)?;
        let rule = Columns::of(&mut numbers);
        let equation = Equation::new(sphere, n);
        let inner = n / 2..(n / 2).max(n.saturating_sub(OUTER));
        let mut walker = if inner.is_empty() {
            march::Walker::at_equator(equation)
        } else {
            let phase = Phase::new(equation);
            let mut ends = vec![(Zero::default(), 0.0); inner.len().div_ceil(TASK)];
            let tasks = (rule.nodes[inner.clone()].chunks_mut(TASK))
                .zip(rule.angles[inner.clone()].chunks_mut(TASK))
                .zip(rule.weights[inner.clone()].chunks_mut(TASK))
                .zip(rule.ln_weights[inner.clone()].chunks_mut(TASK));
            parallel::try_for_each(
                tasks.zip(&mut ends).enumerate(),
                10.0 * inner.len() as f64,
                || (),
                |(), (task, ((((nodes, angles), weights), ln_weights), end))| {
                    *end =
                        phase.fill(task * TASK, Columns { nodes, angles, weights, ln_weights })?;
                    Ok(())
                },
            )?;
            march::Walker::at_zero(equation, ends[ends.len() - 1])
        };
        for i in inner.end..n {
            (rule.angles[i], rule.weights[i], rule.ln_weights[i]) =
                equation.node(walker.advance()?);
            rule.nodes[i] = rule.angles[i].cosine();
        }
        mirror(rule.nodes, |t| -t);
        mirror(rule.angles, Angle::opposite);
        mirror(rule.weights, |w| w);
        mirror(rule.ln_weights, |w| w);
        if inner.is_empty() {
            // A walk from the equator knows the solution only up to a factor.
            let total: f64 = rule.weights.iter().sum();
            for (weight, ln_weight) in rule.weights.iter_mut().zip(rule.ln_weights) {
                *weight /= total;
                *ln_weight = weight.ln();
            }
        }
        Ok(Self { numbers })
    }

    /// The number of nodes.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// assert_eq!(GaussRule::new(Sphere::S2, 7)?.len(), 7);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[expect(clippy::len_without_is_empty, reason = "a rule is never empty")]
    pub fn len(&self) -> usize {
        self.numbers.len() / NUMBERS_PER_NODE
    }

    /// The cosines `tᵢ`, ascending and symmetric about 0.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// approx::assert_ulps_eq!(GaussRule::new(Sphere::S2, 3)?.nodes()[2], 0.6_f64.sqrt());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn nodes(&self) -> &[f64] {
        &self.numbers[..self.len()]
    }

    /// The nodes as angles, from near π down to near 0. They keep their digits at both ends.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// let last = GaussRule::new(Sphere::S1, 5000)?.angles()[4999].radians();
    /// approx::assert_relative_eq!(last, std::f64::consts::PI / 1e4, max_relative = 4e-15);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn angles(&self) -> &[Angle] {
        let rest = &self.numbers[3 * self.len()..];
        // SAFETY: an `Angle` is three `f64` in C layout, and the slice stays within `rest`.
        unsafe { slice::from_raw_parts(rest.as_ptr().cast(), rest.len() / 3) }
    }

    /// The weights `wᵢ`, which sum to 1. In high dimension the outer ones underflow to 0.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// approx::assert_ulps_eq!(GaussRule::new(Sphere::S2, 3)?.weights()[1], 4.0 / 9.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn weights(&self) -> &[f64] {
        &self.numbers[self.len()..2 * self.len()]
    }

    /// The natural logarithms of the weights, always finite.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// let rule = GaussRule::new(Sphere::in_ambient(784)?, 1000)?;
    /// assert_eq!(rule.weights()[0], 0.0);
    /// assert!((-1000.0..-900.0).contains(&rule.ln_weights()[0]));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ln_weights(&self) -> &[f64] {
        &self.numbers[2 * self.len()..3 * self.len()]
    }

    /// `Σ wᵢ f(θᵢ)`: the mean of `f` over the sphere, with θ the angle from any fixed point.
    ///
    /// # Errors
    /// [`Error::FunctionNotFinite`] if `f` is not finite at a node, and [`Error::Overflow`] if the
    /// sum is not.
    ///
    /// ```
    /// use spherical_kernels::{Sphere, expansion::GaussRule};
    ///
    /// let mean = GaussRule::new(Sphere::S2, 10)?.mean(|angle| angle.cosine().exp())?;
    /// approx::assert_relative_eq!(mean, 1.0_f64.sinh(), max_relative = 1e-15);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn mean(&self, f: impl Fn(Angle) -> f64) -> Result<f64> {
        let (mut sum, mut lost) = (0.0, 0.0);
        for (&angle, weight) in self.angles().iter().zip(self.weights()) {
            let value = f(angle);
            if !value.is_finite() {
                let at = angle.radians();
                return Err(Error::FunctionNotFinite { what: "integrand", at, value });
            }
            let (next, rest) = exact_sum(sum, weight * value);
            (sum, lost) = (next, lost + rest);
        }
        let mean = sum + lost;
        representable("the mean", [&mean], "scale the function down").map(|()| mean)
    }
}

impl fmt::Debug for GaussRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("GaussRule");
        fields.field("nodes", &self.nodes()).field("weights", &self.weights());
        fields.finish_non_exhaustive()
    }
}

/// Fills the lower half of `values` with the images of the upper half.
fn mirror<T: Copy>(values: &mut [T], image: impl Fn(T) -> T) {
    let (lower, upper) = values.split_at_mut(values.len() / 2);
    for (low, &high) in lower.iter_mut().zip(upper.iter().rev()) {
        *low = image(high);
    }
}

/// A stretch of a rule, to be filled.
struct Columns<'a> {
    nodes: &'a mut [f64],
    angles: &'a mut [Angle],
    weights: &'a mut [f64],
    ln_weights: &'a mut [f64],
}

impl<'a> Columns<'a> {
    fn of(numbers: &'a mut [f64]) -> Self {
        let n = numbers.len() / NUMBERS_PER_NODE;
        let (nodes, rest) = numbers.split_at_mut(n);
        let (weights, rest) = rest.split_at_mut(n);
        let (ln_weights, rest) = rest.split_at_mut(n);
        // SAFETY: an `Angle` is three `f64` in C layout, and the slice stays within `rest`.
        let angles = unsafe { slice::from_raw_parts_mut(rest.as_mut_ptr().cast(), rest.len() / 3) };
        Self { nodes, angles, weights, ln_weights }
    }
}

/// A zero of `U` at `t ≥ 0`.
#[derive(Clone, Copy, Default)]
struct Zero {
    t: f64,
    /// `1 − t²`, to full relative accuracy.
    s: f64,
    /// `1 / U′²`. For the solution that [`Phase`] describes, it is the nodes' spacing over π.
    spacing: f64,
}

/// The constants of the differential equation.
#[derive(Clone, Copy)]
struct Equation {
    odd: bool,
    n: f64,
    a: f64,
    rho: f64,
    /// `ρ² − a²`.
    b2: f64,
    /// π times the density of `t` at 0.
    density: f64,
}

impl Equation {
    fn new(sphere: Sphere, n: usize) -> Self {
        let (odd, n, a) = (n % 2 == 1, n as f64, 0.5 * (sphere.ambient_dim() as f64 - 3.0));
        let rho = n + a + 0.5;
        Self { odd, n, a, rho, b2: (rho - a) * (rho + a), density: PI * sphere.equator_density() }
    }

    /// The angle, the weight and its logarithm. It has no branches, so that loops vectorise.
    #[inline(always)]
    fn node(&self, Zero { t, s, spacing }: Zero) -> (Angle, f64, f64) {
        // Near the equator `s` has rounded away digits that a high power needs.
        let rounded = 1.0 - t * t;
        let (base, lost) = if s > 0.5 { (rounded, (1.0 - rounded) - t * t) } else { (s, 0.0) };
        let ln_power = self.a * (ln_of_fraction(base) + lost * (2.0 - base));
        let factor = self.density * spacing;
        let half_cosine = (0.5 + 0.5 * t).sqrt();
        let angle = Angle::from_parts((0.5 * s / (1.0 + t)).sqrt(), half_cosine, t);
        (angle, factor * exp(ln_power), ln_power + ln_of_fraction(factor.min(1.0)))
    }
}
