//! Finds rows that name the same site.

use crate::linalg::scattered;
use crate::sphere::Points;

/// Points within this distance of each other are one site.
const SAME_SITE: f64 = 1e-14;

/// The distinct sites of a point set, in order of first appearance.
pub(crate) struct Repeats {
    /// The first row at each site.
    pub firsts: Vec<usize>,
    /// The site of each row.
    pub sites: Vec<usize>,
}

impl Repeats {
    /// Takes each of `rows` rows for a site of its own.
    pub fn none(rows: usize) -> Self {
        Self { firsts: (0..rows).collect(), sites: (0..rows).collect() }
    }

    /// The sites that rounding alone sets apart.
    pub fn find(points: &Points) -> Self {
        Self::within(points, SAME_SITE)
    }

    /// Takes points within `distance` of each other for one site.
    ///
    /// Sorts the points along one direction and compares only those that come out level. The
    /// direction is oblique to every axis, so grids and rings don't pile up.
    pub fn within(points: &Points, distance: f64) -> Self {
        let dim = points.sphere().ambient_dim();
        let direction: Vec<f64> = (0..dim).map(scattered).collect();
        let height = |point: &[f64]| point.iter().zip(&direction).map(|(x, u)| x * u).sum::<f64>();
        let (n, length) = (points.len(), height(&direction).sqrt());
        // A height and its row share one integer, which sorts fastest.
        let row_bits = n.next_power_of_two().ilog2().max(12);
        let scale = (1_u64 << (62 - row_bits)) as f64 / length;
        let key = |(point, row)| (((height(point) * scale) as i64) << row_bits) | row;
        let mut sorted: Vec<i64> = points.as_slice().chunks_exact(dim).zip(0..).map(key).collect();
        sorted.sort_unstable();
        // Two heights differ by the distance, by the rounding of two sums, and by truncation.
        let reach = ((distance + dim as f64 * f64::EPSILON) * length * scale + 2.0) as i64;

        let mut leaders: Vec<(i64, usize)> = Vec::new();
        let mut sites: Vec<usize> = (0..n).collect();
        for key in sorted {
            let (height, row) = (key >> row_bits, (key & ((1 << row_bits) - 1)) as usize);
            let is_level = |leader: &&(i64, usize)| height - leader.0 <= reach;
            if leaders.last().filter(is_level).is_none() {
                leaders.clear();
            }
            let mut level = leaders.iter().rev().take_while(is_level);
            match level.find(|leader| coincide(points.row(row), points.row(leader.1), distance)) {
                Some(leader) => sites[row] = leader.1,
                None => leaders.push((height, row)),
            }
        }

        let (mut numbers, mut firsts) = (vec![usize::MAX; n], Vec::with_capacity(n));
        for (row, site) in sites.iter_mut().enumerate() {
            if numbers[*site] == usize::MAX {
                numbers[*site] = firsts.len();
                firsts.push(row);
            }
            *site = numbers[*site];
        }
        Self { firsts, sites }
    }
}

fn coincide(x: &[f64], z: &[f64], distance: f64) -> bool {
    let mut squares = 0.0;
    x.iter().zip(z).all(|(x, z)| {
        squares += (x - z) * (x - z);
        squares <= distance * distance
    })
}
