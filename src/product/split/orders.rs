//! How many proxies a side of a grid needs, judged on the remainder itself.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::cut::Cap;
use crate::expansion::chebyshev::Nodes;
use crate::gram;

/// The most proxies along a side.
pub(super) const ORDER: usize = 20;

/// The nodes at which an order is judged.
const TRIAL_NODES: usize = 32;

/// Lengths are grouped by their binary logarithm times this.
const PER_OCTAVE: f64 = 4.0;
const GROUPS: usize = 256;

/// The same for the trials close to a side, which many cells share.
const CLOSE_PER_OCTAVE: f64 = 32.0;

/// The orders for some caps.
pub(super) struct Orders<'a> {
    caps: &'a [&'a Cap<'a>],
    trial: Nodes,
    /// For each group of half lengths, the order that serves from well away.
    distant: Vec<OnceLock<Option<usize>>>,
    /// For groups of half lengths and clearances, the order that serves from close by.
    close: Mutex<BTreeMap<[i32; 2], Option<usize>>>,
}

impl<'a> Orders<'a> {
    pub fn new(caps: &'a [&'a Cap<'a>]) -> Self {
        let (trial, distant) = (Nodes::new(TRIAL_NODES), vec![OnceLock::new(); GROUPS]);
        Self { caps, trial, distant, close: Mutex::default() }
    }

    /// The radius of the widest cap.
    pub fn reach(&self) -> f64 {
        self.caps.iter().map(|cap| cap.radius()).fold(0.0, f64::max)
    }

    /// The order for a side of this `half` length, seen from at least `clearance` away; `None` if
    /// it is over [`ORDER`].
    pub fn of(&self, half: f64, clearance: f64) -> Option<usize> {
        if half == 0.0 {
            return Some(1);
        }
        let group = ((-half.log2() * PER_OCTAVE) as usize).min(GROUPS - 1);
        let longest = (-(group as f64) / PER_OCTAVE).exp2();
        let distant = (*self.distant[group].get_or_init(|| self.seen_from_afar(longest)))?;
        let [half, clearance] = [half, clearance].map(|length| length.log2() * CLOSE_PER_OCTAVE);
        let key = [half.ceil() as i32, clearance.floor() as i32];
        let known = || self.close.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(&key).copied();
        let close = found.unwrap_or_else(|| {
            let order = self.seen_close(key.map(|k| (f64::from(k) / CLOSE_PER_OCTAVE).exp2()));
            known().insert(key, order);
            order
        });
        Some(distant.max(close?))
    }

    /// The most that a place at the clearance needs.
    fn seen_close(&self, [half, clearance]: [f64; 2]) -> Option<usize> {
        // The cusp is nearest to a place level with the middle of the side, but the terms of odd
        // degree show only from one further along.
        let from = |along: f64| self.resolving(|x| clearance.hypot(along + half * x));
        Some(from(0.0)?.max(from(0.5 * clearance)?))
    }

    /// The most that any place in line with the side needs, out to the edge of the caps.
    fn seen_from_afar(&self, half: f64) -> Option<usize> {
        let step = |&distance: &f64| Some(distance + distance.min(self.reach() / 24.0));
        let places = std::iter::successors(Some(3.0 * half), step);
        let mut places = places.take_while(|&distance| distance - half <= self.reach());
        places
            .try_fold(1, |most, distance| Some(most.max(self.resolving(|x| distance + half * x)?)))
    }

    /// The nodes that resolve each remainder along a line with this distance at each `x` in `[−1, 1]`.
    fn resolving(&self, distance: impl Fn(f64) -> f64) -> Option<usize> {
        self.caps.iter().try_fold(1, |most, cap| {
            let at = |x: f64| cap.remainder(gram::angle(0.5 * distance(x).powi(2)));
            let terms = self.trial.terms(&self.trial.sample(|fall, rise| at(rise - fall)));
            // A pair of grids has four sides to share the error. A line over the cap's edge meets
            // a step of the size of the error, which no order resolves.
            let share = if distance(1.0) > cap.radius() { 2.0 } else { 0.75 };
            Some(most.max(1 + self.trial.degree_within(&terms, share * cap.error, ORDER - 1)?))
        })
    }
}
