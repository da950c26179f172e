//! Cuts a zonal kernel on S² into a polynomial and a remainder in two caps.
//!
//! The polynomial is the kernel's truncated Chebyshev series on the cosines *outside* the caps. It
//! is nearly the best of its degree `L` there, whatever the kernel does at `t = ±1`: for caps of
//! radius `r` its error is about `exp(−L r)` times the size of the cusp. Tapering the spectrum with
//! an erfc window would need caps over twice as wide, with five times the neighbours.

use std::f64::consts::PI;

use crate::expansion::chebyshev::{self, Nodes, least_passing};
use crate::gram::{self, SharedFunction};
use crate::linalg::largest;
use crate::sphere::Angle;

/// The widest cap, as its radius times the degree. `exp(−40)` is below rounding.
const WIDEST: usize = 40;

/// The least degree at which two of the widest caps stay apart.
pub(super) const LEAST_DEGREE: usize = 32;

/// The fewest nodes: as many as the angles at which a kernel's tiles are checked.
const LEAST_NODES: usize = 2048;

/// Inside the caps the polynomial may be this many times the kernel's peak. More would cancel.
const SWELL: f64 = 16.0;

/// The nodes that resolve the polynomial in the widest cap.
const CAP_NODES: usize = 64;

/// A kernel to be cut.
pub(super) struct Cutter<'a> {
    pub function: SharedFunction<'a>,
    /// The error allowed in each part, relative to the kernel's peak.
    pub tolerance: f64,
}

/// The two parts of a kernel.
pub(super) struct Cut<'a> {
    /// The polynomial's factor on the harmonics of each degree.
    pub factors: Vec<f64>,
    /// Those caps that are needed.
    pub caps: Vec<Cap<'a>>,
}

/// The kernel less the polynomial, around a point or its antipode.
pub(super) struct Cap<'a> {
    /// 1 around the point, and −1 around its antipode.
    pub sign: f64,
    /// `1 − cos` of the radius.
    pub gap: f64,
    /// The error allowed.
    pub error: f64,
    function: SharedFunction<'a>,
    /// The polynomial as a Chebyshev series, from the centre at 1 to the edge at −1.
    polynomial: Vec<f64>,
}

impl Cap<'_> {
    /// The radius, as a chord.
    pub fn radius(&self) -> f64 {
        (2.0 * self.gap).sqrt()
    }

    /// The remainder at an angle from the cap's centre.
    pub fn remainder(&self, angle: Angle) -> f64 {
        let gap = 2.0 * angle.half_sine().powi(2);
        if gap > self.gap * (1.0 + 1e-9) {
            return 0.0;
        }
        let whole = (self.function)(gram::angle(self.sign * gap));
        whole - chebyshev::sum(&self.polynomial, 1.0 - 2.0 * gap / self.gap)
    }
}

impl<'a> Cutter<'a> {
    /// The polynomial alone, if one of at most `degree` will do.
    pub fn whole(&self, degree: usize) -> Option<Cut<'a>> {
        Attempt::new(self, degree).finish([0, 0])
    }

    /// The cut with the narrowest caps at `degree`.
    pub fn at(&self, degree: usize) -> Option<Cut<'a>> {
        let attempt = Attempt::new(self, degree);
        let passes = |widths, share: f64| {
            attempt.between.tail(&attempt.terms(widths), degree) <= share * attempt.error
        };
        let far = least_passing(WIDEST, |far| passes([WIDEST, far], 0.25))?;
        attempt.finish([least_passing(WIDEST, |near| passes([near, far], 0.5))?, far])
    }
}

/// The search at one degree. A cap's *width* is its radius times that degree.
struct Attempt<'a> {
    function: SharedFunction<'a>,
    degree: usize,
    /// The nodes between the caps, and those on which the whole is checked.
    between: Nodes,
    nodes: Nodes,
    /// The kernel at the latter.
    values: Vec<f64>,
    error: f64,
}

impl<'a> Attempt<'a> {
    fn new(Cutter { function, tolerance }: &Cutter<'a>, degree: usize) -> Self {
        let count = (3 * degree / 2).next_power_of_two();
        let (between, nodes) = (Nodes::new(count), Nodes::new(count.max(LEAST_NODES)));
        let values = nodes.sample(|fall, rise| function(from_squares(fall, rise)));
        let error = tolerance * largest(&values);
        Self { function: function.clone(), degree, between, nodes, values, error }
    }

    /// `sin²` of half of each cap's radius, and the share of the cosines that lies between them.
    fn bounds(&self, widths: [usize; 2]) -> ([f64; 2], f64) {
        let caps = widths.map(|width| (0.5 * width as f64 / self.degree as f64).sin().powi(2));
        (caps, 1.0 - caps[0] - caps[1])
    }

    /// The kernel's Chebyshev series between the caps.
    fn terms(&self, widths: [usize; 2]) -> Vec<f64> {
        let ([near, far], span) = self.bounds(widths);
        let at = |fall: f64, rise: f64| from_squares(near + span * fall, far + span * rise);
        self.between.terms(&self.between.sample(|fall, rise| (self.function)(at(fall, rise))))
    }

    /// Continues the series into the caps, and checks the whole as a polynomial in the cosine.
    fn finish(&self, widths: [usize; 2]) -> Option<Cut<'a>> {
        let ((caps, span), mut values) = (self.bounds(widths), self.values.clone());
        if widths != [0, 0] {
            let between = &self.terms(widths)[..=self.degree];
            let (falls, last) = (self.nodes.sample(|fall, _| fall), values.len() - 1);
            for (end, sign) in [1.0, -1.0].into_iter().enumerate() {
                for (j, fall) in falls.iter().take_while(|&&fall| fall < caps[end]).enumerate() {
                    let value = chebyshev::sum_near(between, sign, 2.0 * (fall - caps[end]) / span);
                    values[if end == 0 { j } else { last - j }] = value;
                }
            }
        }
        let mut terms = self.nodes.terms(&values);
        terms.truncate(self.nodes.degree_within(&terms, self.error, self.degree)? + 1);
        if largest(&values) > SWELL * largest(&self.values) {
            return None;
        }
        let needed = [1.0, -1.0].into_iter().zip(caps).filter(|pair| pair.1 > 0.0);
        let caps = needed.map(|(sign, fall)| self.cap(&terms, sign, 2.0 * fall)).collect();
        let factor = |(l, mass): (usize, f64)| 4.0 * PI * mass / (2 * l + 1) as f64;
        let factors = chebyshev::to_legendre(terms).into_iter().enumerate().map(factor).collect();
        Some(Cut { factors, caps })
    }

    fn cap(&self, terms: &[f64], sign: f64, gap: f64) -> Cap<'a> {
        let nodes = Nodes::new(CAP_NODES);
        let mut polynomial =
            nodes.terms(&nodes.sample(|fall, _| chebyshev::sum_near(terms, sign, fall * gap)));
        let degree = nodes.degree_within(&polynomial, 0.1 * self.error, CAP_NODES - 1);
        polynomial.truncate(degree.unwrap_or(CAP_NODES) + 1);
        Cap { sign, gap, error: self.error, function: self.function.clone(), polynomial }
    }
}

/// The angle with these values of `sin²(θ/2)` and `cos²(θ/2)`.
fn from_squares(fall: f64, rise: f64) -> Angle {
    Angle::from_parts(fall.sqrt(), rise.sqrt(), rise - fall)
}
