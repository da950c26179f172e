//! Exact descent on a few columns, for `q ≤ 1`.
//!
//! On the support the penalty is replaced by its tangent, which is exact for the lasso and an upper
//! bound below it. The minimum is then one solve away. A coefficient that reaches 0 on the way
//! leaves the support, and the factor of the support's inner products is updated.

use ndarray::{Array2, s};

use super::design::{Design, zeros};
use super::penalty::Penalty;
use crate::error::Result;
use crate::linalg::Updated;
use crate::linalg::vectors::{cross, dot, dot_at, dots, subtract};

/// For `q < 1`, a column must keep this share of its squared norm outside the support's span.
const INDEPENDENT: f64 = 1e-11;

/// The tangent is moved at most this often between two looks at the true residual.
const TANGENTS: usize = 200;

/// The non-zero coefficients. Indices are those of the working set.
#[derive(Clone, Default)]
struct Support {
    /// In the order of the factor.
    members: Vec<usize>,
    factor: Updated,
    /// For each column; 0 outside the support.
    values: Vec<f64>,
    /// For each member, the slope of the tangent. It carries the member's sign.
    slopes: Vec<f64>,
    /// For `q < 1`: a member's entry on the diagonal of the inverse, and another column's squared
    /// distance from the span.
    leverage: Vec<f64>,
}

/// The support and some candidates for it.
#[derive(Default)]
pub(super) struct Working {
    sites: Vec<usize>,
    columns: Array2<f64>,
    products: Array2<f64>,
    /// The coefficients and their correlations when the residual was last computed.
    start: Vec<f64>,
    correlations: Vec<f64>,
    support: Support,
}

impl Working {
    /// The number of non-zero coefficients.
    pub fn len(&self) -> usize {
        self.support.members.len()
    }

    /// The coefficient of each of `count` sites.
    pub fn coefficients(&self, count: usize) -> Vec<f64> {
        let mut all = vec![0.0; count];
        self.sites.iter().zip(&self.support.values).for_each(|(&site, &a)| all[site] = a);
        all
    }

    pub fn residual(&self, target: &[f64]) -> Vec<f64> {
        subtract(target, &self.columns, &self.support.values)
    }

    /// How far rounding the residual can move a member's correlation.
    pub fn rounding(&self, target: &[f64]) -> f64 {
        let Support { members, values, .. } = &self.support;
        let norms = || members.iter().map(|&j| (values[j].abs(), self.square(j).sqrt()));
        let sizes = dot(target, target).sqrt() + norms().map(|(a, norm)| a * norm).sum::<f64>();
        f64::EPSILON * sizes * norms().fold(0.0, |most, (_, norm)| norm.max(most))
    }

    /// Keeps the support, takes in `candidates`, and starts from the `correlations` of all sites.
    pub fn renew(
        &mut self,
        design: &Design<'_>,
        candidates: &[usize],
        correlations: &[f64],
        penalty: Penalty,
    ) -> Result<()> {
        let (kept, size) = (self.len(), self.len() + candidates.len());
        let old = std::mem::replace(&mut self.support.members, (0..kept).collect());
        let fresh = design.columns(candidates)?;
        let (mut columns, mut products) = (zeros(size, fresh.ncols())?, zeros(size, size)?);
        for (i, &from) in old.iter().enumerate() {
            columns.row_mut(i).assign(&self.columns.row(from));
            let known = self.products.row(from);
            products.row_mut(i).iter_mut().zip(&old).for_each(|(entry, &j)| *entry = known[j]);
        }
        columns.slice_mut(s![kept.., ..]).assign(&fresh);
        let border = cross(&fresh, &columns);
        products.slice_mut(s![.., kept..]).assign(&border.t());
        products.slice_mut(s![kept.., ..]).assign(&border);
        (self.columns, self.products) = (columns, products);

        self.sites = old.iter().map(|&j| self.sites[j]).chain(candidates.iter().copied()).collect();
        self.correlations = self.sites.iter().map(|&site| correlations[site]).collect();
        let Support { values, leverage, factor, .. } = &mut self.support;
        for list in [&mut *values, &mut *leverage] {
            *list = (0..size).map(|i| old.get(i).map_or(0.0, |&j| list[j])).collect();
        }
        if penalty.q < 1.0 {
            for (j, row) in (kept..).zip(border.outer_iter()) {
                leverage[j] = row[j] - factor.forward(&mut row.slice(s![..kept]).to_vec());
            }
        }
        self.start = values.clone();
        self.support.slopes = self.start[..kept].iter().map(|&a| penalty.slope(a)).collect();
        let excess = self.correlations.iter().zip(&self.support.slopes).map(|(g, slope)| g - slope);
        self.descend(excess.collect(), penalty);
        Ok(())
    }

    fn change(&self) -> Vec<f64> {
        self.support.values.iter().zip(&self.start).map(|(a, start)| a - start).collect()
    }

    /// The columns outside the support, with their correlations.
    fn outsiders(&self) -> impl Iterator<Item = (usize, f64)> {
        let change = self.change();
        let outside = (0..self.sites.len()).filter(|&j| self.support.values[j] == 0.0);
        outside.map(move |j| (j, self.correlations[j] - dot_at(&self.products, j, &change)))
    }

    /// Lets in the lasso's worst violator, up to `most` times or until no correlation exceeds the
    /// penalty's weight by the share `slack`. Gives the number of steps.
    pub fn solve_lasso(&mut self, penalty: Penalty, slack: f64, most: usize) -> usize {
        for step in 0..most {
            let worst = self.outsiders().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
            let bound = penalty.weight * (1.0 + slack);
            let Some((j, g)) = worst.filter(|&(j, g)| g.abs() > bound && self.square(j) > 0.0)
            else {
                return step;
            };
            self.enter(j, g, penalty.slope(g), penalty);
            if self.support.values[j] == 0.0 {
                return step + 1;
            }
        }
        most
    }

    /// For `q < 1`: makes up to `most` moves that each lower the objective by more than `least`,
    /// and gives their number. A move adds or drops one column and refits the others.
    pub fn improve(&mut self, penalty: Penalty, least: f64, most: usize) -> usize {
        let (mut moves, mut failed) = (0, vec![false; self.sites.len()]);
        self.settle(penalty, 1e-2);
        let mut level = self.objective(penalty);
        while moves < most {
            let Support { members, values, leverage, .. } = &self.support;
            let drops = members.iter().map(|&j| {
                let a = values[j];
                (j, (1.0 - penalty.q) * penalty.value(a) - a * a / (2.0 * leverage[j]), None)
            });
            let free =
                self.outsiders().filter(|&(j, _)| leverage[j] > INDEPENDENT * self.square(j));
            let adds = free.filter_map(|(j, g)| {
                penalty.jump(g, leverage[j]).map(|(a, gain)| (j, gain, Some((g, a))))
            });
            let open = drops.chain(adds).filter(|&(j, gain, _)| !failed[j] && gain > least);
            let Some((j, _, entry)) = open.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let before = self.support.clone();
            match entry {
                Some((g, a)) => self.enter(j, g, penalty.slope(a), penalty),
                None => self.expel(j, penalty),
            }
            self.settle(penalty, 1e-2);
            let reached = self.objective(penalty);
            if reached < level - least {
                (level, moves) = (reached, moves + 1);
            } else {
                (self.support, failed[j]) = (before, true);
            }
        }
        moves
    }

    /// Moves the tangents to the coefficients until their slopes change by less than `share`.
    pub fn settle(&mut self, penalty: Penalty, share: f64) {
        for _ in 0..TANGENTS {
            let Support { members, values, slopes, .. } = &self.support;
            let new: Vec<f64> = members.iter().map(|&j| penalty.slope(values[j])).collect();
            let excess: Vec<f64> = slopes.iter().zip(&new).map(|(old, new)| old - new).collect();
            if excess.iter().zip(&new).all(|(excess, new)| excess.abs() <= share * new.abs()) {
                return;
            }
            self.support.slopes = new;
            self.descend(excess, penalty);
        }
    }

    /// The objective, less the loss at the start.
    fn objective(&self, penalty: Penalty) -> f64 {
        let change = self.change();
        let moved = change.iter().enumerate().filter(|pair| *pair.1 != 0.0);
        let loss = moved
            .map(|(j, by)| by * (dot_at(&self.products, j, &change) / 2.0 - self.correlations[j]));
        loss.chain(self.support.values.iter().map(|&a| penalty.value(a))).sum()
    }

    fn square(&self, j: usize) -> f64 {
        self.products[[j, j]]
    }

    /// Adds column `j`, of correlation `g`, under a tangent of the given `slope`.
    fn enter(&mut self, j: usize, g: f64, slope: f64, penalty: Penalty) {
        let (row, support) = (self.products.row(j), &mut self.support);
        support.factor.push(support.members.iter().map(|&i| row[i]).collect(), row[j]);
        let mut excess = vec![0.0; support.members.len()];
        excess.push(g - slope);
        support.members.push(j);
        support.slopes.push(slope);
        self.update_leverage(self.len() - 1, 1.0, penalty);
        self.descend(excess, penalty);
    }

    /// Drops column `j`, and refits the others.
    fn expel(&mut self, j: usize, penalty: Penalty) {
        let Some(place) = self.support.members.iter().position(|&i| i == j) else { return };
        let a = self.support.values[j];
        self.leave(place, penalty);
        let excess = self.support.members.iter().map(|&i| a * self.products[[j, i]]);
        self.descend(excess.collect(), penalty);
    }

    fn leave(&mut self, place: usize, penalty: Penalty) {
        self.update_leverage(place, -1.0, penalty);
        let support = &mut self.support;
        support.values[support.members.remove(place)] = 0.0;
        support.slopes.remove(place);
        support.factor.remove(place);
    }

    /// Accounts for the member at `place`, which has come (`sign` 1) or is about to go (−1).
    fn update_leverage(&mut self, place: usize, sign: f64, penalty: Penalty) {
        if penalty.q == 1.0 {
            return;
        }
        let Support { members, factor, leverage, .. } = &mut self.support;
        let mut inverse = vec![0.0; members.len()];
        inverse[place] = 1.0;
        factor.solve(&mut inverse);
        let mut spread = vec![0.0; leverage.len()];
        members.iter().zip(&inverse).for_each(|(&j, &entry)| spread[j] = entry);
        // Members are orthogonal to this combination, and the others have no part in it.
        let (overlaps, own) = (dots(&self.products, &spread), inverse[place]);
        for ((entry, part), overlap) in leverage.iter_mut().zip(spread).zip(overlaps) {
            *entry += sign / own * if part == 0.0 { -overlap * overlap } else { part * part };
        }
        leverage[members[place]] = own.powf(sign);
    }

    /// Goes to the minimum under the tangents. `excess` is each member's correlation less its slope.
    fn descend(&mut self, mut excess: Vec<f64>, penalty: Penalty) {
        loop {
            let Support { members, factor, values, slopes, .. } = &mut self.support;
            let mut step = excess.clone();
            factor.solve(&mut step);
            let inward = (0..step.len()).filter(|&i| step[i] * slopes[i].signum() <= 0.0);
            let reach = |i: usize| (values[members[i]] / step[i]).abs();
            let stops = inward.map(|i| (i, if values[members[i]] == 0.0 { 0.0 } else { reach(i) }));
            let stop = stops.filter(|stop| stop.1 <= 1.0).min_by(|a, b| a.1.total_cmp(&b.1));
            let length = stop.map_or(1.0, |stop| stop.1);
            members.iter().zip(&step).for_each(|(&j, step)| values[j] += length * step);
            let Some((place, _)) = stop else { return };
            self.leave(place, penalty);
            excess.remove(place);
            excess.iter_mut().for_each(|entry| *entry *= 1.0 - length);
        }
    }
}
