//! The loss as `½ |z − X a|²`, with the weights and the intercept folded into `X` and `z`.
//!
//! `X` is the Gram matrix with each row scaled by the root of its weight, and with the intercept's
//! direction projected out. For a kernel of low rank, both are written in a basis of its range.

use ndarray::{Array2, ArrayView2, Axis, s};

use crate::error::{Error, Result};
use crate::gram;
use crate::linalg::Entries;
use crate::linalg::vectors::{dot, dots};
use crate::memory::Purpose;
use crate::product::{self, Split};
use crate::solve::problem::{Gram, Problem};
use crate::solve::{Method, Stage};

const DESIGN: Purpose = Purpose {
    what: "the design matrix of a fit with q > 1",
    remedy: "fit fewer points, use a kernel of lower rank, or raise the memory budget",
};

pub(super) const WORK: Purpose = Purpose {
    what: "the work space of a lasso or bridge fit",
    remedy: "fit fewer points, or raise lambda",
};

/// Beyond this many sites, an entry of up to [`CHEAP`] nanoseconds is computed about as fast as it
/// is read from memory.
const WORTH_STORING: usize = 4000;
const CHEAP: f64 = 5.0;

/// The matrix `X`, and `z` for each output.
pub(super) struct Design<'a> {
    gram: &'a Gram<'a>,
    roots: Vec<f64>,
    /// The intercept's direction, of unit length.
    constant: Option<Vec<f64>>,
    /// A row for each column of `X`, unless they are recomputed.
    pub stored: Option<Array2<f64>>,
    /// The rank of the factor, if there is one.
    pub rank: Option<usize>,
    pub targets: Vec<Target>,
    /// The way to multiply by the Gram matrix, unless it goes by tiles.
    split: Option<Split<'a>>,
}

/// One output: `z`, and the squared norm of what lies outside the basis.
pub(super) struct Target {
    pub values: Vec<f64>,
    pub outside: f64,
}

impl<'a> Design<'a> {
    /// Takes the cheapest form within the budget, and a stored one if `must_store`.
    pub fn new(problem: &'a Problem<'a>, must_store: bool) -> Result<Self> {
        let (gram, budget) = (&problem.gram, problem.budget);
        let (n, rank) = (gram.len(), gram.rank_bound());
        let mut this = Self::recomputed(problem);
        let factor_fits = DESIGN.check(n, 2 * rank + 1, budget);
        if gram.kernel.facts().definite && 2 * rank < n && (must_store || factor_fits.is_ok()) {
            factor_fits?;
            this.compress(problem)?;
            return Ok(this);
        }
        let dear = gram.kernel.block(&gram.sites, &gram.sites)?.nanoseconds() > CHEAP;
        let fits = DESIGN.check(n, if must_store { 2 * n } else { n }, budget);
        if must_store || fits.is_ok() && (dear || n <= WORTH_STORING) {
            fits?;
            problem.progress.begin(Stage::Assembling)?;
            this.stored = Some(this.weigh(gram::matrix(gram.kernel, &gram.sites, &gram.sites)?));
        } else {
            let tiles = 0.5 * (n as f64).powi(2) * gram.entry_nanoseconds()?;
            this.split = problem.split(Method::Auto, 1, tiles)?;
        }
        Ok(this)
    }

    /// The form that stores nothing.
    pub fn recomputed(problem: &'a Problem<'a>) -> Self {
        let roots: Vec<f64> = problem.weights.iter().map(|weight| weight.sqrt()).collect();
        let targets = problem.targets.outer_iter().map(|row| Target {
            values: row.iter().zip(&roots).map(|(y, root)| y * root).collect(),
            outside: 0.0,
        });
        let (targets, constant) = (targets.collect(), problem.intercept.then(|| unit(&roots)));
        let mut this = Self {
            gram: &problem.gram,
            roots,
            constant,
            stored: None,
            rank: None,
            targets,
            split: None,
        };
        for target in &mut this.targets {
            project(this.constant.as_deref(), &mut target.values);
        }
        this
    }

    /// The basis is that of the range, and then the part of the constant outside it.
    fn compress(&mut self, problem: &Problem<'_>) -> Result<()> {
        let (gram, outputs) = (self.gram, self.targets.len());
        let factor = problem.pivoted(gram, gram.rank_bound())?;
        let (n, rank) = (gram.len(), factor.rank());
        let mut stored = zeros(n, rank + 1)?;
        let mut rests = problem.sides() * ndarray::aview1(&self.roots);
        let inside = factor.into_range(&self.roots, &mut rests, &mut stored);
        let inside = inside.ok_or(Error::IllConditioned { condition: f64::EPSILON.recip() })?;
        let last = problem.intercept.then(|| unit(&rests.row(outputs).to_vec()));
        let split = |side: usize| {
            let (mut values, mut rest) = (inside.row(side).to_vec(), rests.row(side).to_vec());
            values.push(project(last.as_deref(), &mut rest));
            Target { values, outside: dot(&rest, &rest) }
        };
        self.targets = (0..outputs).map(split).collect();
        self.constant = problem.intercept.then(|| unit(&split(outputs).values));
        for column in stored.as_slice_mut().into_iter().flat_map(|all| all.chunks_mut(rank + 1)) {
            project(self.constant.as_deref(), column);
        }
        (self.stored, self.rank) = (Some(stored), Some(rank));
        Ok(())
    }

    /// Turns rows of the Gram matrix into columns of `X`.
    fn weigh(&self, mut rows: Array2<f64>) -> Array2<f64> {
        for column in rows.as_slice_mut().into_iter().flat_map(|all| all.chunks_mut(self.sites())) {
            column.iter_mut().zip(&self.roots).for_each(|(entry, root)| *entry *= root);
            project(self.constant.as_deref(), column);
        }
        rows
    }

    /// The method that its form stands for.
    pub fn method(&self) -> Method {
        match (self.rank, &self.split) {
            (Some(_), _) => Method::LowRank,
            (_, Some(_)) => Method::Split,
            _ => Method::Dense,
        }
    }

    /// The number of columns.
    pub fn sites(&self) -> usize {
        self.roots.len()
    }

    /// Some columns, each as a row.
    pub fn columns(&self, sites: &[usize]) -> Result<Array2<f64>> {
        let Some(stored) = &self.stored else {
            return Ok(self.weigh(self.gram.rows(sites)?));
        };
        let mut columns = zeros(sites.len(), stored.ncols())?;
        for (mut column, &site) in columns.outer_iter_mut().zip(sites) {
            column.assign(&stored.slice(s![site, ..]));
        }
        Ok(columns)
    }

    /// `Xᵀ residual`.
    pub fn correlate(&self, residual: &[f64]) -> Result<Vec<f64>> {
        if let Some(stored) = &self.stored {
            return Ok(dots(stored, residual));
        }
        let mut weighted = residual.to_vec();
        project(self.constant.as_deref(), &mut weighted);
        weighted.iter_mut().zip(&self.roots).for_each(|(entry, root)| *entry *= root);
        let column: ArrayView2<'_, f64> = ndarray::aview1(&weighted).insert_axis(Axis(1));
        let Gram { kernel, sites, .. } = self.gram;
        let image = match &self.split {
            Some(split) => split.product(column)?,
            None => product::multiply(*kernel, sites, sites, column, product::TOLERANCE)?,
        };
        Ok(image.into_iter().collect())
    }
}

/// A matrix of zeros, if there is room.
pub(super) fn zeros(rows: usize, columns: usize) -> Result<Array2<f64>> {
    let values = WORK.zeros(rows, columns)?;
    Ok(Array2::from_shape_vec((rows, columns), values).expect("the lengths agree"))
}

/// `vector` at unit length, unless it is 0.
fn unit(vector: &[f64]) -> Vec<f64> {
    let norm = dot(vector, vector).sqrt().max(f64::MIN_POSITIVE.sqrt());
    vector.iter().map(|entry| entry / norm).collect()
}

/// Removes from `vector` its part along a unit `direction`, and gives that coordinate.
fn project(direction: Option<&[f64]>, vector: &mut [f64]) -> f64 {
    direction.map_or(0.0, |direction| {
        let along = dot(direction, vector);
        vector.iter_mut().zip(direction).for_each(|(entry, unit)| *entry -= along * unit);
        along
    })
}
