//! Validation errors from neighbourhoods. In few dimensions, near sites screen off far ones.

use std::collections::BTreeSet;

use ndarray::Axis;

use super::loss::Loss;
use crate::error::Result;
use crate::linalg::{Shifted, vectors};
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
    /// the targets' mean.
    pub fn errors(&self, loss: &Loss<'_>, lambdas: &[f64]) -> Result<Vec<(f64, f64)>> {
        // This fits the vector form of a user's kernel, once for all the patches.
        loss.problem.gram.entry_nanoseconds()?;
        let mut sums = vec![Vec::new(); self.patches.len()];
        let (nanoseconds, tasks) = (5e5 * sums.len() as f64, self.patches.iter().zip(&mut sums));
        parallel::try_for_each(
            tasks,
            nanoseconds,
            || (),
            |(), (patch, sums)| {
                let sides = loss.sides.select(Axis(1), &patch.sites);
                let sides = sides.slice_axis(Axis(0), (..loss.outputs()).into());
                let mut inverse = Shifted::new(&loss.matrix(&patch.sites)?, sides, patch.validated);
                for shift in lambdas.iter().map(|&lambda| loss.shift(lambda)) {
                    let found =
                        inverse.at(shift).and_then(|at| self.validate(loss, patch, at, shift));
                    sums.push(found.unwrap_or((f64::NAN, f64::NAN)));
                }
                Ok(())
            },
        )?;
        let validated = || self.patches.iter().flat_map(|p| p.sites.iter().rev().take(p.validated));
        let weight = validated().map(|&site| loss.problem.weights[site]).sum();
        let share = validated().count() as f64 / loss.roots.len() as f64;
        let total = |l: usize| {
            let (squares, leverage) =
                sums.iter().fold((0.0, 0.0), |t, s| (t.0 + s[l].0, t.1 + s[l].1));
            (loss.error(squares, weight), leverage / share)
        };
        Ok((0..lambdas.len()).map(total).collect())
    }

    /// A patch's squared residuals and leverages, from the inverse of its shifted matrix.
    fn validate(
        &self,
        loss: &Loss<'_>,
        patch: &Patch,
        inverse: &Shifted,
        shift: f64,
    ) -> Option<(f64, f64)> {
        let (n, count, mut diagonal) = (patch.sites.len(), patch.validated, inverse.diagonal());
        let leverage = count as f64 - shift * diagonal.iter().sum::<f64>();
        // Innovations are residuals already, and need no more division.
        let alpha = if self.together { inverse.innovations()? } else { inverse.solutions() };
        if self.together {
            diagonal.fill(1.0);
        }
        let at = |i: usize| {
            loss.squares(patch.sites[n - count + i], shift, alpha.column(i), diagonal[i])
        };
        Some(((0..count).map(at).sum(), leverage))
    }
}
