//! An estimate that conditions each point on the sites nearest to it.

use ndarray::{Array1, Array2, ArrayViewMut1, Axis, aview1, concatenate};

use super::kept::recall;
use super::{DEVIATIONS, Posterior, Process, SAMPLE, mean_ratio};
use crate::error::{Error, Result};
use crate::gram;
use crate::linalg::{Symmetric, rounding_level};
use crate::neighbours::{PROBES, Tree};
use crate::parallel;
use crate::solve::problem::Gram;
use crate::sphere::Points;

/// The fewest sites that a point is conditioned on.
const NEIGHBOURS: usize = 128;

/// The same for the scale, which depends on them less.
const OTHERS: usize = 64;

/// Points share a factor if their neighbours are no more than this many in all.
const SHARED: usize = 384;

/// Roughly the time that one factor takes.
const NANOSECONDS: f64 = 1e5;

struct Neighbourhoods<'a> {
    process: &'a Process<'a>,
    gram: &'a Gram<'a>,
    tree: &'a Tree,
}

/// The tree of the sites, and the `s²` of each output.
pub(super) struct Survey {
    tree: Tree,
    amplitudes: Array1<f64>,
}

impl Process<'_> {
    /// Conditions each point on its neighbours, in time and memory close to linear.
    pub(super) fn by_neighbours(&self, points: &Points) -> Result<Posterior> {
        let sites = &self.evidence.sites;
        let gram = &Gram::new(self.kernel, sites)?;
        let survey = recall(&self.evidence.kept.neighbours, 0, || {
            let tree = Tree::new(sites)?;
            let amplitudes = Neighbourhoods { process: self, gram, tree: &tree }.amplitudes()?;
            Ok(Survey { tree, amplitudes })
        })?;
        let near = Neighbourhoods { process: self, gram, tree: &survey.tree };
        let mut variances = DEVIATIONS.zeros(points.len(), 1)?;
        if !points.is_empty() {
            let (tree, mut found) = (Tree::new(points)?, DEVIATIONS.zeros(points.len(), 1)?);
            let groups = tree.order().chunks(PROBES).zip(found.chunks_mut(PROBES));
            let time = NANOSECONDS * groups.len() as f64;
            let work = |(): &mut (), (rows, found)| near.variances(points, rows, found);
            parallel::try_for_each(groups, time, || (), work)?;
            tree.order().iter().zip(found).for_each(|(&row, variance)| variances[row] = variance);
        }
        Ok(Posterior { variances, amplitudes: survey.amplitudes.clone(), shift: self.shift })
    }
}

impl Neighbourhoods<'_> {
    /// The weights of some `sites` in the prediction at each point, and its latent variance.
    fn condition(&self, sites: &[usize], points: &Points) -> Result<(Array2<f64>, Array1<f64>)> {
        let (kernel, evidence) = (self.gram.kernel, self.process.evidence);
        let (near, points) = (self.gram.select(sites)?, Gram::new(kernel, points)?);
        let links = gram::matrix(kernel, &points.sites, &near)?;
        let ones = Array2::ones((usize::from(evidence.intercept), sites.len()));
        let sides = concatenate![Axis(0), links, ones].as_standard_layout().into_owned();
        // A ridge at the level of rounding stands in for pivoting, which costs several times as much.
        let mut matrix = Symmetric::new(gram::matrix(kernel, &near, &near)?);
        let level = rounding_level(sites.len());
        let solved = [1.0, 1e2, 1e4].into_iter().find_map(|factor| {
            let least = (factor * level * self.gram.scale()).max(f64::MIN_POSITIVE);
            let ridge = |site: usize| least.max(self.process.shift / evidence.weights[site]);
            let diagonal = sites.iter().map(|&site| self.gram.diagonal[site] + ridge(site));
            Some(matrix.factor(&Vec::from_iter(diagonal))?.solve(&sides))
        });
        let solved = solved.ok_or(Error::IllConditioned { condition: level.recip() })?;
        let (weights, levels) = solved.view().split_at(Axis(0), points.len());
        let explained = (&weights * &links).sum_axis(Axis(1));
        let mut variances = (&aview1(&points.diagonal) - explained).mapv(|v| v.max(0.0));
        let mut weights = weights.to_owned();
        for levels in levels.outer_iter() {
            let precision = levels.sum();
            for (mut weights, variance) in weights.outer_iter_mut().zip(&mut variances) {
                let lacking = 1.0 - weights.sum();
                *variance += lacking * lacking / precision;
                weights.scaled_add(lacking / precision, &levels);
            }
        }
        Ok((weights, variances))
    }

    /// Writes the variances of these `rows`, which lie close together.
    fn variances(&self, points: &Points, rows: &[usize], found: &mut [f64]) -> Result<()> {
        let group: Vec<&[f64]> = rows.iter().map(|&row| points.row(row)).collect();
        let nearest = self.tree.nearest(&group, NEIGHBOURS, &|_| true);
        // At these orders, the time of a factor grows about as the square.
        let (len, apart) = (nearest.len(), rows.len() * NEIGHBOURS);
        if rows.len() > 1 && (len > SHARED || len * len > apart * NEIGHBOURS) {
            // Points that share few neighbours are not worth another search together.
            let size = if 3 * len > 2 * apart { 1 } else { rows.len().div_ceil(2) };
            let mut parts = rows.chunks(size).zip(found.chunks_mut(size));
            return parts.try_for_each(|(rows, found)| self.variances(points, rows, found));
        }
        let (_, variances) = self.condition(&sites(&nearest), &points.select(rows)?)?;
        ArrayViewMut1::from(found).assign(&variances);
        Ok(())
    }

    /// The `s²` of each output, from predicting a sample of the sites by the others near them.
    fn amplitudes(&self) -> Result<Array1<f64>> {
        let (evidence, sample) = (self.process.evidence, self.gram.sample(SAMPLE));
        let floor = rounding_level(NEIGHBOURS) * self.gram.scale();
        let mut ratios = vec![None; sample.len()];
        let work = |(): &mut (), (&site, ratio): (&usize, &mut Option<Array1<f64>>)| {
            let nearest = self.tree.nearest(&[evidence.sites.row(site)], OTHERS, &|i| i != site);
            let others = sites(&nearest);
            let (weights, variances) = self.condition(&others, &evidence.sites.select(&[site])?)?;
            let variance = variances[0] + self.process.shift / evidence.weights[site];
            let means = evidence.targets.select(Axis(1), &others).dot(&weights.row(0));
            let errors = means - evidence.targets.column(site);
            *ratio = (variance > floor).then(|| errors.pow2() / variance);
            Ok(())
        };
        let time = NANOSECONDS * sample.len() as f64;
        parallel::try_for_each(sample.iter().zip(&mut ratios), time, || (), work)?;
        mean_ratio(ratios.into_iter().flatten())
    }
}

/// The rows that a search found, up to the most that share a factor.
fn sites(nearest: &[(usize, usize)]) -> Vec<usize> {
    nearest.iter().take(SHARED).map(|&(_, site)| site).collect()
}
