//! Fitting a model and predicting with it.

use ndarray::{Array1, aview1};
use rand::RngExt;
use spherical_kernels::harmonics::ScatteredTransform;
use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::{Case, Figures};
use crate::data::uniform;
use crate::reference::sum;

/// From this many points, a fit is also checked on some of its rows.
const LARGE: usize = 100_000;

fn test_rmse(got: &Array1<f64>, want: &Array1<f64>) -> Figures {
    let miss = got - want;
    vec![("test_rmse", (miss.dot(&miss) / miss.len() as f64).sqrt())]
}

pub fn ridge(case: &mut Case) -> Result<()> {
    let (x, y) = case.train()?;
    let (z, want) = case.test(case.count("n"))?;
    let (kernel, lambda) = (ThreeLayer::new(case.sphere()?), case.real("lam"));
    let run = || {
        let model = if lambda == 0.0 {
            MinNorm::new(kernel).fit(&x, &y)?
        } else {
            Ridge::new(kernel, lambda).fit(&x, &y)?
        };
        Ok((model.predict(&z)?, model))
    };
    case.time(None, run, |(got, model)| {
        let mut figures = test_rmse(got, &want);
        if x.len() >= LARGE {
            let mut rng = case.inputs.rng("rows");
            let rows: Vec<usize> = (0..1000).map(|_| rng.random_range(0..x.len())).collect();
            let residual = residual(&kernel, model, (&x, &y), &rows).unwrap_or(f64::NAN);
            let steps = model.report().iterations.unwrap_or(0);
            figures.extend([("residual_rows", residual), ("iterations", steps as f64)]);
        }
        figures
    })
}

/// The root mean square of `(K + n λ I) a − y` on some rows, by direct sums, over that of `y`.
fn residual(
    kernel: &ThreeLayer,
    model: &Model,
    (x, y): (&Points, &Array1<f64>),
    rows: &[usize],
) -> Result<f64> {
    let (weights, shift) = (model.coefficients(), x.len() as f64 * model.report().lambda);
    if shift > 0.0 && model.centres() != x {
        return Err("merged sites leave the rows without coefficients of their own".into());
    }
    let mut squares = 0.0;
    for batch in rows.chunks(50) {
        let k = kernel.cross(&x.select(batch)?, model.centres())?;
        for (&row, line) in batch.iter().zip(k.rows()) {
            let fitted = sum(line.iter().zip(weights.column(0)).map(|(k, a)| k * a));
            let penalty = if shift > 0.0 { shift * weights[[row, 0]] } else { 0.0 };
            squares += (fitted + model.intercept()[0] + penalty - y[row]).powi(2);
        }
    }
    Ok((squares / rows.len() as f64 / (y.dot(y) / y.len() as f64)).sqrt())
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
