//! Conditioning for a polynomial kernel `K(x, z) = φ(x) · φ(z)`, as Bayesian linear regression.
//!
//! The latent variance is `shift · φᵀ N⁻¹ φ` for `N = Φᵀ W Φ + shift · I`, which has no
//! cancellation. An intercept is one more feature, without a ridge.

use ndarray::{Array1, Array2, Axis, aview1, s};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::kept::recall;
use super::{BAND, Posterior, Process, SAMPLE, mean_ratio};
use crate::error::{Error, Result};
use crate::gram::{self, Prepared};
use crate::linalg::{Cholesky, Pivoted, Symmetric, largest, rounding_level, vectors};
use crate::memory::Purpose;
use crate::solve::problem::Gram;
use crate::sphere::Points;

const NORMAL: Purpose = Purpose { what: "the normal matrix", remedy: "lower the frequency" };

/// A site whose leverage is within this of 1 is fitted whatever its value, and shows no error.
const UNCHECKED: f64 = 1e-6;

/// `φ`: the whitened kernel at some pivots, and then the constant if there is an intercept.
struct Features {
    basis: Pivoted,
    pivots: Prepared,
    order: usize,
    constant: f64,
}

impl Features {
    fn at(&self, band: &Gram<'_>) -> Result<Array2<f64>> {
        let mut all = Array2::from_elem((band.len(), self.order), self.constant);
        let whitened = self.basis.whiten(gram::matrix(band.kernel, &band.sites, &self.pivots)?);
        all.slice_mut(s![.., ..self.basis.rank()]).assign(&whitened);
        Ok(all)
    }
}

/// All that the sites contribute.
pub(super) struct Regression {
    features: Features,
    /// `N`, apart from its `diagonal`.
    normal: Array2<f64>,
    diagonal: Vec<f64>,
    amplitudes: Array1<f64>,
    shift: f64,
}

/// Runs `work` on the factor of `N`.
fn with_factor<T>(
    normal: &Array2<f64>,
    diagonal: &[f64],
    work: impl FnOnce(Cholesky<'_>) -> Result<T>,
) -> Result<T> {
    let order = diagonal.len();
    let mut copy = NORMAL.reserve(order, order)?;
    copy.extend_from_slice(normal.as_slice().expect("the matrix is row-major"));
    let mut copy = Symmetric::new(Array2::from_shape_vec(normal.dim(), copy).expect("it fits"));
    let condition = 1.0 / rounding_level(order);
    work(copy.factor(diagonal).ok_or(Error::IllConditioned { condition })?)
}

/// `φᵀ N⁻¹ φ` for each row `φ`.
fn forms(factor: &Cholesky<'_>, rows: Array2<f64>) -> Array1<f64> {
    (factor.solve(&rows) * rows).sum_axis(Axis(1)).mapv(|form| form.max(0.0))
}

impl Process<'_> {
    /// Conditions on every site, for a polynomial kernel of this `rank`.
    pub(super) fn by_features(&self, rank: usize, points: &Points) -> Result<Posterior> {
        let numbers = rank.saturating_mul(rank).saturating_mul(3);
        let kept = recall(&self.evidence.kept.features, numbers, || self.regression(rank))?;
        let variances = with_factor(&kept.normal, &kept.diagonal, |factor| {
            self.in_bands(points, |band| Ok(forms(&factor, kept.features.at(band)?) * kept.shift))
        })?;
        Ok(Posterior { variances, amplitudes: kept.amplitudes.clone(), shift: kept.shift })
    }

    fn regression(&self, rank: usize) -> Result<Regression> {
        let (kernel, evidence) = (self.kernel, self.evidence);
        // Points from all over the sphere span the features, even if the sites leave holes.
        let anchors =
            evidence.sites.sphere().sample(2 * rank, &mut ChaCha8Rng::seed_from_u64(0))?;
        let anchors = Gram::new(kernel, &anchors)?;
        let basis = Pivoted::new(&anchors, &anchors.diagonal, rank, None)?;
        let (pivots, rank) = (anchors.select(basis.chosen())?, basis.rank());
        let order = rank + usize::from(evidence.intercept);
        let constant = (anchors.scale() / rank.max(1) as f64).sqrt();
        let features = Features { basis, pivots, order, constant };

        let normal = Array2::from_shape_vec((order, order), NORMAL.zeros(order, order)?);
        let mut normal = normal.expect("the lengths agree");
        let mut sides = Array2::zeros((evidence.targets.nrows(), order));
        for band in gram::cut(0..evidence.sites.len(), BAND) {
            let roots = aview1(&evidence.weights[band.clone()]).sqrt();
            let sites = evidence.sites.select(&Vec::from_iter(band.clone()))?;
            let rows =
                features.at(&Gram::new(kernel, &sites)?)? * roots.view().insert_axis(Axis(1));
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

        // A site of leverage `h` and misfit `r` has the leave-one-out error `r / (1 − h)`.
        let amplitudes = with_factor(&normal, &diagonal, |factor| {
            let (solved, mut ratios) = (factor.solve(&sides), Vec::new());
            for band in Gram::new(kernel, &evidence.sites)?.sample(SAMPLE).chunks(BAND) {
                let rows = features.at(&Gram::new(kernel, &evidence.sites.select(band)?)?)?;
                let (fitted, forms) = (vectors::cross(&rows, &solved), forms(&factor, rows));
                for ((&site, fitted), form) in band.iter().zip(fitted.outer_iter()).zip(forms) {
                    let weight = evidence.weights[site];
                    let (misfits, rest) =
                        (&fitted - &evidence.targets.column(site), 1.0 - weight * form);
                    ratios.extend(
                        (rest > UNCHECKED).then(|| misfits.pow2() * (weight / shift / rest)),
                    );
                }
            }
            mean_ratio(ratios)
        })?;
        Ok(Regression { features, normal, diagonal, amplitudes, shift })
    }
}
