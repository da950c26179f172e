//! Which points each group of points is conditioned on.

use std::sync::Arc;

use crate::error::Result;
use crate::memory::Purpose;
use crate::neighbours::{PROBES, Tree, folded};
use crate::parallel;
use crate::sphere::Points;

/// The most neighbours of a group: its matrix then still fits the cache.
const MOST_NEIGHBOURS: usize = 1024;

const PURPOSE: Purpose = Purpose { what: "the lists of neighbours", remedy: "use fewer points" };

/// An order of the points from coarse to fine, in groups, each with its nearest earlier points.
///
/// The coarsest level is one group spread over all the points, and each later level doubles their
/// number. Distance is taken up to sign, because ReLU kernels have a cusp at the antipode too.
pub(in crate::solve) struct Pattern {
    pub(super) groups: Arc<[Group]>,
    pub(super) points: usize,
}

/// Nearby points of one level, which share a factorisation.
#[derive(Clone, Default)]
pub(super) struct Group {
    /// The neighbours, then the members.
    pub rows: Vec<usize>,
    pub members: usize,
}

impl Pattern {
    /// Gives each group of 32 points its `neighbours` nearest earlier points, 1,024 at most.
    pub fn new(points: &Points, neighbours: usize) -> Result<Self> {
        let (n, neighbours) = (points.len(), neighbours.min(MOST_NEIGHBOURS));
        PURPOSE.check(n.div_ceil(PROBES), neighbours + PROBES, None)?;
        let tree = Tree::new(&folded(points)?)?;

        // Level k holds the odd multiples of 2^k, and the top one the even multiples too.
        let top = n.div_ceil(PROBES).next_power_of_two().ilog2() as usize;
        let mut starts = Vec::new();
        for level in (0..=top).rev() {
            let (first, step) = if level == top { (0, 1 << top) } else { (1 << level, 2 << level) };
            starts.extend((first..n).step_by(step * PROBES).map(|start| (level, start, step)));
        }
        let mut groups = vec![Group::default(); starts.len()];
        let nanoseconds = (n * neighbours * points.sphere().ambient_dim()) as f64;
        let find = |(): &mut (), (group, (level, start, step)): (&mut Group, _)| {
            let members: Vec<usize> = (start..n).step_by(step).take(PROBES).collect();
            let earlier = |place: usize| place < start || place & (1_usize << level) == 0;
            let count = if level == top { 0 } else { neighbours };
            let found = tree.nearest(&members, count, level, &earlier);
            let rows = found.iter().chain(&members).map(|&place| tree.order()[place]).collect();
            *group = Group { rows, members: members.len() };
        };
        parallel::for_each(groups.iter_mut().zip(starts), nanoseconds, || (), find);
        Ok(Self { groups: groups.into(), points: n })
    }

    /// The rows of all the groups together.
    pub(super) fn len(&self) -> usize {
        self.groups.iter().map(|group| group.rows.len()).sum()
    }
}
