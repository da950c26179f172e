//! Drawing random points.

use ndarray::Array1;
use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::{Case, Figures};
use crate::reference::{largest, sum};

const CONCENTRATION: f64 = 10.0;

fn norm_error(points: &Points) -> Figures {
    let x = points.view();
    let norms = x.outer_iter().map(|row| sum(row.iter().map(|value| value * value)).sqrt());
    vec![("error", largest(norms.map(|norm| norm - 1.0)))]
}

pub fn sample(case: &mut Case) -> Result<()> {
    let (sphere, n, d) = (case.sphere()?, case.count("n"), case.count("d"));
    let mut rng = case.inputs.rng("sample");
    case.time(Some("uniform"), || sphere.sample(n, &mut rng), norm_error)?;
    let mean = Array1::from_elem(d, (d as f64).sqrt().recip());
    let law = VonMisesFisher::new(&mean, CONCENTRATION)?;
    case.time(Some("vmf"), || law.points(n, &mut rng), norm_error)
}
