//! The odd part of a kernel, where that is linear.
//!
//! The unbiased two-layer kernel is even apart from `c x·z`. No neighbourhood can tell that term's
//! few weights, though all the points together fix them. So the sparse factor is made for the even
//! part, and the term is put back exactly.

use crate::error::Result;
use crate::gram;
use crate::linalg::{largest, rounding_level};
use crate::solve::problem::Gram;

/// Beyond this many coordinates, putting the term back would cost more than the factor.
const MOST_COORDINATES: usize = 32;

/// The `c > 0` for which the odd part is `c x·z` on the given rows, if there is one.
pub(super) fn linear_weight(gram: &Gram, rows: &[usize]) -> Result<Option<f64>> {
    let chosen = gram.select(rows)?;
    let points = chosen.points();
    if rows.len() < 2 || points.sphere().ambient_dim() > MOST_COORDINATES {
        return Ok(None);
    }
    let opposite = gram.kernel.prepare(&points.antipodes())?;
    let own = gram::matrix(gram.kernel, &chosen, &chosen)?;
    let odd = (&own - gram::matrix(gram.kernel, &chosen, &opposite)?) / 2.0;
    let (weight, noise) = (odd[(0, 0)], rounding_level(0) * largest(&own));
    let misfit = largest(&(odd - weight * points.view().dot(&points.view().t())));
    Ok((weight > noise && misfit <= noise).then_some(weight))
}
