//! Removes the sites that make a system without a ridge singular.
//!
//! Iteration needs a solution to exist. So the targets are first replaced by their least-squares
//! fit, which the fit of least norm interpolates, and sites that others determine are dropped.
//!
//! - Sites that the kernel can't tell apart get their mean.
//! - If the kernel's odd part is linear, as the unbiased two-layer kernel's is, `f(x) − f(−x)` is
//!   linear in `x` for every fit `f`. The differences across antipodal pairs get their linear fit,
//!   and only pairs that span the others stay whole.

use ndarray::{Array2, ArrayView2, Axis};

use crate::error::{Error, Result};
use crate::gram;
use crate::linalg::{Entries, LeastSquares, Pivoted, rounding_level, vectors};
use crate::neighbours::Repeats;
use crate::solve::problem::{Gram, Problem, Solution};
use crate::sphere::Points;

/// Sites are merged if their features differ by a squared distance of this many rounding levels or
/// less. That keeps the others well clear of the condition number at which a solve gives up.
pub(super) const MERGED: f64 = 20.0;

/// Distances are tried in doublings from 10⁻¹⁴, up to about 10⁻⁵.
const RESOLUTION_STEPS: usize = 31;

/// A regular problem with the same fit as a singular one.
pub(super) struct Reduced<'a> {
    pub problem: Problem<'a>,
    /// The sites that stay.
    kept: Vec<usize>,
    /// The targets less their least-squares fit, at every site.
    misfits: Array2<f64>,
}

impl<'a> Reduced<'a> {
    /// Gives `None` if every site stays.
    pub fn new(problem: &Problem<'a>) -> Result<Option<Self>> {
        let (gram, n) = (&problem.gram, problem.gram.len());
        if problem.shift > rounding_level(n) * gram.scale() {
            return Ok(None);
        }
        let mut points = gram.sites.points().clone();
        if gram.linear_weight()?.is_some() {
            points = points.concat(&points.antipodes())?;
        }
        let groups = Repeats::within(&points, gram.resolution(MERGED * rounding_level(n))?);
        let count = groups.firsts.partition_point(|&first| first < n);
        if count == n && groups.firsts.len() == points.len() {
            return Ok(None);
        }
        let mut weights = vec![0.0; count];
        let mut fitted = Array2::zeros((problem.targets.nrows(), count));
        let members = || groups.sites.iter().zip(&problem.weights);
        members().for_each(|(&group, weight)| weights[group] += weight);
        for ((&group, weight), targets) in members().zip(problem.targets.columns()) {
            fitted.column_mut(group).scaled_add(weight / weights[group], &targets);
        }

        let opposite = |group: usize| Some([group, *groups.sites.get(n + groups.firsts[group])?]);
        let pairs = (0..count).filter_map(opposite).filter(|&[a, b]| a < b && b < count);
        let (pairs, mut stays) = (pairs.collect::<Vec<_>>(), vec![true; count]);
        if !pairs.is_empty() {
            let rows: Vec<usize> = pairs.iter().map(|pair| groups.firsts[pair[0]]).collect();
            let spanning = fit_pairs(points.select(&rows)?.view(), &pairs, &weights, &mut fitted)?;
            pairs.iter().for_each(|pair| stays[pair[1]] = false);
            spanning.iter().for_each(|&pair| stays[pairs[pair][1]] = true);
        }
        let staying: Vec<usize> = (0..count).filter(|&group| stays[group]).collect();
        if staying.len() == n {
            return Ok(None);
        }
        let kept: Vec<usize> = staying.iter().map(|&group| groups.firsts[group]).collect();
        let diagonal = kept.iter().map(|&site| gram.diagonal[site]).collect();
        let shape = (fitted.nrows(), kept.len());
        let reduced = Problem {
            gram: Gram { kernel: gram.kernel, sites: gram.select(&kept)?, diagonal },
            weights: staying.iter().map(|&group| weights[group]).collect(),
            targets: Array2::from_shape_fn(shape, |(output, i)| fitted[[output, staying[i]]]),
            units: problem.units.clone(),
            ..*problem
        };
        let misfits = &problem.targets - fitted.select(Axis(1), &groups.sites[..n]);
        Ok(Some(Self { problem: reduced, kept, misfits }))
    }

    /// Turns a solution of the reduced problem, with its `misfits`, into one of the `whole`.
    pub fn restore(&self, whole: &Problem<'_>, solution: &mut Solution, misfits: &Array2<f64>) {
        let mut all = self.misfits.clone();
        for (&site, misfits) in self.kept.iter().zip(misfits.columns()) {
            all.column_mut(site).scaled_add(1.0, &misfits);
        }
        solution.residual = whole.relative(&all);
        solution.centres = Some(self.problem.gram.sites.clone());
    }
}

/// Moves the `values` of each pair as little as makes their difference linear in the pair's point.
/// Gives pairs whose points span the rest.
fn fit_pairs(
    points: ArrayView2<'_, f64>,
    pairs: &[[usize; 2]],
    weights: &[f64],
    values: &mut Array2<f64>,
) -> Result<Vec<usize>> {
    let most = points.ncols().min(pairs.len());
    let factor = Pivoted::new(&Cosines(points.to_owned()), &vec![1.0; pairs.len()], most, None)?;
    let spanning = factor.chosen().to_vec();
    let joint: Vec<f64> =
        pairs.iter().map(|&[a, b]| 1.0 / (1.0 / weights[a] + 1.0 / weights[b])).collect();
    let differences = Array2::from_shape_fn((values.nrows(), pairs.len()), |(output, pair)| {
        values[[output, pairs[pair][0]]] - values[[output, pairs[pair][1]]]
    });
    let refusal = || Error::IllConditioned { condition: 1.0 / rounding_level(most) };
    let system = LeastSquares::new(factor, &joint, 0.0).ok_or_else(refusal)?;
    let excess = &differences - system.fitted(&system.solve(&differences).ok_or_else(refusal)?);
    for ((&[a, b], joint), excess) in pairs.iter().zip(joint).zip(excess.columns()) {
        values.column_mut(a).scaled_add(-joint / weights[a], &excess);
        values.column_mut(b).scaled_add(joint / weights[b], &excess);
    }
    Ok(spanning)
}

/// The inner products of a set of rows.
struct Cosines(Array2<f64>);

impl Entries for Cosines {
    fn among(&self, indices: &[usize]) -> Result<Array2<f64>> {
        let chosen = self.0.select(Axis(0), indices);
        Ok(vectors::cross(&chosen, &chosen))
    }

    fn rows(&self, indices: &[usize]) -> Result<Array2<f64>> {
        Ok(vectors::cross(&self.0.select(Axis(0), indices), &self.0))
    }
}

impl Gram<'_> {
    /// The distance up to which `K(x, x) + K(z, z) − 2 K(x, z)` is within `share` of the diagonal,
    /// judged at one site: about `share` for a kernel with a kink at 0, and its root for a smooth one.
    fn resolution(&self, share: f64) -> Result<f64> {
        let site = ndarray::aview1(self.sites.points().row(0));
        let axis = usize::from(site[0].abs() > site[1].abs());
        let mut tangent = &site * -site[axis];
        tangent[axis] += 1.0;
        tangent /= tangent.dot(&tangent).sqrt();
        let distance = |step: usize| if step == 0 { 0.0 } else { 1e-14 * (1_u64 << step) as f64 };
        let shape = (RESOLUTION_STEPS, site.len());
        let line = Array2::from_shape_fn(shape, |(step, k)| site[k] + distance(step) * tangent[k]);
        let line = self.kernel.prepare(&Points::normalized(&line)?)?;
        let k = gram::matrix(self.kernel, &line, &line)?;
        let close = |&i: &usize| k[[0, 0]] + k[[i, i]] - 2.0 * k[[0, i]] <= share * self.scale();
        // A network can be dead around the site, which says nothing of the others.
        let alive = k[[0, 0]] > 0.0;
        Ok(distance((0..RESOLUTION_STEPS).take_while(close).last().filter(|_| alive).unwrap_or(0)))
    }
}
