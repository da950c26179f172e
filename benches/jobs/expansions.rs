//! The Taylor series and the spectrum of the three-layer kernel.

use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::Case;

fn kernel(sphere: Sphere, case: &Case) -> Result<ThreeLayer> {
    Ok(ThreeLayer::new(sphere).with_bias(Bias::new(case.real("bias"))?))
}

/// The error is that of the series' sum at `t = 1/2`, truncation included.
pub fn taylor(case: &mut Case) -> Result<()> {
    let (kernel, order) = (kernel(Sphere::S2, case)?, case.count("order"));
    let exact = kernel.at_cosine(0.5)?;
    case.time(
        None,
        || kernel.taylor(order),
        |u| vec![("error", (u.value(0.5) / exact - 1.0).abs())],
    )
}

/// The remainder is the share of `K(1)` beyond the last degree.
pub fn spectrum(case: &mut Case) -> Result<()> {
    let (kernel, degree) = (kernel(case.sphere()?, case)?, case.count("degree"));
    let total = kernel.at_angle(0.0)?;
    case.time(None, || kernel.spectrum(degree), |mu| vec![("remainder", mu.remainder() / total)])
}
