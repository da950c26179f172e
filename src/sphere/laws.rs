//! The distributions of random points.

use std::f64::consts::PI;

use ndarray::Array1;
use rand::Rng;
use rand::distr::Distribution;

use super::colatitude::Colatitude;
use super::draw::{Around, Law};
use super::noise::Key;
use super::{Points, Sphere};
use crate::error::{Result, in_range};
use crate::values::Values;

impl Sphere {
    /// `n` independent uniform points: short for [`Uniform::points`].
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    /// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
    ///
    /// let mut rng = ChaCha8Rng::seed_from_u64(1);
    /// assert_eq!(Sphere::S2.sample(200, &mut rng)?.view().dim(), (200, 3));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sample(self, n: usize, rng: &mut (impl Rng + ?Sized)) -> Result<Points> {
        Uniform::new(self).points(n, rng)
    }
}

/// The uniform distribution on a sphere.
///
/// As a [`Distribution`] it gives one point at a time. [`Uniform::points`] is much faster for many.
///
/// ```
/// use spherical_kernels::prelude::*;
/// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
///
/// let mut rng = ChaCha8Rng::seed_from_u64(1);
/// let x = Uniform::new(Sphere::in_ambient(10)?).sample(&mut rng);
/// approx::assert_abs_diff_eq!(x.dot(&x), 1.0, epsilon = 1e-14);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uniform(Sphere);

impl Uniform {
    /// The uniform distribution on `sphere`.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    /// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
    ///
    /// let mut rng = ChaCha8Rng::seed_from_u64(1);
    /// assert_eq!(Uniform::new(Sphere::S1).sample(&mut rng).len(), 2);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub const fn new(sphere: Sphere) -> Self {
        Self(sphere)
    }

    /// `n` independent points, made on all threads. They depend only on the state of `rng`.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    /// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
    ///
    /// let mut rng = ChaCha8Rng::seed_from_u64(1);
    /// let x = Uniform::new(Sphere::S2).points(10_000, &mut rng)?;
    /// assert!(x.view().mean().unwrap().abs() < 0.02);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn points(&self, n: usize, rng: &mut (impl Rng + ?Sized)) -> Result<Points> {
        Law::Uniform(self.0).points(n, Key::new(rng))
    }
}

impl Distribution<Array1<f64>> for Uniform {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Array1<f64> {
        Law::Uniform(self.0).point(Key::new(rng))
    }
}

/// The uniform distribution on the points within a given angle of a centre.
///
/// The cost of a point does not depend on how little of the sphere the cap covers.
///
/// ```
/// use spherical_kernels::prelude::*;
/// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
///
/// let mut rng = ChaCha8Rng::seed_from_u64(1);
/// let x = Cap::new(&[0.0, 0.0, 1.0], 0.1)?.sample(&mut rng);
/// assert!(x[2] >= 0.1_f64.cos());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Cap(Around);

impl Cap {
    /// The cap that reaches `colatitude` radians from the direction `centre`, which is scaled to
    /// unit length. A colatitude of π gives the whole sphere.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `colatitude` is outside `(0, π]` or `centre` is
    /// zero or not finite, [`LengthMismatch`](crate::Error::LengthMismatch) unless `centre` is one
    /// row or column, and those of [`Sphere::in_ambient`] for its number of coordinates.
    ///
    /// ```
    /// use spherical_kernels::Cap;
    ///
    /// assert!(Cap::new(&[1.0, 1.0], 3.0).is_ok());
    /// assert!(Cap::new(&[1.0, 1.0], 30.0).is_err()); // radians, not degrees
    /// ```
    pub fn new(centre: &(impl Values + ?Sized), colatitude: f64) -> Result<Self> {
        in_range("the colatitude", colatitude, colatitude > 0.0 && colatitude <= PI, "(0, π]")?;
        Around::new(centre.to_columns()?, |sphere| Colatitude::cap(sphere, colatitude)).map(Self)
    }

    /// `n` independent points, made on all threads. They depend only on the state of `rng`.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    /// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
    ///
    /// let mut rng = ChaCha8Rng::seed_from_u64(1);
    /// let x = Cap::new(&[1.0, 0.0, 0.0, 0.0], 1.5)?.points(100, &mut rng)?;
    /// assert!(x.view().column(0).iter().all(|&first| first > 0.0));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn points(&self, n: usize, rng: &mut (impl Rng + ?Sized)) -> Result<Points> {
        Law::Around(&self.0).points(n, Key::new(rng))
    }
}

impl Distribution<Array1<f64>> for Cap {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Array1<f64> {
        Law::Around(&self.0).point(Key::new(rng))
    }
}

/// The von Mises–Fisher distribution, whose density is proportional to `exp(κ μ · x)`.
///
/// The method is that of Wood, "Simulation of the von Mises Fisher distribution" (1994), and on S²
/// the inverse of the distribution function. Small angles from the mean keep their digits.
///
/// ```
/// use spherical_kernels::prelude::*;
/// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
///
/// let mut rng = ChaCha8Rng::seed_from_u64(1);
/// let x = VonMisesFisher::new(&[0.0, 0.0, 1.0], 1e4)?.sample(&mut rng);
/// assert!(x[2] > 0.99);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct VonMisesFisher(Around);

impl VonMisesFisher {
    /// The distribution with concentration `kappa` around the direction `mean`, which is scaled to
    /// unit length. A concentration of 0 gives the uniform distribution.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `kappa` is negative or not finite, and those of
    /// [`Cap::new`] for a bad direction.
    ///
    /// ```
    /// use spherical_kernels::VonMisesFisher;
    ///
    /// assert!(VonMisesFisher::new(&[1.0, 1.0], 0.0).is_ok());
    /// assert!(VonMisesFisher::new(&[1.0, 1.0], -1.0).is_err());
    /// ```
    pub fn new(mean: &(impl Values + ?Sized), kappa: f64) -> Result<Self> {
        in_range("kappa", kappa, (0.0..f64::INFINITY).contains(&kappa), "[0, ∞)")?;
        let law = |sphere| Colatitude::von_mises_fisher(sphere, kappa);
        Around::new(mean.to_columns()?, law).map(Self)
    }

    /// `n` independent points, made on all threads. They depend only on the state of `rng`.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    /// use spherical_kernels::rand::{prelude::*, rngs::ChaCha8Rng};
    ///
    /// let mut rng = ChaCha8Rng::seed_from_u64(1);
    /// let x = VonMisesFisher::new(&[0.0, 0.0, 1.0], 10.0)?.points(10_000, &mut rng)?;
    /// // The mean height is coth κ − 1/κ.
    /// approx::assert_abs_diff_eq!(x.view().column(2).mean().unwrap(), 0.9, epsilon = 0.005);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn points(&self, n: usize, rng: &mut (impl Rng + ?Sized)) -> Result<Points> {
        Law::Around(&self.0).points(n, Key::new(rng))
    }
}

impl Distribution<Array1<f64>> for VonMisesFisher {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Array1<f64> {
        Law::Around(&self.0).point(Key::new(rng))
    }
}
