//! Series and quadrature, with no knowledge of any kernel.
//!
//! A function of the cosine `t` has a [`Taylor`] series `Σ u_k tᵏ`, the same on every sphere, and
//! a [`Gegenbauer`] series `Σ β_l P_l(t)` on each. For a kernel, `β_l` is the eigenvalue of degree
//! `l` times its multiplicity, and [`Spectrum`] holds all three.
//!
//! ```
//! use spherical_kernels::prelude::*;
//!
//! let square = Taylor::new([0.0, 0.0, 1.0])?.to_gegenbauer(Sphere::S1)?;
//! let spectrum = Spectrum::from_masses(Sphere::S1, square.coefficients())?;
//! assert_eq!(spectrum.eigenvalues(), [0.5, 0.0, 0.25]);
//! # Ok::<(), spherical_kernels::Error>(())
//! ```

mod bisection;
pub(crate) mod chebyshev;
mod checks;
pub(crate) mod convolution;
mod gauss;
pub(crate) mod gegenbauer;
pub(crate) mod quadrature;
pub(crate) mod rodrigues;
pub(crate) mod roots;
mod spectrum;
mod taylor;
pub(crate) mod wide;

pub use gauss::GaussRule;
pub use gegenbauer::Gegenbauer;
pub use spectrum::Spectrum;
pub(crate) use spectrum::multiplicities;
pub use taylor::Taylor;
