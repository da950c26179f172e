//! The checks that every module makes of its arguments and results.

use super::{Error, Result};

/// Passes `value` on if `accepted`, which callers write so that NaN fails.
pub(crate) fn in_range(
    name: &'static str,
    value: f64,
    accepted: bool,
    range: &'static str,
) -> Result<f64> {
    if accepted { Ok(value) } else { Err(Error::OutOfRange { name, value, range }) }
}

/// Passes a count on if it lies in `least..=most`.
pub(crate) fn count_in(
    name: &'static str,
    value: usize,
    least: usize,
    most: usize,
) -> Result<usize> {
    if value < least {
        Err(Error::TooSmall { name, value, least })
    } else if value > most {
        Err(Error::TooLarge { name, value, most })
    } else {
        Ok(value)
    }
}

/// Refuses a length that differs from the one another input calls for.
pub(crate) fn same_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::LengthMismatch { what, expected, found }) }
}

/// Refuses computed `values` that overflowed, or became NaN by it.
pub(crate) fn representable<'a>(
    what: &'static str,
    values: impl IntoIterator<Item = &'a f64>,
    remedy: &'static str,
) -> Result<()> {
    // A pass without an early exit becomes vector code.
    let finite = values.into_iter().fold(true, |finite, value| finite & value.is_finite());
    if finite { Ok(()) } else { Err(Error::Overflow { what, remedy }) }
}
