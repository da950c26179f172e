//! Theory as numbers: error bounds, learnable sets, rates and learning curves.
//!
//! | Question | Type | Source |
//! |---|---|---|
//! | How far can a finite three-layer network be from the truth? | [`Theorem3`] | NTK paper, Theorem 3 |
//! | Is `f = E_z[K(x · z) g(z)]` for some `g`, and how large is `g`? | [`LearnableSet`] | NTK paper, Definition 1 |
//! | How large and how smooth is `f`? | [`RidgePolynomial`] | needlet paper, the class `W_r` |
//! | Which frequency and penalty suit `m` samples? | [`NeedletRate`] | needlet paper, Theorems 3.1 and 4.1 |
//! | What test error will `n` samples give? | [`LearningCurve`] | Canatar, Bordelon and Pehlevan (2021) |
//!
//! ```
//! use spherical_kernels::prelude::*;
//!
//! let (sphere, cube) = (Sphere::S2, Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?);
//! let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &cube)?;
//!
//! // Two layers without bias miss x₁³, and three layers reach it.
//! let two = LearnableSet::new(TwoLayer::new(sphere).spectrum(3)?);
//! assert_eq!(two.unlearnable_degrees(&f)?, [3]);
//! let g = LearnableSet::new(ThreeLayer::new(sphere).spectrum(3)?).density(&f)?;
//!
//! // The L² norm is at least the L¹ norm, so it may stand in for it.
//! let bound = Theorem3::new(sphere, 200, 10.0)?.bound(g.sup_bound(), g.norm(), 0.0)?;
//! assert_eq!(bound.total(), bound.sampling);
//! # Ok::<(), spherical_kernels::Error>(())
//! ```

mod bound;
mod curve;
mod learnable;
mod norms;
mod polynomial;
mod rate;

pub use bound::{BoundTerms, Condition1, Theorem3};
pub use curve::LearningCurve;
pub use learnable::LearnableSet;
pub use polynomial::RidgePolynomial;
pub use rate::NeedletRate;
