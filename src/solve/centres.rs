//! The Nyström method: ridge regression in the span of chosen centres.
//!
//! The centres' pivoted factor `L Lᵀ` gives orthonormal features `φ(x) = L⁻¹ k(x)`, and the fit
//! `φ · w + c` minimises `|Φ w + c − y|²_W + shift · |w|²`. One pass over bands of rows sums the
//! normal equations, and further passes refine their solution against the true misfits.

use ndarray::{Array1, Array2, Axis, aview1, s};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::index};

use super::problem::{Gram, Problem, Solution, worst_ratio};
use super::{Method, Stage, dense};
use crate::error::{Error, Result, count_in};
use crate::gram::{self, Prepared};
use crate::linalg::vectors::{add_combinations, add_outer, cross};
use crate::linalg::{Pivoted, PseudoInverse, Symmetric, largest, rounding_level, scattered};
use crate::memory::Purpose;
use crate::sphere::Points;

const MATRICES: Purpose = Purpose {
    what: "the work space of a Nyström fit",
    remedy: "use fewer centres, or raise the memory budget",
};

/// A band holds about this many kernel values.
const BAND: usize = 1 << 20;

/// Summing raw kernel values halves the work, and squares the centres' condition number. It is
/// tried up to this one, and kept if the scaled normal matrix is within the second.
const RAW_CONDITIONS: [f64; 2] = [1e5, 1e3];

/// Refinement ends at a correction of this share of the fit, in the kernel's norm.
const TOLERANCE: f64 = 1e-10;

/// A last correction that moves the fit by more than this share of the targets is a failure.
const SETTLED: f64 = 1e-6;

/// Where the centres are.
#[derive(Clone, Debug)]
pub(super) enum Centres {
    At(Points),
    Drawn { count: usize, seed: u64 },
}

impl Centres {
    /// The most that there are for so many `sites`.
    pub fn count(&self, sites: usize) -> usize {
        match *self {
            Self::At(ref points) => points.len(),
            Self::Drawn { count, .. } => count.min(sites),
        }
    }

    /// `Φ`, with a row for each site.
    pub fn features(&self, problem: &Problem<'_>) -> Result<Array2<f64>> {
        let (gram, factor) = self.factored(problem)?;
        let values =
            gram::matrix(gram.kernel, &problem.gram.sites, &gram.select(factor.chosen())?)?;
        Ok(factor.whiten(values))
    }

    fn factored<'a>(&self, problem: &Problem<'a>) -> Result<(Gram<'a>, Pivoted)> {
        let points = self.among(problem.gram.sites.points())?;
        MATRICES.check(points.len(), 3 * points.len(), problem.budget)?;
        let gram = Gram::new(problem.gram.kernel, &points)?;
        let factor = problem.pivoted(&gram, gram.rank_bound())?;
        if !gram.kernel.facts().definite {
            let remainder = factor.remainder(&gram)?;
            if remainder > dense::slack(&gram) {
                return Err(Error::NotPositiveDefinite { remainder: remainder / gram.scale() });
            }
        }
        Ok((gram, factor))
    }

    fn among(&self, sites: &Points) -> Result<Points> {
        let centres = match *self {
            Self::At(ref points) => points.clone(),
            Self::Drawn { seed, .. } => {
                let rng = &mut ChaCha8Rng::seed_from_u64(seed);
                sites
                    .select(&index::sample(rng, sites.len(), self.count(sites.len())).into_vec())?
            }
        };
        sites.sphere().expect(centres.sphere())?;
        count_in("the number of centres", centres.len(), 1, usize::MAX)?;
        Ok(centres)
    }
}

/// The centres to solve on, if there are any and `method` agrees.
pub(super) fn requested(centres: Option<&Centres>, method: Method) -> Result<Option<&Centres>> {
    match (centres, method) {
        (None, Method::Nystrom) => Err(Error::Unsupported {
            what: "the Nyström method needs centres",
            remedy: "call `centres` or `random_centres`",
        }),
        (None, _) | (_, Method::Auto | Method::Nystrom) => Ok(centres),
        _ => Err(Error::Unsupported {
            what: "only the Nyström method fits on chosen centres",
            remedy: "leave out the method or the centres",
        }),
    }
}

pub(super) fn solve(problem: &Problem<'_>, centres: &Centres) -> Result<Solution> {
    let (gram, factor) = centres.factored(problem)?;
    let scale = gram.scale();
    let (rank, outputs) = (factor.rank(), problem.targets.nrows());
    let least = factor.pivots.iter().fold(scale, |least, pivot| pivot.min(least));
    let centres = gram.select(factor.chosen())?;
    let total = problem.weights.iter().sum();
    let span = Span { problem, centres, factor, total, scale };
    let mut found = (Array2::zeros((outputs, 0)), Array1::zeros(outputs), 0.0);
    if rank > 0 {
        let raw = problem.gram.len() > 4 * rank && rank as f64 * scale < RAW_CONDITIONS[0] * least;
        found = match span.fit(raw) {
            Err(Error::IllConditioned { .. }) if raw => span.fit(false)?,
            outcome => outcome?,
        };
    }
    let (coefficients, intercept, residual) = found;
    Ok(Solution {
        centres: Some(span.centres),
        coefficients,
        intercept,
        method: Method::Nystrom,
        rank: Some(rank),
        residual,
        condition: (scale / least).max(1.0),
        iterations: None,
    })
}

/// The problem on centres that are independent.
struct Span<'a> {
    problem: &'a Problem<'a>,
    centres: Prepared,
    factor: Pivoted,
    /// The number of rows.
    total: f64,
    /// The largest diagonal entry among the centres.
    scale: f64,
}

/// `Φᵀ W Φ` and `Φᵀ W y`, for features less their `means` if there is an intercept.
struct Normal {
    matrix: Array2<f64>,
    sides: Array2<f64>,
    means: Array1<f64>,
}

type Inverse<'a> = &'a dyn Fn(&Array2<f64>) -> Option<Array2<f64>>;

/// The coefficients, the intercept and the residual.
type Found = (Array2<f64>, Array1<f64>, f64);

impl Span<'_> {
    fn values(&self, sites: &[usize]) -> Result<Array2<f64>> {
        let gram = &self.problem.gram;
        gram::matrix(gram.kernel, &gram.select(sites)?, &self.centres)
    }

    fn height(&self) -> usize {
        (BAND / self.factor.rank()).clamp(256, 8192)
    }

    /// Hands `work` the first site of each band, and the band's kernel values.
    fn pass(&self, stage: Stage, work: &mut dyn FnMut(usize, Array2<f64>)) -> Result<()> {
        let n = self.problem.gram.len();
        for band in gram::cut(0..n, self.height()) {
            self.problem.progress.count(stage, band.start, n)?;
            work(band.start, self.values(&Vec::from_iter(band))?);
        }
        self.problem.progress.count(stage, n, n)
    }

    /// Sums the normal equations. If `raw`, the sums are whitened in place of each band.
    fn assemble(&self, raw: bool) -> Result<Normal> {
        let Self { problem, factor, .. } = self;
        let (rank, (outputs, n)) = (factor.rank(), problem.targets.dim());
        // A sample's mean comes off first, so that removing the true one cancels few digits.
        let mut offset = Array2::zeros((1, rank));
        if problem.intercept {
            let sample = self.values(&Vec::from_iter((0..n).step_by(n.div_ceil(self.height()))))?;
            offset.assign(&(sample.sum_axis(Axis(0)) / sample.nrows() as f64));
        }
        // Raw products of a kernel of extreme size would leave the range of `f64`.
        let unit = if raw { self.scale } else { 1.0 };
        let mut matrix = MATRICES.array(rank, rank)?;
        let mut sums = Array2::zeros((outputs + 1, rank));
        self.pass(Stage::Assembling, &mut |first, mut band| {
            let roots = aview1(&problem.weights[first..][..band.nrows()]).sqrt();
            for (mut row, root) in band.outer_iter_mut().zip(&roots / unit) {
                row.zip_mut_with(&offset.row(0), |value, mean| *value = (*value - mean) * root);
            }
            let band = if raw { band } else { factor.whiten(band) };
            let side = |(k, i): (usize, usize)| {
                roots[i] * problem.targets.get((k, first + i)).unwrap_or(&1.0)
            };
            add_outer(&mut matrix, &band);
            let sides = Array2::from_shape_fn((outputs + 1, roots.len()), side);
            add_combinations(&mut sums, &sides, &band);
        })?;
        mirror(&mut matrix);
        if raw {
            let half = factor.whiten(matrix) * unit;
            matrix = factor.whiten(half.t().as_standard_layout().into_owned()) * unit;
            sums = factor.whiten(sums) * unit;
        }
        let mut means = Array1::zeros(rank);
        if problem.intercept {
            let rest = &sums.row(outputs) / self.total;
            for (mut row, sum) in matrix.outer_iter_mut().zip(sums.row(outputs)) {
                row.scaled_add(-sum, &rest);
            }
            means = rest + factor.whiten(offset).row(0);
        }
        mirror(&mut matrix);
        Ok(Normal { matrix, sides: sums.slice_move(s![..outputs, ..]), means })
    }

    /// Solves by a Cholesky factor or, if the sites leave features undetermined, for least norm.
    fn fit(&self, raw: bool) -> Result<Found> {
        let Normal { mut matrix, sides, means } = self.assemble(raw)?;
        let (problem, rank) = (self.problem, self.factor.rank());
        problem.progress.begin(Stage::Factoring)?;
        matrix.diag_mut().mapv_inplace(|entry| entry + problem.shift);
        let diagonal = matrix.diag().to_vec();
        let share = self.total / rank as f64;
        let mut copy = Symmetric::new(matrix.clone());
        if let Some(factor) = copy.factor(&diagonal) {
            // The pivots give the size that a feature has if the sites see it at all.
            let scales = (&aview1(&self.factor.pivots) * share + aview1(&diagonal)).sqrt();
            let mut probe = Array2::from_shape_fn((1, rank), |(_, i)| scattered(i));
            let mut condition = 0.0;
            for _ in 0..2 {
                let length = probe.pow2().sum().sqrt();
                probe = factor.solve(&(probe / length * &scales)) * &scales;
                condition = probe.pow2().sum().sqrt();
            }
            if condition < if raw { RAW_CONDITIONS[1] } else { 0.01 / rounding_level(rank) } {
                return self.refine(&sides, &means, &|sides| Some(factor.solve(sides)));
            }
        }
        drop(copy);
        if raw {
            return Err(self.refusal());
        }
        let seen = largest(&diagonal) > rounding_level(rank) * self.scale;
        let factor = Pivoted::new(&matrix, &diagonal, if seen { rank } else { 0 }, problem.budget)?;
        let inverse = PseudoInverse::new(factor).ok_or_else(|| self.refusal())?;
        self.refine(&sides, &means, &|sides| inverse.solve(sides))
    }

    fn refine(&self, sides: &Array2<f64>, means: &Array1<f64>, solve: Inverse) -> Result<Found> {
        let Self { problem, factor, .. } = self;
        let solve = |sides: &Array2<f64>| solve(sides).ok_or_else(|| self.refusal());
        let ratio = |parts: &Array2<f64>, wholes: &Array2<f64>| {
            worst_ratio(parts, wholes, &|row| row.dot(&row))
        };
        let (mut solutions, mut last) = (solve(sides)?, f64::INFINITY);
        // Each pass halves the correction or is the last, so the digits soon run out.
        loop {
            let (coefficients, intercept) = (factor.unwhiten(&solutions), -solutions.dot(means));
            let (mut sums, mut left) = (Array2::zeros(sides.dim()), Array1::zeros(sides.nrows()));
            self.pass(Stage::Refining, &mut |first, band| {
                let rows = first..first + band.nrows();
                let mut misfits = -cross(&coefficients, &band);
                misfits += &problem.targets.slice(s![.., rows.clone()]);
                misfits -= &intercept.view().insert_axis(Axis(1));
                misfits *= &aview1(&problem.weights[rows]);
                left += &misfits.sum_axis(Axis(1));
                add_combinations(&mut sums, &misfits, &band);
            })?;
            let mut descent = factor.whiten(sums) - &solutions * problem.shift;
            descent -= &(&left.view().insert_axis(Axis(1)) * means);
            let step = solve(&descent)?;
            let size = ratio(&step, &solutions);
            if size > TOLERANCE && size < 0.5 * last {
                (solutions, last) = (solutions + step, size);
                continue;
            }
            let gains = (&step * &descent).sum_axis(Axis(1));
            let settled = |(gain, y)| gain <= SETTLED * SETTLED * problem.inner(y, y);
            if !gains.into_iter().zip(problem.targets.outer_iter()).all(settled) {
                return Err(self.refusal());
            }
            // The last correction is too small to be worth a pass that checks it.
            if size <= TOLERANCE {
                solutions += &step;
            }
            let intercept = -solutions.dot(means);
            return Ok((factor.unwhiten(&solutions), intercept, ratio(&descent, sides)));
        }
    }

    fn refusal(&self) -> Error {
        Error::IllConditioned { condition: rounding_level(self.factor.rank()).recip() }
    }
}

/// Copies the upper triangle to the lower one.
fn mirror(matrix: &mut Array2<f64>) {
    for i in 0..matrix.nrows() {
        (0..i).for_each(|j| matrix[[i, j]] = matrix[[j, i]]);
    }
}
