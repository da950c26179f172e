//! Built-in kernels as plain data.

use std::fmt;
use std::sync::Arc;

use ndarray::Array2;

use super::{Bias, Smoothness};
use crate::sphere::Sphere;

/// All that defines a built-in kernel, from [`Kernel::describe`](super::Kernel::describe).
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let description = TwoLayer::new(Sphere::S2).with_bias(Bias::NORMAL).describe().unwrap();
/// assert_eq!(description, Description::TwoLayer { sphere: Sphere::S2, bias: Bias::NORMAL });
/// assert_eq!(description.to_string(), "two-layer, bias normal");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the arguments of each kernel's constructor")]
pub enum Description {
    /// A [`RandomFeature`](super::RandomFeature) kernel.
    RandomFeature { sphere: Sphere, bias: Bias },
    /// A [`TwoLayer`](super::TwoLayer) kernel.
    TwoLayer { sphere: Sphere, bias: Bias },
    /// A [`ThreeLayer`](super::ThreeLayer) kernel.
    ThreeLayer { sphere: Sphere, bias: Bias },
    /// A [`Needlet`](super::Needlet) kernel, with its window's value at each degree below
    /// twice the frequency.
    Needlet { sphere: Sphere, frequency: usize, weights: Vec<f64> },
    /// A [`Spectral`](super::Spectral) kernel, with the coefficient of each `P_l`.
    Spectral { sphere: Sphere, masses: Vec<f64> },
    /// A [`Deep::ntk`](super::Deep::ntk) kernel.
    DeepNtk { sphere: Sphere, depth: usize, w_std: f64, b_std: f64 },
    /// A [`Deep::nngp`](super::Deep::nngp) kernel.
    DeepNngp { sphere: Sphere, depth: usize, w_std: f64, b_std: f64 },
    /// A [`Matern`](super::Matern) kernel.
    Matern { sphere: Sphere, smoothness: Smoothness, range: f64 },
    /// A [`Gaussian`](super::Gaussian) kernel.
    Gaussian { sphere: Sphere, range: f64 },
    /// A [`Polynomial`](super::Polynomial) kernel.
    Polynomial { sphere: Sphere, degree: usize, offset: f64 },
    /// An [`AbelPoisson`](super::AbelPoisson) kernel.
    AbelPoisson { sphere: Sphere, h: f64 },
    /// A [`Spectral::heat`](super::Spectral::heat) kernel.
    Heat { sphere: Sphere, time: f64 },
    /// A [`Spectral::matern`](super::Spectral::matern) kernel.
    SpectralMatern { sphere: Sphere, nu: f64, range: f64 },
    /// A sum, from [`plus`](super::Zonal::plus).
    Sum { left: Box<Description>, right: Box<Description> },
    /// A product, from [`times`](super::Zonal::times).
    Product { left: Box<Description>, right: Box<Description> },
    /// A multiple, from [`scaled`](super::Zonal::scaled).
    Scaled { kernel: Box<Description>, factor: f64 },
    /// A [`ReluFeatures`](crate::ReluFeatures) network, whose weights it shares.
    ReluFeatures { sphere: Sphere, bias: Bias, first: Arc<Array2<f64>> },
    /// A [`TwoLayerFeatures`](crate::TwoLayerFeatures) network, whose weights it shares.
    TwoLayerFeatures { sphere: Sphere, bias: Bias, first: Arc<Array2<f64>> },
    /// A [`ThreeLayerFeatures`](crate::ThreeLayerFeatures) network, whose weights it shares.
    ThreeLayerFeatures {
        sphere: Sphere,
        bias: Bias,
        first: Arc<Array2<f64>>,
        second: Arc<Array2<f64>>,
    },
    /// A [`MixedFeatures`](crate::MixedFeatures) network, whose weights it shares.
    MixedFeatures { sphere: Sphere, bias: Bias, first: Arc<Array2<f64>> },
}

/// A parameter to four digits, since a search leaves sixteen.
fn short(value: &f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(*value)
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, bias) = match self {
            Self::RandomFeature { bias, .. } => ("random-feature".to_owned(), bias),
            Self::TwoLayer { bias, .. } => ("two-layer".to_owned(), bias),
            Self::ThreeLayer { bias, .. } => ("three-layer".to_owned(), bias),
            Self::ReluFeatures { bias, first, .. } => {
                (format!("random-feature, width {}", first.nrows()), bias)
            }
            Self::TwoLayerFeatures { bias, first, .. } => {
                (format!("two-layer, width {}", first.nrows()), bias)
            }
            Self::ThreeLayerFeatures { bias, first, second, .. } => {
                (format!("three-layer, widths {} and {}", first.nrows(), second.nrows()), bias)
            }
            Self::MixedFeatures { bias, first, .. } => {
                (format!("three-layer, widths {} and infinity", first.nrows()), bias)
            }
            Self::Spectral { masses, .. } => {
                return write!(f, "spectral, degree {}", masses.len().saturating_sub(1));
            }
            Self::DeepNtk { depth, w_std, b_std, .. }
            | Self::DeepNngp { depth, w_std, b_std, .. } => {
                let kind = if matches!(self, Self::DeepNtk { .. }) { "NTK" } else { "NNGP" };
                write!(f, "deep {kind}, depth {depth}")?;
                if (*w_std, *b_std) != (1.0, 0.0) {
                    write!(f, ", w_std {}, b_std {}", short(w_std), short(b_std))?;
                }
                return Ok(());
            }
            Self::Matern { smoothness, range, .. } => {
                return write!(f, "Matern {smoothness}, range {}", short(range));
            }
            Self::Gaussian { range, .. } => return write!(f, "Gaussian, range {}", short(range)),
            Self::Polynomial { degree, offset, .. } => {
                return write!(f, "polynomial, degree {degree}, offset {}", short(offset));
            }
            Self::AbelPoisson { h, .. } => return write!(f, "Abel-Poisson, h {h}"),
            Self::Heat { time, .. } => return write!(f, "heat, time {}", short(time)),
            Self::SpectralMatern { nu, range, .. } => {
                return write!(f, "spectral Matern {}, range {}", short(nu), short(range));
            }
            Self::Sum { left, right } => return write!(f, "({left}) + ({right})"),
            Self::Product { left, right } => return write!(f, "({left}) * ({right})"),
            Self::Scaled { kernel, factor } => return write!(f, "{} * ({kernel})", short(factor)),
            Self::Needlet { frequency, .. } => return write!(f, "needlet, frequency {frequency}"),
        };
        if *bias == Bias::NONE { f.write_str(&name) } else { write!(f, "{name}, bias {bias}") }
    }
}
