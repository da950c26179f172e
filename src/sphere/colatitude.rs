//! The law of the angle between a random point and the axis that its distribution is built around.

use std::f64::consts::{FRAC_PI_2, PI};

use libm::{expm1, hypot, log, log1p, sin, sincos, tan};
use rand::Rng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, Gamma};

use super::elementary::ln_of_fraction;
use super::noise::fraction;
use super::{Angle, Sphere};

/// A law of the colatitude θ. Each rejection loop keeps over a third of its proposals on average,
/// whatever the dimension and the parameter.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Colatitude {
    /// A cap on the circle: θ is uniform up to `reach`.
    Arc {
        reach: f64,
    },
    /// A cap on S², or von Mises–Fisher there: `sin²(θ/2) / scale²` has an exponential law, cut at 1.
    Height {
        scale: f64,
        law: CutExponential,
    },
    Cap(CapEnvelope),
    Wood(Wood),
}

impl Colatitude {
    /// The density `sinᵈ⁻² θ` on `[0, reach]`.
    pub fn cap(sphere: Sphere, reach: f64) -> Self {
        match sphere {
            Sphere::S1 => Self::Arc { reach },
            Sphere::S2 => Self::Height { scale: sin(0.5 * reach), law: CutExponential::new(0.0) },
            _ => Self::Cap(CapEnvelope::new(sphere, reach)),
        }
    }

    /// The density `exp(κ cos θ) sinᵈ⁻² θ` on `[0, π]`.
    pub fn von_mises_fisher(sphere: Sphere, kappa: f64) -> Self {
        if sphere == Sphere::S2 && (2.0 * kappa).is_finite() {
            Self::Height { scale: 1.0, law: CutExponential::new(2.0 * kappa) }
        } else {
            Self::Wood(Wood::new(sphere, kappa))
        }
    }

    /// The sine and cosine of a random colatitude.
    #[inline]
    pub fn draw(&self, rng: &mut Xoshiro256PlusPlus) -> (f64, f64) {
        let angle = match self {
            Self::Arc { reach } => return sincos(reach * fraction(rng.next_u64())),
            Self::Cap(envelope) => return sincos(envelope.draw(rng)),
            Self::Height { scale, law } => {
                let half_sine = scale * law.draw(rng).sqrt();
                Angle::from_halves(half_sine, ((1.0 - half_sine) * (1.0 + half_sine)).sqrt())
            }
            Self::Wood(wood) => wood.draw(rng),
        };
        (angle.sine(), angle.cosine())
    }
}

/// Whether to keep a proposal that is kept with the chance `exp(ln_chance)`.
fn keep(ln_chance: f64, rng: &mut Xoshiro256PlusPlus) -> bool {
    let u = fraction(rng.next_u64());
    u <= 1.0 + ln_chance || ln_of_fraction(u) <= ln_chance
}

/// The density `exp(−rate y)` on `[0, 1]`, drawn by inverting its distribution function.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct CutExponential {
    rate: f64,
    mass: f64,
}

impl CutExponential {
    fn new(rate: f64) -> Self {
        Self { rate, mass: -expm1(-rate) }
    }

    #[inline]
    fn draw(&self, rng: &mut Xoshiro256PlusPlus) -> f64 {
        let u = fraction(rng.next_u64());
        if self.rate < f64::EPSILON { u } else { (-log1p(-u * self.mass) / self.rate).min(1.0) }
    }
}

/// Rejection from the exponential that touches the log-concave density `sinᵏ θ` at one point.
///
/// Proposals lie in `[0, top]`, at or above the equator. A larger cap mirrors half of them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct CapEnvelope {
    power: f64,
    reach: f64,
    top: f64,
    /// The law of `1 − θ / top`, its value where the envelope touches, and `sin θ` there.
    depth: CutExponential,
    touching_depth: f64,
    touching_sine: f64,
}

impl CapEnvelope {
    fn new(sphere: Sphere, reach: f64) -> Self {
        let power = (sphere.ambient_dim() - 2) as f64;
        let top = reach.min(FRAC_PI_2);
        // The density is flat at the equator, so touch at least one standard deviation from it.
        let touch = top.min(FRAC_PI_2 - 1.0 / power.sqrt());
        let depth = CutExponential::new(power * (top / tan(touch)));
        let (touching_depth, touching_sine) = (1.0 - touch / top, sin(touch));
        Self { power, reach, top, depth, touching_depth, touching_sine }
    }

    fn draw(&self, rng: &mut Xoshiro256PlusPlus) -> f64 {
        loop {
            let depth = self.depth.draw(rng);
            let theta = self.top * (1.0 - depth);
            let ln_density = self.power * log(sin(theta) / self.touching_sine);
            let ln_envelope = self.depth.rate * (self.touching_depth - depth);
            let mirror = self.reach > self.top && rng.next_u64() >> 63 == 1;
            let theta = if mirror { PI - theta } else { theta };
            if theta <= self.reach && keep(ln_density - ln_envelope, rng) {
                return theta;
            }
        }
    }
}

/// The method of Wood, "Simulation of the von Mises Fisher distribution" (1994), rearranged so
/// that no step cancels at large κ.
///
/// With gamma variates `g` and `h` of shape `(d − 1) / 2`, it proposes `tan²(θ/2) = b g / h`, and
/// keeps that with the chance `((1 + e) exp(−e))ᵈ⁻¹`, where `e = (1 − b)(g − h) / (2 (b g + h))`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Wood {
    power: f64,
    b: f64,
    gamma: Gamma<f64>,
}

impl Wood {
    fn new(sphere: Sphere, kappa: f64) -> Self {
        let power = sphere.intrinsic_dim() as f64;
        // Wood's b, with both sides of the fraction quartered so that no finite κ overflows.
        let b = 0.25 * power / (0.5 * kappa + hypot(0.5 * kappa, 0.25 * power));
        Self { power, b, gamma: Gamma::new(0.5 * power, 1.0).expect("the shape is positive") }
    }

    fn draw(&self, rng: &mut Xoshiro256PlusPlus) -> Angle {
        loop {
            let (g, h) = (self.gamma.sample(rng), self.gamma.sample(rng));
            let total = self.b * g + h;
            let e = 0.5 * (1.0 - self.b) * (g - h) / total;
            if keep(self.power * (log1p(e) - e), rng) {
                return Angle::from_halves((self.b * g / total).sqrt(), (h / total).sqrt());
            }
        }
    }
}
