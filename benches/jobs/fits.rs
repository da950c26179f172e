//! Fitting a model and predicting with it.

use ndarray::Array1;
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
