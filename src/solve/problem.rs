//! A fit reduced to distinct, weighted sites and targets of unit size.
//!
//! With `W` the weights of the sites, which sum to `m`, and `y` their mean targets, the fit
//! `f + c` minimises `|f + c − y|²_W + shift · |f|²_K`, where `shift = m λ`.

use ndarray::{Array1, Array2, ArrayView1, Axis, aview1, s};

use super::Method;
use super::progress::Monitor;
use super::rows::Rows;
use crate::error::{Error, Result, representable};
use crate::gram::{self, Prepared};
use crate::kernel::Kernel;
use crate::linalg::{Entries, Pivoted, largest};
use crate::neighbours::Repeats;
use crate::product::{self, Demand, Split, TOLERANCE};
use crate::sphere::Points;

/// The nanoseconds of an operation in a product of middling matrices, on two cores with AVX2.
pub(super) const FLOP: f64 = 0.02;

/// The passes of a typical iteration on S².
pub(super) const PASSES: f64 = 12.0;

/// The Gram matrix of a point set, computed on request.
pub(super) struct Gram<'a> {
    pub kernel: &'a dyn Kernel,
    pub sites: Prepared,
    pub diagonal: Vec<f64>,
}

impl<'a> Gram<'a> {
    pub fn new(kernel: &'a dyn Kernel, points: &Points) -> Result<Self> {
        let sites = kernel.prepare(points)?;
        Ok(Self { kernel, diagonal: kernel.diagonal(&sites)?, sites })
    }

    pub fn len(&self) -> usize {
        self.diagonal.len()
    }

    /// The largest diagonal entry.
    pub fn scale(&self) -> f64 {
        largest(&self.diagonal)
    }

    /// Roughly the time that an entry takes, on the scale of [`FLOP`].
    pub fn entry_nanoseconds(&self) -> Result<f64> {
        Ok(1.3 * self.kernel.block(&self.sites, &self.sites)?.nanoseconds())
    }

    /// Up to `most` sites, evenly spread through the list.
    pub fn sample(&self, most: usize) -> Vec<usize> {
        let count = most.min(self.len());
        (0..count).map(|i| i * self.len() / count).collect()
    }

    /// The most that the rank can be.
    pub fn rank_bound(&self) -> usize {
        self.kernel.facts().rank.map_or(self.len(), |rank| rank.min(self.len()))
    }

    pub fn select(&self, indices: &[usize]) -> Result<Prepared> {
        self.kernel.select(&self.sites, indices)
    }
}

impl Entries for Gram<'_> {
    fn among(&self, indices: &[usize]) -> Result<Array2<f64>> {
        let chosen = self.select(indices)?;
        gram::matrix(self.kernel, &chosen, &chosen)
    }

    fn rows(&self, indices: &[usize]) -> Result<Array2<f64>> {
        gram::matrix(self.kernel, &self.select(indices)?, &self.sites)
    }
}

/// What every method is asked to solve.
pub(super) struct Problem<'a> {
    pub gram: Gram<'a>,
    pub weights: Vec<f64>,
    /// A row for each output, divided by its unit, and centred if there is an intercept.
    pub targets: Array2<f64>,
    pub shift: f64,
    pub intercept: bool,
    pub budget: Option<u64>,
    pub progress: &'a Monitor,
    pub units: Units,
}

impl<'a> Problem<'a> {
    /// The split product for so many vectors, if `method` asks for it, or leaves the choice and it
    /// takes less time than a pass over the `tiles`.
    pub fn split(&self, method: Method, outputs: usize, tiles: f64) -> Result<Option<Split<'a>>> {
        let plan = |rival: f64| {
            let demand = Demand {
                tolerance: TOLERANCE,
                outputs,
                products: PASSES,
                rival,
                budget: self.budget,
            };
            Split::plan(self.gram.kernel, &self.gram.sites, &self.gram.sites, demand)
        };
        match method {
            Method::Split => plan(f64::INFINITY)?.map(Some).ok_or(Error::Unsupported {
                what: "the split method needs points on S^1 or S^2, a zonal kernel that is smooth away \
                       from t = 1 and -1, and memory for its transforms",
                remedy: "use `Method::Auto`",
            }),
            Method::Auto => plan(tiles),
            _ => Ok(None),
        }
    }

    /// The factor of `gram` with up to `most` pivots, within the budget.
    pub fn pivoted(&self, gram: &Gram<'_>, most: usize) -> Result<Pivoted> {
        Pivoted::new(&self.progress.watch(gram, most), &gram.diagonal, most, self.budget)
    }

    /// The targets, then a row of ones if there is an intercept.
    pub fn sides(&self) -> Array2<f64> {
        let (outputs, n) = self.targets.dim();
        let shape = (outputs + usize::from(self.intercept), n);
        Array2::from_shape_fn(shape, |at| self.targets.get(at).copied().unwrap_or(1.0))
    }

    /// The coefficients and the intercept of each output, from the solutions for
    /// [`sides`](Self::sides).
    pub fn levelled(&self, solved: &Array2<f64>) -> (Array2<f64>, Array1<f64>) {
        let outputs = self.targets.nrows();
        let mut coefficients = solved.slice(s![..outputs, ..]).to_owned();
        let mut intercept = Array1::zeros(outputs);
        if self.intercept {
            let constant = solved.row(outputs);
            intercept = coefficients.sum_axis(Axis(1)) / constant.sum();
            for (mut row, &level) in coefficients.outer_iter_mut().zip(&intercept) {
                row.scaled_add(-level, &constant);
            }
        }
        (coefficients, intercept)
    }

    /// The best intercept for each row of `coefficients` of the `centres`. The targets are centred,
    /// so it takes away the mean of the rest.
    pub fn centring(&self, centres: &Prepared, coefficients: &Array2<f64>) -> Result<Array1<f64>> {
        let (gram, weights) = (&self.gram, aview1(&self.weights));
        let column = weights.insert_axis(Axis(1));
        let sums = product::multiply(gram.kernel, centres, &gram.sites, column, TOLERANCE)?;
        Ok(coefficients.outer_iter().map(|row| row.dot(&sums.column(0)) / -weights.sum()).collect())
    }

    /// The inner product of values at the sites, under their weights.
    pub fn inner(&self, u: ArrayView1<'_, f64>, v: ArrayView1<'_, f64>) -> f64 {
        self.weights.iter().zip(u).zip(v).map(|((weight, u), v)| weight * u * v).sum()
    }

    /// The largest norm of a row of `misfits`, relative to that output's targets.
    pub fn relative(&self, misfits: &Array2<f64>) -> f64 {
        worst_ratio(misfits, &self.targets, &|row| self.inner(row, row))
    }
}

/// The largest ratio of norms between a row of `parts` and the same row of `wholes`.
pub(super) fn worst_ratio(
    parts: &Array2<f64>,
    wholes: &Array2<f64>,
    square: &dyn Fn(ArrayView1<'_, f64>) -> f64,
) -> f64 {
    let pairs = parts.outer_iter().zip(wholes.outer_iter());
    // A side of zeros has no size to compare with, so its part is taken as it is.
    let size = |whole: f64| if whole > 0.0 { whole } else { 1.0 };
    pairs.map(|(part, whole)| (square(part) / size(square(whole))).sqrt()).fold(0.0, f64::max)
}

/// What every method gives back, in the problem's units.
pub(super) struct Solution {
    /// The centres, unless they are the sites.
    pub centres: Option<Prepared>,
    /// A row for each output: of the centres, or for [`Method::Harmonic`] of the harmonics.
    pub coefficients: Array2<f64>,
    pub intercept: Array1<f64>,
    pub method: Method,
    pub rank: Option<usize>,
    pub residual: f64,
    pub condition: f64,
    pub iterations: Option<usize>,
}

/// For each output, a target is `scale · (offset + the number solved for)`. So sums of squares
/// stay in range, and a large mean costs an intercept no digits.
#[derive(Clone)]
pub(super) struct Units {
    pub scales: Array1<f64>,
    offsets: Array1<f64>,
    /// The rows' weighted sum of squares about their sites' means, in these units.
    pub scatter: Array1<f64>,
}

impl Units {
    /// A solution's coefficients, with a column for each output, and its intercept.
    pub fn restore(
        &self,
        by_output: &Array2<f64>,
        intercept: &Array1<f64>,
    ) -> Result<(Array2<f64>, Array1<f64>)> {
        let by_centre = by_output.t();
        let coefficients =
            Array2::from_shape_fn(by_centre.dim(), |at| by_centre[at] * self.scales[at.1]);
        let intercept = (intercept + &self.offsets) * &self.scales;
        representable(
            "a coefficient",
            coefficients.iter().chain(&intercept),
            "scale the targets down",
        )?;
        Ok((coefficients, intercept))
    }
}

/// The weight of each site, its mean targets with a row for each output, and their units.
pub(super) fn merge(
    repeats: &Repeats,
    rows: &Rows<'_>,
    centred: bool,
) -> (Vec<f64>, Array2<f64>, Units) {
    let members = || repeats.sites.iter().enumerate().map(|(row, &site)| (site, rows.weight(row)));
    let mut weights = vec![0.0; repeats.firsts.len()];
    members().for_each(|(site, weight)| weights[site] += weight);
    let scales = rows.targets.map_axis(Axis(0), |column| largest(column).max(f64::MIN_POSITIVE));
    let (mut offsets, mut scatter) = (Array1::zeros(scales.len()), Array1::zeros(scales.len()));
    let mut means = Array2::<f64>::zeros((scales.len(), weights.len()));
    for (output, mut means) in means.outer_iter_mut().enumerate() {
        let mut column = &rows.targets.column(output) / scales[output];
        if centred {
            offsets[output] = match rows.weights.as_deref().map(aview1) {
                Some(weights) => (&column * &weights).sum() / weights.sum(),
                None => column.sum() / column.len() as f64,
            };
            column -= offsets[output];
        }
        for ((site, weight), value) in members().zip(&column) {
            means[site] += value / (weights[site] / weight);
        }
        if weights.len() < column.len() {
            let squares =
                members().zip(&column).map(|((site, w), y)| w * (y - means[site]).powi(2));
            scatter[output] = squares.sum();
        }
    }
    (weights, means, Units { scales, offsets, scatter })
}
