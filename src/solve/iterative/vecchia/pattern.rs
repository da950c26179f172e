//! Which points each group of points is conditioned on.

use std::sync::Arc;

use ndarray::Array2;

use crate::error::Result;
use crate::linalg::scattered;
use crate::linalg::vectors::cross;
use crate::memory::Purpose;
use crate::neighbours::{PROBES, Tree, folded, intrinsic_dimension};
use crate::parallel;
use crate::sphere::Points;

/// The most neighbours of a group: its matrix then still fits the cache.
const MOST_NEIGHBOURS: usize = 1024;

/// Each level multiplies the number of points by this.
const GROWTH: usize = 3;

/// A group's neighbours number about this many times those of one member.
const SHARING: usize = 3;

const PURPOSE: Purpose = Purpose { what: "the lists of neighbours", remedy: "use fewer points" };

/// An order of the points from coarse to fine, in groups, each with its nearest earlier points.
///
/// The maximin order is cut into levels, and each level into compact groups. Groups and neighbours
/// go by distance up to sign, because ReLU kernels have a cusp at the antipode too. The levels do
/// not, so that each point has coarser ones on its own side.
pub(in crate::solve) struct Pattern {
    /// In order: a group's neighbours are members of groups before it.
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
    /// Gives each group of 32 points up to `neighbours` earlier points, and 1,024 at most: each
    /// member's nearest, then each member's second nearest, and so on.
    pub fn new(points: &Points, neighbours: usize) -> Result<Self> {
        let (n, neighbours) = (points.len(), neighbours.min(MOST_NEIGHBOURS));
        PURPOSE.check(n.div_ceil(PROBES), neighbours + PROBES, None)?;
        let points = &sketch(points);
        let level_start = |end: usize| end - ((end - end / GROWTH) / PROBES).max(1) * PROBES;
        let mut order = Tree::new(points)?.spread(if n > PROBES { level_start(n) } else { 0 });
        let (folded, mut groups, mut end) = (folded(points)?, Vec::new(), n);
        while end > PROBES {
            let (start, done) = (level_start(end), groups.len());
            let level = order[start..end].to_vec();
            let cells = Tree::new(&folded.select(&level)?)?;
            order[start..end].iter_mut().zip(cells.order()).for_each(|(row, &i)| *row = level[i]);

            let tree = Tree::new(&folded.select(&order[..end])?)?;
            groups.resize(done + level.len() / PROBES, Group::default());
            let tasks = groups[done..].iter_mut().rev().zip((start..end).step_by(PROBES));
            let nanoseconds = (level.len() * neighbours * points.sphere().ambient_dim()) as f64;
            let find = |(): &mut (), (group, first): (&mut Group, usize)| {
                let members = &order[first..][..PROBES];
                let probes: Vec<_> = members.iter().map(|&row| points.row(row)).collect();
                let found = tree.nearest(&probes, neighbours.div_ceil(SHARING), &|i| i < first);
                // Whole cache lines factor fastest.
                let count = if found.len() == first { first } else { found.len() / 8 * 8 };
                let earlier = found.iter().take(count.min(neighbours)).map(|pair| order[pair.1]);
                let rows = earlier.chain(members.iter().copied()).collect();
                *group = Group { rows, members: PROBES };
            };
            parallel::for_each(tasks, nanoseconds, || (), find);
            end = start;
        }
        groups.extend((end > 0).then(|| Group { rows: order[..end].to_vec(), members: end }));
        groups.reverse();
        Ok(Self { groups: groups.into(), points: n })
    }

    /// The rows of all the groups together.
    pub(super) fn len(&self) -> usize {
        self.groups.iter().map(|group| group.rows.len()).sum()
    }
}

/// Long points of low intrinsic dimension projected to a few coordinates, which keeps near points
/// near. Other points stay as they are.
fn sketch(points: &Points) -> Points {
    const COORDINATES: usize = 24;
    let dim = points.sphere().ambient_dim();
    if dim <= 2 * COORDINATES || intrinsic_dimension(points) > 5.0 {
        return points.clone();
    }
    let axes = Array2::from_shape_fn((COORDINATES, dim), |(i, k)| scattered(i * dim + k));
    Points::normalized(&cross(&points.view().to_owned(), &axes)).unwrap_or_else(|_| points.clone())
}
