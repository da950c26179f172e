//! From what a solve gives at a site to the leave-one-out errors of the rows there.
//!
//! With `W` the sites' weights and `s = m λ`, let `G = (√W A √W + s I)⁻¹`, less its part along
//! `√W 1` if there is an intercept, and `α = G √W y`. A row with the share `p` of its site's weight,
//! whose target is `e` above the site's mean, has the residual `(e + s α / √W) / (1 − p + p s Gᵢᵢ)`.

use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::error::Result;
use crate::gram;
use crate::linalg::largest;
use crate::neighbours::Repeats;
use crate::solve::fit::Settings;
use crate::solve::problem::Problem;
use crate::solve::rows::Rows;

/// A problem, with the rows behind each site.
pub(super) struct Loss<'a> {
    pub problem: Problem<'a>,
    /// `√W`.
    pub roots: Array1<f64>,
    /// The problem's [sides](Problem::sides), times `√W`.
    pub sides: Array2<f64>,
    rows: &'a Rows<'a>,
    members: Vec<Vec<usize>>,
    /// Each row's `e`, in the problem's units.
    deviations: Array2<f64>,
    /// Each output's unit over the largest, and that largest.
    units: (Array1<f64>, f64),
}

impl<'a> Loss<'a> {
    pub fn new(settings: &'a Settings, rows: &'a Rows<'a>, repeats: Repeats) -> Result<Self> {
        let mut members = vec![Vec::new(); repeats.firsts.len()];
        repeats.sites.iter().enumerate().for_each(|(row, &site)| members[site].push(row));
        let problem = settings.merged(rows, repeats)?;
        let scales = &problem.units.scales;
        let mut deviations = Array2::zeros(rows.targets.dim());
        for (site, total) in members.iter().zip(&problem.weights).filter(|(at, _)| at.len() > 1) {
            let target = |row: usize| &rows.targets.row(row) / scales;
            let mut mean = Array1::zeros(scales.len());
            site.iter().for_each(|&row| mean.scaled_add(rows.weight(row) / total, &target(row)));
            site.iter().for_each(|&row| deviations.row_mut(row).assign(&(target(row) - &mean)));
        }
        let roots: Array1<f64> = problem.weights.iter().map(|weight| weight.sqrt()).collect();
        let units = (scales / largest(scales), largest(scales));
        let sides = problem.sides() * &roots;
        Ok(Self { problem, roots, sides, rows, members, deviations, units })
    }

    pub fn outputs(&self) -> usize {
        self.deviations.ncols()
    }

    pub fn shift(&self, lambda: f64) -> f64 {
        self.deviations.nrows() as f64 * lambda
    }

    /// `√W A √W` among some sites.
    pub fn matrix(&self, sites: &[usize]) -> Result<Array2<f64>> {
        let (chosen, roots) = (self.problem.gram.select(sites)?, self.roots.select(Axis(0), sites));
        let mut matrix = gram::matrix(self.problem.gram.kernel, &chosen, &chosen)?;
        for (mut row, root) in matrix.outer_iter_mut().zip(&roots) {
            row.zip_mut_with(&roots, |entry, other| *entry *= root * other);
        }
        Ok(matrix)
    }

    /// The weighted squares of the residuals at a site, from its `α` and `Gᵢᵢ`.
    pub fn squares(
        &self,
        site: usize,
        shift: f64,
        alpha: ArrayView1<'_, f64>,
        inverse: f64,
    ) -> f64 {
        let (total, pull) = (self.problem.weights[site], shift / self.roots[site]);
        let of_row = |&row: &usize| {
            let weight = self.rows.weight(row);
            let free = 1.0 - weight / total + weight / total * shift * inverse;
            let parts = self.units.0.iter().zip(self.deviations.row(row)).zip(alpha);
            let squares = parts.map(|((unit, e), a)| (unit * (e + pull * a) / free).powi(2));
            weight * squares.sum::<f64>()
        };
        self.members[site].iter().map(of_row).sum()
    }

    /// The error in the targets' units, from the `squares` at sites of a total `weight`.
    pub fn error(&self, squares: f64, weight: f64) -> f64 {
        (squares / weight / self.outputs() as f64).sqrt() * self.units.1
    }
}
