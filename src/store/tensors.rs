//! The named arrays of a file.

use std::collections::BTreeMap;

use ndarray::{Array, ArrayD, CowArray, Dimension, IxDyn};

use super::invalid;
use crate::error::Result;
use crate::sphere::Points;

/// Arrays on their way to a file, in the file's order.
#[derive(Default)]
pub(super) struct Outgoing<'a>(pub Vec<(String, CowArray<'a, f64, IxDyn>)>);

impl<'a> Outgoing<'a> {
    pub fn put<D: Dimension>(&mut self, name: &str, array: impl Into<CowArray<'a, f64, D>>) {
        self.0.push((name.to_owned(), array.into().into_dyn()));
    }
}

/// Arrays from a file. Each can be taken once, so a file cannot multiply its own size.
#[derive(Default)]
pub(super) struct Incoming(pub BTreeMap<String, ArrayD<f64>>);

impl Incoming {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The array `name`, which must be finite and have the axes of `D`.
    pub fn take<D: Dimension>(&mut self, name: &str) -> Result<Array<f64, D>> {
        let fault = |fault| invalid(format_args!("the tensor {name:?} {fault}"));
        let array = self.0.remove(name).ok_or_else(|| fault("is missing"))?;
        if !array.iter().all(|value| value.is_finite()) {
            return Err(fault("holds NaN or an infinity"));
        }
        array.into_dimensionality().map_err(|_| fault("has the wrong number of axes"))
    }

    /// The rows of `name` with their very bits, if they have unit length but for rounding.
    pub fn points(&mut self, name: &str) -> Result<Points> {
        const ROUNDING: f64 = 1e-13;
        let rows = self.take(name)?;
        let unit = Points::new(&rows)?;
        if rows.iter().zip(unit.as_slice()).any(|(x, unit)| (x - unit).abs() > ROUNDING) {
            return Err(invalid(format_args!("a row of {name:?} does not have unit length")));
        }
        Points::filled(unit.sphere(), unit.len(), |values| {
            values.iter_mut().zip(&rows).for_each(|(to, &from)| *to = from);
            Ok(())
        })
    }

    /// Refuses an array that nothing took.
    pub fn finish(self) -> Result<()> {
        let stray = |name| Err(invalid(format_args!("the tensor {name:?} has no place in it")));
        self.0.into_keys().next().map_or(Ok(()), stray)
    }
}
