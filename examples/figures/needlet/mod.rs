//! Experiments for the needlet paper's theorems, on S².

pub mod localisation;
pub mod penalties;
pub mod rate;

use spherical_kernels::ndarray::{Array1, array};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::{Rng, RngExt};

use crate::common::Result;

/// The target's last degree, far above that of any kernel that is fitted to it.
const DEGREE: usize = 64;

/// The noise is uniform up to this size, as the theorems need bounded data.
const NOISE: f64 = 0.35;

/// A regression problem whose target has smoothness `r` and no more.
///
/// The target has mean square 1, and its degree `k ≥ 1` has a share proportional to
/// `(k + ½)^(−2r − 1)`. So the degrees above `n` hold of order `n^(−2r)`, the most that the Sobolev
/// class allows. All degrees peak at one pole, where they add up to a cusp.
pub struct Regression {
    smoothness: f64,
    /// The target, as a function of the angle from the pole.
    profile: Spectral,
    /// Exact for the squared error of an unclipped fit.
    rule: Cubature,
    truth: Array1<f64>,
    /// The paper's `M`: the cusp's height plus the largest noise.
    bound: f64,
}

/// One trial's data.
pub struct Draw {
    sites: Points,
    clean: Array1<f64>,
    noisy: Array1<f64>,
}

impl Regression {
    pub fn new(smoothness: f64) -> Result<Self> {
        let halves = Array1::range(0.5, DEGREE as f64 + 1.0, 1.0);
        let mut powers = halves.powf(-2.0 * smoothness - 1.0);
        powers[0] = 0.0;
        // The Legendre polynomial of degree k has mean square 1 / (2k + 1).
        let series = (&powers / powers.sum() * 2.0 * halves).sqrt();
        let profile = Spectral::new(Spectrum::from_masses(Sphere::S2, series.to_vec())?)?;
        let rule = Cubature::gauss(Sphere::S2, 2 * DEGREE)?;
        let truth = about_pole(&profile, rule.points())?;
        Ok(Self { smoothness, profile, rule, truth, bound: series.sum() + NOISE })
    }

    /// The sample size `n^(2r + 2)`, at which the theorems ask for exactly this frequency.
    fn size(&self, frequency: usize) -> usize {
        (frequency as f64).powf(2.0 * self.smoothness + 2.0).round() as usize
    }

    /// The theorems' rules for `m` samples, and the kernel that they call for.
    fn rules(&self, m: usize) -> Result<(NeedletRate, Needlet)> {
        let rate = NeedletRate::new(Sphere::S2, self.smoothness, m)?;
        Ok((rate, Needlet::new(Sphere::S2, rate.frequency())?))
    }

    fn draw(&self, m: usize, rng: &mut impl Rng) -> Result<Draw> {
        let sites = Sphere::S2.sample(m, rng)?;
        let clean = about_pole(&self.profile, &sites)?;
        let noisy = clean.mapv(|value| value + rng.random_range(-NOISE..NOISE));
        Ok(Draw { sites, clean, noisy })
    }

    /// The mean squared error of each output over the sphere, after clipping to `[−M, M]`.
    fn errors(&self, model: &Model) -> Result<Array1<f64>> {
        let mut misses = model.predict_many(self.rule.points())?.clamp(-self.bound, self.bound);
        misses.columns_mut().into_iter().for_each(|mut column| column -= &self.truth);
        Ok(self.rule.integrate_many(&misses.pow2())? / Sphere::S2.area())
    }
}

fn about_pole(profile: &Spectral, points: &Points) -> Result<Array1<f64>> {
    Ok(profile.apply(points, &Points::new(&array![[1.0, 0.0, 0.0]])?, &[1.0])?)
}

/// What every regression figure records.
fn choices() -> Vec<String> {
    vec![
        format!(
            "The target is zonal on S^2, with mean square 1 and power proportional to \
             (k + 1/2)^(-2r - 1) in the degrees k from 1 to {DEGREE}."
        ),
        format!("Sites are uniform, and the noise is uniform up to {NOISE}."),
        "The frequency is m^(1/(2r + 2)), and fits are clipped to the bound M on the data.".into(),
        "Errors are means over the sphere, by a product Gauss rule.".into(),
    ]
}
