//! Harmonic transforms at scattered points.

use ndarray::{ArrayView1, aview1};
use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::{Case, Figures};
use crate::data::normal;

const TOLERANCE: f64 = 1e-10;

/// The tolerance of the transform that errors are measured against.
const TIGHT: f64 = 3e-13;

fn error(got: ArrayView1<f64>, want: ArrayView1<f64>) -> Figures {
    let difference = &got - &want;
    vec![("error", (difference.dot(&difference) / want.dot(&want)).sqrt())]
}

/// Each run makes its own plan, as the peer's does.
pub fn transform(case: &mut Case) -> Result<()> {
    let (x, degree) = (case.points()?, case.count("degree"));
    let y = case.inputs.values("y", x.len(), |rng| normal(rng, x.len()))?;
    let tight = ScatteredTransform::new(&x, degree, TIGHT)?;
    let coefficients = tight.adjoint(&y)?;
    let values = tight.synthesis(&coefficients)?;
    let plan = || ScatteredTransform::new(&x, degree, TOLERANCE);
    case.time(
        Some("synthesis"),
        || plan()?.synthesis(&coefficients),
        |got| error(got.view(), values.view()),
    )?;
    case.time(
        Some("adjoint"),
        || plan()?.adjoint(&y),
        |got| error(aview1(got.as_slice()), aview1(coefficients.as_slice())),
    )
}
