//! An estimate that conditions each point on the sites nearest to it.

use ndarray::{Array1, Array2, ArrayViewMut1, Axis};

use super::sites::Conditioned;
use super::{DEVIATIONS, Posterior, Process};
use crate::error::{Error, Result};
use crate::linalg::{rounding_level, scattered};
use crate::neighbours::{PROBES, Tree};
use crate::parallel;
use crate::solve::problem::Gram;
use crate::sphere::Points;

/// The fewest sites that a point is conditioned on.
const NEIGHBOURS: usize = 128;

/// The same for the scale, which depends on them less.
const EARLIER: usize = 64;

/// Points share a factor if their neighbours are no more than this many in all.
const SHARED: usize = 384;

/// The most sites that the scale is estimated from.
const SAMPLE: usize = 4096;

/// Roughly the time that one factor takes.
const NANOSECONDS: f64 = 1e5;

struct Neighbourhoods<'a> {
    process: &'a Process<'a>,
    gram: Gram<'a>,
    tree: Tree,
}

impl Process<'_> {
    /// Conditions each point on its neighbours, in time and memory close to linear.
    pub(super) fn by_neighbours(&self, points: &Points) -> Result<Posterior> {
        let sites = &self.evidence.sites;
        let gram = Gram::new(self.kernel, sites)?;
        let near = Neighbourhoods { process: self, gram, tree: Tree::new(sites)? };
        let mut variances = DEVIATIONS.zeros(points.len(), 1)?;
        if !points.is_empty() {
            let (tree, mut found) = (Tree::new(points)?, DEVIATIONS.zeros(points.len(), 1)?);
            let groups = tree.order().chunks(PROBES).zip(found.chunks_mut(PROBES));
            let time = NANOSECONDS * groups.len() as f64;
            let work = |(): &mut (), (rows, found)| near.variances(points, rows, found);
            parallel::try_for_each(groups, time, || (), work)?;
            tree.order().iter().zip(found).for_each(|(&row, variance)| variances[row] = variance);
        }
        Ok(Posterior { variances, amplitudes: near.amplitudes()?, shift: self.shift })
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
        if nearest.len() > SHARED && rows.len() > 1 {
            let half = rows.len() / 2;
            self.variances(points, &rows[..half], &mut found[..half])?;
            return self.variances(points, &rows[half..], &mut found[half..]);
        }
        let given = self.given(&nearest)?;
        let group = Gram::new(self.gram.kernel, &points.select(rows)?)?;
        ArrayViewMut1::from(found).assign(&given.variances(&group, &given.links(&group)?));
        Ok(())
    }

    /// In any order of the sites, the likeliest `s²` is the mean of each site's squared error over
    /// its variance, given those before it. Here the order is scattered, the mean is over a sample,
    /// and only the nearest of the earlier sites count (Vecchia, 1988).
    fn amplitudes(&self) -> Result<Array1<f64>> {
        let (evidence, sample) = (self.process.evidence, self.gram.sample(SAMPLE));
        let floor = rounding_level(NEIGHBOURS) * self.gram.scale();
        let mut terms = Array2::<f64>::zeros((sample.len(), evidence.targets.nrows()));
        let mut counted = vec![false; sample.len()];
        let tasks = sample.iter().zip(terms.outer_iter_mut()).zip(&mut counted);
        let time = NANOSECONDS * sample.len() as f64;
        parallel::try_for_each(
            tasks,
            time,
            || (),
            |(), ((&site, mut terms), counted)| {
                let earlier = |other: usize| scattered(other) < scattered(site);
                let nearest = self.tree.nearest(&[evidence.sites.row(site)], EARLIER, &earlier);
                if nearest.is_empty() {
                    return Ok(());
                }
                let (given, own) = (self.given(&nearest)?, self.part(&[site])?);
                let links = given.links(&own)?;
                let noise = self.process.shift / evidence.weights[site];
                let variance = given.variances(&own, &links)[0] + noise;
                *counted = variance > floor;
                if *counted {
                    let errors = given.means(&links) - evidence.targets.column(site);
                    terms.assign(&(errors.pow2() / variance));
                }
                Ok(())
            },
        )?;
        let count = counted.iter().filter(|&&counted| counted).count();
        if count == 0 {
            return Err(Error::IllConditioned { condition: 1.0 / rounding_level(NEIGHBOURS) });
        }
        Ok(terms.sum_axis(Axis(0)) / count as f64)
    }
}
