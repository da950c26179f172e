//! Figure 11: the Taylor coefficients of the two-layer kernel.

use spherical_kernels::prelude::*;

use crate::common::Result;
use crate::figure::{Axis, Effort, Figure, LOOKS, Panel, Sample, Series};

pub fn coefficients(_: Effort) -> Result<Figure> {
    let taylor = TwoLayer::new(Sphere::S2).taylor(1024)?;
    let at =
        |panel, k: usize| Sample { panel, series: 0, x: k as f64, y: taylor.coefficients()[k] };
    let panel = |title: &str, axis: fn(&'static str) -> Axis| Panel {
        title: title.into(),
        x: axis("power *k*"),
        y: axis("Taylor coefficient"),
    };
    Ok(Figure {
        panels: vec![panel("every *k*", Axis::linear), panel("even *k*", Axis::log)],
        columns: 2,
        series: vec![Series { line: None, ..Series::new("2 layers, no bias", LOOKS[0]) }],
        choices: vec!["The range of k and the logarithmic panel are ours.".into()],
        exact: (0..=20).map(|k| at(0, k)).chain((1..=10).map(|bit| at(1, 1 << bit))).collect(),
        ..Figure::default()
    })
}
