//! From plain data back to any built-in kernel, finite networks included.

use std::sync::Arc;

use super::{MixedFeatures, ReluFeatures, ThreeLayerFeatures, TwoLayerFeatures};
use crate::error::Result;
use crate::kernel::{Description, Kernel};

impl Description {
    /// The kernel that has this description. Its values are bit for bit those of the original.
    ///
    /// # Errors
    /// Those of the kernel's constructor, and [`Unsupported`](crate::Error::Unsupported) for a
    /// finite network inside a sum, product or multiple.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let (kernel, x) = (Gaussian::new(Sphere::S2, 0.3)?, Points::fibonacci(10)?);
    /// assert_eq!(kernel.describe().unwrap().build()?.gram(&x)?, kernel.gram(&x)?);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn build(&self) -> Result<Arc<dyn Kernel>> {
        Ok(match self {
            Self::ReluFeatures { sphere, bias, first } => {
                Arc::new(ReluFeatures::from_weights(*sphere, *bias, &**first)?)
            }
            Self::TwoLayerFeatures { sphere, bias, first } => {
                Arc::new(TwoLayerFeatures::from_weights(*sphere, *bias, &**first)?)
            }
            Self::ThreeLayerFeatures { sphere, bias, first, second } => {
                Arc::new(ThreeLayerFeatures::from_weights(*sphere, *bias, &**first, &**second)?)
            }
            Self::MixedFeatures { sphere, bias, first } => {
                Arc::new(MixedFeatures::from_weights(*sphere, *bias, &**first)?)
            }
            zonal => Arc::new(zonal.build_zonal()?),
        })
    }
}
