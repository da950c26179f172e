//! The JSON record of format 1.
//!
//! Files outlive releases: no name or meaning here may change. Whatever an older release could not
//! read needs a higher [`FORMAT`], and the older forms must still open.

use serde::{Deserialize, Serialize};

/// The format that is written, and the latest that is read.
pub(super) const FORMAT: u64 = 1;

/// What the records of all formats share.
#[derive(Deserialize)]
pub(super) struct Version {
    pub format: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    pub format: u64,
    pub kernel: Kernel,
    pub clip: Option<Real>,
    pub columns: Option<Vec<String>>,
    pub classes: Option<Vec<String>>,
    pub target: Option<String>,
    pub report: Report,
    pub data: Option<Data>,
}

/// Present if the tensors `data.*` are.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Data {
    pub intercept: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Kernel {
    RandomFeature { ambient_dim: usize, bias: Bias },
    TwoLayer { ambient_dim: usize, bias: Bias },
    ThreeLayer { ambient_dim: usize, bias: Bias },
    Needlet { ambient_dim: usize, frequency: usize, window: Vec<f64> },
    Spectral { ambient_dim: usize, masses: Vec<f64> },
    DeepNtk { ambient_dim: usize, depth: usize, w_std: f64, b_std: f64 },
    DeepNngp { ambient_dim: usize, depth: usize, w_std: f64, b_std: f64 },
    Gaussian { ambient_dim: usize, range: f64 },
    Polynomial { ambient_dim: usize, degree: usize, offset: f64 },
    AbelPoisson { ambient_dim: usize, h: f64 },
    Heat { ambient_dim: usize, time: f64 },
    SpectralMatern { ambient_dim: usize, nu: f64, range: f64 },
    Matern { ambient_dim: usize, nu: f64, range: f64 },
    Sum { left: Box<Kernel>, right: Box<Kernel> },
    Product { left: Box<Kernel>, right: Box<Kernel> },
    Scaled { kernel: Box<Kernel>, factor: f64 },
    ReluFeatures { ambient_dim: usize, bias: Bias },
    TwoLayerFeatures { ambient_dim: usize, bias: Bias },
    ThreeLayerFeatures { ambient_dim: usize, bias: Bias },
    MixedFeatures { ambient_dim: usize, bias: Bias },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Bias {
    None,
    Normal,
    Balanced,
    #[serde(untagged)]
    Number(f64),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Report {
    pub method: Method,
    pub rank: Option<usize>,
    pub lambda: f64,
    pub residual: Real,
    pub condition: Option<Real>,
    pub sites: usize,
    pub iterations: Option<usize>,
    pub duality_gap: Option<Real>,
    pub local_minimum: bool,
    pub approximate: bool,
    pub tuning: Option<Tuning>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tuning {
    pub curve: Vec<Candidate>,
    pub chosen: usize,
    pub exact: bool,
    pub guarded: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Candidate {
    pub kernel: String,
    pub parameter: Option<Real>,
    pub lambda: f64,
    pub error: Real,
    pub rejected: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Method {
    Auto,
    Dense,
    LowRank,
    Harmonic,
    Iterative,
    Split,
    Nystrom,
}

/// Any `f64`. JSON has numbers only for the finite ones.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Real {
    #[serde(rename = "inf")]
    Infinity,
    #[serde(rename = "-inf")]
    NegativeInfinity,
    #[serde(rename = "nan")]
    Nan,
    #[serde(untagged)]
    Finite(f64),
}

impl From<f64> for Real {
    fn from(value: f64) -> Self {
        match value {
            f64::INFINITY => Self::Infinity,
            f64::NEG_INFINITY => Self::NegativeInfinity,
            _ if value.is_nan() => Self::Nan,
            _ => Self::Finite(value),
        }
    }
}

impl From<Real> for f64 {
    fn from(value: Real) -> Self {
        match value {
            Real::Infinity => Self::INFINITY,
            Real::NegativeInfinity => Self::NEG_INFINITY,
            Real::Nan => Self::NAN,
            Real::Finite(value) => value,
        }
    }
}
