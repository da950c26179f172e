//! Kernels to and from the file.

use std::sync::Arc;

use super::schema::{self, Kernel as Stored};
use super::tensors::{Incoming, Outgoing};
use crate::error::{Result, in_range};
use crate::kernel::{Bias, Description, Smoothness};
use crate::sphere::Sphere;

const FIRST: &str = "first_layer";
const SECOND: &str = "second_layer";

pub(super) fn encode<'a>(kernel: &'a Description, tensors: &mut Outgoing<'a>) -> Stored {
    macro_rules! biased {
        ($name:ident, $sphere:ident, $bias:ident $(, $tensor:ident = $weights:ident)*) => {{
            $(tensors.put($tensor, $weights.view());)*
            Stored::$name { ambient_dim: $sphere.ambient_dim(), bias: encode_bias(*$bias, *$sphere) }
        }};
    }
    match kernel {
        Description::RandomFeature { sphere, bias } => biased!(RandomFeature, sphere, bias),
        Description::TwoLayer { sphere, bias } => biased!(TwoLayer, sphere, bias),
        Description::ThreeLayer { sphere, bias } => biased!(ThreeLayer, sphere, bias),
        Description::Needlet { sphere, frequency, weights } => Stored::Needlet {
            ambient_dim: sphere.ambient_dim(),
            frequency: *frequency,
            window: weights.clone(),
        },
        Description::Spectral { sphere, masses } => {
            Stored::Spectral { ambient_dim: sphere.ambient_dim(), masses: masses.clone() }
        }
        &Description::DeepNtk { sphere, depth, w_std, b_std } => {
            Stored::DeepNtk { ambient_dim: sphere.ambient_dim(), depth, w_std, b_std }
        }
        &Description::DeepNngp { sphere, depth, w_std, b_std } => {
            Stored::DeepNngp { ambient_dim: sphere.ambient_dim(), depth, w_std, b_std }
        }
        &Description::Gaussian { sphere, range } => {
            Stored::Gaussian { ambient_dim: sphere.ambient_dim(), range }
        }
        &Description::Polynomial { sphere, degree, offset } => {
            Stored::Polynomial { ambient_dim: sphere.ambient_dim(), degree, offset }
        }
        &Description::AbelPoisson { sphere, h } => {
            Stored::AbelPoisson { ambient_dim: sphere.ambient_dim(), h }
        }
        &Description::Heat { sphere, time } => {
            Stored::Heat { ambient_dim: sphere.ambient_dim(), time }
        }
        &Description::SpectralMatern { sphere, nu, range } => {
            Stored::SpectralMatern { ambient_dim: sphere.ambient_dim(), nu, range }
        }
        &Description::Matern { sphere, smoothness, range } => {
            Stored::Matern { ambient_dim: sphere.ambient_dim(), nu: smoothness.nu(), range }
        }
        Description::Sum { left, right } => {
            Stored::Sum { left: encode(left, tensors).into(), right: encode(right, tensors).into() }
        }
        Description::Product { left, right } => Stored::Product {
            left: encode(left, tensors).into(),
            right: encode(right, tensors).into(),
        },
        Description::Scaled { kernel, factor } => {
            Stored::Scaled { kernel: encode(kernel, tensors).into(), factor: *factor }
        }
        Description::ReluFeatures { sphere, bias, first } => {
            biased!(ReluFeatures, sphere, bias, FIRST = first)
        }
        Description::TwoLayerFeatures { sphere, bias, first } => {
            biased!(TwoLayerFeatures, sphere, bias, FIRST = first)
        }
        Description::ThreeLayerFeatures { sphere, bias, first, second } => {
            biased!(ThreeLayerFeatures, sphere, bias, FIRST = first, SECOND = second)
        }
        Description::MixedFeatures { sphere, bias, first } => {
            biased!(MixedFeatures, sphere, bias, FIRST = first)
        }
    }
}

/// The description that `kernel` and its `tensors` stand for. Building it checks the values.
pub(super) fn decode(kernel: Stored, tensors: &mut Incoming) -> Result<Description> {
    let on = Sphere::in_ambient;
    macro_rules! biased {
        ($name:ident, $dim:ident, $bias:ident $(, $weights:ident = $tensor:ident)*) => {
            Description::$name {
                sphere: on($dim)?,
                bias: decode_bias($bias)?,
                $($weights: Arc::new(tensors.take($tensor)?),)*
            }
        };
    }
    let mut part = |part: Box<Stored>| decode(*part, tensors).map(Box::new);
    Ok(match kernel {
        Stored::RandomFeature { ambient_dim, bias } => biased!(RandomFeature, ambient_dim, bias),
        Stored::TwoLayer { ambient_dim, bias } => biased!(TwoLayer, ambient_dim, bias),
        Stored::ThreeLayer { ambient_dim, bias } => biased!(ThreeLayer, ambient_dim, bias),
        Stored::Needlet { ambient_dim, frequency, window } => {
            Description::Needlet { sphere: on(ambient_dim)?, frequency, weights: window }
        }
        Stored::Spectral { ambient_dim, masses } => {
            Description::Spectral { sphere: on(ambient_dim)?, masses }
        }
        Stored::DeepNtk { ambient_dim, depth, w_std, b_std } => {
            Description::DeepNtk { sphere: on(ambient_dim)?, depth, w_std, b_std }
        }
        Stored::DeepNngp { ambient_dim, depth, w_std, b_std } => {
            Description::DeepNngp { sphere: on(ambient_dim)?, depth, w_std, b_std }
        }
        Stored::Gaussian { ambient_dim, range } => {
            Description::Gaussian { sphere: on(ambient_dim)?, range }
        }
        Stored::Polynomial { ambient_dim, degree, offset } => {
            Description::Polynomial { sphere: on(ambient_dim)?, degree, offset }
        }
        Stored::AbelPoisson { ambient_dim, h } => {
            Description::AbelPoisson { sphere: on(ambient_dim)?, h }
        }
        Stored::Heat { ambient_dim, time } => Description::Heat { sphere: on(ambient_dim)?, time },
        Stored::SpectralMatern { ambient_dim, nu, range } => {
            Description::SpectralMatern { sphere: on(ambient_dim)?, nu, range }
        }
        Stored::Matern { ambient_dim, nu, range } => {
            in_range("nu", nu, [0.5, 1.5, 2.5].contains(&nu), "{0.5, 1.5, 2.5}")?;
            let all = [Smoothness::Half, Smoothness::ThreeHalves, Smoothness::FiveHalves];
            Description::Matern { sphere: on(ambient_dim)?, smoothness: all[nu as usize], range }
        }
        Stored::Sum { left, right } => Description::Sum { left: part(left)?, right: part(right)? },
        Stored::Product { left, right } => {
            Description::Product { left: part(left)?, right: part(right)? }
        }
        Stored::Scaled { kernel, factor } => Description::Scaled { kernel: part(kernel)?, factor },
        Stored::ReluFeatures { ambient_dim, bias } => {
            biased!(ReluFeatures, ambient_dim, bias, first = FIRST)
        }
        Stored::TwoLayerFeatures { ambient_dim, bias } => {
            biased!(TwoLayerFeatures, ambient_dim, bias, first = FIRST)
        }
        Stored::ThreeLayerFeatures { ambient_dim, bias } => {
            biased!(ThreeLayerFeatures, ambient_dim, bias, first = FIRST, second = SECOND)
        }
        Stored::MixedFeatures { ambient_dim, bias } => {
            biased!(MixedFeatures, ambient_dim, bias, first = FIRST)
        }
    })
}

fn encode_bias(bias: Bias, sphere: Sphere) -> schema::Bias {
    match bias {
        Bias::NONE => schema::Bias::None,
        Bias::NORMAL => schema::Bias::Normal,
        Bias::BALANCED => schema::Bias::Balanced,
        _ => schema::Bias::Number(bias.on(sphere)),
    }
}

fn decode_bias(bias: schema::Bias) -> Result<Bias> {
    match bias {
        schema::Bias::None => Ok(Bias::NONE),
        schema::Bias::Normal => Ok(Bias::NORMAL),
        schema::Bias::Balanced => Ok(Bias::BALANCED),
        schema::Bias::Number(b) => Bias::new(b),
    }
}
