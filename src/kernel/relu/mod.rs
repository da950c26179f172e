//! The infinite-width kernels of ReLU networks, Eqs. (4) to (6) of the NTK paper.
//!
//! All are written in half angles, so that nothing cancels at either end.

mod deep;
mod layer;
mod spectra;

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};
use std::sync::OnceLock;

use super::zonal::Known;
use super::{Bias, Description, Zonal};
use crate::error::{Result, in_range};
use crate::expansion::{Spectrum, Taylor};
use crate::gram::{Facts, Profile};
use crate::sphere::{Angle, Sphere};
pub use deep::Deep;
use layer::Layer;
use spectra::Shape;

/// `π − θ`.
pub(super) fn supplement(angle: Angle) -> f64 {
    2.0 * angle.half_cosine().atan2(angle.half_sine())
}

/// `(sin x − x cos x) / π`, given the sine and cosine.
fn ramp(x: f64, sine: f64, cosine: f64) -> f64 {
    if x >= 1.0 {
        return (sine - x * cosine) / PI;
    }
    // The terms are 2k x^(2k+1) / (2k+1)! with alternating signs; ten reach rounding.
    let ratio = |k: f64| x * x / (2.0 * k * (2.0 * k + 3.0));
    let series = (1..10).rev().fold(1.0, |rest, k| 1.0 - ratio(k.into()) * rest);
    x.powi(3) * series / (3.0 * PI)
}

/// `κ`, the cosine between two inputs after an infinitely wide ReLU layer.
pub(super) fn kappa(angle: Angle) -> f64 {
    ramp(supplement(angle), angle.sine(), -angle.cosine())
}

/// The angle whose cosine is `κ`.
pub(super) fn after_layer(angle: Angle) -> Angle {
    let gap = 2.0 * angle.half_sine().powi(2) - ramp(angle.radians(), angle.sine(), angle.cosine());
    Angle::from_parts((0.5 * gap).sqrt(), (1.0 - 0.5 * gap).sqrt(), kappa(angle))
}

fn two_layer(angle: Angle) -> f64 {
    angle.cosine() * supplement(angle) / TAU
}

fn three_layer(angle: Angle) -> f64 {
    two_layer(after_layer(angle))
}

/// The Taylor series of `series / divisor` about `t = 0`, which lifts to `angle`.
fn taylor(
    angle: Angle,
    order: usize,
    series: fn(&Layer) -> Vec<f64>,
    divisor: f64,
) -> Result<Taylor> {
    Taylor::check_order(order)?;
    Taylor::computed(series(&Layer::first(angle, order)).into_iter().map(|term| term / divisor))
}

/// Declares a kernel whose value is `$shape` of the lifted angle, over `$divisor` of the lifted
/// dimension. `$series` and `$spectrum` expand the shape.
macro_rules! relu_kernel {
    ($(#[$doc:meta])* $name:ident = $shape:ident / $divisor:expr, $series:expr, $($spectrum:tt)+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            sphere: Sphere,
            bias: Bias,
        }

        impl $name {
            /// The kernel on `sphere`, without bias.
            ///
            /// ```
            /// # use spherical_kernels::prelude::*;
            #[doc = concat!("assert_eq!(", stringify!($name), "::new(Sphere::S2).at_cosine(-1.0), Ok(0.0));")]
            /// ```
            pub const fn new(sphere: Sphere) -> Self {
                Self { sphere, bias: Bias::NONE }
            }

            /// The same kernel with this bias.
            ///
            /// ```
            /// # use spherical_kernels::prelude::*;
            #[doc = concat!("let kernel = ", stringify!($name), "::new(Sphere::S2).with_bias(Bias::NORMAL);")]
            /// assert_ne!(kernel.at_cosine(-1.0), Ok(0.0));
            /// ```
            #[must_use]
            pub const fn with_bias(self, bias: Bias) -> Self {
                Self { bias, ..self }
            }

            /// The bias.
            ///
            /// ```
            /// # use spherical_kernels::prelude::*;
            #[doc = concat!("assert_eq!(", stringify!($name), "::new(Sphere::S2).bias(), Bias::NONE);")]
            /// ```
            pub const fn bias(&self) -> Bias {
                self.bias
            }

            /// The sphere of its inputs.
            ///
            /// ```
            /// # use spherical_kernels::prelude::*;
            #[doc = concat!("assert_eq!(", stringify!($name), "::new(Sphere::S2).sphere(), Sphere::S2);")]
            /// ```
            pub const fn sphere(&self) -> Sphere {
                self.sphere
            }

            fn divisor(&self) -> f64 {
                $divisor(self.bias.lifted_dim(self.sphere) as f64)
            }
        }

        impl Zonal for $name {
            fn value(&self, angle: Angle) -> f64 {
                $shape(self.bias.lift(self.sphere, angle)) / self.divisor()
            }

            fn domain(&self) -> Option<Sphere> {
                Some(self.sphere)
            }

            fn known(&self) -> Option<&dyn Known> {
                Some(self)
            }
        }

        impl Known for $name {
            fn profile(&self) -> Profile {
                // One fit serves every dimension and bias.
                static SHAPE: OnceLock<Profile> = OnceLock::new();
                let (bias, scale) = (self.bias.on(self.sphere), self.divisor().recip());
                Profile::cached(&SHAPE, &$shape).lifted(bias, scale, &|angle| self.value(angle))
            }

            fn known_facts(&self) -> Facts {
                Facts { definite: true, ..Facts::default() }
            }

            fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
                let origin = Angle::from_halves(FRAC_1_SQRT_2, FRAC_1_SQRT_2);
                Some(taylor(self.bias.lift(self.sphere, origin), order, $series, self.divisor()))
            }

            fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
                let spectrum = Spectrum::check_degree(degree)
                    .and_then(|degree| $($spectrum)+(self.sphere, self.bias, degree, self.divisor()));
                Some(spectrum.and_then(|spectrum| spectrum.with_total(self.value(Angle::ZERO))))
            }

            fn description(&self) -> Option<Description> {
                Some(Description::$name { sphere: self.sphere, bias: self.bias })
            }
        }
    };
}

relu_kernel! {
    /// The kernel of one infinitely wide layer of random ReLU features, Eq. (4) of the NTK paper.
    ///
    /// `K(t) = κ(t) / (2d)` with `κ(t) = (√(1 − t²) + t (π − arccos t)) / π`, for points in ℝᵈ.
    ///
    /// # Accuracy
    /// Values are within `1e-15 K(1)` of 22-digit ones at angles that crowd both ends.
    /// [`taylor`](Zonal::taylor) and [`spectrum`](Zonal::spectrum) are as accurate as those of
    /// [`ThreeLayer`], in linear time. Odd terms from the third on are exactly zero without a bias,
    /// and keep their digits with a small one.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let k = RandomFeature::new(Sphere::S2).at_cosine(0.0)?;
    /// approx::assert_ulps_eq!(k, 1.0 / (6.0 * std::f64::consts::PI));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    RandomFeature = kappa / |d: f64| 2.0 * d, Layer::kappa, Shape::Kappa.spectrum
}

relu_kernel! {
    /// The neural tangent kernel of a two-layer ReLU network whose first layer is trained,
    /// Eq. (5) of the NTK paper.
    ///
    /// `K(t) = t (π − arccos t) / (2π)`. Without a bias its odd part is `t / 4`, so it cannot
    /// learn odd functions other than linear ones.
    ///
    /// # Accuracy
    /// Values are within `1e-15 K(1)` of 22-digit ones at angles that crowd both ends.
    /// [`taylor`](Zonal::taylor) and [`spectrum`](Zonal::spectrum) are as accurate as those of
    /// [`ThreeLayer`], in linear time. Odd terms from the third on are exactly zero without a bias,
    /// and keep their digits with a small one.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let kernel = TwoLayer::new(Sphere::S2);
    /// approx::assert_ulps_eq!(kernel.at_cosine(0.3)? - kernel.at_cosine(-0.3)?, 0.15);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    TwoLayer = two_layer / |_: f64| 1.0, Layer::two_layer, Shape::TwoLayer.spectrum
}

relu_kernel! {
    /// The neural tangent kernel of a three-layer ReLU network whose middle layer is trained,
    /// Eq. (6) of the NTK paper.
    ///
    /// `K(t) = κ(t) (π − arccos κ(t)) / (4πd)` for points in ℝᵈ, with the `κ` of
    /// [`RandomFeature`]. It can learn every polynomial, with or without a bias.
    ///
    /// # Accuracy
    /// Values are within `1e-15 K(1)` of 22-digit ones at angles that crowd both ends.
    /// With any bias, [`taylor`](Zonal::taylor) has a relative error below `1e-12` up to order 1,000
    /// and `1e-11` up to 10,000. That of the masses of [`spectrum`](Zonal::spectrum) is below `1e-12`
    /// in tables that reach degree 2,001 and ℝ⁵⁰⁰⁰. Both take quadratic time.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// assert_eq!(ThreeLayer::new(Sphere::S2).at_angle(0.0), Ok(1.0 / 12.0));
    /// ```
    ThreeLayer = three_layer / |d: f64| 2.0 * d, Layer::three_layer, spectra::three_layer
}

impl TwoLayer {
    /// The coefficients `u_{a,k}` of `t^k` in `K((1 − a) t + a)` for `k ≤ order`, Appendix M of the
    /// NTK paper. `a` is the square of the [`Bias`].
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) for `a` outside `[0, 1)`, and
    /// [`TooLarge`](crate::Error::TooLarge) past [`Taylor::MAX_ORDER`].
    ///
    /// ```
    /// let u = spherical_kernels::prelude::TwoLayer::u(0.0, 3)?;
    /// assert_eq!(u.coefficients(), [0.0, 0.25, 1.0 / std::f64::consts::TAU, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn u(a: f64, order: usize) -> Result<Taylor> {
        let a = in_range("the squared bias", a, (0.0..1.0).contains(&a), "[0, 1)")?;
        taylor(Angle::from_cosine(a.abs())?, order, Layer::two_layer, 1.0)
    }
}

impl ThreeLayer {
    /// The coefficients `u_k` of `t^k` in `2d K(t)` without a bias, for `k ≤ order`: Lemma 49 of
    /// the NTK paper. All are positive, and none depends on `d`.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge) past [`Taylor::MAX_ORDER`].
    ///
    /// ```
    /// let u = spherical_kernels::prelude::ThreeLayer::u(2)?;
    /// approx::assert_abs_diff_eq!(u.coefficients()[1], 0.177499, epsilon = 1e-6);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn u(order: usize) -> Result<Taylor> {
        taylor(Angle::from_cosine(0.0)?, order, Layer::three_layer, 1.0)
    }
}
