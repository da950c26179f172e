//! Exact, fast kernel methods on spheres: neural tangent kernels and needlets.
//!
//! ```
//! use spherical_kernels::prelude::*;
//!
//! let sites = Points::fibonacci(500)?;
//! let heights = sites.view().column(2).mapv(f64::exp);
//! let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&sites, &heights)?;
//!
//! let place = Points::from_lat_lon_degrees(&[30.0], &[10.0])?;
//! assert!((model.predict(&place)?[0] - 0.5_f64.exp()).abs() < 1e-3);
//! # Ok::<(), spherical_kernels::Error>(())
//! ```
//!
//! Start from [`sphere`] for points, [`kernel`] for kernels and [`solve`] for fits.
//! [`theory`] has the papers' bounds and learnable sets.
//!
//! # Conventions
//! - Rows are points. Input is any `ndarray` layout of any float type, and results are `f64`.
//! - `d` is the ambient dimension: the sphere is Sᵈ⁻¹ in ℝᵈ. Functions take a [`Sphere`].
//! - Bad input gives an [`Error`], never a panic.
//! - Work runs in the caller's rayon pool, and results do not depend on the number of threads.
//!
//! # The papers
//! - *The NTK paper:* Peizhong Ju, Xiaojun Lin and Ness B. Shroff, "On the Generalization Power of
//!   the Overfitted Three-Layer Neural Tangent Kernel Model", arXiv:2206.02047.
//! - *The needlet paper:* Shaobo Lin, "Nonparametric regression using needlet kernels for spherical
//!   data", arXiv:1502.04168.

pub mod cubature;
mod error;
pub mod expansion;
pub mod features;
mod gram;
pub mod harmonics;
pub mod kernel;
mod linalg;
mod memory;
mod neighbours;
mod parallel;
mod product;
pub mod solve;
pub mod sphere;
#[cfg(feature = "serde")]
mod store;
pub mod theory;
mod values;

pub use error::{Error, Result};
pub use ndarray;
pub use num_complex;
pub use num_traits;
pub use prelude::*;
pub use rand;
pub use values::Values;

/// The names that most programs need, traits included.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// assert_eq!(TwoLayer::new(Sphere::S2).at_cosine(1.0), Ok(0.5));
/// ```
pub mod prelude {
    pub use crate::cubature::*;
    pub use crate::expansion::*;
    pub use crate::features::*;
    pub use crate::harmonics::*;
    pub use crate::kernel::*;
    pub use crate::solve::*;
    pub use crate::sphere::*;
    pub use crate::theory::*;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/theory.md")]
struct TheoryGuide;

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../docs/globe.md")]
struct GlobeGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/embeddings.md")]
struct EmbeddingsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
struct Architecture;
