//! Walks outwards along the differential equation, from zero to zero, by Taylor steps.
//!
//! In `z = atanh t`, `Y = U / √s` obeys `Y″ + Q Y = 0` with `Q = (ρ² − ¼) s − a²`, which falls as
//! `z` grows. By Sturm's theorem a step to the zero of the equation with `Q` frozen never passes
//! the true zero, and such steps converge with order four (Segura, SIAM J. Numer. Anal. 48, 2010).

use std::f64::consts::TAU;

use super::{Equation, Zero};
use crate::error::{Error, Result};

/// The largest `tanh` of a step in `z`. A step then covers at most a third of the way to `t = 1`.
const STRIDE: f64 = 0.2;

/// A step through less phase than this lands on the zero, to rounding.
const LAST_PHASE: f64 = 1e-4;

/// The most steps from one zero to the next.
const STEPS: usize = 40;

/// `1 / ((k + 1)(k + 2))`, for more terms than the longest step needs.
const RECIPROCALS: [f64; 64] = {
    let (mut values, mut k) = ([0.0; 64], 0);
    while k < values.len() {
        values[k] = 1.0 / ((k + 1) * (k + 2)) as f64;
        k += 1;
    }
    values
};

/// A point on a solution, whose sign is kept such that it falls through its next zero.
pub(super) struct Walker {
    equation: Equation,
    /// `t` and `1 − t`. The smaller is exact, and the other is rounded from it.
    t: f64,
    gap: f64,
    value: f64,
    slope: f64,
}

impl Walker {
    /// Starts at `t = 0`, which is the first zero of an odd solution.
    pub fn at_equator(equation: Equation) -> Self {
        let (value, slope) = if equation.odd { (0.0, -1.0) } else { (1.0, 0.0) };
        Self { equation, t: 0.0, gap: 1.0, value, slope }
    }

    /// Starts just past a zero, at which `b² − ρ²t²` is `p2`.
    pub fn at_zero(equation: Equation, (Zero { t, s, spacing }, p2): (Zero, f64)) -> Self {
        let (Equation { rho, b2, .. }, slope) = (equation, spacing.sqrt().recip());
        if t > 0.9 {
            let gap = s / (1.0 + t);
            return Self { equation, t: 1.0 - gap, gap, value: 0.0, slope };
        }
        // Towards the turning point `p2` places the zero better than the rounded `t` does, and
        // in high dimension a weight magnifies the difference a thousandfold.
        let scaled = rho * t;
        let here = scaled.mul_add(-scaled, b2) - 2.0 * scaled * rho.mul_add(t, -scaled);
        let past = if p2 < 0.5 * b2 { (p2 - here) / (2.0 * rho * scaled) } else { 0.0 };
        Self { equation, t, gap: 1.0 - t, value: slope * past, slope }
    }

    /// Moves to the next zero.
    pub fn advance(&mut self) -> Result<Zero> {
        let mut phase = 0.0;
        for _ in 0..STEPS {
            let (s, q) = self.coefficients();
            let frequency = q.sqrt();
            phase = libm::atan2(frequency * self.value, -(s * self.slope + self.t * self.value));
            // Rounding can leave the walker just short of the zero that it has reported.
            if phase < -1.0 {
                phase += TAU;
            }
            let stride = libm::tanh(phase / frequency).min(STRIDE);
            self.step(s * stride / (1.0 + self.t * stride));
            if phase.abs() < LAST_PHASE {
                (self.value, self.slope) = (-self.value, -self.slope);
                let spacing = (self.slope * self.slope).recip();
                return Ok(Zero { t: self.t, s: self.coefficients().0, spacing });
            }
        }
        let what = "the search for an outer Gauss node";
        Err(Error::NotConverged { what, steps: STEPS, reached: phase, wanted: LAST_PHASE })
    }

    /// `s` and `Q` here.
    fn coefficients(&self) -> (f64, f64) {
        let Equation { a, rho, b2, .. } = self.equation;
        let (s, scale) = (self.gap * (1.0 + self.t), rho * rho - 0.25);
        (s, if self.t < 0.5 { b2 - 0.25 - scale * self.t * self.t } else { scale * s - a * a })
    }

    /// Moves by `h`, rounded so that the new place is exact.
    fn step(&mut self, h: f64) {
        let ((s, q), t, gap) = (self.coefficients(), self.t, self.gap);
        let h = if t < 0.5 {
            (self.t, self.gap) = (t + h, 1.0 - (t + h));
            self.t - t
        } else {
            (self.t, self.gap) = (1.0 - (gap - h), gap - h);
            gap - self.gap
        };
        if h == 0.0 {
            return;
        }
        // At t + hx, s has grown by the factor 1 + αx + βx².
        let ratio = h / s;
        let (alpha, beta) = (-2.0 * t * ratio, -h * ratio);
        let square = [2.0 * alpha, alpha * alpha + 2.0 * beta, 2.0 * alpha * beta, beta * beta];
        let scale = (self.equation.rho.powi(2) - 0.25) * h * ratio;
        let potential = [(q + 1.0) * ratio * ratio, scale * alpha, scale * beta];
        // The latest terms of U and of its second derivative in x, newest first.
        let (mut u, mut second) = ([h * self.slope, self.value, 0.0, 0.0], [0.0; 4]);
        let negligible = 1e-18 * (u[0].abs() + u[1].abs());
        let (mut value, mut slope, mut degree) = (0.0, 0.0, 2.0);
        for reciprocal in RECIPROCALS {
            let older = square[3] * second[3] + square[2] * second[2] + square[1] * second[1];
            let force = potential[2] * u[3] + potential[1] * u[2] + potential[0] * u[1];
            second = [-(older + force) - square[0] * second[0], second[0], second[1], second[2]];
            u = [second[0] * reciprocal, u[0], u[1], u[2]];
            value += u[0];
            slope += degree * u[0];
            degree += 1.0;
            if u[0].abs() + u[1].abs() + u[2].abs() < negligible {
                break;
            }
        }
        self.value += h * self.slope + value;
        self.slope += slope / h;
    }
}
