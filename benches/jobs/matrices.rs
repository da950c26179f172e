//! Kernel matrices and their products with a vector.

use ndarray::Array2;
use rayon::prelude::*;
use spherical_kernels::prelude::*;

use crate::Result;
use crate::case::{Case, Figures};
use crate::data::normal;
use crate::reference::{angle, largest, legendre_sum, needlet_series, sum, three_layer};

/// Up to `count` evenly spaced indices below `n`: those that the peers are checked at.
fn spread(n: usize, count: usize) -> Vec<usize> {
    let step = (n - 1) as f64 / (count - 1) as f64;
    let inner = (0..count - 1).map(|i| (i as f64 * step) as usize);
    let mut indices: Vec<_> = inner.chain([n - 1]).collect();
    indices.dedup();
    indices
}

/// The largest errors over `K(1)` in a submatrix of `side` rows; `exact` takes an angle.
fn errors(k: &Array2<f64>, x: &Points, side: usize, exact: impl Fn(f64) -> f64) -> Figures {
    let x = x.view();
    let pick = spread(x.nrows(), side);
    let pairs = || pick.iter().flat_map(|&i| pick.iter().map(move |&j| (i, j)));
    let error = |(i, j): (usize, usize)| k[[i, j]] - exact(angle(x.row(i), x.row(j)));
    vec![
        ("error", largest(pairs().map(error)) / exact(0.0)),
        ("error_off_diagonal", largest(pairs().filter(|(i, j)| i < j).map(error)) / exact(0.0)),
    ]
}

fn three_layer_errors(k: &Array2<f64>, x: &Points) -> Figures {
    errors(k, x, 100, |angle| three_layer(x.view().ncols(), angle))
}

pub fn gram(case: &mut Case) -> Result<()> {
    let x = case.points()?;
    let kernel = ThreeLayer::new(case.sphere()?);
    case.time(None, || kernel.gram(&x), |k| three_layer_errors(k, &x))
}

pub fn closure(case: &mut Case) -> Result<()> {
    let x = case.points()?;
    let (sphere, d) = (case.sphere()?, case.count("d"));
    let profile = move |angle: Angle| three_layer(d, angle.radians());
    let check = |k: &Array2<f64>| three_layer_errors(k, &x);
    case.time(Some("built-in"), || ThreeLayer::new(sphere).gram(&x), check)?;
    case.time(Some("closure"), || Custom::new(sphere, profile).gram(&x), check)
}

pub fn needlet_gram(case: &mut Case) -> Result<()> {
    let x = case.points()?;
    let kernel = Needlet::new(Sphere::S2, case.count("order"))?;
    let series = needlet_series(case.count("order"));
    case.time(None, || kernel.gram(&x), |k| errors(k, &x, 300, |a| legendre_sum(&series, a)))
}

pub fn matvec(case: &mut Case) -> Result<()> {
    let x = case.points()?;
    let rows = x.view();
    let (n, d) = rows.dim();
    let v = case.inputs.values("v", n, |rng| normal(rng, n))?;
    let kernel = ThreeLayer::new(case.sphere()?);
    let entry = |i| sum((0..n).map(|j| three_layer(d, angle(rows.row(i), rows.row(j))) * v[j]));
    let exact: Vec<_> = spread(n, 16).into_par_iter().map(|i| (i, entry(i))).collect();
    let scale = largest(exact.iter().map(|&(_, value)| value));
    case.time(
        None,
        || kernel.apply(&x, &x, &v),
        |got| vec![("error", largest(exact.iter().map(|&(i, value)| got[i] - value)) / scale)],
    )
}
