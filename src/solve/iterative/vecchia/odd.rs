//! The odd part of a kernel, where that is linear.
//!
//! The unbiased two-layer kernel is even apart from `c x·z`. No neighbourhood can tell that term's
//! few weights, though all the points together fix them. So the sparse factor is made for the even
//! part, and the term is put back exactly.

use crate::error::Result;
use crate::gram;
use crate::linalg::{largest, rounding_level};
use crate::solve::problem::Gram;

/// The sites on which the odd part is judged.
const JUDGED: usize = 24;

impl Gram<'_> {
    /// The `c > 0` for which `(K(x, z) − K(x, −z)) / 2` is `c x·z` on a few sites, if there is one.
    pub(in crate::solve) fn linear_weight(&self) -> Result<Option<f64>> {
        let chosen = self.select(&self.sample(JUDGED))?;
        let points = chosen.points();
        if points.len() < 2 {
            return Ok(None);
        }
        let opposite = self.kernel.prepare(&points.antipodes())?;
        let own = gram::matrix(self.kernel, &chosen, &chosen)?;
        let odd = (&own - gram::matrix(self.kernel, &chosen, &opposite)?) / 2.0;
        let (weight, noise) = (odd[(0, 0)], rounding_level(0) * largest(&own));
        let misfit = largest(&(odd - weight * points.view().dot(&points.view().t())));
        Ok((weight > noise && misfit <= 5.0 * noise).then_some(weight))
    }
}
