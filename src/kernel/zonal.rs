//! Kernels that depend on the angle between two points alone.

use std::sync::Arc;

use super::combined::Parts;
use super::{Combined, Description, Kernel};
use crate::error::{Error, Result};
use crate::expansion::{Spectrum, Taylor, quadrature};
use crate::gram::{self, Block, Facts, Prepared, Profile, SharedFunction, Tiles, ZonalBlock};
use crate::sphere::{Angle, Points, Sphere};

/// A kernel that is a function of the angle. One method makes a type a [`Kernel`].
///
/// Matrices and products do not call [`value`](Self::value) for each entry if they can help it.
/// They fit polynomials to it, check them to `4e-14` of its peak at 2,048 angles that crowd both
/// ends, and evaluate those on vectors. Where no fit passes (at a kink, or where it is noisy) they
/// call it. Away from the ends, a bump under 0.002 radians wide needs
/// [`Custom::direct`](super::Custom::direct). No positive definite kernel has one without as narrow
/// a peak.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// struct Laplace {
///     range: f64,
/// }
///
/// impl Zonal for Laplace {
///     fn value(&self, angle: Angle) -> f64 {
///         (-angle.chord() / self.range).exp()
///     }
/// }
///
/// let poles = Points::from_lat_lon_degrees(&[90.0, -90.0], &[0.0, 0.0])?;
/// assert_eq!(Laplace { range: 2.0 }.gram(&poles)?[[0, 1]], (-1.0_f64).exp());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
pub trait Zonal: Send + Sync {
    /// The kernel between two points at this angle. It must give one value for one angle.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(TwoLayer::new(Sphere::S2).value(Angle::ZERO), 0.5);
    /// ```
    fn value(&self, angle: Angle) -> f64;

    /// The sphere whose points the kernel takes. The default, `None`, takes any.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(TwoLayer::new(Sphere::S2).domain(), Some(Sphere::S2));
    /// ```
    fn domain(&self) -> Option<Sphere> {
        None
    }

    /// The kernel at an angle in radians.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) outside `[0, π]`, and
    /// [`FunctionNotFinite`](crate::Error::FunctionNotFinite) if the value is NaN or infinite.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let k = TwoLayer::new(Sphere::S2).at_angle(60_f64.to_radians())?;
    /// approx::assert_ulps_eq!(k, 1.0 / 6.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn at_angle(&self, radians: f64) -> Result<f64> {
        gram::finite(&|angle| self.value(angle), Angle::from_radians(radians)?)
    }

    /// The kernel at the cosine `t = x · z`.
    ///
    /// # Accuracy
    /// The value is right for `t` as given. But a neural tangent kernel's slope is unbounded at
    /// `±1`, where rounding `t` by 1e-16 moves it by 2e-9; give the angle if you have it.
    ///
    /// # Errors
    /// As [`at_angle`](Self::at_angle), for the range `[−1, 1]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// approx::assert_ulps_eq!(TwoLayer::new(Sphere::S2).at_cosine(0.5)?, 1.0 / 6.0);
    /// assert!(TwoLayer::new(Sphere::S2).at_cosine(1.5).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn at_cosine(&self, t: f64) -> Result<f64> {
        gram::finite(&|angle| self.value(angle), Angle::from_cosine(t)?)
    }

    /// The coefficients of `1, t, …, t^order` in the kernel's power series in the cosine.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past [`Taylor::MAX_ORDER`], [`Error::Overflow`] for a coefficient beyond
    /// `f64`, and [`Error::Unsupported`] for your own kernel unless you implement this method: rounded
    /// values on `[−1, 1]` do not determine high derivatives.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let series = Needlet::new(Sphere::S2, 1)?.taylor(2)?;
    /// approx::assert_ulps_eq!(series.coefficients()[1], 3.0 / Sphere::S2.area());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn taylor(&self, order: usize) -> Result<Taylor> {
        Taylor::check_order(order)?;
        self.known().and_then(|known| known.known_taylor(order)).unwrap_or(Err(
            Error::Unsupported {
                what: "this kernel's Taylor series is not known, and its values do not give it",
                remedy: "use `spectrum`, or build the series with `Taylor`",
            },
        ))
    }

    /// The eigenvalues of the degrees `0..=degree` on the kernel's [`domain`](Self::domain).
    ///
    /// # Accuracy
    /// A built-in family's page gives its relative accuracy. Your own kernel is integrated
    /// adaptively in the angle, which copes with corners, kinks and narrow peaks at either end. Its
    /// [`errors`](Spectrum::errors) are absolute, about `1e-14 ‖K‖ / √N(d, l)` for the root mean square
    /// `‖K‖`. An eigenvalue smaller than its error is given as zero, and its mass is left in the
    /// [`remainder`](Spectrum::remainder).
    ///
    /// # Errors
    /// [`Error::TooLarge`] past [`Spectrum::MAX_DEGREE`] and [`Error::Unsupported`] without a domain.
    /// Your own kernel can give [`Error::FunctionNotFinite`], or [`Error::NotConverged`] if it is too
    /// rough or noisy for nine digits.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = Custom::from_cosine(Sphere::S2, f64::exp).spectrum(10)?;
    /// assert!((spectrum.eigenvalues()[0] - 1_f64.sinh()).abs() < 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn spectrum(&self, degree: usize) -> Result<Spectrum> {
        let sphere = self.domain().ok_or(Error::Unsupported {
            what: "a kernel with no domain has a spectrum on each sphere",
            remedy: "name one with `spectrum_on`",
        })?;
        self.spectrum_on(sphere, degree)
    }

    /// The [`spectrum`](Self::spectrum) on `sphere`, for a kernel that takes any.
    ///
    /// # Errors
    /// As `spectrum`, and [`Error::DimensionMismatch`] if the kernel has another domain.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// struct Linear;
    ///
    /// impl Zonal for Linear {
    ///     fn value(&self, angle: Angle) -> f64 {
    ///         angle.cosine()
    ///     }
    /// }
    ///
    /// assert!((Linear.spectrum_on(Sphere::S1, 1)?.eigenvalues()[1] - 0.5).abs() < 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn spectrum_on(&self, sphere: Sphere, degree: usize) -> Result<Spectrum> {
        Spectrum::check_degree(degree)?;
        self.domain().unwrap_or(sphere).expect(sphere)?;
        self.known().and_then(|known| known.known_spectrum(degree)).unwrap_or_else(|| {
            quadrature::spectrum(sphere, degree, &|angle| gram::finite(&|a| self.value(a), angle))
        })
    }

    /// The kernel `self + other`.
    ///
    /// # Errors
    /// [`Error::DimensionMismatch`] for kernels on different spheres, [`Error::FunctionNotFinite`] or
    /// [`Error::Overflow`] if the peak is not finite, and [`Error::TooLarge`] past
    /// [`Combined::MAX_OPERATIONS`].
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let kernel = TwoLayer::new(Sphere::S2).plus(Gaussian::new(Sphere::S2, 0.3)?)?;
    /// assert_eq!(kernel.at_angle(0.0)?, 1.5);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn plus(self, other: impl Zonal + 'static) -> Result<Combined>
    where
        Self: Sized + 'static,
    {
        Combined::new(Parts::Sum([Arc::new(self), Arc::new(other)]))
    }

    /// The kernel `self · other`, entry by entry.
    ///
    /// # Errors
    /// As [`plus`](Self::plus).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let kernel = TwoLayer::new(Sphere::S2).times(Polynomial::new(Sphere::S2, 2, 1.0)?)?;
    /// assert_eq!(kernel.at_angle(0.0)?, 2.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn times(self, other: impl Zonal + 'static) -> Result<Combined>
    where
        Self: Sized + 'static,
    {
        Combined::new(Parts::Product([Arc::new(self), Arc::new(other)]))
    }

    /// The kernel `factor · self`.
    ///
    /// # Errors
    /// As [`plus`](Self::plus), and [`Error::OutOfRange`] unless the factor is positive and finite.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(TwoLayer::new(Sphere::S2).scaled(6.0)?.at_angle(0.0)?, 3.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn scaled(self, factor: f64) -> Result<Combined>
    where
        Self: Sized + 'static,
    {
        Combined::new(Parts::Scaled(Arc::new(self), factor))
    }

    /// Users cannot name the result, and so cannot replace this method.
    #[doc(hidden)]
    fn known(&self) -> Option<&dyn Known> {
        None
    }
}

/// What this crate's own zonal kernels know beyond their values.
pub trait Known {
    /// The form that tiles evaluate.
    fn profile(&self) -> Profile;

    /// What theory says of the Gram matrices.
    fn known_facts(&self) -> Facts {
        Facts::default()
    }

    /// The power series, for an order within [`Taylor::MAX_ORDER`].
    fn known_taylor(&self, _order: usize) -> Option<Result<Taylor>> {
        None
    }

    /// The spectrum with its total, for a degree within [`Spectrum::MAX_DEGREE`].
    fn known_spectrum(&self, _degree: usize) -> Option<Result<Spectrum>> {
        None
    }

    /// The kernel as plain data.
    fn description(&self) -> Option<Description> {
        None
    }

    /// How many sums, products and multiples it is made with.
    fn operations(&self) -> usize {
        0
    }

    /// Whether its user asked that no polynomials stand in for it.
    fn is_direct(&self) -> bool {
        false
    }
}

impl<Z: Zonal + ?Sized> Kernel for Z {
    fn describe(&self) -> Option<Description> {
        self.known()?.description()
    }
}

impl<Z: Zonal + ?Sized> Tiles for Z {
    fn prepare(&self, points: &Points) -> Result<Prepared> {
        self.domain().unwrap_or(points.sphere()).expect(points.sphere())?;
        Ok(Prepared::new(points))
    }

    fn block<'a>(
        &'a self,
        rows: &'a Prepared,
        columns: &'a Prepared,
    ) -> Result<Box<dyn Block + 'a>> {
        let (function, profile) = (|angle| self.value(angle), self.known().map(Known::profile));
        Ok(Box::new(ZonalBlock::new(Box::new(function), profile, rows, columns)?))
    }

    fn diagonal(&self, points: &Prepared) -> Result<Vec<f64>> {
        Ok(vec![self.at_angle(0.0)?; points.points().len()])
    }

    fn zonal_spectrum(&self, sphere: Sphere, degree: usize) -> Option<Result<Spectrum>> {
        Some(self.spectrum_on(sphere, degree))
    }

    fn zonal(&self) -> Option<SharedFunction<'_>> {
        let direct = self.known().is_some_and(Known::is_direct);
        (!direct).then(|| Arc::new(|angle| self.value(angle)) as _)
    }

    fn facts(&self) -> Facts {
        self.known().map(Known::known_facts).unwrap_or_default()
    }
}

macro_rules! through_pointer {
    ($($pointer:ty),*) => {$(
        impl<Z: Zonal + ?Sized> Zonal for $pointer {
            fn value(&self, angle: Angle) -> f64 {
                (**self).value(angle)
            }

            fn domain(&self) -> Option<Sphere> {
                (**self).domain()
            }

            fn taylor(&self, order: usize) -> Result<Taylor> {
                (**self).taylor(order)
            }

            fn spectrum(&self, degree: usize) -> Result<Spectrum> {
                (**self).spectrum(degree)
            }

            fn spectrum_on(&self, sphere: Sphere, degree: usize) -> Result<Spectrum> {
                (**self).spectrum_on(sphere, degree)
            }

            fn known(&self) -> Option<&dyn Known> {
                (**self).known()
            }
        }
    )*};
}

through_pointer!(Arc<Z>, Box<Z>);
