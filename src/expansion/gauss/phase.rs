//! The inner nodes, from the phase ψ in `U = sin ψ / √ψ′` (or its cosine, for even `n`).
//!
//! Let `b² = ρ² − a²`, `t = (b/ρ) sin φ`, `p = b cos φ` and `v = 1/p²`. The Liouville–Green series
//!
//! `ψ = ρφ − a atan((a/ρ) tan φ) + (t/p) Σ cₖ vᵏ`, `dψ/dt = p/s + (1/p) Σ qₖ vᵏ`
//!
//! holds uniformly in `a`, with an error that depends on how many nodes lie farther out.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI, TAU};

use fearless_simd::{Level, dispatch};

use super::{Columns, Equation, Zero};
use crate::error::{Error, Result};
use crate::sphere::Angle;
use crate::sphere::elementary::{atan_of_ratio, polynomial, sin_cos_near_zero};

/// The terms of each series.
const TERMS: usize = 25;

/// From this `a` on, the series converges at `v = −1/a²`. Below it, `a² v < 1.25` at inner nodes.
const LARGE_ORDER: f64 = 120.0;

/// Nodes that are found side by side.
const LANES: usize = 32;

/// A relative Newton step of this size leaves an error below rounding.
const LAST_STEP: f64 = 4e-9;

/// The most Newton steps.
const STEPS: usize = 40;

type Lanes = [f64; LANES];

/// The series for one rule.
pub(super) struct Phase {
    equation: Equation,
    /// `cₖ` and `qₖ`.
    terms: [[f64; 2]; TERMS],
    /// The leading part of ψ at `φ = π/4`.
    halfway: f64,
}

impl Phase {
    pub fn new(equation: Equation) -> Self {
        let Equation { a, rho, b2, .. } = equation;
        let (a2, rho2) = (a * a, rho * rho);
        // `p / (s ψ′)` in powers of v, from the linear equation of third order that U² obeys.
        let cubic = [b2 * a2 * a2, a2 * (2.0 * b2 - a2), b2 - 2.0 * a2];
        let (mut amplitude, mut inverse) = ([0.0; TERMS], [0.0; TERMS]);
        (amplitude[0], inverse[0]) = (1.0, 1.0);
        for k in 1..TERMS {
            let mut sum = 0.25 * a2 * (k as f64 - 0.5) * amplitude[k - 1];
            for back in 1..=k.min(3) {
                let (i, m) = ((3 - back) as f64, -0.5 - (k - back) as f64);
                let factor = m * ((m - 1.0) * (m - 2.0 + 1.5 * i) + 0.5 * i * (i - 1.0));
                sum += cubic[3 - back] * factor * amplitude[k - back];
            }
            amplitude[k] = sum / (k as f64 * (rho2 - (k * k) as f64));
            inverse[k] = -(0..k).map(|j| inverse[j] * amplitude[k - j]).sum::<f64>();
        }
        // The inverse is 1 + (1 + a²v) Σ qₖ vᵏ / ρ². Divide from whichever end is stable.
        let mut q = [0.0; TERMS];
        if a < LARGE_ORDER {
            (1..TERMS).for_each(|k| q[k] = rho2 * inverse[k] - a2 * q[k - 1]);
        } else {
            (2..TERMS).rev().for_each(|k| q[k - 1] = (rho2 * inverse[k] - q[k]) / a2);
        }
        let mut terms = q.map(|q| [0.0, q]);
        for k in (1..TERMS).rev() {
            let twice = 2.0 * k as f64;
            terms[k - 1][0] = (q[k] + twice * terms[k][0]) / ((twice - 1.0) * b2);
        }
        let halfway = (rho - a.abs()) * FRAC_PI_4 + bend(equation, FRAC_1_SQRT_2, FRAC_1_SQRT_2);
        Self { equation, terms, halfway }
    }

    /// Fills `out` with nodes, starting `first` places above the lowest one that is not negative.
    /// Gives the last of them, with its `p²`.
    pub fn fill(&self, first: usize, out: Columns<'_>) -> Result<(Zero, f64)> {
        dispatch!(Level::new(), _simd => self.fill_in_blocks(first, out))
    }

    #[inline(always)]
    fn fill_in_blocks(&self, first: usize, out: Columns<'_>) -> Result<(Zero, f64)> {
        let Equation { odd, n, a, rho, b2, .. } = self.equation;
        let (len, offset) = (out.nodes.len(), if odd { 0.0 } else { 0.5 });
        let quarter_turn = 0.5 * (n + 0.5 + a - a.abs());
        // ψ at the latest node, and φ near it as a parabola. Its curvature only grows farther
        // out, so no guess overshoots towards the turning point.
        let mut known = (0.0, [0.0, rho / b2, 0.0]);
        let (mut block, reach) = (Block::default(), b2.sqrt() / rho);
        for start in (0..len).step_by(LANES) {
            let count = LANES.min(len - start);
            let (lowest, highest) = ((first + start) as f64 + offset, count as i32 - 1);
            for i in 0..LANES {
                let index = lowest + f64::from(highest.min(i as i32));
                let psi = PI * index;
                let phi = polynomial(known.1, psi - known.0);
                (block.sign[i], block.x[i], block.target[i]) = if psi < self.halfway {
                    (1.0, phi, psi)
                } else {
                    (-1.0, (FRAC_PI_2 - phi).min(FRAC_PI_4), PI * (index - quarter_turn))
                };
            }
            self.solve(&mut block)?;
            let (mut t, mut weights, mut ln_weights) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
            let (mut half_sines, mut half_cosines) = (t, t);
            for i in 0..LANES {
                let angle;
                (angle, weights[i], ln_weights[i]) = self.equation.node(block.zero(i, reach));
                t[i] = angle.cosine();
                (half_sines[i], half_cosines[i]) = (angle.half_sine(), angle.half_cosine());
            }
            out.nodes[start..][..count].copy_from_slice(&t[..count]);
            out.weights[start..][..count].copy_from_slice(&weights[..count]);
            out.ln_weights[start..][..count].copy_from_slice(&ln_weights[..count]);
            for (i, angle) in out.angles[start..][..count].iter_mut().enumerate() {
                *angle = Angle::from_parts(half_sines[i], half_cosines[i], t[i]);
            }
            let (psi, x) = (PI * (lowest + f64::from(highest)), block.x[LANES - 1]);
            let phi = if psi < self.halfway { x } else { FRAC_PI_2 - x };
            let [.., before, rate] = block.rate;
            known = (psi, [phi, rate, (rate - before) / TAU]);
        }
        Ok((block.zero(LANES - 1, reach), b2 * block.cosine[LANES - 1].powi(2)))
    }

    /// Newton's method on every lane.
    #[inline(always)]
    fn solve(&self, block: &mut Block) -> Result<()> {
        let Equation { a, rho, .. } = self.equation;
        let mut moving = true;
        for _ in 0..STEPS {
            let mut correction = self.evaluate(block);
            if !moving {
                return Ok(());
            }
            moving = false;
            if a != 0.0 {
                for (i, correction) in correction.iter_mut().enumerate() {
                    *correction += bend(self.equation, block.sine[i], block.cosine[i]);
                }
            }
            for (i, x) in block.x.iter_mut().enumerate() {
                let linear = block.sign[i] * (rho - a.abs()) * *x - block.target[i];
                let step = (linear + correction[i]) * block.rate[i];
                *x -= block.sign[i] * step;
                moving |= step.is_nan() | (step.abs() > LAST_STEP * *x);
            }
        }
        let what = "the search for an inner Gauss node";
        Err(Error::NotConverged { what, steps: STEPS, reached: f64::NAN, wanted: LAST_STEP })
    }

    /// Brings the block up to date with its `x`, and gives the series part of ψ.
    #[inline(always)]
    fn evaluate(&self, block: &mut Block) -> Lanes {
        let Equation { a, rho, b2, .. } = self.equation;
        let mut v = [0.0; LANES];
        for (i, v) in v.iter_mut().enumerate() {
            let (sine, cosine) = sin_cos_near_zero(block.x[i]);
            (block.sine[i], block.cosine[i]) =
                if block.sign[i] > 0.0 { (sine, cosine) } else { (cosine, sine) };
            let p2 = b2 * block.cosine[i] * block.cosine[i];
            (block.s[i], *v) = ((p2 + a * a) / (rho * rho), p2.recip());
        }
        let terms = &self.terms[..self.terms_needed(v[LANES - 1])];
        let [mut correction, slope] = [sum_series(terms, 0, &v), sum_series(terms, 1, &v)];
        for i in 0..LANES {
            let ratio = block.s[i] * v[i];
            block.rate[i] = rho * ratio / (1.0 + ratio * slope[i]);
            correction[i] *= block.sine[i] * block.cosine[i] * v[i] * (b2 / rho);
        }
        correction
    }

    /// How many terms matter up to `v`. Their sizes need not fall at every step, but do in threes.
    #[inline(always)]
    fn terms_needed(&self, v: f64) -> usize {
        let Equation { a, rho, .. } = self.equation;
        let (mut power, mut small) = (1.0 + a * a * v, 0);
        for k in 1..TERMS {
            power *= v;
            small = if self.terms[k][1].abs() * power < 1e-18 * rho * rho { small + 1 } else { 0 };
            if small == 3 {
                return k - 2;
            }
        }
        TERMS
    }
}

/// One of the two series at each `v`.
#[inline(always)]
fn sum_series(terms: &[[f64; 2]], which: usize, v: &Lanes) -> Lanes {
    let mut sums = [0.0; LANES];
    for term in terms.iter().rev() {
        for (sum, v) in sums.iter_mut().zip(v) {
            *sum = *sum * v + term[which];
        }
    }
    sums
}

/// `ρφ − a atan((a/ρ) tan φ) − (ρ − |a|) φ`, in a form that does not cancel at large `a`.
#[inline(always)]
fn bend(Equation { a, rho, .. }: Equation, sine: f64, cosine: f64) -> f64 {
    let a = a.abs();
    a * atan_of_ratio((rho - a) * sine * cosine, rho * cosine * cosine + a * sine * sine)
}

/// Consecutive nodes, each measured from the nearer end of `[0, π/2]` to keep its digits.
#[derive(Default)]
struct Block {
    /// 1 where `x` is φ, and −1 where it is π/2 − φ.
    sign: Lanes,
    x: Lanes,
    /// ψ at the node, less the leading part of ψ at `x = 0`.
    target: Lanes,
    /// `sin φ`, `cos φ`, `1 − t²` and `dφ/dψ`.
    sine: Lanes,
    cosine: Lanes,
    s: Lanes,
    rate: Lanes,
}

impl Block {
    /// The zero in lane `i`, where `reach` is `b/ρ`.
    #[inline(always)]
    fn zero(&self, i: usize, reach: f64) -> Zero {
        let spacing = self.rate[i] * self.cosine[i] * reach;
        Zero { t: self.sine[i] * reach, s: self.s[i], spacing }
    }
}
