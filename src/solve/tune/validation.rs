//! Which rows are held out together.

use std::collections::BTreeSet;

use crate::error::{Result, count_in, same_length};
use crate::linalg::scattered;
use crate::neighbours::{Repeats, Tree};
use crate::solve::rows::Rows;
use crate::sphere::Points;

/// More groups than this share folds.
const GROUP_FOLDS: usize = 10;

/// How a [`Tuned`](super::Tuned) fit measures a candidate's error.
///
/// Rows along a track or from one subject predict each other, which flatters leave-one-out. Groups
/// and blocks measure the error on a new track or in a new region.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(60)?;
/// let error = |validation| -> Result<f64, spherical_kernels::Error> {
///     let tuned = Ridge::tuned(ThreeLayer::new(Sphere::S2)).validation(validation);
///     let tuning = tuned.fit(&x, &x.view().column(2))?.report().tuning.clone().unwrap();
///     Ok(tuning.curve[tuning.chosen].error)
/// };
/// assert!(error(Validation::LeaveOneOut)? < error(Validation::Blocks(4))?);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Validation {
    /// Each row is predicted from all the others, with `m λ` and the other weights as they are.
    /// A lasso or a bridge has no shortcut: it refits for each row, and takes up to 200 rows.
    LeaveOneOut,
    /// So many folds of equal size, by a fixed shuffle of the rows.
    Folds(usize),
    /// A label for each row. Rows with one label are held out together, and more than 10 groups
    /// are dealt into 10 folds.
    Groups(Vec<usize>),
    /// So many regions with equal numbers of sites, each held out in turn.
    Blocks(usize),
}

impl Validation {
    /// The fold of each row that counts. `points` are those rows, out of `given` with `weights`.
    pub(super) fn folds(
        &self,
        points: &Points,
        given: usize,
        weights: Option<&[f64]>,
    ) -> Result<Vec<usize>> {
        let m = points.len();
        match *self {
            Self::LeaveOneOut => {
                count_in("the number of rows to refit without, one by one", m, 2, 200)?;
                Ok((0..m).collect())
            }
            Self::Folds(count) => {
                count_in("the number of folds", count, 2, m)?;
                let mut order: Vec<usize> = (0..m).collect();
                order.sort_by(|&a, &b| scattered(a).total_cmp(&scattered(b)));
                Ok(runs(&order, count))
            }
            Self::Blocks(count) => {
                let repeats = Repeats::find(points);
                count_in("the number of blocks", count, 2, repeats.firsts.len())?;
                let blocks = runs(Tree::new(&points.select(&repeats.firsts)?)?.order(), count);
                Ok(repeats.sites.iter().map(|&site| blocks[site]).collect())
            }
            Self::Groups(ref labels) => {
                same_length("groups", given, labels.len())?;
                let kept = weights.map_or(Ok((0..m).collect()), |w| Rows::kept(w, given))?;
                let labels = || kept.iter().map(|&row| labels[row]);
                let distinct = Vec::from_iter(labels().collect::<BTreeSet<_>>());
                count_in("the number of groups", distinct.len(), 2, usize::MAX)?;
                let place = |label| distinct.partition_point(|&other| other < label);
                Ok(labels().map(|label| place(label) % GROUP_FOLDS).collect())
            }
        }
    }
}

/// For each index, which of `count` equal runs of `order` holds it.
fn runs(order: &[usize], count: usize) -> Vec<usize> {
    let mut runs = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &i)| runs[i] = place * count / order.len());
    runs
}
