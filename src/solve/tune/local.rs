//! Validation errors from neighbourhoods. In few dimensions, near sites screen off far ones.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, Axis, s};

use super::loss::Loss;
use crate::error::Result;
use crate::linalg::{solve_with_corner, vectors};
use crate::neighbours::{PROBES, Tree};
use crate::parallel;
use crate::sphere::Points;

/// The most patches, which bounds the cost whatever the number of sites.
const PATCHES: usize = 1024;

/// The neighbours of each validated site, and those up to sign, for kernels that tie antipodes.
const NEIGHBOURS: [usize; 2] = [32, 6];

/// The most neighbours in a patch.
const MOST: usize = 256;

/// Sites that are validated together, after their neighbours.
struct Patch {
    sites: Vec<usize>,
    validated: usize,
}

pub(super) struct Patches {
    patches: Vec<Patch>,
    /// Whether a patch's sites are held out at once, and not one by one.
    together: bool,
}

impl Patches {
    /// Patches for leave-one-out, or for the `folds` of the sites.
    pub fn new(sites: &Points, folds: Option<&[usize]>) -> Result<Self> {
        let tree = Tree::new(sites)?;
        let fold = |site: usize| folds.map_or(0, |folds| folds[site]);
        let mut order = tree.order().to_vec();
        order.sort_by_key(|&site| fold(site));
        // A fold's sites lie farther apart, so fewer share their neighbours.
        let size = if folds.is_some() { PROBES / 2 } else { PROBES };
        let cells: Vec<&[usize]> =
            order.chunk_by(|&a, &b| fold(a) == fold(b)).flat_map(|run| run.chunks(size)).collect();
        let count = cells.len().min(PATCHES);
        let mut patches: Vec<Patch> = (0..count)
            .map(|i| cells[i * cells.len() / count])
            .map(|cell| Patch { sites: cell.to_vec(), validated: cell.len() })
            .collect();
        let surround = |(): &mut (), patch: &mut Patch| {
            let cell = &patch.sites;
            let group: Vec<&[f64]> = cell.iter().map(|&site| sites.row(site)).collect();
            let outside = |site: usize| match folds {
                Some(folds) => folds[site] != folds[cell[0]],
                None => !cell.contains(&site),
            };
            let near = |site: usize| vectors::dot(sites.row(site), group[0]) > 0.0 && outside(site);
            let mut found = tree.nearest(&group, NEIGHBOURS[0], &near);
            found.extend(tree.nearest(&group, NEIGHBOURS[1], &outside));
            found.sort_unstable();
            let mut seen = BTreeSet::new();
            let distinct = found.iter().map(|pair| pair.1).filter(|&site| seen.insert(site));
            patch.sites = distinct.take(MOST).chain(cell.iter().copied()).collect();
        };
        parallel::for_each(&mut patches, 1e5 * count as f64, || (), surround);
        Ok(Self { patches, together: folds.is_some() })
    }

    /// The error at each λ, or NaN, and the fit's degrees of freedom. The intercept is taken to be
    /// the targets' mean. Up to `most` of the patches are used.
    pub fn errors(&self, loss: &Loss<'_>, lambdas: &[f64], most: usize) -> Result<Vec<(f64, f64)>> {
        let patches = || self.patches.iter().step_by(self.patches.len().div_ceil(most));
        let mut sums = vec![Vec::new(); patches().len()];
        let nanoseconds = 5e4 * (sums.len() * lambdas.len()) as f64;
        let tasks = patches().zip(&mut sums);
        parallel::try_for_each(tasks, nanoseconds, Vec::new, |factor, (patch, sums)| {
            let (matrix, n) = (loss.matrix(&patch.sites)?, patch.sites.len());
            let entry = |(k, i): (usize, usize)| loss.sides[[k, patch.sites[i]]];
            let sides = Array2::from_shape_fn((loss.outputs(), n), entry);
            for &lambda in lambdas {
                factor.clear();
                factor.extend_from_slice(matrix.as_slice().expect("it is contiguous"));
                factor.iter_mut().step_by(n + 1).for_each(|entry| *entry += loss.shift(lambda));
                let found = self.validate(loss, patch, factor, sides.clone(), loss.shift(lambda));
                sums.push(found.unwrap_or((f64::NAN, f64::NAN)));
            }
            Ok(())
        })?;
        let validated = || patches().flat_map(|p| p.sites.iter().rev().take(p.validated));
        let weight = validated().map(|&site| loss.problem.weights[site]).sum();
        let share = validated().count() as f64 / loss.roots.len() as f64;
        let total = |l: usize| {
            let (squares, leverage) =
                sums.iter().fold((0.0, 0.0), |t, s| (t.0 + s[l].0, t.1 + s[l].1));
            (loss.error(squares, weight), leverage / share)
        };
        Ok((0..lambdas.len()).map(total).collect())
    }

    /// A patch's squared residuals and leverages, from its shifted matrix.
    fn validate(
        &self,
        loss: &Loss<'_>,
        patch: &Patch,
        matrix: &mut [f64],
        mut sides: Array2<f64>,
        shift: f64,
    ) -> Option<(f64, f64)> {
        let (n, count) = (patch.sites.len(), patch.validated);
        let corner = solve_with_corner(matrix, n, sides.as_slice_mut()?, count)?;
        let mut alpha = sides.slice(s![.., n - count..]).to_owned();
        let mut inverse = Array2::<f64>::eye(count);
        for i in 0..count {
            let (done, mut rest) = inverse.view_mut().split_at(Axis(0), i);
            let mut row = rest.row_mut(0);
            done.outer_iter().zip(corner.row(i)).for_each(|(above, &l)| row.scaled_add(-l, &above));
            row /= corner[[i, i]];
        }
        let mut diagonal = inverse.pow2().sum_axis(Axis(0));
        let leverage = count as f64 - shift * diagonal.sum();
        if self.together {
            // The residuals are the corner of `G` solved for `α`, and need no more division.
            for mut row in alpha.outer_iter_mut() {
                let half: Array1<f64> = corner.columns().into_iter().map(|l| l.dot(&row)).collect();
                row.assign(&corner.dot(&half));
            }
            diagonal.fill(1.0);
        }
        let at = |i: usize| {
            loss.squares(patch.sites[n - count + i], shift, alpha.column(i), diagonal[i])
        };
        Some(((0..count).map(at).sum(), leverage))
    }
}
