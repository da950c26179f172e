//! A solver for `K + shift · W⁻¹`, from a product and a preconditioner.

use ndarray::{Array1, Array2};

use super::nystrom::Nystrom;
use super::plan::{Plan, Shape};
use super::vecchia::{Pattern, Vecchia};
use crate::error::{Error, Result};
use crate::linalg::{Aids, ConjugateGradients, Progress, scattered};
use crate::product::{Product, Recomputed, Stored};
use crate::solve::Stage;
use crate::solve::problem::{Gram, Problem};

/// The relative residual of a fit.
pub(in crate::solve) const TOLERANCE: f64 = 2e-11;

const WHAT: &str = "the iterative fit";

/// The stored triangle's blur, over a typical small eigenvalue, beyond which it misleads.
const WORST_BLUR: f64 = 0.1;

enum Inverse {
    Sparse(Vecchia),
    LowRank(Box<Nystrom>),
}

impl Inverse {
    fn new(gram: &Gram<'_>, ridge: &[f64], rank: usize, pattern: Option<&Pattern>) -> Result<Self> {
        Ok(match (rank, pattern) {
            (0, Some(pattern)) => Self::Sparse(Vecchia::new(gram, pattern, ridge)?),
            (_, Some(pattern)) => {
                Self::LowRank(Nystrom::sparse(gram, ridge, rank, pattern)?.into())
            }
            (_, None) => Self::LowRank(Nystrom::new(gram, ridge, rank)?.into()),
        })
    }

    fn apply(&self, residuals: &Array2<f64>) -> Result<Array2<f64>> {
        match self {
            Self::Sparse(factor) => factor.apply(residuals),
            Self::LowRank(factor) => factor.apply(residuals),
        }
    }

    /// Roughly the mean of the eigenvalues, for `n` sites.
    fn mean(&self, n: usize) -> Result<f64> {
        let probe = Array2::from_shape_fn((1, n), |(_, i)| scattered(i));
        Ok((self.apply(&probe)? * &probe).sum() / probe.pow2().sum())
    }
}

/// Solves with a problem's matrix, for any sides.
pub(in crate::solve) struct Solver<'a> {
    problem: &'a Problem<'a>,
    plan: Plan<'a>,
    tiles: Recomputed<'a>,
    /// A cheaper product to search with.
    rough: Option<Box<dyn Product + 'a>>,
    ridge: Array1<f64>,
    inverse: Inverse,
}

/// A row for each side.
pub(in crate::solve) struct Found {
    pub solutions: Array2<f64>,
    /// The sides less the solutions' images.
    pub misfits: Array2<f64>,
    pub steps: usize,
}

impl<'a> Solver<'a> {
    pub fn new(problem: &'a Problem<'a>, plan: Plan<'a>) -> Result<Self> {
        let gram = &problem.gram;
        let ridge: Vec<f64> = problem.weights.iter().map(|weight| problem.shift / weight).collect();
        problem.progress.begin(Stage::Preconditioning)?;
        let Shape { rank, neighbours } = plan.shape;
        let pattern =
            (neighbours > 0).then(|| Pattern::new(gram.sites.points(), neighbours)).transpose()?;
        let inverse = Inverse::new(gram, &ridge, rank, pattern.as_ref())?;
        let tiles = Recomputed { kernel: gram.kernel, sites: &gram.sites, scale: gram.scale() };
        let mut rough: Option<Box<dyn Product>> = None;
        if plan.stored > 0 && Stored::blur_of(&tiles) * inverse.mean(gram.len())? < WORST_BLUR {
            problem.progress.begin(Stage::Assembling)?;
            match Stored::new(tiles, plan.stored) {
                Ok(stored) => rough = Some(Box::new(stored)),
                // Storing only saves time.
                Err(Error::OutOfMemory { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Self { problem, plan, tiles, rough, ridge: ridge.into(), inverse })
    }

    /// Whether its product is the split one.
    pub fn is_split(&self) -> bool {
        self.plan.split.is_some()
    }

    /// Solves for each row of `sides`, until its true relative residual is within its tolerance or
    /// down to rounding.
    ///
    /// It is [`Error::NotConverged`] as soon as the pace shows that the plan's steps won't do.
    pub fn solve(&self, sides: &Array2<f64>, tolerances: &[f64]) -> Result<Found> {
        let shifted = |product: &dyn Product, vectors: &Array2<f64>| {
            Ok(product.apply(vectors)? + vectors * &self.ridge)
        };
        let exact = self.plan.split.map_or(&self.tiles as &dyn Product, |split| split);
        let search = self.rough.as_deref().unwrap_or(exact);
        let rough = |vectors: &Array2<f64>| shifted(search, vectors);
        let aids = Aids {
            rough: self.rough.is_some().then_some((&rough, search.blur())),
            rounding: exact.blur(),
        };
        let solver = ConjugateGradients {
            what: WHAT,
            operator: &|vectors| shifted(exact, vectors),
            preconditioner: &|residuals| self.inverse.apply(residuals),
            most_steps: usize::MAX,
        };
        let mut history = Vec::new();
        let observer = &mut |at: &Progress| self.observe(at, tolerances, &mut history);
        let done = solver.solve_with(aids, sides, tolerances, observer)?;
        Ok(Found { solutions: done.solutions(), misfits: done.misfits(), steps: done.steps })
    }

    /// `history` holds, for each step, the least yet of the logarithm of residual over tolerance.
    fn observe(&self, at: &Progress, tolerances: &[f64], history: &mut Vec<f64>) -> Result<()> {
        let pairs = at.residuals().zip(tolerances.iter().copied());
        let worst = pairs.max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let ((reached, wanted), steps) = (worst.unwrap_or((0.0, 1.0)), at.steps);
        self.problem.progress.iterate(steps, reached, wanted)?;
        let left = (reached / wanted).ln().min(history.last().copied().unwrap_or(f64::INFINITY));
        history.push(left);
        let pace = (history[steps / 3] - left) / (steps - steps / 3) as f64;
        let hopeless = left > pace * self.plan.most_steps;
        // The residual can rise for a while, so a long allowance is judged later.
        let due = self.plan.steps.max(self.plan.most_steps / 20.0);
        if steps as f64 >= due && hopeless || steps as f64 > 2.0 * self.plan.most_steps {
            return Err(Error::NotConverged { what: WHAT, steps, reached, wanted });
        }
        Ok(())
    }
}
