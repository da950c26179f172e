//! Predictive standard deviations.

mod features;
mod kept;
mod local;
mod sites;

use ndarray::{Array1, Array2};

use super::Model;
use super::problem::{Gram, Problem};
use crate::error::{Error, Result, count_in, representable};
use crate::gram;
use crate::kernel::Kernel;
use crate::linalg::rounding_level;
use crate::memory::Purpose;
use crate::sphere::Points;
use kept::Kept;

const DEVIATIONS: Purpose = Purpose { what: "the deviations", remedy: "ask for fewer at a time" };

/// The most operations for an exact answer: some twenty seconds' worth.
const MOST_OPERATIONS: f64 = 1e12;

/// Up to this order of a factor, an estimate would save little, however many the points.
const SMALL_ORDER: usize = 1000;

/// The points that meet a factor together.
const BAND: usize = 1024;

/// The most sites that the scale is estimated from.
const SAMPLE: usize = 4096;

/// Predictive standard deviations, with a row for each point and a column for each output.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(50)?;
/// let model = Ridge::new(ThreeLayer::new(Sphere::S2), 1e-4).fit(&x, &x.view().column(2))?;
/// let deviations = model.deviations(&Points::fibonacci(7)?)?;
/// assert!(deviations.exact && deviations.latent[[0, 0]] < deviations.observed[[0, 0]]);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Deviations {
    /// Of the function itself about the prediction.
    pub latent: Array2<f64>,
    /// Of a new observation of mean weight, noise included. A 90% interval reaches 1.645 times
    /// this to either side of the prediction.
    pub observed: Array2<f64>,
    /// Whether every site was conditioned on. If not, these are estimates from the nearest sites.
    pub exact: bool,
}

impl Model {
    /// The standard deviations of a ridge or minimum-norm fit, read as a Gaussian process.
    ///
    /// The function has covariance `s² K`, and a row of weight `w` has noise of variance
    /// `s² m λ / w`, for weights of mean 1. With `M = A + m λ W⁻¹` and `k = K(X, x)`, the latent
    /// variance is `s² (K(x, x) − kᵀ M⁻¹ k)`. An intercept adds `s² (1 − 1ᵀ M⁻¹ k)² / 1ᵀ M⁻¹ 1`.
    /// Each output's `s²` makes the sites' leave-one-out errors one deviation in the mean square, on
    /// a sample of 4,096 if there are more. The noise also counts the scatter of repeated rows.
    /// Clipping is ignored.
    ///
    /// Intervals are only as good as the kernel and λ, so tune them. At λ = 0 the data count as
    /// free of noise, unless repeats or a polynomial kernel's misfit show otherwise.
    ///
    /// The first call factors a matrix. The model and its clones keep it for later calls, unless it
    /// takes more than 256 MB.
    ///
    /// # Accuracy
    /// The answer is [exact](Deviations::exact) if that fits in memory and takes under 10¹²
    /// operations: `n³ / 3 + n² q` for `n` sites and `q` points, or `r² (2 n + 3 q)` for a polynomial
    /// kernel of lower rank `r`. It always is if `n` or `r` is at most 1,000.
    ///
    /// Otherwise each point is conditioned on at least its 128 nearest sites, up to sign. That is
    /// close for rough kernels on sites that fill few dimensions. With smooth kernels, strong ridges
    /// or many dimensions, `latent` is too wide.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for a lasso, bridge, Nyström or gradient-flow fit;
    /// [`Error::TooSmall`] if there is no site to spare for the scale; and those of
    /// [`predict_many`](Self::predict_many).
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert!(model.deviations(&x)?.latent[[0, 0]] < 1e-6);
    /// assert!(model.deviations(&x.antipodes())?.latent[[0, 0]] > 1.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn deviations(&self, points: &Points) -> Result<Deviations> {
        let evidence = self.evidence.as_deref().ok_or(Error::Unsupported {
            what: "only an exact ridge or minimum-norm fit has deviations",
            remedy: "fit with `Ridge` or `MinNorm`, without chosen centres",
        })?;
        evidence.sites.sphere().expect(points.sphere())?;
        let (sites, levels) = (evidence.sites.len(), usize::from(evidence.intercept));
        count_in("the number of distinct sites", sites, levels + 1, usize::MAX)?;
        let rows: f64 = evidence.weights.iter().sum();
        let process =
            Process { kernel: &*self.body.kernel, evidence, shift: self.report.lambda * rows };
        let (Posterior { variances, amplitudes, shift }, exact) = process.posterior(points)?;

        let (spare, repeats) = ((sites - levels) as f64, (rows.round() - sites as f64).max(0.0));
        let mut noises = (&amplitudes * shift * spare + &evidence.scatter) / (spare + repeats);
        // Plentiful repeats show the noise directly. What the ridge leaves out of it is in each
        // site's mean, and so in the fit.
        let mut unsmoothed = Array1::<f64>::zeros(noises.len());
        if repeats >= (spare / 4.0).max(10.0) {
            noises.zip_mut_with(&evidence.scatter, |noise, sum| *noise = noise.max(sum / repeats));
            unsmoothed =
                (&noises - &amplitudes * shift).mapv(|rest| rest.max(0.0) * sites as f64 / rows);
        }
        let table = |noise: f64| {
            let mut values = DEVIATIONS.reserve(points.len(), noises.len())?;
            for variance in &variances {
                values.extend((0..noises.len()).map(|k| {
                    evidence.scales[k]
                        * (amplitudes[k] * variance + unsmoothed[k] + noise * noises[k]).sqrt()
                }));
            }
            representable("a deviation", &values, "scale the targets down")?;
            let shape = (points.len(), noises.len());
            Ok(Array2::from_shape_vec(shape, values).expect("the lengths agree"))
        };
        Ok(Deviations { latent: table(0.0)?, observed: table(1.0)?, exact })
    }
}

/// The Gaussian process whose mean is a fit.
struct Process<'a> {
    kernel: &'a dyn Kernel,
    evidence: &'a Evidence,
    shift: f64,
}

struct Posterior {
    /// The latent variance at each point, over `s²`.
    variances: Vec<f64>,
    /// The `s²` of each output.
    amplitudes: Array1<f64>,
    /// The noise variance over `s²`.
    shift: f64,
}

impl Process<'_> {
    /// The posterior, and whether it is exact.
    fn posterior(&self, points: &Points) -> Result<(Posterior, bool)> {
        let (sites, facts) = (self.evidence.sites.len(), self.kernel.facts());
        let rank = facts.degree.and(facts.rank).filter(|&rank| (1..sites).contains(&rank));
        let (order, n, q) = (rank.unwrap_or(sites), sites as f64, points.len() as f64);
        let each = if rank.is_some() { 2.0 * n + 3.0 * q } else { n / 3.0 + q };
        if order <= SMALL_ORDER || (order as f64).powi(2) * each <= MOST_OPERATIONS {
            match rank.map_or_else(|| self.by_sites(points), |rank| self.by_features(rank, points))
            {
                Err(Error::OutOfMemory { .. }) => {}
                outcome => return Ok((outcome?, true)),
            }
        }
        Ok((self.by_neighbours(points)?, false))
    }

    /// The `variances` of the points, a band at a time.
    fn in_bands(
        &self,
        points: &Points,
        variances: impl Fn(&Gram<'_>) -> Result<Array1<f64>>,
    ) -> Result<Vec<f64>> {
        let mut all = DEVIATIONS.reserve(points.len(), 1)?;
        for band in gram::cut(0..points.len(), BAND) {
            all.extend(variances(&Gram::new(
                self.kernel,
                &points.select(&Vec::from_iter(band))?,
            )?)?);
        }
        Ok(all)
    }
}

/// The `s²` of each output, from the sites' squared leave-one-out errors over their variances.
/// Unlike the likeliest `s²`, it stays right where the function is smoother than the kernel.
fn mean_ratio(ratios: impl IntoIterator<Item = Array1<f64>>) -> Result<Array1<f64>> {
    let mut count = 0.0;
    let sum = ratios.into_iter().inspect(|_| count += 1.0).reduce(|sum, ratio| sum + ratio);
    Ok(sum.ok_or(Error::IllConditioned { condition: 1.0 / rounding_level(0) })? / count)
}

/// The squared length of each row.
fn squares(rows: &Array2<f64>) -> Array1<f64> {
    rows.outer_iter().map(|row| row.dot(&row)).collect()
}

/// What a model keeps of its data, to work out deviations from. The ridge is the report's λ times
/// the sum of the weights.
pub(crate) struct Evidence {
    /// The distinct sites.
    pub sites: Points,
    /// A positive weight for each site. They sum to the number of rows.
    pub weights: Vec<f64>,
    /// The sites' mean targets, with a row for each output, in units of its scale.
    pub targets: Array2<f64>,
    /// The positive unit of each output.
    pub scales: Array1<f64>,
    /// For each output, the rows' weighted sum of squares about their sites' means, in its unit.
    pub scatter: Array1<f64>,
    /// Whether an intercept was fitted.
    pub intercept: bool,
    /// What earlier deviations have worked out.
    pub kept: Kept,
}

impl Evidence {
    pub(super) fn new(problem: Problem<'_>) -> Self {
        Self {
            sites: problem.gram.sites.points().clone(),
            weights: problem.weights,
            targets: problem.targets,
            scales: problem.units.scales,
            scatter: problem.units.scatter,
            intercept: problem.intercept,
            kept: Kept::default(),
        }
    }
}
