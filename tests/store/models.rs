//! A small model of every kind.

use std::sync::{Arc, LazyLock};

use spherical_kernels::Result;
use spherical_kernels::ndarray::{Array2, s};
use spherical_kernels::prelude::*;

use crate::common::rng;

const S2: Sphere = Sphere::S2;

pub static MODELS: LazyLock<Vec<(&str, Model)>> = LazyLock::new(|| {
    let (x, y) = data(S2, 8).unwrap();
    let fit = |(name, kernel)| (name, Ridge::new(kernel, 1e-3).fit(&x, &y.column(0)).unwrap());
    kernels().unwrap().into_iter().map(fit).chain(fits().unwrap()).collect()
});

pub fn named(name: &str) -> &'static Model {
    &MODELS.iter().find(|model| model.0 == name).unwrap().1
}

/// Points and two outputs.
pub fn data(sphere: Sphere, n: usize) -> Result<(Points, Array2<f64>)> {
    let x = sphere.sample(n, &mut rng(1))?;
    let y = x.view().slice(s![.., ..2]).mapv(|x| (2.0 * x).exp());
    Ok((x, y))
}

pub fn kernels() -> Result<Vec<(&'static str, Arc<dyn Kernel>)>> {
    let rng = &mut rng(2);
    let gaussian = Gaussian::new(S2, 0.9)?;
    let spectrum = Spectrum::from_eigenvalues(S2, [1.0, 0.3, 0.0, 0.01])?;
    Ok(vec![
        ("random-feature", Arc::new(RandomFeature::new(S2).with_bias(Bias::NORMAL))),
        ("two-layer", Arc::new(TwoLayer::new(S2).with_bias(Bias::new(0.1 + 0.2)?))),
        ("three-layer", Arc::new(ThreeLayer::new(S2))),
        ("needlet", Arc::new(Needlet::new(S2, 3)?)),
        ("needlet-window", Arc::new(Needlet::with_window(S2, 3, |s| (2.0 - s).clamp(0.0, 1.0))?)),
        ("spectral", Arc::new(Spectral::new(spectrum)?)),
        ("deep-ntk", Arc::new(Deep::ntk(S2, 4)?.with_scales(1.4, 0.1)?)),
        ("deep-nngp", Arc::new(Deep::nngp(S2, 3)?.with_scales(1.2, 0.3)?)),
        ("matern-1-2", Arc::new(Matern::new(S2, Smoothness::Half, 0.7)?)),
        ("matern-3-2", Arc::new(Matern::new(S2, Smoothness::ThreeHalves, 0.7)?)),
        ("matern-5-2", Arc::new(Matern::new(S2, Smoothness::FiveHalves, 0.7)?)),
        ("gaussian", Arc::new(gaussian.clone())),
        ("polynomial", Arc::new(Polynomial::new(S2, 3, 0.5)?)),
        ("abel-poisson", Arc::new(AbelPoisson::new(S2, 0.6)?)),
        ("heat", Arc::new(Spectral::heat(S2, 0.1)?)),
        ("spectral-matern", Arc::new(Spectral::matern(S2, 2.5, 0.8)?)),
        (
            "combined",
            Arc::new(gaussian.times(TwoLayer::new(S2))?.plus(Needlet::new(S2, 2)?.scaled(0.3)?)?),
        ),
        ("relu-features", Arc::new(ReluFeatures::sample(S2, 12, rng)?)),
        (
            "two-layer-features",
            Arc::new(TwoLayerFeatures::sample_biased(S2, Bias::BALANCED, 6, rng)?),
        ),
        ("three-layer-features", Arc::new(ThreeLayerFeatures::sample(S2, 7, 5, rng)?)),
        ("mixed-features", Arc::new(MixedFeatures::sample(S2, 9, rng)?)),
    ])
}

fn fits() -> Result<Vec<(&'static str, Model)>> {
    let ((x, y), (many, targets)) = (data(S2, 10)?, data(S2, 30)?);
    let (kernel, needlet) = (ThreeLayer::new(S2), Needlet::new(S2, 1)?);
    let ridge = Ridge::new(kernel, 1e-3);
    let high = Sphere::in_ambient(7)?;
    let (features, values) = data(high, 6)?;
    let repeated = x.select(&[0, 1, 2, 3, 4, 5, 6, 0, 1, 1])?;
    let weights = [1.0, 2.0, 0.5, 0.0, 1.0, 3.0, 1.0, 1.0, 0.25, 1.0];
    let labels = ["sea", "land", "ice", "sea", "sea", "land", "ice", "sea", "land", "sea"];
    let full = ridge.clone().intercept(true).clip(3.0).weights(&weights).fit(&repeated, &y)?;
    Ok(vec![
        (
            "min-norm",
            MinNorm::new(TwoLayer::new(high)).clip(f64::INFINITY).fit(&features, &values)?,
        ),
        ("named", full.with_columns(["Breite \"°\"", "経度\n"]).with_target("depth\\m")),
        ("classifier", ridge.clone().classify(&x, &labels)?.into_model()),
        ("iterative", ridge.clone().method(Method::Iterative).fit(&x, &y)?),
        ("nystrom", ridge.random_centres(5, 0).fit(&many, &targets)?),
        ("low-rank", MinNorm::new(needlet.clone()).method(Method::LowRank).fit(&x, &y)?),
        (
            "harmonic",
            Ridge::new(needlet, 1e-3)
                .intercept(true)
                .method(Method::Harmonic)
                .fit(&many, &targets)?,
        ),
        (
            "tuned",
            Ridge::tuned_over(|range| Gaussian::new(S2, range), 0.5..=2.0)
                .lambdas(&[1e-2])
                .fit(&x, &y)?,
        ),
        ("gradient-flow", GradientFlow::new(kernel, 50.0).fit(&x, &y)?),
        ("lasso", Lasso::new(kernel, 1e-2).fit(&x, &y)?),
        ("no-centres", Lasso::new(kernel, 1e6).intercept(true).fit(&x, &y)?),
        ("bridge", Bridge::new(kernel, 1e-2, 0.5).fit(&x, &y)?),
    ])
}
