//! From plain data back to a zonal kernel.

use std::sync::Arc;

use super::{
    AbelPoisson, Combined, Deep, Description, Gaussian, Matern, Needlet, Polynomial, RandomFeature,
    Spectral, ThreeLayer, TwoLayer, Zonal,
};
use crate::error::{Error, Result, count_in, same_length};
use crate::expansion::Spectrum;

impl Description {
    /// The zonal kernel that has this description, through its constructor's checks. Its values
    /// are bit for bit those of the original. A finite network is [`Error::Unsupported`].
    pub(crate) fn build_zonal(&self) -> Result<Arc<dyn Zonal>> {
        self.build_nested(0)
    }

    fn build_nested(&self, level: usize) -> Result<Arc<dyn Zonal>> {
        Combined::check_operations(level)?;
        let part = |part: &Self| part.build_nested(level + 1);
        Ok(match *self {
            Self::RandomFeature { sphere, bias } => {
                Arc::new(RandomFeature::new(sphere).with_bias(bias))
            }
            Self::TwoLayer { sphere, bias } => Arc::new(TwoLayer::new(sphere).with_bias(bias)),
            Self::ThreeLayer { sphere, bias } => Arc::new(ThreeLayer::new(sphere).with_bias(bias)),
            Self::Needlet { sphere, frequency, ref weights } => {
                count_in("the frequency", frequency, 1, Needlet::MAX_FREQUENCY)?;
                same_length("weights of the window", 2 * frequency, weights.len())?;
                let degree = |s: f64| (s * frequency as f64).round() as usize;
                let window = |s| weights.get(degree(s)).copied().unwrap_or(0.0);
                Arc::new(Needlet::with_window(sphere, frequency, window)?)
            }
            Self::Spectral { sphere, ref masses } => {
                Arc::new(Spectral::new(Spectrum::from_masses(sphere, masses)?)?)
            }
            Self::DeepNtk { sphere, depth, w_std, b_std } => {
                Arc::new(Deep::ntk(sphere, depth)?.with_scales(w_std, b_std)?)
            }
            Self::DeepNngp { sphere, depth, w_std, b_std } => {
                Arc::new(Deep::nngp(sphere, depth)?.with_scales(w_std, b_std)?)
            }
            Self::Matern { sphere, smoothness, range } => {
                Arc::new(Matern::new(sphere, smoothness, range)?)
            }
            Self::Gaussian { sphere, range } => Arc::new(Gaussian::new(sphere, range)?),
            Self::Polynomial { sphere, degree, offset } => {
                Arc::new(Polynomial::new(sphere, degree, offset)?)
            }
            Self::AbelPoisson { sphere, h } => Arc::new(AbelPoisson::new(sphere, h)?),
            Self::Heat { sphere, time } => Arc::new(Spectral::heat(sphere, time)?),
            Self::SpectralMatern { sphere, nu, range } => {
                Arc::new(Spectral::matern(sphere, nu, range)?)
            }
            Self::Sum { ref left, ref right } => Arc::new(part(left)?.plus(part(right)?)?),
            Self::Product { ref left, ref right } => Arc::new(part(left)?.times(part(right)?)?),
            Self::Scaled { ref kernel, factor } => Arc::new(part(kernel)?.scaled(factor)?),
            Self::ReluFeatures { .. }
            | Self::TwoLayerFeatures { .. }
            | Self::ThreeLayerFeatures { .. }
            | Self::MixedFeatures { .. } => {
                return Err(Error::Unsupported {
                    what: "a finite network is not a function of the angle",
                    remedy: "use it alone, or use its limit of infinite width",
                });
            }
        })
    }
}
