//! What deviations need of the training data, to and from the file.

use ndarray::{Array1, Array2, Ix1, aview1};

use super::schema;
use super::tensors::{Incoming, Outgoing};
use crate::error::{Result, count_in, in_range, same_length};
use crate::solve::Evidence;
use crate::sphere::Points;

/// Left out if the sites are the centres.
const SITES: &str = "data.sites";
const WEIGHTS: &str = "data.weights";
const TARGETS: &str = "data.targets";
const SCALES: &str = "data.scales";
const SCATTER: &str = "data.scatter";

pub(super) fn encode<'a>(
    evidence: &'a Evidence,
    centres: &Points,
    tensors: &mut Outgoing<'a>,
) -> schema::Data {
    let Evidence { sites, weights, targets, scales, scatter, intercept, kept: _ } = evidence;
    if !sites.is_same(centres) {
        tensors.put(SITES, sites.view());
    }
    tensors.put(WEIGHTS, aview1(weights));
    tensors.put(TARGETS, targets.view());
    tensors.put(SCALES, scales.view());
    tensors.put(SCATTER, scatter.view());
    schema::Data { intercept: *intercept }
}

pub(super) fn decode(
    data: schema::Data,
    centres: &Points,
    outputs: usize,
    tensors: &mut Incoming,
) -> Result<Evidence> {
    let sites = if tensors.has(SITES) { tensors.points(SITES)? } else { centres.clone() };
    centres.sphere().expect(sites.sphere())?;
    let weights = tensors.take::<Ix1>(WEIGHTS)?.to_vec();
    let targets: Array2<f64> = tensors.take(TARGETS)?;
    let (scales, scatter): (Array1<f64>, Array1<f64>) =
        (tensors.take(SCALES)?, tensors.take(SCATTER)?);

    let n = count_in("the number of sites", sites.len(), 1, usize::MAX)?;
    same_length("weights of sites", n, weights.len())?;
    same_length("columns of targets", n, targets.ncols())?;
    same_length("rows of targets", outputs, targets.nrows())?;
    same_length("scales", outputs, scales.len())?;
    same_length("sums of squares", outputs, scatter.len())?;
    for &weight in &weights {
        in_range("a site's weight", weight, weight > 0.0, "(0, inf)")?;
    }
    let rows: f64 = weights.iter().sum();
    in_range("the sum of the weights", rows, (0.5..=1e19).contains(&rows), "[0.5, 1e19]")?;
    for (&scale, &squares) in scales.iter().zip(&scatter) {
        in_range("an output's scale", scale, scale > 0.0, "(0, inf)")?;
        in_range("a sum of squares", squares, squares >= 0.0, "[0, inf)")?;
    }
    Ok(Evidence {
        sites,
        weights,
        targets,
        scales,
        scatter,
        intercept: data.intercept,
        kept: Default::default(),
    })
}
