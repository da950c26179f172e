//! An estimate that conditions each point on the sites nearest to it.

use ndarray::{Array1, ArrayViewMut1};

use super::kept::recall;
use super::sites::Conditioned;
use super::{DEVIATIONS, Posterior, Process, SAMPLE, mean_ratio};
use crate::error::Result;
use crate::linalg::rounding_level;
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
    fn given(&self, nearest: &[(usize, usize)]) -> Result<Conditioned> {
        let indices: Vec<usize> = nearest.iter().take(SHARED).map(|&(_, site)| site).collect();
        Conditioned::new(self.process, &self.part(&indices)?, &indices)
    }

    fn part(&self, indices: &[usize]) -> Result<Gram<'_>> {
        let diagonal = indices.iter().map(|&site| self.gram.diagonal[site]).collect();
        Ok(Gram { kernel: self.gram.kernel, sites: self.gram.select(indices)?, diagonal })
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
        let given = self.given(&nearest)?;
        let group = Gram::new(self.gram.kernel, &points.select(rows)?)?;
        ArrayViewMut1::from(found).assign(&given.variances(&group, &given.links(&group)?));
        Ok(())
    }

    /// The `s²` of each output, from predicting a sample of the sites by the others near them.
    fn amplitudes(&self) -> Result<Array1<f64>> {
        let (evidence, sample) = (self.process.evidence, self.gram.sample(SAMPLE));
        let floor = rounding_level(NEIGHBOURS) * self.gram.scale();
        let mut ratios = vec![None; sample.len()];
        let work = |(): &mut (), (&site, ratio): (&usize, &mut Option<Array1<f64>>)| {
            let nearest = self.tree.nearest(&[evidence.sites.row(site)], OTHERS, &|i| i != site);
            let (given, own) = (self.given(&nearest)?, self.part(&[site])?);
            let links = given.links(&own)?;
            let noise = self.process.shift / evidence.weights[site];
            let variance = given.variances(&own, &links)[0] + noise;
            let errors = given.means(&links) - evidence.targets.column(site);
            *ratio = (variance > floor).then(|| errors.pow2() / variance);
            Ok(())
        };
        let time = NANOSECONDS * sample.len() as f64;
        parallel::try_for_each(sample.iter().zip(&mut ratios), time, || (), work)?;
        mean_ratio(ratios.into_iter().flatten())
    }
}
