//! Which points each group of points is conditioned on.

use std::iter::successors;
use std::sync::Arc;

use ndarray::Array2;

use crate::error::{Result, count_in};
use crate::linalg::scattered;
use crate::linalg::vectors::cross;
use crate::memory::Purpose;
use crate::neighbours::{PROBES, Tree, folded, intrinsic_dimension};
use crate::parallel;
use crate::sphere::Points;

/// The most neighbours of a group: its matrix then still fits the cache.
const MOST_NEIGHBOURS: usize = 1024;

/// Each level multiplies the number of points by this at most.
const GROWTH: usize = 3;

/// Within a level, the distances between points fall by this factor at most.
const REFINEMENT: f64 = 4.0;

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
    /// The row at each place of the order.
    pub(super) order: Arc<[usize]>,
}

/// Nearby points of one level, which share a factorisation.
#[derive(Clone, Default)]
pub(super) struct Group {
    /// The places of the neighbours, then of the members. Unlike rows, they lie close in memory.
    pub places: Vec<u32>,
    pub members: usize,
}

impl Group {
    /// The rows at these places of the pattern's `order`.
    pub fn rows<'a>(&'a self, order: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
        self.places.iter().map(|&place| order[place as usize])
    }
}

impl Pattern {
    /// Gives each group of 32 points up to `neighbours` earlier points, and 1,024 at most: each
    /// member's nearest, then each member's second nearest, and so on.
    pub fn new(points: &Points, neighbours: usize) -> Result<Self> {
        let (n, neighbours) = (points.len(), neighbours.min(MOST_NEIGHBOURS));
        count_in("the number of points", n, 0, u32::MAX as usize)?;
        PURPOSE.check(n.div_ceil(PROBES), neighbours + PROBES, None)?;
        let points = &sketch(points);
        let (mut order, ends) = levels(points)?;
        let (folded, first) = (folded(points)?, ends[0]);
        let first =
            (first > 0).then(|| Group { places: (0..first as u32).collect(), members: first });
        let mut groups = Vec::from_iter(first);
        for pair in ends.windows(2) {
            let (start, end, done) = (pair[0], pair[1], groups.len());
            let level = order[start..end].to_vec();
            let cells = Tree::new(&folded.select(&level)?)?;
            order[start..end].iter_mut().zip(cells.order()).for_each(|(row, &i)| *row = level[i]);

            let tree = Tree::new(&folded.select(&order[..end])?)?;
            groups.resize(done + level.len() / PROBES, Group::default());
            let tasks = groups[done..].iter_mut().zip((start..end).step_by(PROBES));
            let nanoseconds = (level.len() * neighbours * points.sphere().ambient_dim()) as f64;
            let find = |(): &mut (), (group, first): (&mut Group, usize)| {
                let members = first..first + PROBES;
                let probes: Vec<_> =
                    members.clone().map(|i| cells.points().row(i - start)).collect();
                let found = tree.nearest(&probes, neighbours.div_ceil(SHARING), &|i| i < first);
                // Whole cache lines factor fastest.
                let count = if found.len() == first { first } else { found.len() / 8 * 8 };
                let earlier = found.iter().take(count.min(neighbours)).map(|pair| pair.1);
                let places = earlier.chain(members).map(|place| place as u32).collect();
                *group = Group { places, members: PROBES };
            };
            parallel::for_each(tasks, nanoseconds, || (), find);
        }
        Ok(Self { groups: groups.into(), order: order.into() })
    }

    /// The rows of all the groups together.
    pub(super) fn len(&self) -> usize {
        self.groups.iter().map(|group| group.places.len()).sum()
    }
}

/// The rows from coarse to fine, and where each level ends. The first level fits in one group, and
/// the others hold whole groups.
fn levels(points: &Points) -> Result<(Vec<usize>, Vec<usize>)> {
    let n = points.len();
    let level_start = |end: usize| end - ((end - end / GROWTH) / PROBES).max(1) * PROBES;
    let mut ends: Vec<usize> =
        successors(Some(n), |&end| (end > PROBES).then(|| level_start(end))).collect();
    let count = ends.get(1).copied().unwrap_or(0);
    let (order, distances) = Tree::new(points)?.spread(count);
    if count > 0 {
        ends.push(count + (distances.len() - count) / PROBES * PROBES);
    }
    ends.sort_unstable();
    // Where the order enters a cluster, the scale falls much faster than the count grows.
    for level in 1..ends.len() {
        let (mut start, end) = (ends[level - 1], ends[level]);
        for first in (start..end).step_by(PROBES).take_while(|_| end <= distances.len()) {
            if REFINEMENT * distances[first] < distances[start] {
                ends.push(first);
                start = first;
            }
        }
    }
    ends.sort_unstable();
    ends.dedup();
    Ok((order, ends))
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
