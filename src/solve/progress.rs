//! How far a fit has come, for a caller who may cancel it.

use std::cell::Cell;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use ndarray::Array2;

use crate::error::{Error, Result};
use crate::linalg::Entries;

/// A part of a fit. Each method goes through some, and one that falls back on another repeats them.
///
/// ```
/// assert_eq!(spherical_kernels::Stage::Iterating.to_string(), "iterating");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Merging repeats, and other work before the solve. Every fit starts here.
    Preparing,
    /// Computing a matrix, or summing one over the rows.
    Assembling,
    /// Building a preconditioner.
    Preconditioning,
    /// Factoring a matrix.
    Factoring,
    /// Stepping towards a tolerance.
    Iterating,
    /// Passing over the rows again, to check and correct a solution.
    Refining,
    /// Validating the candidates of a tuned fit.
    Tuning,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Preparing => "preparing",
            Self::Assembling => "assembling",
            Self::Preconditioning => "preconditioning",
            Self::Factoring => "factoring",
            Self::Iterating => "iterating",
            Self::Refining => "refining",
            Self::Tuning => "tuning",
        })
    }
}

/// The state of a running fit, as an estimator's [`progress`](super::Ridge::progress) sees it.
///
/// ```
/// use std::ops::ControlFlow;
/// use spherical_kernels::prelude::*;
///
/// let ridge = Ridge::new(ThreeLayer::new(Sphere::S2), 1e-6).progress(|at| {
///     assert!(at.fraction.is_none_or(|share| (0.0..=1.0).contains(&share)));
///     ControlFlow::Continue(())
/// });
/// assert!(ridge.fit(&Points::fibonacci(3)?, &[1.0, 4.0, 9.0]).is_ok());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What the fit is doing.
    pub stage: Stage,
    /// The iterations, pivots or rows of this stage so far.
    pub steps: usize,
    /// What an iteration drives down to its tolerance: a relative residual or duality gap.
    pub residual: Option<f64>,
    /// The estimated share of this stage that is done, in `[0, 1]`, or `None` for a stage that
    /// is one piece of work. An iteration counts the digits gained, so it can slip back.
    pub fraction: Option<f64>,
}

type Callback = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

/// The caller's callback, if there is one. Each method gives [`Error::Cancelled`] if it says so.
#[derive(Clone, Default)]
pub(super) struct Monitor(Option<Arc<Callback>>);

impl Monitor {
    pub fn new(callback: Arc<Callback>) -> Self {
        Self(Some(callback))
    }

    /// Announces a stage that is one piece of work.
    pub fn begin(&self, stage: Stage) -> Result<()> {
        self.tell(Progress { stage, steps: 0, residual: None, fraction: None })
    }

    /// Reports `steps` out of at most `total`.
    pub fn count(&self, stage: Stage, steps: usize, total: usize) -> Result<()> {
        let fraction = Some((steps as f64 / total as f64).min(1.0));
        self.tell(Progress { stage, steps, residual: None, fraction })
    }

    /// Reports an iteration whose `residual` falls from about 1 to `tolerance`.
    pub fn iterate(&self, steps: usize, residual: f64, tolerance: f64) -> Result<()> {
        let digits = residual.max(tolerance).ln() / tolerance.ln();
        let fraction = Some(if residual < 1.0 { digits.min(1.0) } else { 0.0 });
        self.tell(Progress { stage: Stage::Iterating, steps, residual: Some(residual), fraction })
    }

    /// `matrix`, reporting each row that a factorisation of up to `most` pivots takes from it.
    pub fn watch<'a>(&'a self, matrix: &'a dyn Entries, most: usize) -> impl Entries + 'a {
        Watched { monitor: self, matrix, taken: Cell::new(0), most }
    }

    fn tell(&self, progress: Progress) -> Result<()> {
        match &self.0 {
            Some(callback) if callback(&progress).is_break() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}

struct Watched<'a> {
    monitor: &'a Monitor,
    matrix: &'a dyn Entries,
    taken: Cell<usize>,
    most: usize,
}

impl Entries for Watched<'_> {
    fn among(&self, indices: &[usize]) -> Result<Array2<f64>> {
        self.matrix.among(indices)
    }

    fn rows(&self, indices: &[usize]) -> Result<Array2<f64>> {
        let taken = self.taken.replace(self.taken.get() + indices.len());
        self.monitor.count(Stage::Factoring, taken, self.most)?;
        self.matrix.rows(indices)
    }
}
