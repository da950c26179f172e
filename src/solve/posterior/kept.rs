//! The part of the work that does not depend on the points, kept from one call to the next.

use std::sync::{Arc, OnceLock};

use super::features::Regression;
use super::local::Survey;
use super::sites::Whole;
use crate::error::Result;

/// The most numbers in matrices that a model keeps: 256 MB.
const MOST_NUMBERS: usize = 1 << 25;

#[derive(Default)]
pub(crate) struct Kept {
    pub(super) sites: OnceLock<Arc<Whole>>,
    pub(super) features: OnceLock<Arc<Regression>>,
    pub(super) neighbours: OnceLock<Arc<Survey>>,
}

/// What `cell` holds, or else what `make` gives, whose matrices have this many `numbers`.
pub(super) fn recall<T>(
    cell: &OnceLock<Arc<T>>,
    numbers: usize,
    make: impl FnOnce() -> Result<T>,
) -> Result<Arc<T>> {
    if let Some(kept) = cell.get() {
        return Ok(Arc::clone(kept));
    }
    // `make` uses the pool, where waiting on the cell's lock could deadlock.
    let made = Arc::new(make()?);
    Ok(if numbers <= MOST_NUMBERS { Arc::clone(cell.get_or_init(|| made)) } else { made })
}
