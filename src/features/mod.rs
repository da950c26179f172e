//! ReLU networks of finite width, as kernels.
//!
//! With `h(x) = max(V x, 0)`, Eq. (1) of the NTK paper:
//!
//! | Network | Features of `x` | Limit |
//! |---|---|---|
//! | [`ReluFeatures`] | `h(x)` | [`RandomFeature`] |
//! | [`TwoLayerFeatures`] | a block `x · 1{Vₖ · x > 0}` for each unit `k` | [`TwoLayer`] |
//! | [`ThreeLayerFeatures`] | a block `h(x) · 1{Wₖ · h(x) > 0}` for each unit `k`, Eq. (2) | [`ThreeLayer`] |
//! | [`MixedFeatures`] | the same, with infinitely many blocks | [`ThreeLayer`] |
//!
//! Each is a [`Kernel`]: the inner product of the features over the product of the widths. So the
//! estimators fit them as they fit the limits, and a ridge means the same at every width. Narrow
//! networks have singular Gram matrices; the fit is then the pseudo-inverse solution, and its
//! report gives the rank. Clones share the weights.
//!
//! # Accuracy
//! Results are those of `f64`. A unit whose input is within rounding of 0 can count as active
//! or not, but counts the same way in every method, whatever the other points. A product with the
//! kernel goes through the weight change when that is cheaper, so a prediction can depend on how
//! many are asked for at once, by up to `10⁻¹⁶ K(x, x) Σ |aᵢ|`.
//!
//! A fit works with the Gram matrix `H Hᵀ`, so its relative error grows as `10⁻¹⁶ cond(H)²`, and
//! singular values of `H` below some 10⁻⁶ of the largest count as 0. Random features on the circle
//! reach that at a few hundred units; the report's rank and condition number show it. A prediction
//! carries a rounding error of up to `ε Σ |aᵢ|` times the kernel's size. That shows when a narrow
//! network interpolates noise: at widths of 20 and 200 points on S², `Σ |aᵢ|` can reach 10¹³.
//!
//! ```
//! use spherical_kernels::{prelude::*, rand::{SeedableRng, rngs::ChaCha8Rng}};
//!
//! let network = ThreeLayerFeatures::sample(Sphere::S2, 200, 1000, &mut ChaCha8Rng::seed_from_u64(0))?;
//! let x = Points::fibonacci(300)?;
//! let model = MinNorm::new(network).fit(&x, &x.view().column(2))?;
//! let guess = model.predict(&Points::from_lat_lon_degrees(&[30.0], &[45.0])?)?;
//! approx::assert_abs_diff_eq!(guess[0], 0.5, epsilon = 0.02);
//! # Ok::<(), spherical_kernels::Error>(())
//! ```

mod build;
mod change;
#[macro_use]
mod common;
mod layer;
mod mixed;
mod network;
mod signs;
mod sparse;
mod tile;
mod tree;

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayRef, ArrayView2, Ix2};
use num_traits::Float;
use rand::Rng;

use crate::error::Result;
use crate::kernel::{Bias, Description, Kernel, RandomFeature, ThreeLayer, TwoLayer};
use crate::sphere::{Points, Sphere};
use crate::values::Values;
use layer::{Layer, Weights};
use mixed::Mixed;
use network::Network;

/// `h(x) · h(z) / p`: a network of `p` hidden units whose output weights are trained.
///
#[doc = example!(ReluFeatures, 20)]
#[doc = shows!("assert_eq!(network.design(&x)?, network.hidden(&x)?);")]
#[derive(Clone)]
pub struct ReluFeatures(Arc<Network>);

/// `x · z` times the share of units that are active at both points: the tangent kernel of
/// `Σₖ max(Vₖ · x, 0)` in the weights `V`.
///
#[doc = example!(TwoLayerFeatures, 2000)]
#[doc = shows!("approx::assert_abs_diff_eq!(network.gram(&x)?[[0, 0]], 0.5, epsilon = 0.05);")]
#[derive(Clone)]
pub struct TwoLayerFeatures(Arc<Network>);

/// `h(x) · h(z) / p₁` times the share of second-layer units that are active at both points: the
/// tangent kernel of `Σₖ max(Wₖ · h(x), 0)` in the weights `W`.
///
#[doc = example!(ThreeLayerFeatures, 500, 500)]
#[doc = shows!("approx::assert_abs_diff_eq!(network.gram(&x)?[[0, 0]], 1.0 / 12.0, epsilon = 0.03);")]
#[derive(Clone)]
pub struct ThreeLayerFeatures(Arc<Network>);

/// `h(x) · h(z) (π − θ) / (2π p₁)`, where `θ` is the angle between `h(x)` and `h(z)`: the limit of
/// [`ThreeLayerFeatures`] as the second layer alone widens. It has no design matrix.
///
#[doc = example!(MixedFeatures, 20)]
/// let h = network.hidden(&x)?;
#[doc = shows!("approx::assert_relative_eq!(network.gram(&x)?[[0, 0]], h.row(0).dot(&h.row(0)) / 40.0, epsilon = 1e-15);")]
#[derive(Clone)]
pub struct MixedFeatures(Arc<Mixed>);

network!(ReluFeatures(20) -> RandomFeature);
network!(TwoLayerFeatures(20) -> TwoLayer);
network!(ThreeLayerFeatures(20, 30) -> ThreeLayer);
network!(MixedFeatures(20) -> ThreeLayer);
one_layer!(ReluFeatures);
one_layer!(TwoLayerFeatures);
one_layer!(MixedFeatures);
explicit!(ReluFeatures(20) has 20 over 20);
explicit!(TwoLayerFeatures(20) has 60 over 20);
explicit!(ThreeLayerFeatures(20, 30) has 600 over 600);

impl ReluFeatures {
    fn new(first: Layer) -> Result<Self> {
        Ok(Self(Arc::new(Network { first, deep: true, gates: None })))
    }
}

impl TwoLayerFeatures {
    fn new(first: Layer) -> Result<Self> {
        Ok(Self(Arc::new(Network { gates: Some(Arc::clone(&first.weights)), first, deep: false })))
    }
}

impl MixedFeatures {
    fn new(first: Layer) -> Result<Self> {
        Mixed::new(first).map(Arc::new).map(Self)
    }
}

impl ThreeLayerFeatures {
    /// Draws uniform unit vectors as the `p1` rows of `V`, and then as the `p2` rows of `W`.
    ///
    /// # Errors
    /// Those of [`ReluFeatures::sample`].
    ///
    #[doc = example!(ThreeLayerFeatures, 20, 30)]
    #[doc = shows!("assert_eq!(network.gram(&x)?.dim(), (3, 3));")]
    pub fn sample(
        sphere: Sphere,
        p1: usize,
        p2: usize,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<Self> {
        Self::sample_biased(sphere, Bias::NONE, p1, p2, rng)
    }

    /// As [`sample`](Self::sample), with a bias: the rows of `V` lie on the lifted sphere.
    ///
    /// # Errors
    /// Those of [`ReluFeatures::sample`].
    ///
    #[doc = example!(ThreeLayerFeatures, 20, 30)]
    /// let biased = ThreeLayerFeatures::sample_biased(Sphere::S2, Bias::NORMAL, 20, 30, &mut rng)?;
    #[doc = shows!("assert_eq!(biased.first_layer().ncols(), network.first_layer().ncols() + 1);")]
    pub fn sample_biased(
        sphere: Sphere,
        bias: Bias,
        p1: usize,
        p2: usize,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<Self> {
        layer::check_size(p2, p1)?;
        let first = layer::draw(p1, bias.lifted_dim(sphere), rng)?;
        Self::new(sphere, bias, first, layer::draw(p2, p1, rng)?)
    }

    /// Takes `V` as [`ReluFeatures::from_weights`] does, and `W` with a row for each unit of the
    /// second layer and a column for each unit of the first.
    ///
    /// # Errors
    /// Those of [`ReluFeatures::from_weights`], for either layer.
    ///
    #[doc = example!(ThreeLayerFeatures, 20, 30)]
    /// let (v, w) = (network.first_layer(), network.second_layer());
    #[doc = shows!("assert_eq!(ThreeLayerFeatures::from_weights(Sphere::S2, Bias::NONE, &v, &w)?, network);")]
    pub fn from_weights<A: Float, B: Float>(
        sphere: Sphere,
        bias: Bias,
        first: &ArrayRef<A, Ix2>,
        second: &ArrayRef<B, Ix2>,
    ) -> Result<Self> {
        let first = layer::copy(first, bias.lifted_dim(sphere))?;
        let second = layer::copy(second, first.nrows())?;
        Self::new(sphere, bias, first, second)
    }

    /// The weights `W`, with a row for each unit of the second layer.
    ///
    #[doc = example!(ThreeLayerFeatures, 20, 30)]
    #[doc = shows!("assert_eq!(network.second_layer().dim(), (30, 20));")]
    pub fn second_layer(&self) -> ArrayView2<'_, f64> {
        self.second().view()
    }

    /// The pseudo ground truth `∫ K(x, z) g(z) dμ(z)`, Eq. (19), at each of `x`, where `K` is this
    /// network's kernel. The integral is a quadrature: `weighted` holds `g` at each of the `nodes`
    /// times that node's weight. The weights of `μ`, a probability measure, sum to 1.
    ///
    /// # Errors
    /// Those of [`Kernel::apply`].
    ///
    #[doc = example!(ThreeLayerFeatures, 500, 500)]
    /// // g = 1, by a rule of equal weights.
    /// let f = network.pseudo_ground_truth(&Points::fibonacci(400)?, &[1.0 / 400.0; 400], &x)?;
    /// let limit = network.limit().apply(&x, &Points::fibonacci(400)?, &[1.0 / 400.0; 400])?;
    #[doc = shows!("approx::assert_relative_eq!(f[0], limit[0], max_relative = 0.3);")]
    pub fn pseudo_ground_truth<V: Values + ?Sized>(
        &self,
        nodes: &Points,
        weighted: &V,
        x: &Points,
    ) -> Result<V::Like> {
        self.apply(x, nodes, weighted)
    }

    fn new(sphere: Sphere, bias: Bias, first: Weights, second: Weights) -> Result<Self> {
        let first = Layer::new(sphere, bias, first)?;
        Ok(Self(Arc::new(Network { first, deep: true, gates: Some(second) })))
    }

    fn second(&self) -> &Weights {
        self.0.gates.as_ref().expect("the second layer is the gates")
    }

    fn description(&self) -> Description {
        let (first, second) = (Arc::clone(&self.0.first.weights), Arc::clone(self.second()));
        Description::ThreeLayerFeatures { sphere: self.sphere(), bias: self.bias(), first, second }
    }
}
