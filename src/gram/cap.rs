//! The vector form of a function that lives in a small cap.

use super::cosines;
use super::polynomial::{Polynomial, Variable, paired};
use super::profile::{Form, Function, Profile};
use super::series::Series;
use crate::expansion::chebyshev::Nodes;
use crate::sphere::Angle;

/// The nodes that a function is sampled at, and the highest degree that they vouch for.
const NODES: usize = 128;
const MOST_DEGREE: usize = 96;

/// The share of the radius that is left to the function itself, tried in turn. A function that is
/// analytic in the angle needs none.
const CORES: [f64; 3] = [1e-100, 1.0 / 16.0, 1.0 / 4.0];

impl Profile {
    /// A polynomial in the distance that matches `function` to `error` at gaps up to `reach`. Larger gaps get the value at `reach`,
    /// or exactly nothing if the function `vanishes` there.
    pub(crate) fn of_cap(
        function: Function,
        reach: f64,
        vanishes: bool,
        error: f64,
    ) -> Option<Self> {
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
            let form = Form::Series(Polynomial {
                series: Series::new(paired(&terms), 0.1 * error / f64::EPSILON).into(),
                variable: Variable::Distance { slope, offset: -1.0 - slope * core },
                scale: 1.0,
                direct_below: (core * core).max(f64::MIN_POSITIVE),
            });
            Some(Self { form, ends })
        })
    }
}
