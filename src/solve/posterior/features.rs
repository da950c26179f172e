//! Conditioning for a polynomial kernel `K(x, z) = φ(x) · φ(z)`, as Bayesian linear regression.
//!
//! The latent variance is `shift · φᵀ N⁻¹ φ` for `N = Φᵀ W Φ + shift · I`, which has no
//! cancellation. An intercept is one more feature, without a ridge.

use ndarray::{Array1, Array2, Axis, aview1, s};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::{BAND, Posterior, Process, squares};
use crate::error::{Error, Result};
use crate::gram;
use crate::linalg::{Pivoted, Symmetric, largest, rounding_level, vectors};
use crate::memory::Purpose;
use crate::product;
use crate::solve::problem::Gram;
use crate::sphere::Points;

const NORMAL: Purpose = Purpose { what: "the normal matrix", remedy: "lower the frequency" };

impl Process<'_> {
    /// Conditions on every site, for a polynomial kernel of this `rank`.
    pub(super) fn by_features(&self, rank: usize, points: &Points) -> Result<Posterior> {
        let (kernel, evidence) = (self.kernel, self.evidence);
        // Points from all over the sphere span the features, even if the sites leave holes.
        let anchors =
            evidence.sites.sphere().sample(2 * rank, &mut ChaCha8Rng::seed_from_u64(0))?;
        let anchors = Gram::new(kernel, &anchors)?;
        let basis = Pivoted::new(&anchors, &anchors.diagonal, rank, None)?;
        let (pivots, rank) = (anchors.select(basis.chosen())?, basis.rank());
        let order = rank + usize::from(evidence.intercept);
        let constant = (anchors.scale() / rank.max(1) as f64).sqrt();
        let features = |band: &Gram<'_>| -> Result<Array2<f64>> {
            let mut all = Array2::from_elem((band.len(), order), constant);
            let whitened = basis.whiten(gram::matrix(kernel, &band.sites, &pivots)?);
            all.slice_mut(s![.., ..rank]).assign(&whitened);
            Ok(all)
        };

        let normal = Array2::from_shape_vec((order, order), NORMAL.zeros(order, order)?);
        let mut normal = normal.expect("the lengths agree");
        let mut sides = Array2::zeros((evidence.targets.nrows(), order));
        for band in gram::cut(0..evidence.sites.len(), BAND) {
            let roots = aview1(&evidence.weights[band.clone()]).sqrt();
            let sites = evidence.sites.select(&Vec::from_iter(band.clone()))?;
            let rows = features(&Gram::new(kernel, &sites)?)? * roots.view().insert_axis(Axis(1));
            vectors::add_outer(&mut normal, &rows);
            let target = |(k, i): (usize, usize)| evidence.targets[[k, band.start + i]] * roots[i];
            let targets = Array2::from_shape_fn((sides.nrows(), band.len()), target);
            vectors::add_combinations(&mut sides, &targets, &rows);
        }
        for i in 0..order {
            (0..i).for_each(|j| normal[[i, j]] = normal[[j, i]]);
        }
        // The deviations have a limit as the ridge falls to 0: those of least squares.
        let shift = self.shift.max(rounding_level(order) * largest(normal.diag()));
        let mut diagonal = normal.diag().to_vec();
        diagonal[..rank].iter_mut().for_each(|entry| *entry += shift);
        let mut normal = Symmetric::new(normal);
        let condition = 1.0 / rounding_level(order);
        let factor = normal.factor(&diagonal).ok_or(Error::IllConditioned { condition })?;

        let solved = factor.solve(&sides);
        let slopes = solved.slice(s![.., ..rank]).as_standard_layout().into_owned();
        let by_pivot = basis.unwhiten(&slopes).t().as_standard_layout().into_owned();
        let fitted = product::evaluate(kernel, &evidence.sites, &pivots, by_pivot.view(), 0.0)?;
        let levels = solved.slice(s![.., rank..]).sum_axis(Axis(1)) * constant;
        let misfits =
            (&evidence.targets - &(fitted + levels).t()) * aview1(&evidence.weights).sqrt();
        let spare = (evidence.sites.len() + rank - order) as f64;
        let variances = self.in_bands(points, |band| {
            let rows = features(band)?;
            let forms: Array1<f64> = (factor.solve(&rows) * rows).sum_axis(Axis(1));
            Ok(forms.mapv(|form| shift * form.max(0.0)))
        })?;
        let amplitudes = (squares(&misfits) / shift + squares(&slopes)) / spare;
        Ok(Posterior { variances, amplitudes, shift })
    }
}
