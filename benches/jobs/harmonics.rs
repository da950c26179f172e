//! Every spherical harmonic at each point.

use std::f64::consts::PI;

use ndarray::{Array2, s};
use spherical_kernels::harmonics::basis;

use crate::Result;
use crate::case::Case;
use crate::reference::{largest, sum};

pub fn harmonics(case: &mut Case) -> Result<()> {
    let (points, degree) = (case.points()?, case.count("degree"));
    let addition_theorem = |values: &Array2<f64>| {
        let top = values.slice(s![.., degree * degree..]);
        let totals = top.outer_iter().map(|row| sum(row.iter().map(|y| y * y)));
        let errors = totals.map(|total| total * 4.0 * PI / (2 * degree + 1) as f64 - 1.0);
        vec![("error", largest(errors))]
    };
    case.time(None, || basis(&points, degree), addition_theorem)
}
