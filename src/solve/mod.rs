//! Estimators: from points and targets to a [`Model`].
//!
//! For `m` rows `(xᵢ, yᵢ)` and the Gram matrix `Aᵢⱼ = K(xᵢ, xⱼ)`, a fit is the function
//! `f(x) = Σ aᵢ K(xᵢ, x)`. [`Ridge`] solves `(A + m λ I) a = y`, and [`MinNorm`] is its limit at
//! `λ = 0`. [`Lasso`] and [`Bridge`] penalise the coefficients, and keep only the centres in use.
//!
//! Rows within 10⁻¹⁴ of each other are merged into one weighted site, which leaves the fit as it
//! is. A singular Gram matrix gives the least-squares fit of least norm. Nothing but `m λ` is ever
//! added to the diagonal, and the model's [`Report`] says how the fit was found.
//!
//! ```
//! use spherical_kernels::prelude::*;
//!
//! let sites = Points::from_lat_lon_degrees(&[10.0, 10.0, -30.0], &[20.0, 20.0, 100.0])?;
//! let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&sites, &[1.0, 3.0, 5.0])?;
//! approx::assert_abs_diff_eq!(model.predict(&sites)?[0], 2.0, epsilon = 1e-12);
//! assert_eq!(model.report().rank, Some(2));
//! # Ok::<(), spherical_kernels::Error>(())
//! ```
//!
//! # Options
//! [`MinNorm`], [`Ridge`], [`GradientFlow`], [`Lasso`], [`Bridge`] and [`Tuned`] have the same
//! options, and a tuned estimator passes them to the one that it tunes. An option that does not
//! apply is never ignored: `fit` gives [`Error::Unsupported`](crate::Error::Unsupported).
//!
//! | Option | Minimum norm, ridge | Gradient flow | Lasso, bridge |
//! |---|---|---|---|
//! | `intercept`, `weights`, `clip`, `progress`, `memory_budget` | yes | yes | yes |
//! | `method` | yes | dense, iterative, split | no |
//! | `preconditioner`, `centres`, `random_centres` | yes | no | no |
//! | `tolerance`, `max_iterations` | no | no | yes |

mod centres;
mod classes;
mod dense;
mod estimators;
mod fit;
mod flow;
mod harmonic;
mod inspect;
mod iterative;
mod low_rank;
mod model;
mod options;
mod posterior;
mod problem;
mod progress;
mod report;
mod rows;
mod sparse;
mod tune;

pub use classes::{Classes, Classifier};
pub use estimators::{MinNorm, Ridge};
pub use flow::GradientFlow;
#[cfg(feature = "serde")]
pub(crate) use model::Body;
pub use model::Model;
pub use posterior::Deviations;
pub(crate) use posterior::Evidence;
pub use progress::{Progress, Stage};
pub use report::{Method, Preconditioner, Report};
pub use sparse::{Bridge, Lasso};
pub use tune::{Candidate, Tuned, Tuning, Validation};
