//! A stand-in for a function near both ends, so that a table takes few calls of the function itself.

use std::ops::Range;

use super::cosines;
use super::profile::Function;
use crate::expansion::chebyshev::{self, Nodes};

/// The octaves that get a series, counted down from a gap of 1. In the others the nodes would lie
/// too far apart to see every feature, or a table has no samples.
const OCTAVES: Range<i32> = 6..54;

/// The nodes of an octave, and the highest degree that they vouch for.
const NODES: usize = 24;
const MOST_DEGREE: usize = 20;

/// A tail within this many times the error is noise, which no finer sampling would get past.
const NOISE: f64 = 1e7;

enum Octave {
    Series(Vec<f64>),
    Noisy,
    Rough,
}

/// The function at a signed gap, to `error`; NaN where its own noise exceeds that.
pub(super) fn sampler(function: Function<'_>, error: f64) -> impl Fn(f64) -> f64 {
    let nodes = Nodes::new(NODES);
    let octave = |low: f64| {
        let terms =
            nodes.terms(&nodes.sample(|_, rise| function(cosines::angle(low + low * rise))));
        match nodes.degree_within(&terms, error, MOST_DEGREE) {
            // Terms are kept past the error, down to where they are rounding.
            Some(degree) => Octave::Series(terms[..=NODES.min(degree + 3)].to_vec()),
            None if nodes.tail(&terms, MOST_DEGREE) < NOISE * error => Octave::Noisy,
            None => Octave::Rough,
        }
    };
    let octaves: Vec<_> =
        OCTAVES.map(|k| [0.5, -0.5].map(|low| octave(low * 0.5_f64.powi(k)))).collect();
    move |gap| {
        let (fraction, exponent) = libm::frexp(gap.abs());
        let both = usize::try_from(-exponent - OCTAVES.start).ok().and_then(|k| octaves.get(k));
        match both.map(|both| &both[usize::from(gap < 0.0)]) {
            Some(Octave::Series(terms)) => chebyshev::sum(terms, 4.0 * fraction - 3.0),
            Some(Octave::Noisy) => f64::NAN,
            _ => function(cosines::angle(gap)),
        }
    }
}
