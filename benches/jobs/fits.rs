//! Fitting a model and predicting with it.

use ndarray::{Array1, aview1};
use spherical_kernels::harmonics::ScatteredTransform;
use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::{Case, Figures};
use crate::data::uniform;

fn test_rmse(got: &Array1<f64>, want: &Array1<f64>) -> Figures {
    let miss = got - want;
    vec![("test_rmse", (miss.dot(&miss) / miss.len() as f64).sqrt())]
}

pub fn ridge(case: &mut Case) -> Result<()> {
    let (x, y) = case.train()?;
    let (z, want) = case.test(case.count("n"))?;
    let (kernel, lambda) = (ThreeLayer::new(case.sphere()?), case.real("lam"));
    let check = |got: &Array1<f64>| test_rmse(got, &want);
    if lambda == 0.0 {
        let estimator = MinNorm::new(kernel);
        case.time(None, || estimator.fit(&x, &y)?.predict(&z), check)
    } else {
        let estimator = Ridge::new(kernel, lambda);
        case.time(None, || estimator.fit(&x, &y)?.predict(&z), check)
    }
}

pub fn needlet_fit(case: &mut Case) -> Result<()> {
    let (x, y) = case.noisy_train(0.1)?;
    let (degree, lambda) = (case.count("degree"), case.real("lam"));
    if degree % 2 == 0 {
        return Err("needlet_fit needs an odd --degree: 2 order - 1".into());
    }
    let kernel = Needlet::new(Sphere::S2, degree.div_ceil(2))?;
    let figures = |model: &Model| -> Result<Figures> {
        let (fit, tight) = (&model.harmonics()?[0], ScatteredTransform::new(&x, degree, 1e-12)?);
        let pull = fit.filtered(|l| x.len() as f64 * lambda / kernel.weights()[l])?;
        let push = tight.adjoint(&(tight.synthesis(fit)? - &y))?;
        let gradient = &aview1(push.as_slice()) + &aview1(pull.as_slice());
        let ratio = gradient.pow2().sum() / tight.adjoint(&y)?.power_spectrum().sum();
        let steps = model.report().iterations.unwrap_or(0);
        Ok(vec![("gradient", ratio.sqrt()), ("iterations", steps as f64)])
    };
    let estimator = Ridge::new(kernel.clone(), lambda);
    let check = |model: &Model| figures(model).unwrap_or(vec![("gradient", f64::NAN)]);
    case.time(None, || estimator.fit(&x, &y), check)
}

pub fn finite(case: &mut Case) -> Result<()> {
    let (x, y) = case.train()?;
    let (z, want) = case.test(1000)?;
    let (sphere, width) = (case.sphere()?, case.count("width"));
    let network = {
        let bottom =
            case.inputs.array("bottom", |rng| uniform(rng, width, sphere.ambient_dim()))?;
        let middle = case.inputs.array("middle", |rng| uniform(rng, width, bottom.nrows()))?;
        case.sizes["width"] = middle.nrows().into();
        ThreeLayerFeatures::from_weights(sphere, Bias::NONE, &bottom, &middle)?
    };
    let estimator = MinNorm::new(network);
    case.time(None, || estimator.fit(&x, &y)?.predict(&z), |got| test_rmse(got, &want))
}
