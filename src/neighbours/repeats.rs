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
        // Two heights differ by the distance, and by the rounding of two sums.
        let reach = (distance + dim as f64 * f64::EPSILON) * height(&direction).sqrt();
        let mut sorted: Vec<(f64, usize)> =
            points.as_slice().chunks_exact(dim).map(height).zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let mut leaders: Vec<(f64, usize)> = Vec::with_capacity(sorted.len());
        let mut sites = vec![0; sorted.len()];
        for (height, row) in sorted {
            let mut level = leaders.iter().rev().take_while(|leader| height - leader.0 <= reach);
            let found =
                level.position(|leader| coincide(points.row(row), points.row(leader.1), distance));
            if found.is_none() {
                leaders.push((height, row));
            }
            sites[row] = leaders.len() - 1 - found.unwrap_or(0);
        }

        let mut numbers = vec![None; leaders.len()];
        let mut firsts = Vec::with_capacity(leaders.len());
        for (row, site) in sites.iter_mut().enumerate() {
            *site = *numbers[*site].get_or_insert_with(|| {
                firsts.push(row);
                firsts.len() - 1
            });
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
