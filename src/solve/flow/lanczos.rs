//! The flow in the Krylov space of `B = P W^½ K W^½ P`, where `P` removes an intercept's direction.

use ndarray::{Array1, Array2, Axis, aview1};

use super::filter::filtered;
use crate::error::{Error, Result};
use crate::linalg::{rounding_level, vectors};
use crate::memory::Purpose;
use crate::product::Product;
use crate::solve::problem::Problem;

const BASIS: Purpose =
    Purpose { what: "the Lanczos basis", remedy: "shorten the time, or fit fewer points" };

/// The relative change of the coefficients, from one check to the next, at which to stop.
const TOLERANCE: f64 = 1e-11;

/// The steps between checks.
const STRIDE: usize = 4;

/// One output's orthonormal basis, and the tridiagonal matrix `T` of `B` in it.
struct Krylov {
    basis: Array2<f64>,
    diagonal: Vec<f64>,
    /// Entry `k` is the length of vector `k` before it was scaled.
    lengths: Vec<f64>,
    /// The coefficients in the basis, times the shift and over the first length.
    solution: Array1<f64>,
    change: f64,
}

impl Krylov {
    /// Adds a vector to the basis, unless it is no longer than `floor`.
    fn extend(&mut self, vector: Array1<f64>, floor: f64) -> bool {
        let length = vector.dot(&vector).sqrt();
        if length > floor {
            self.lengths.push(length);
            self.basis.push_row((vector / length).view()).expect("the lengths agree");
        }
        length > floor
    }

    /// Takes the `image` of the last vector, and gives its part outside the basis.
    fn orthogonalise(&mut self, mut image: Vec<f64>) -> Array1<f64> {
        self.diagonal.push(vectors::dot_at(&self.basis, self.diagonal.len(), &image));
        for _ in 0..2 {
            image = vectors::subtract(&image, &self.basis, &vectors::dots(&self.basis, &image));
        }
        image.into()
    }

    /// Solves the flow of `T`, unless `I + T / shift` is not positive definite.
    fn update(&mut self, shift: f64) -> Option<()> {
        let steps = self.diagonal.len();
        let (mut pivots, mut below) = (vec![1.0 + self.diagonal[0] / shift], vec![0.0]);
        for k in 1..steps {
            let beside = self.lengths[k] / shift;
            below.push(beside / pivots[k - 1]);
            pivots.push(1.0 + self.diagonal[k] / shift - below[k] * beside);
        }
        pivots.iter().all(|&pivot| pivot > 0.0).then_some(())?;
        let misfits = |side: &Array2<f64>| {
            let mut x = side.row(0).to_vec();
            (1..steps).for_each(|k| x[k] -= below[k] * x[k - 1]);
            x.iter_mut().zip(&pivots).for_each(|(x, pivot)| *x /= pivot);
            (1..steps).rev().for_each(|k| x[k - 1] -= below[k] * x[k]);
            Array1::from(x).insert_axis(Axis(0))
        };
        let first = Array2::from_shape_fn((1, steps), |(_, k)| f64::from(k == 0));
        let solution = misfits(&filtered(&first, misfits)).index_axis_move(Axis(0), 0);
        let moves = solution.iter().zip(self.solution.iter().chain(std::iter::repeat(&0.0)));
        let moved: f64 = moves.map(|(new, old)| (new - old).powi(2)).sum();
        self.change = (moved / solution.dot(&solution)).sqrt();
        self.solution = solution;
        Some(())
    }
}

/// The coefficients with a row for each output, the steps taken and the last relative change.
pub(super) fn solve(
    problem: &Problem<'_>,
    product: &dyn Product,
    most_steps: usize,
) -> Result<(Array2<f64>, usize, f64)> {
    let (n, shift) = (problem.gram.len(), problem.shift);
    let (roots, total) = (aview1(&problem.weights).sqrt(), problem.weights.iter().sum::<f64>());
    let level = |vector: &mut Array1<f64>| {
        if problem.intercept {
            let mean = vector.dot(&roots) / total;
            vector.scaled_add(-mean, &roots);
        }
    };
    let start = |targets| {
        let mut space = Krylov {
            basis: Array2::zeros((0, n)),
            diagonal: Vec::new(),
            lengths: Vec::new(),
            solution: Array1::zeros(0),
            change: 0.0,
        };
        let mut side = &roots * &targets;
        level(&mut side);
        space.change = f64::from(space.extend(side, 0.0));
        space
    };
    let mut spaces: Vec<Krylov> = problem.targets.outer_iter().map(start).collect();
    let (mut steps, outputs) = (0, spaces.len());
    let reached = loop {
        let reached = spaces.iter().fold(0.0, |most, space| space.change.max(most));
        problem.progress.iterate(steps, reached, TOLERANCE)?;
        if reached <= TOLERANCE {
            break reached;
        } else if steps >= most_steps {
            let what = "the gradient flow";
            return Err(Error::NotConverged { what, steps, reached, wanted: TOLERANCE });
        }
        // A growing basis may take twice its size.
        BASIS.check(2 * (steps + 2) * outputs, n, None)?;
        let active: Vec<_> = spaces.iter_mut().filter(|space| space.change > TOLERANCE).collect();
        let entry = |(k, i): (usize, usize)| active[k].basis[[steps, i]] * roots[i];
        let images = product.apply(&Array2::from_shape_fn((active.len(), n), entry))?;
        steps += 1;
        for (space, image) in active.into_iter().zip(images.outer_iter()) {
            let mut image = &roots * &image;
            level(&mut image);
            let mut rest = space.orthogonalise(image.to_vec());
            level(&mut rest);
            let size = crate::linalg::largest(&space.diagonal);
            let open = steps + usize::from(problem.intercept) < n
                && space.extend(rest, f64::EPSILON * size);
            if !open || steps % STRIDE == 0 {
                let condition = 1.0 / rounding_level(n);
                space.update(shift).ok_or(Error::IllConditioned { condition })?;
                space.change *= f64::from(open);
            }
        }
    };
    let mut coefficients = Array2::zeros((outputs, n));
    for (mut row, space) in coefficients.outer_iter_mut().zip(&spaces) {
        for (weight, vector) in space.solution.iter().zip(space.basis.outer_iter()) {
            row.scaled_add(weight * space.lengths[0] / shift, &vector);
        }
        row *= &roots;
    }
    Ok((coefficients, steps, reached))
}
