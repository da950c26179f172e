//! What every series asks of its coefficients.

use crate::error::{Error, Result, count_in, representable};

/// Refuses a list that is empty, runs past the index `last` or holds a number that is not finite.
pub(super) fn given(what: &'static str, values: &[f64], last: usize) -> Result<()> {
    count_in("the number of terms", values.len(), 1, last + 1)?;
    match values.iter().position(|value| !value.is_finite()) {
        Some(row) => Err(Error::NotFinite { row, what, value: values[row] }),
        None => Ok(()),
    }
}

/// Passes a computed number on unless it overflowed.
pub(super) fn computed(value: f64) -> Result<f64> {
    let remedy = "use fewer terms or smaller coefficients";
    representable("a coefficient or sum of the series", [&value], remedy).map(|()| value)
}

/// Refuses terms whose sizes have no finite sum, so that the series is finite at every angle.
pub(super) fn summable(terms: &[f64]) -> Result<()> {
    computed(terms.iter().map(|term| term.abs()).sum()).map(drop)
}
