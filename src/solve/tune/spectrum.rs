//! Leave-one-out errors at every shift from one set of eigenpairs of `√W A √W`.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::loss::Loss;
use crate::error::Result;
use crate::gram;
use crate::linalg::{Pivoted, eigen, multiply, scattered, vectors};
use crate::memory::Purpose;
use crate::solve::Stage;

const BASIS: Purpose = Purpose { what: "the basis for tuning", remedy: "tune on fewer rows" };

/// The random vectors that estimate a trace, and the steps of block Lanczos.
const PROBES: usize = 8;
const STEPS: usize = 48;

/// The most sites for which Lanczos stores the matrix.
const STORED: usize = 8192;

/// The relative residual of the probes below which Lanczos has resolved a shift.
const RESOLVED: f64 = 0.05;

/// A truncated factor holds for fits whose degrees of freedom are within this share of its rank.
const WITHIN_RANK: f64 = 0.6;

pub(super) struct Spectrum {
    values: Array1<f64>,
    /// An eigenvector in each row.
    vectors: Array2<f64>,
    rest: Rest,
}

/// What is known of the matrix outside the span of the vectors.
enum Rest {
    /// The vectors span everything.
    Nothing,
    /// It is zero.
    Null,
    /// Its mean eigenvalue.
    Level(f64),
    /// The probes' coordinates, and the map from a solution's coordinates to its residual.
    Probed { probes: Array2<f64>, leak: Array2<f64> },
}

impl Spectrum {
    /// Every eigenpair.
    pub fn whole(loss: &Loss<'_>) -> Result<Self> {
        let (values, vectors) = eigen(&loss.matrix(&Vec::from_iter(0..loss.roots.len()))?)?;
        Ok(Self { values: values.mapv(|value| value.max(0.0)), vectors, rest: Rest::Nothing })
    }

    /// The eigenpairs of a pivoted factor of up to `rank` columns.
    pub fn low_rank(loss: &Loss<'_>, rank: usize) -> Result<Self> {
        let gram = &loss.problem.gram;
        let whole = rank >= gram.rank_bound();
        let root = if whole {
            loss.problem.pivoted(gram, rank)?.root()?
        } else {
            Pivoted::random(gram, &gram.diagonal, rank)?.root()?
        };
        let whole = whole || root.ncols() < rank;
        Self::of_root(loss, root, whole)
    }

    /// The pairs of `root rootᵀ`, which is the `whole` matrix or a part of it.
    pub fn of_root(loss: &Loss<'_>, mut root: Array2<f64>, whole: bool) -> Result<Self> {
        let (gram, n) = (&loss.problem.gram, loss.roots.len());
        root *= &loss.roots.view().insert_axis(Axis(1));
        let (values, turn) = eigen(&multiply(root.t(), root.view()))?;
        let floor = 1e-13 * values.last().unwrap_or(&0.0);
        let first = values.iter().take_while(|&&value| value <= floor).count();
        let values = values.slice(s![first..]).to_owned();
        let mut vectors = multiply(turn.slice(s![first.., ..]), root.t());
        vectors /= &values.sqrt().insert_axis(Axis(1));
        let left = vectors::dot(&gram.diagonal, &loss.problem.weights) - values.sum();
        let level = left.max(0.0) / (n - values.len()).max(1) as f64;
        let rest = if whole { Rest::Null } else { Rest::Level(level) };
        Ok(Self { values, vectors, rest })
    }

    /// The Ritz pairs of block Lanczos, started from the sides and some random signs.
    pub fn lanczos(loss: &Loss<'_>) -> Result<Self> {
        let (gram, n) = (&loss.problem.gram, loss.roots.len());
        let signs = Array2::from_shape_fn((PROBES, n), |(p, i)| scattered(p * n + i).signum());
        let mut block = ndarray::concatenate![Axis(0), loss.sides, signs];
        let most = STEPS * block.nrows();
        let mut basis = BASIS.array(most, n)?;
        let mut projected = Array2::zeros((most, most));
        let room = n <= STORED && BASIS.check(n, n, loss.problem.budget).is_ok();
        let stored = room.then(|| loss.matrix(&Vec::from_iter(0..n))).transpose()?;
        let (mut first, mut end) = (0, 0);
        for step in 0..STEPS {
            loss.problem.progress.count(Stage::Tuning, step, STEPS)?;
            let mut fresh = orthonormal(&block);
            let known = basis.slice(s![..end, ..]);
            fresh -= &multiply(multiply(fresh.view(), known.t()).view(), known);
            let fresh = orthonormal(&fresh);
            if fresh.nrows() == 0 || end + fresh.nrows() > n {
                break;
            }
            (first, end) = (end, end + fresh.nrows());
            basis.slice_mut(s![first..end, ..]).assign(&fresh);
            block = if let Some(matrix) = &stored {
                multiply(fresh.view(), matrix.view())
            } else {
                let scaled =
                    Array2::from_shape_fn((n, end - first), |(i, k)| fresh[[k, i]] * loss.roots[i]);
                let image = gram::product(gram.kernel, &gram.sites, &gram.sites, scaled.view())?;
                Array2::from_shape_fn(fresh.dim(), |(k, i)| image[[i, k]] * loss.roots[i])
            };
            let known = basis.slice(s![..end, ..]);
            let parts = multiply(block.view(), known.t());
            projected.slice_mut(s![..end, first..end]).assign(&parts.t());
            block -= &multiply(parts.view(), known);
        }
        let (values, turn) = eigen(&Array2::from_shape_fn((end, end), |at| projected[at]))?;
        let vectors = multiply(turn.view(), basis.slice(s![..end, ..]));
        let (sizes, axes) = eigen(&multiply(block.view(), block.t()))?;
        let last = Array2::from_shape_fn((end, end - first), |(j, k)| turn[[j, first + k]]);
        let leak = multiply(last.view(), axes.t()) * sizes.abs().sqrt();
        let rest = Rest::Probed { probes: multiply(signs.view(), vectors.t()), leak };
        Ok(Self { values: values.mapv(|value| value.max(0.0)), vectors, rest })
    }

    /// What is added to `shift` in the span, and the mean of `G` outside it. `None` if the pairs
    /// don't resolve this shift.
    fn resolve(&self, shift: f64) -> Option<(f64, f64)> {
        let (rank, n) = self.vectors.dim();
        let inverses = (&self.values + shift).recip();
        match &self.rest {
            Rest::Nothing => Some((0.0, 0.0)),
            Rest::Null => Some((0.0, shift.recip())),
            &Rest::Level(level) => (self.values.dot(&inverses) <= WITHIN_RANK * rank as f64)
                .then_some((level, (level + shift).recip())),
            Rest::Probed { probes, leak } => {
                let solved = probes * &inverses;
                let residual = multiply(solved.view(), leak.view()).pow2().sum();
                let outside = (solved * probes).sum() / PROBES as f64 - inverses.sum();
                (residual <= RESOLVED.powi(2) * (PROBES * n) as f64 && rank < n)
                    .then(|| (0.0, outside.max(0.0) / (n - rank) as f64))
            }
        }
    }

    /// The error at each λ: NaN where it is not resolved.
    pub fn errors(mut self, loss: &Loss<'_>, lambdas: &[f64]) -> Vec<f64> {
        let (outputs, weight) = (loss.outputs(), loss.problem.weights.iter().sum());
        let resolved: Vec<_> = lambdas.iter().map(|&l| self.resolve(loss.shift(l))).collect();
        // `G` is `outside` times the identity, plus a gain along each vector.
        let gains = Array2::from_shape_fn((lambdas.len(), self.values.len()), |(l, j)| {
            let Some((level, outside)) = resolved[l] else { return 0.0 };
            (self.values[j] + level + loss.shift(lambdas[l])).recip() - outside
        });
        let parts = multiply(loss.sides.view(), self.vectors.t());
        let squares = self.vectors.pow2();
        let vectors = std::mem::take(&mut self.vectors);
        let mut errors = Vec::with_capacity(lambdas.len());
        // A batch of shifts shares each pass over the vectors.
        let (width, rank) = parts.dim();
        for batch in gram::cut(0..lambdas.len(), 32_usize.div_ceil(width)) {
            let gains = gains.slice(s![batch.clone(), ..]);
            let entry = |(i, j): (usize, usize)| gains[[i / width, j]] * parts[[i % width, j]];
            let scaled = Array2::from_shape_fn((batch.len() * width, rank), entry);
            let solved = multiply(scaled.view(), vectors.view());
            let diagonals = multiply(gains, squares.view());
            errors.extend(batch.enumerate().map(|(i, l)| {
                let Some((_, outside)) = resolved[l] else { return f64::NAN };
                let mut alpha =
                    &loss.sides * outside + solved.slice(s![i * width..(i + 1) * width, ..]);
                let mut diagonal = &diagonals.row(i) + outside;
                if loss.problem.intercept {
                    let constant = alpha.row(outputs).to_owned();
                    let total = constant.dot(&loss.roots);
                    for mut row in alpha.outer_iter_mut() {
                        let level = row.dot(&loss.roots) / total;
                        row.scaled_add(-level, &constant);
                    }
                    diagonal -= &(&constant / total * &constant);
                }
                let shift = loss.shift(lambdas[l]);
                let at =
                    |(site, &g): (usize, &f64)| loss.squares(site, shift, alpha.column(site), g);
                loss.error(diagonal.iter().enumerate().map(at).sum(), weight)
            }));
        }
        errors
    }
}

/// An orthonormal basis of the rows, without those that depend on earlier ones.
fn orthonormal(rows: &Array2<f64>) -> Array2<f64> {
    let norm = |row: ArrayView1<'_, f64>| row.dot(&row).sqrt();
    let mut basis = Array2::zeros((0, rows.ncols()));
    for given in rows.outer_iter() {
        let mut row = given.to_owned();
        for unit in basis.outer_iter() {
            let part = row.dot(&unit);
            row.scaled_add(-part, &unit);
        }
        let length = norm(row.view());
        if length > 1e-10 * norm(given) {
            basis.push_row((row / length).view()).expect("the lengths agree");
        }
    }
    basis
}
