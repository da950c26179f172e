//! The NTK paper's bound on the error of an interpolating three-layer network.

use std::f64::consts::PI;

use crate::error::{Error, Result, count_in, in_range, representable};
use crate::sphere::Sphere;

/// Theorem 3 of the NTK paper, for `n` uniform samples and hidden layers of widths `p₁` and `p₂`.
///
/// If [Condition 1](Self::condition) holds and `f = E_z[K_three(x · z) g(z)]`, then with the
/// [stated probability](Self::probability) the minimum-norm fit is off at a point by at most
///
/// `q ‖g‖_∞ / √n + R ‖g‖₁ + (√n R ‖g‖₁ + ‖ε‖₂) / √J`, where `R = q / √p₂ + √(Q / d)`
///
/// and `ε` is the vector of noise. Widths are `f64`, since those that the condition needs are
/// usually beyond `u64`.
///
/// # Accuracy
/// `C` and `Q` are within 1e-14 of 200-bit values, relatively. `J` is a difference, and is within
/// 1e-14 of the larger part.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
/// assert!(!theorem.with_widths(1e6, 1e6)?.condition().holds());
/// assert!(theorem.with_widths(1e28, 1e25)?.condition().holds());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theorem3 {
    d: f64,
    n: f64,
    q: f64,
    p1: f64,
    p2: f64,
}

impl Theorem3 {
    /// The theorem for `samples` points at infinite widths. A larger `q` buys a higher probability
    /// with a weaker bound.
    ///
    /// # Errors
    /// [`Error::TooSmall`] without samples, and [`Error::OutOfRange`] unless `0 < q ≤ 1e8`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Theorem3::new(Sphere::S2, 200, 10.0)?.condition().holds());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(sphere: Sphere, samples: usize, q: f64) -> Result<Self> {
        let n = count_in("the number of samples", samples, 1, usize::MAX)? as f64;
        let q = in_range("q", q, q > 0.0 && q <= 1e8, "(0, 1e8]")?;
        Ok(Self { d: sphere.ambient_dim() as f64, n, q, p1: f64::INFINITY, p2: f64::INFINITY })
    }

    /// Sets the widths of the first and second hidden layers. Either may be infinite.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if a width is NaN or below 1.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// assert!(theorem.with_widths(1e30, f64::INFINITY)?.j() < theorem.j());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn with_widths(self, p1: f64, p2: f64) -> Result<Self> {
        let width = |name, p: f64| in_range(name, p, p >= 1.0, "[1, inf]");
        Ok(Self { p1: width("the width p1", p1)?, p2: width("the width p2", p2)?, ..self })
    }

    /// `C = (π − 1) / (4π) · min(1/2, ((d − 1)² / (8d (qn)⁴))^(1/(d − 1)))`, Eq. (16).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// approx::assert_relative_eq!(theorem.c(), 1.739e-8, max_relative = 1e-3);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn c(self) -> f64 {
        let Self { d, n, q, .. } = self;
        let separation = ((d - 1.0).powi(2) / (8.0 * d * (q * n).powi(4))).powf(1.0 / (d - 1.0));
        (PI - 1.0) / (4.0 * PI) * separation.min(0.5)
    }

    /// `J = √(C / ln 4n) / (16πd) − (qn² √(2d/p₁) + q²n³d/p₁ + qn²/√p₂)`, Eq. (17): a floor for the
    /// least eigenvalue of the Gram matrix over `p₁ p₂`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// approx::assert_relative_eq!(theorem.j(), 3.383e-7, max_relative = 1e-3);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn j(self) -> f64 {
        let Self { d, n, q, p1, p2 } = self;
        let limit = (self.c() / (4.0 * n).ln()).sqrt() / (16.0 * PI * d);
        limit - q * n * n * ((2.0 * d / p1).sqrt() + q * n * d / p1 + 1.0 / p2.sqrt())
    }

    /// `Q = 8d √(2 (d + 1) ln(p₁ + 1) / p₁)`, Eq. (18).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// assert_eq!(theorem.big_q(), 0.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn big_q(self) -> f64 {
        let Self { d, p1, .. } = self;
        if p1.is_infinite() { 0.0 } else { 8.0 * d * (2.0 * (d + 1.0) * p1.ln_1p() / p1).sqrt() }
    }

    /// `(10 d n q √(2d) / C)²`, which Condition 1 asks `p₁` to reach.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// approx::assert_relative_eq!(theorem.p1_floor(), 7.14e25, max_relative = 1e-3);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn p1_floor(self) -> f64 {
        let Self { d, n, q, .. } = self;
        2.0 * d * (10.0 * d * n * q / self.c()).powi(2)
    }

    /// Which parts of Condition 1 hold.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// assert!(!theorem.with_widths(1e28, 1e6)?.condition().j_is_positive);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn condition(self) -> Condition1 {
        Condition1 {
            q_is_small: 9.0 * self.d * self.big_q() <= 1.0,
            p1_reaches_floor: self.p1 >= self.p1_floor(),
            j_is_positive: self.j() > 0.0,
        }
    }

    /// The least `p₁` that meets Condition 1 at the present `p₂`, or `None` if no finite one does.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// assert_eq!(theorem.least_p1(), Some(theorem.p1_floor()));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn least_p1(self) -> Option<f64> {
        least_width(|p1| Self { p1, ..self })
    }

    /// The least `p₂` that meets Condition 1 at the present `p₁`, or `None` if no finite one does.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// assert!(theorem.least_p2() > Some(1e24));
    /// assert_eq!(theorem.with_widths(1e6, 1e6)?.least_p2(), None);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn least_p2(self) -> Option<f64> {
        least_width(|p2| Self { p2, ..self })
    }

    /// Widths `(p₁, p₂)` that meet Condition 1 together: twice the least `p₁` for an infinite `p₂`,
    /// and the least `p₂` for that. `None` if no finite ones do.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// let (p1, p2) = theorem.sufficient_widths().unwrap();
    /// assert!(theorem.with_widths(p1, p2)?.condition().holds());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sufficient_widths(self) -> Option<(f64, f64)> {
        let p1 = 2.0 * Self { p2: f64::INFINITY, ..self }.least_p1()?;
        Some((p1, Self { p1, ..self }.least_p2()?))
    }

    /// `1 − 10/q² − 2d² / ((p₁ + 1) e^(d+1))`, or 0 if that is negative, as it is for `q < √10`.
    /// Under Condition 1 the bound holds with at least this probability.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// assert_eq!(theorem.probability(), 0.9);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn probability(self) -> f64 {
        let Self { d, q, p1, .. } = self;
        (1.0 - 10.0 / (q * q) - 2.0 * d * d * (-d - 1.0).exp() / (p1 + 1.0)).max(0.0)
    }

    /// The terms of the bound, given `‖g‖_∞`, `‖g‖₁` and `‖ε‖₂`, or upper bounds on them.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if a norm is negative or not finite, [`Error::Unsupported`] if
    /// Condition 1 fails, and [`Error::Overflow`] if the bound is beyond `f64`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let terms = Theorem3::new(Sphere::S2, 400, 10.0)?.bound(1.0, 1.0, 0.0)?;
    /// assert_eq!(terms.total(), 0.5);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn bound(self, g_sup: f64, g_l1: f64, noise_norm: f64) -> Result<BoundTerms> {
        for (name, norm) in [
            ("the supremum of g", g_sup),
            ("the L1 norm of g", g_l1),
            ("the norm of the noise", noise_norm),
        ] {
            in_range(name, norm, (0.0..f64::INFINITY).contains(&norm), "[0, inf)")?;
        }
        if !self.condition().holds() {
            return Err(Error::Unsupported {
                what: "Theorem 3 gives no bound at these widths, since Condition 1 fails",
                remedy: "`sufficient_widths` gives a pair that meets it",
            });
        }
        let Self { d, n, q, p2, .. } = self;
        let first_layer = (self.big_q() / d).sqrt() * g_l1;
        let second_layer = q / p2.sqrt() * g_l1;
        let terms = BoundTerms {
            sampling: q / n.sqrt() * g_sup,
            first_layer,
            second_layer,
            amplified: (n / self.j()).sqrt() * (first_layer + second_layer),
            noise: noise_norm / self.j().sqrt(),
        };
        representable("the bound", [&terms.total()], "scale the targets down").map(|()| terms)
    }
}

/// The first width at which the condition holds. Positive floats are ordered as their bits are.
fn least_width(at: impl Fn(f64) -> Theorem3) -> Option<f64> {
    let holds = |bits| at(f64::from_bits(bits)).condition().holds();
    let (mut low, mut high) = (1.0_f64.to_bits(), f64::MAX.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    holds(high).then(|| f64::from_bits(high))
}

/// The three parts of the NTK paper's Condition 1.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
/// let condition = theorem.with_widths(1e18, 1e16)?.condition();
/// assert!(condition.q_is_small && !condition.p1_reaches_floor);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Condition1 {
    /// `9 d Q ≤ 1`.
    pub q_is_small: bool,
    /// `p₁` is at least [`Theorem3::p1_floor`].
    pub p1_reaches_floor: bool,
    /// `J > 0`.
    pub j_is_positive: bool,
}

impl Condition1 {
    /// Whether all three parts hold.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Theorem3::new(Sphere::S1, 2, 4.0)?.condition().holds());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn holds(self) -> bool {
        self.q_is_small && self.p1_reaches_floor && self.j_is_positive
    }
}

/// The terms of [`Theorem3`]'s bound.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
/// let terms = theorem.with_widths(1e30, 1e30)?.bound(1.0, 1.0, 0.0)?;
/// assert!(terms.first_layer > terms.second_layer);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoundTerms {
    /// `q ‖g‖_∞ / √n`, from the finite sample.
    pub sampling: f64,
    /// `√(Q / d) ‖g‖₁`, from the finite first layer.
    pub first_layer: f64,
    /// `q ‖g‖₁ / √p₂`, from the finite second layer.
    pub second_layer: f64,
    /// The two layers' terms times `√(n / J)`: interpolation treats them as noise.
    pub amplified: f64,
    /// `‖ε‖₂ / √J`, from the noise in the targets.
    pub noise: f64,
}

impl BoundTerms {
    /// The bound: the sum of the five terms.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let theorem = Theorem3::new(Sphere::S2, 200, 10.0)?;
    /// let terms = theorem.bound(0.0, 0.0, 1.0)?;
    /// assert_eq!(terms.total(), terms.noise);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn total(self) -> f64 {
        self.sampling + self.first_layer + self.second_layer + self.amplified + self.noise
    }
}
