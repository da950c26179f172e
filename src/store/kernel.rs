//! Kernels to and from the file.

use std::sync::Arc;

use super::schema::{self, Kernel as Stored};
use super::tensors::{Incoming, Outgoing};
use crate::error::{Result, same_length};
use crate::expansion::Spectrum;
use crate::features::{MixedFeatures, ReluFeatures, ThreeLayerFeatures, TwoLayerFeatures};
use crate::kernel::{
    Bias, Description, Kernel, Needlet, RandomFeature, Spectral, ThreeLayer, TwoLayer,
};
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

/// Builds the kernel by its public constructor, with all of that one's checks.
pub(super) fn decode(kernel: Stored, tensors: &mut Incoming) -> Result<Arc<dyn Kernel>> {
    macro_rules! network {
        ($name:ident, $dim:ident, $bias:ident, $($tensor:ident),+) => {
            Arc::new($name::from_weights(
                Sphere::in_ambient($dim)?,
                decode_bias($bias)?,
                $(&tensors.take($tensor)?),+
            )?)
        };
    }
    Ok(match kernel {
        Stored::RandomFeature { ambient_dim, bias } => Arc::new(
            RandomFeature::new(Sphere::in_ambient(ambient_dim)?).with_bias(decode_bias(bias)?),
        ),
        Stored::TwoLayer { ambient_dim, bias } => {
            Arc::new(TwoLayer::new(Sphere::in_ambient(ambient_dim)?).with_bias(decode_bias(bias)?))
        }
        Stored::ThreeLayer { ambient_dim, bias } => Arc::new(
            ThreeLayer::new(Sphere::in_ambient(ambient_dim)?).with_bias(decode_bias(bias)?),
        ),
        Stored::Needlet { ambient_dim, frequency, window } => {
            same_length("values of the window", frequency.saturating_mul(2), window.len())?;
            let at = |s: f64| {
                window.get((s * frequency as f64).round() as usize).copied().unwrap_or(0.0)
            };
            Arc::new(Needlet::with_window(Sphere::in_ambient(ambient_dim)?, frequency, at)?)
        }
        Stored::Spectral { ambient_dim, masses } => Arc::new(Spectral::new(
            Spectrum::from_masses(Sphere::in_ambient(ambient_dim)?, masses)?,
        )?),
        Stored::ReluFeatures { ambient_dim, bias } => {
            network!(ReluFeatures, ambient_dim, bias, FIRST)
        }
        Stored::TwoLayerFeatures { ambient_dim, bias } => {
            network!(TwoLayerFeatures, ambient_dim, bias, FIRST)
        }
        Stored::ThreeLayerFeatures { ambient_dim, bias } => {
            network!(ThreeLayerFeatures, ambient_dim, bias, FIRST, SECOND)
        }
        Stored::MixedFeatures { ambient_dim, bias } => {
            network!(MixedFeatures, ambient_dim, bias, FIRST)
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
