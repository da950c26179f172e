//! The needlet operator `K_n ∗ f`, and its frequency bands.

use super::{Needlet, Spectral};
use crate::error::Result;
use crate::expansion::Spectrum;
use crate::harmonics::Coefficients;
use crate::sphere::Sphere;

impl Needlet {
    /// The needlet operator `(K_n ∗ f)(z) = ∫ K_n(z · x) f(x) dx` on S², which multiplies degree
    /// `k` by `η(k/n)`. The result has the lower of the two degrees.
    ///
    /// [`Cubature::convolve`](crate::Cubature::convolve) applies it to values, on any sphere.
    ///
    /// # Errors
    /// [`DimensionMismatch`](crate::Error::DimensionMismatch) unless the kernel is on S².
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let smooth = Needlet::new(Sphere::S2, 2)?.convolve(&Coefficients::new([1.0; 36])?)?;
    /// assert_eq!([2, 3, 4].map(|l| smooth.get(l, 0)), [Some(1.0), Some(0.5), None]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn convolve(&self, f: &Coefficients) -> Result<Coefficients> {
        self.filter(f, self.weights())
    }

    /// The parts of [`convolve`](Self::convolve) in each of the [bands](Self::bands), from the
    /// mean to the finest detail. They add up to it. Each ends at its band's last degree, or at
    /// that of `f` if it is lower.
    ///
    /// # Errors
    /// As [`convolve`](Self::convolve).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let parts = Needlet::new(Sphere::S2, 4)?.split(&Coefficients::new([1.0; 100])?)?;
    /// let at_degree_3: Vec<_> = parts.iter().map(|part| part.get(3, 0)).collect();
    /// assert_eq!(at_degree_3, [None, None, Some(0.5), Some(0.5)]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn split(&self, f: &Coefficients) -> Result<Vec<Coefficients>> {
        self.band_windows().map(|window| self.filter(f, &window)).collect()
    }

    /// Kernels that add up to this one: a constant, then one for each doubling of the frequency.
    ///
    /// The band of frequency `ν = n, n/2, n/4, …` has the window `η(k/ν) − η(2k/ν)`, so it holds
    /// only the degrees strictly between `ν/2` and `2ν`. The lowest comes first.
    /// [`Cubature::convolve`](crate::Cubature::convolve) gives a function's part in a band.
    ///
    /// # Errors
    /// None for a kernel that could be built: no band has a higher peak.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let bands = Needlet::new(Sphere::in_ambient(5)?, 8)?.bands()?;
    /// assert_eq!(bands.iter().map(Spectral::degree).collect::<Vec<_>>(), [0, 1, 3, 7, 15]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn bands(&self) -> Result<Vec<Spectral>> {
        let (sphere, area) = (self.sphere(), self.sphere().area());
        let kernel = |window: Vec<f64>| {
            let eigenvalues: Vec<f64> = window.iter().map(|weight| weight / area).collect();
            Spectral::new(Spectrum::from_eigenvalues(sphere, eigenvalues)?)
        };
        self.band_windows().map(kernel).collect()
    }

    /// Each band's factor for each degree. At the frequency `n / 2ʲ` the window of degree `k` is
    /// this kernel's at `2ʲ k`, so any window and any frequency can be halved.
    fn band_windows(&self) -> impl Iterator<Item = Vec<f64>> {
        let (degree, last) = (self.degree(), self.degree().ilog2() + 1);
        let halved = move |j: u32, k: usize| match self.weights().get(k << j) {
            Some(&weight) if j <= last => weight,
            _ => 0.0,
        };
        let band = move |j| (0..=degree >> j).map(|k| halved(j, k) - halved(j + 1, k)).collect();
        (0..=last).rev().map(band)
    }

    fn filter(&self, f: &Coefficients, window: &[f64]) -> Result<Coefficients> {
        self.sphere().expect(Sphere::S2)?;
        f.resized(f.degree().min(window.len() - 1))?.filtered(|l| window[l])
    }
}
