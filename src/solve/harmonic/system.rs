//! The normal equations `(Yᵀ W Y + P) c = Yᵀ W y` in harmonic coefficients `c`.
//!
//! `Yᵀ W Y` multiplies a polynomial of degree `L` by the sites' own measure and projects it back.
//! Only the measure's moments up to degree `2 L` matter, so a Gauss grid of `2 L + 1` rings gives
//! the product exactly, at a cost that does not depend on the number of sites.

use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1, azip};

use super::{eigenvalues, pass_nanoseconds};
use crate::error::Result;
use crate::harmonics::{Coefficients, GaussGrid, ScatteredTransform};
use crate::parallel;
use crate::solve::problem::{Problem, worst_ratio};
use crate::sphere::Sphere;

/// The accuracy of the transforms at the sites.
pub(in crate::solve) const TRANSFORM_ERROR: f64 = 1e-13;

/// Under a larger penalty a coefficient is 0 for every purpose, and its square would underflow.
const PROHIBITIVE: f64 = 1e280;

pub(super) struct System<'a> {
    pub problem: &'a Problem<'a>,
    pub degree: usize,
    /// `Yᵀ W y`, with a row for each output.
    pub sides: Array2<f64>,
    /// The diagonal of `P`, and 0 for a harmonic that the kernel lacks.
    pub penalties: Array1<f64>,
    /// The inverse of the matrix's diagonal, averaged over each degree, and 0 for a harmonic that
    /// the kernel lacks. Such entries are 0 in every vector.
    pub inverses: Array1<f64>,
    transform: ScatteredTransform,
    grid: GaussGrid,
    /// The sites' measure as a weight for each point of the grid.
    density: Vec<f64>,
}

impl<'a> System<'a> {
    pub fn new(problem: &'a Problem<'a>, degree: usize) -> Result<Self> {
        let grid = GaussGrid::new(2 * degree)?;
        let sites = problem.gram.sites.points();
        let transform = ScatteredTransform::new(sites, 2 * degree, TRANSFORM_ERROR)?;
        let density = grid.synthesis(&transform.adjoint_of_finite(&problem.weights)?)?;
        let density = Vec::from_iter(density * grid.weights());

        let mean_density = problem.weights.iter().sum::<f64>() / Sphere::S2.area();
        let (mut penalties, mut inverses) = (Vec::new(), Vec::new());
        for (l, eigenvalue) in eigenvalues(problem.gram.kernel, degree)?.into_iter().enumerate() {
            // The intercept takes over the constant, which it gives at no cost.
            let free = l == 0 && problem.intercept;
            let penalty = if free { 0.0 } else { problem.shift / eigenvalue };
            let (present, end) = (penalty < PROHIBITIVE, (l + 1).pow(2));
            penalties.resize(end, if present { penalty } else { 0.0 });
            inverses.resize(end, if present { (mean_density + penalty).recip() } else { 0.0 });
        }
        let (penalties, inverses, sides) =
            (penalties.into(), inverses.into(), Array2::default((0, 0)));
        let mut this =
            Self { problem, degree, sides, penalties, inverses, transform, grid, density };
        this.sides = this.project(&problem.targets)?;
        Ok(this)
    }

    /// The number of coefficients.
    pub fn len(&self) -> usize {
        self.penalties.len()
    }

    /// A bound on the matrix's diagonal over its least eigenvalue, from the penalties alone. An
    /// intercept is left out, since any site determines it.
    pub fn softness(&self) -> f64 {
        let pairs = self.penalties.iter().zip(&self.inverses).skip(self.problem.intercept.into());
        pairs
            .filter(|pair| *pair.1 > 0.0)
            .map(|(p, inverse)| 1.0 / (p * inverse))
            .fold(1.0, f64::max)
    }

    /// `(Yᵀ W Y + P) c` for each row `c`.
    pub fn multiply(&self, vectors: &Array2<f64>) -> Result<Array2<f64>> {
        let mut images = vectors * &self.penalties;
        let cost = vectors.nrows() as f64 * pass_nanoseconds(self.degree);
        let tasks = vectors.outer_iter().zip(images.outer_iter_mut());
        parallel::try_for_each(
            tasks,
            cost,
            || (),
            |(), (vector, image)| {
                let product =
                    self.grid.multiply(&self.density, &Coefficients::new(vector.to_vec())?)?;
                self.add_present(image, &product);
                Ok(())
            },
        )?;
        Ok(images)
    }

    /// `y − Y c` for each row `c`.
    pub fn misfits(&self, solutions: &Array2<f64>) -> Result<Array2<f64>> {
        let mut misfits = self.problem.targets.clone();
        for (mut misfit, solution) in misfits.outer_iter_mut().zip(solutions.outer_iter()) {
            let series = Coefficients::new(solution.to_vec())?;
            misfit -= &self.transform.synthesis(&series)?;
        }
        Ok(misfits)
    }

    /// The residual of the normal equations, from the `misfits` of the `solutions` at the sites.
    pub fn descent(&self, misfits: &Array2<f64>, solutions: &Array2<f64>) -> Result<Array2<f64>> {
        Ok(self.project(misfits)? - solutions * &self.penalties)
    }

    /// The largest norm of a row of `residuals`, relative to its side.
    pub fn relative(&self, residuals: &Array2<f64>) -> f64 {
        worst_ratio(residuals, &self.sides, &|row| row.dot(&row))
    }

    /// `Yᵀ W v` for each row `v` of values at the sites.
    fn project(&self, values: &Array2<f64>) -> Result<Array2<f64>> {
        let mut sums = Array2::zeros((values.nrows(), self.len()));
        for (sum, values) in sums.outer_iter_mut().zip(values.outer_iter()) {
            let weighted = values.iter().zip(&self.problem.weights).map(|(v, weight)| v * weight);
            self.add_present(sum, &self.transform.adjoint_of_finite(&Vec::from_iter(weighted))?);
        }
        Ok(sums)
    }

    fn add_present(&self, mut sum: ArrayViewMut1<'_, f64>, series: &Coefficients) {
        let terms = ArrayView1::from(&series.as_slice()[..self.len()]);
        azip!((sum in &mut sum, &term in &terms, &inverse in &self.inverses) {
            *sum += if inverse > 0.0 { term } else { 0.0 };
        });
    }
}
