//! Models to and from the file.
//!
//! The patterns name every field, so that a new one cannot be left out unnoticed.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis, Ix2, aview1};

use super::container::Contents;
use super::schema::{FORMAT, Record};
use super::tensors::{Incoming, Outgoing};
use super::{evidence, kernel, report};
use crate::error::{Error, Result, count_in, in_range, same_length};
use crate::harmonics::Coefficients;
use crate::kernel::{Description, Kernel};
use crate::solve::{Body, Model};
use crate::sphere::{Points, Sphere};

const INTERCEPT: &str = "intercept";
const CENTRES: &str = "centres";
const COEFFICIENTS: &str = "coefficients";
const HARMONICS: &str = "harmonics";

pub(super) fn describe(model: &Model) -> Result<Description> {
    model.body.kernel.describe().ok_or(Error::Unsupported {
        what: "a model whose kernel holds a user's code cannot be saved",
        remedy: "fit a built-in kernel, such as `Spectral` from this kernel's spectrum",
    })
}

/// The file of `model`, whose kernel has the given `description`.
pub(super) fn encode<'a>(model: &'a Model, description: &'a Description) -> Result<Contents<'a>> {
    let Model { body, intercept, clip, columns, classes, target, report, evidence } = model;
    let Body { kernel: _, centres, coefficients, series } = &**body;
    let mut tensors = Outgoing::default();
    tensors.put(INTERCEPT, intercept.view());
    if let Some(series) = series {
        let rows: Vec<_> = series.iter().map(|series| aview1(series.as_slice())).collect();
        tensors.put(HARMONICS, ndarray::stack(Axis(0), &rows).expect("the outputs share a degree"));
    } else {
        tensors.put(CENTRES, centres.points().view());
        tensors.put(COEFFICIENTS, coefficients.view());
    }
    let record = Record {
        format: FORMAT,
        kernel: kernel::encode(description, &mut tensors),
        clip: clip.map(Into::into),
        columns: columns.clone(),
        classes: classes.clone(),
        target: target.clone(),
        report: report::encode(report),
        data: evidence.as_ref().map(|data| evidence::encode(data, centres.points(), &mut tensors)),
    };
    Contents::new(&record, tensors)
}

pub(super) fn decode(record: Record, mut tensors: Incoming) -> Result<Model> {
    let Record { format: _, kernel, clip, columns, classes, target, report, data } = record;
    let kernel = kernel::decode(kernel, &mut tensors)?.build()?;
    let intercept: Array1<f64> = tensors.take(INTERCEPT)?;
    let outputs = count_in("the number of outputs", intercept.len(), 1, usize::MAX)?;
    let body = decode_body(kernel, outputs, &mut tensors)?;
    let clip = clip.map(f64::from).map(|b| in_range("the clipping bound", b, b > 0.0, "(0, inf]"));
    let evidence =
        data.map(|data| evidence::decode(data, body.centres.points(), outputs, &mut tensors));
    let evidence = evidence.transpose()?.map(Arc::new);
    tensors.finish()?;
    Ok(Model {
        body: Arc::new(body),
        intercept,
        clip: clip.transpose()?,
        columns,
        classes,
        target,
        report: report::decode(report)?,
        evidence,
    })
}

fn decode_body(kernel: Arc<dyn Kernel>, outputs: usize, tensors: &mut Incoming) -> Result<Body> {
    let (centres, coefficients, series) = if tensors.has(HARMONICS) {
        let rows = tensors.take::<Ix2>(HARMONICS)?;
        same_length("rows of harmonics", outputs, rows.nrows())?;
        let series = rows.outer_iter().map(|row| Coefficients::new(row.to_vec()));
        let none = Points::filled(Sphere::S2, 0, |_| Ok(()))?;
        (none, Array2::zeros((0, outputs)), Some(series.collect::<Result<_>>()?))
    } else {
        (tensors.points(CENTRES)?, tensors.take(COEFFICIENTS)?, None)
    };
    same_length("rows of coefficients", centres.len(), coefficients.nrows())?;
    same_length("columns of coefficients", outputs, coefficients.ncols())?;
    Ok(Body { centres: kernel.prepare(&centres)?, kernel, coefficients, series })
}
