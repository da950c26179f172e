//! The spectrum of a function that is known only by its values.
//!
//! The integrals run over the angle, in which a kernel's corners at `t = ±1` are smooth, with the
//! two hemispheres folded onto `[0, π/2]`. Panels start short enough for the highest degree and
//! are halved until a polynomial through the function's values on each predicts those at its ends.

use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;

use super::gegenbauer::values_near;
use super::{GaussRule, Spectrum};
use crate::error::{Error, Result};
use crate::parallel;
use crate::sphere::{Angle, Sphere};

/// The Gauss-Legendre nodes on a panel.
const NODES: usize = 32;
/// The radians of phase that the fastest polynomial turns through on a panel.
const PHASE: f64 = 24.0;
/// A panel is halved while its defect is above this share of the function's size.
const NEGLIGIBLE: f64 = 1e-16;
/// The most that all defects may add up to when halving stops.
const TOLERANCE: f64 = 1e-9;
/// Halving stops after this many rounds, or this many new panels. A jump takes about 50 of each.
const ROUNDS: usize = 128;
const HALVINGS: usize = 8192;
/// The sums are split into this many parts, whatever the number of threads.
const PARTS: usize = 16;

type Function<'a> = &'a dyn Fn(Angle) -> Result<f64>;

/// The eigenvalues of `function` up to `degree`, with their errors.
pub(crate) fn spectrum(sphere: Sphere, degree: usize, function: Function) -> Result<Spectrum> {
    let panels = Integrand::new(sphere, function)?.panels(degree)?;
    let mut parts = vec![vec![[0.0; 2]; degree + 1]; PARTS];
    let nanoseconds = (panels.len() * NODES * degree) as f64;
    let tasks = parts.iter_mut().zip(panels.chunks(panels.len().div_ceil(PARTS)));
    let task = |_: &mut (), (sums, panels): (&mut Vec<[f64; 2]>, &[Panel])| {
        panels.iter().for_each(|panel| panel.add_to(sphere, sums));
    };
    parallel::for_each(tasks, nanoseconds, || (), task);

    let measure = 2.0 * panels.iter().map(|panel| panel.weights.iter().sum::<f64>()).sum::<f64>();
    let (eigenvalues, errors): (Vec<f64>, Vec<f64>) = (0..=degree)
        .map(|l| {
            let [mu, error] =
                from_fn(|i| parts.iter().map(|sums| sums[l][i] / measure).sum::<f64>());
            // Noise times a multiplicity could outweigh the whole kernel.
            let error = error + f64::MIN_POSITIVE;
            if mu.abs() <= error { (0.0, error + mu.abs()) } else { (mu, error) }
        })
        .unzip();
    let spectrum = Spectrum::from_eigenvalues(sphere, eigenvalues)?;
    spectrum.with_errors(errors).with_total(function(Angle::ZERO)?)
}

/// How fast `P_l` and the density vary, in radians of phase per radian.
fn frequency(sphere: Sphere, l: usize) -> f64 {
    let (d, l) = (sphere.ambient_dim() as f64, l as f64);
    (l * (l + d)).sqrt() + 8.0 * d.sqrt()
}

/// The function at the nodes of one interval.
struct Panel {
    ends: [f64; 2],
    angles: [Angle; NODES],
    /// The rule's weights times the density `sinᵈ⁻² θ`.
    weights: [f64; NODES],
    /// `K(θ) + K(π − θ)` and `K(θ) − K(π − θ)`, for even and odd degrees.
    folded: [[f64; NODES]; 2],
    /// How far the polynomials through the values miss the function at the ends.
    miss: f64,
    /// The integrals of the miss and of `|K|` against the density's root, which is the envelope
    /// of the density times any orthonormal polynomial.
    defect: f64,
    size: f64,
}

impl Panel {
    /// Adds the panel's share of each degree's integral and of its error.
    fn add_to(&self, sphere: Sphere, sums: &mut [[f64; 2]]) {
        let [even, odd] = &self.folded;
        let sizes: [f64; NODES] = from_fn(|i| even[i].abs().max(odd[i].abs()));
        for ((l, sums), values) in sums.iter_mut().enumerate().zip(values_near(sphere, self.angles))
        {
            // The roundings of the nodes and of the recurrence add up like a random walk. In high
            // dimension few nodes carry weight, and a cosine's rounding is large beside their spread.
            let spread = (sphere.ambient_dim() as f64 * (l + 1) as f64).sqrt();
            let rounding = f64::EPSILON * (8.0 + 4.0 * frequency(sphere, l).sqrt() + spread);
            let terms: [f64; NODES] = from_fn(|i| self.weights[i] * values[i]);
            sums[0] += pairwise(from_fn(|i| terms[i] * self.folded[l % 2][i]));
            sums[1] += pairwise(from_fn(|i| terms[i].abs() * (self.miss + rounding * sizes[i])));
        }
    }
}

#[inline]
fn pairwise(mut terms: [f64; NODES]) -> f64 {
    for half in [NODES / 2, NODES / 4, NODES / 8] {
        for i in 0..half {
            terms[i] += terms[i + half];
        }
    }
    terms[..NODES / 8].iter().sum()
}

struct Integrand<'a> {
    sphere: Sphere,
    function: Function<'a>,
    rule: GaussRule,
    /// The weights that carry values at the nodes to each end of a panel.
    to_ends: [[f64; NODES]; 2],
}

impl<'a> Integrand<'a> {
    fn new(sphere: Sphere, function: Function<'a>) -> Result<Self> {
        let rule = GaussRule::new(Sphere::S2, NODES)?;
        let x = rule.nodes();
        let lagrange = |end: f64, i: usize| -> f64 {
            (0..NODES).filter(|&j| j != i).map(|j| (end - x[j]) / (x[i] - x[j])).product()
        };
        let to_ends = [-1.0, 1.0].map(|end| from_fn(|i| lagrange(end, i)));
        Ok(Self { sphere, function, rule, to_ends })
    }

    /// Panels on which the function and the polynomials up to `degree` are resolved.
    fn panels(&self, degree: usize) -> Result<Vec<Panel>> {
        // Nearer the pole than `start`, the density underflows.
        let start = (-745.0 / (self.sphere.ambient_dim() as f64 - 2.0)).exp().asin();
        let (start, length) =
            if start < 0.1 { (0.0, FRAC_PI_2) } else { (start, FRAC_PI_2 - start) };
        let count = 16 + (length * frequency(self.sphere, degree) / PHASE) as usize;
        let edge = |i: usize| start + length * (i as f64 / count as f64);
        let mut panels: Vec<Panel> =
            (0..count).map(|i| self.panel([edge(i), edge(i + 1)])).collect::<Result<_>>()?;
        let size = |panels: &[Panel]| panels.iter().map(|panel| panel.size).sum::<f64>();
        for _ in 0..ROUNDS {
            let (before, negligible) = (panels.len(), NEGLIGIBLE * size(&panels));
            for i in 0..before {
                let [low, high] = panels[i].ends;
                let middle = low.midpoint(high);
                if panels[i].defect > negligible && low < middle && middle < high {
                    panels[i] = self.panel([low, middle])?;
                    panels.push(self.panel([middle, high])?);
                }
            }
            if panels.len() == before || panels.len() > count + HALVINGS {
                break;
            }
        }
        let defect: f64 = panels.iter().map(|panel| panel.defect).sum();
        // A function that is 0 at every node, such as a nugget, has no size to compare with.
        if defect <= TOLERANCE * size(&panels) || size(&panels) == 0.0 {
            return Ok(panels);
        }
        Err(Error::NotConverged {
            what: "the relative error of the kernel's spectrum by quadrature",
            steps: panels.len(),
            reached: defect / size(&panels),
            wanted: TOLERANCE,
        })
    }

    fn panel(&self, ends: [f64; 2]) -> Result<Panel> {
        let (width, power) = (ends[1] - ends[0], self.sphere.ambient_dim() as f64 - 2.0);
        let (mut angles, mut weights) = ([Angle::ZERO; NODES], [0.0; NODES]);
        let (mut folded, mut envelope, mut size) = ([[0.0; NODES]; 2], 0.0, 0.0);
        for (i, (x, weight)) in self.rule.nodes().iter().zip(self.rule.weights()).enumerate() {
            let angle = Angle::from_radians(ends[0] + 0.5 * width * (1.0 + x))?;
            let density = match angle.cosine() {
                t @ ..0.7 => (0.5 * power * (-t * t).ln_1p()).exp(),
                _ => angle.sine().powf(power),
            };
            let [even, odd] = self.fold(angle)?;
            (angles[i], weights[i]) = (angle, width * weight * density);
            (folded[0][i], folded[1][i]) = (even, odd);
            let root = width * weight * density.sqrt();
            envelope += root;
            size += root * even.abs().max(odd.abs());
        }
        let mut miss = 0.0_f64;
        for (end, carry) in ends.into_iter().zip(&self.to_ends) {
            for (exact, values) in self.fold(Angle::from_radians(end)?)?.into_iter().zip(&folded) {
                miss = miss.max(pairwise(from_fn(|i| carry[i] * (values[i] - exact))).abs());
            }
        }
        Ok(Panel { ends, angles, weights, folded, miss, defect: miss * envelope, size })
    }

    fn fold(&self, angle: Angle) -> Result<[f64; 2]> {
        let (near, far) = ((self.function)(angle)?, (self.function)(angle.opposite())?);
        Ok([super::checks::computed(near + far)?, super::checks::computed(near - far)?])
    }
}
