//! The vector form of a function that lives in a small cap.

use fearless_simd::{Level, dispatch};

use super::cosines;
use super::panels::PANEL;
use super::profile::{Function, Polynomial, Variable, paired};
use super::series::Series;
use crate::error::Result;
use crate::expansion::chebyshev::Nodes;
use crate::sphere::Angle;

/// The nodes that a function is sampled at, and the highest degree that they vouch for.
const NODES: usize = 128;
const MOST_DEGREE: usize = 96;

/// The share of the radius that is left to the function itself, tried in turn. A function that is
/// analytic in the angle needs none.
const CORES: [f64; 3] = [1e-100, 1.0 / 16.0, 1.0 / 4.0];

/// A polynomial in the distance that stands for a function of the angle, up to some gap.
pub(crate) struct CapProfile(Polynomial);

impl CapProfile {
    /// Matches `function` to `error` at gaps up to `reach`. Larger gaps get the value at `reach`,
    /// or exactly nothing if the function `vanishes` there.
    pub fn fit(function: Function, reach: f64, vanishes: bool, error: f64) -> Option<Self> {
        let (nodes, edge) = (Nodes::new(NODES), reach.sqrt());
        let ends = [function(Angle::ZERO); 2];
        CORES.into_iter().filter(|_| ends[0].is_finite()).find_map(|share| {
            let core = share * edge;
            let at = |fall: f64, rise: f64| cosines::angle((fall * core + rise * edge).powi(2));
            let mut terms = nodes.terms(&nodes.sample(|fall, rise| function(at(fall, rise))));
            terms.truncate(nodes.degree_within(&terms, error, MOST_DEGREE)? + 1);
            if vanishes {
                // Equal terms add up at the edge alone.
                let excess = terms.iter().sum::<f64>() / terms.len() as f64;
                terms.iter_mut().for_each(|term| *term -= excess);
            }
            let slope = 2.0 / (edge - core);
            Some(Self(Polynomial {
                series: Series::new(paired(&terms), 0.1 * error / f64::EPSILON).into(),
                variable: Variable::Distance { slope, offset: -1.0 - slope * core },
                scale: 1.0,
                ends,
                direct_below: (core * core).max(f64::MIN_POSITIVE),
            }))
        })
    }

    /// Replaces gaps by values. The lines come in pairs.
    pub fn map(&self, level: Level, function: Function, lines: &mut [[f64; PANEL]]) -> Result<()> {
        dispatch!(level, simd => self.0.map(simd, function, lines.as_flattened_mut()))
    }
}
