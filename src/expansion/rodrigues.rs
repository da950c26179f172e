//! Eigenvalues of a kernel from its local Taylor series, by Rodrigues' formula.
//!
//! Quadrature of `K P_l` cancels half as many digits as the multiplicity has. Integrating by parts
//! `l` times removes the oscillation. If `a_l(θ)` is the coefficient of `x^l` in
//! `K(cos θ + x sin²θ / 2)`, the mass `μ_l N(d, l)` is `F_l E[a_l(θ)]` over the uniform law, with
//! `F_0 = 1` and `F_l = (2l + d − 2) (d − 1)_{l−1} / ((d − 1)/2)_l`.
//!
//! `F_l` and `a_l` each leave the range of `f64`. So the kernel expands with a step of its own,
//! which keeps the coefficients moderate, and the rest goes into the weight of the node. A node
//! matters to a band of degrees only, and is expanded no further than that.

use std::cmp::Reverse;
use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use super::GaussRule;
use super::bisection::first_where;
use crate::error::Result;
use crate::parallel;
use crate::sphere::{Angle, Sphere};

/// Gauss-Legendre nodes in a panel of angles.
const NODES: usize = 32;

/// The integrand is a bell of deviation `1 / √(d + l)`. A panel this many deviations wide
/// integrates it to rounding.
const DEVIATIONS: f64 = 9.5;

/// Panels shrink by this factor towards a singularity, which leaves an error of `2^(−2 NODES)`.
const GRADING: f64 = 8.0;

/// A node is dropped where the logarithm of its weight per radian is below this.
const NEGLIGIBLE: f64 = -48.0;

/// Nodes whose series are held at once.
const BATCH: usize = 64;

/// A kernel that can be expanded about any angle strictly between 0 and π.
pub(crate) trait LocalSeries: Sync {
    /// Whether [`series`](Self::series) is asked about acute angles only, and adds the
    /// coefficients at the supplement, with the same step, to its own.
    const FOLDED: bool = false;

    /// The step `h`: the distance from `cos θ` to the nearest singularity, so that the
    /// coefficients vary like a small power of their index.
    fn step(&self, angle: Angle) -> f64;

    /// The coefficients of `x^0` to `x^order` in `K(cos θ + h x)`.
    fn series(&self, angle: Angle, order: usize) -> Vec<f64>;

    /// How near to `θ = 0` and to `θ = π` the coefficients have a singularity at a complex angle.
    /// Both are positive, and infinite if there is none.
    fn clearance(&self) -> [f64; 2];

    /// A rough time for one series, in nanoseconds.
    fn cost(&self, order: usize) -> f64;
}

/// The masses `μ_l N(d, l)` of `kernel` for `l ≤ degree`.
pub(crate) fn masses<K: LocalSeries>(
    kernel: &K,
    sphere: Sphere,
    degree: usize,
) -> Result<Vec<f64>> {
    let factors = Factors::new(sphere, degree);
    let sites = sites(sphere, degree, kernel.clearance(), K::FOLDED)?;
    let mut nodes: Vec<_> = sites
        .iter()
        .filter_map(|site| Node::new(site, kernel.step(site.angle), &factors))
        .collect();
    nodes.sort_by_key(|node| Reverse(node.degrees.end));
    let mut masses = vec![0.0; degree + 1];
    for batch in nodes.chunks(BATCH) {
        let mut shares = vec![Vec::new(); batch.len()];
        let cost = batch.iter().map(|node| kernel.cost(node.degrees.end)).sum();
        let tasks = batch.iter().zip(&mut shares);
        parallel::for_each(
            tasks,
            cost,
            || (),
            |(), (node, share)| {
                *share = kernel.series(node.angle, node.degrees.end - 1);
                let mut weight = node.weight;
                for l in node.degrees.clone() {
                    share[l] *= weight;
                    weight *= node.shrink * factors.ratios[l];
                }
            },
        );
        for (node, share) in batch.iter().zip(shares) {
            for (mass, term) in masses.iter_mut().zip(share).skip(node.degrees.start) {
                *mass += term;
            }
        }
    }
    Ok(masses)
}

/// `F_{l+1} / F_l`, which decreases, and `ln F_l`.
struct Factors {
    ratios: Vec<f64>,
    logarithms: Vec<f64>,
}

impl Factors {
    fn new(sphere: Sphere, degree: usize) -> Self {
        let d = sphere.ambient_dim() as f64;
        let ratio = |l: f64| {
            let common = if l == 0.0 { 1.0 } else { (l + d - 2.0) / (2.0 * l + d - 2.0) };
            2.0 * common * (2.0 * l + d) / (2.0 * l + d - 1.0)
        };
        let ratios: Vec<_> = (0..=degree).map(|l| ratio(l as f64)).collect();
        let (mut sum, mut lost) = (0.0, 0.0);
        let running = ratios.iter().map(|ratio| {
            let (before, term) = (sum, ratio.ln() + lost);
            sum += term;
            lost = term - (sum - before);
            before
        });
        Self { logarithms: running.collect(), ratios }
    }
}

/// A point of the quadrature rule, with the radians that it stands for.
struct Site {
    angle: Angle,
    width: f64,
    ln_density: f64,
}

/// The panels' edges on `[0, π/2]`: even, but graded towards zero.
fn edges(panels: usize, clearance: f64) -> Vec<f64> {
    let width = FRAC_PI_2 / panels as f64;
    let mut edges: Vec<_> = (1..=panels).rev().map(|i| i as f64 * width).collect();
    let finer = |&edge: &f64| (edge > 0.5 * GRADING * clearance).then_some(edge / GRADING);
    edges.extend(std::iter::successors(finer(&width), finer).chain([0.0]));
    edges
}

/// A rule for the uniform law of the angle: on `(0, π)`, or on its acute half if `folded`.
fn sites(sphere: Sphere, degree: usize, clearance: [f64; 2], folded: bool) -> Result<Vec<Site>> {
    let d = sphere.ambient_dim() as f64;
    let rule = GaussRule::new(Sphere::S2, NODES)?;
    let panels = (FRAC_PI_2 * (d + degree as f64 + 16.0).sqrt() / DEVIATIONS).ceil() as usize;
    let (mut sites, mut total) = (Vec::new(), 0.0);
    for (side, clearance) in clearance.into_iter().take(if folded { 1 } else { 2 }).enumerate() {
        for panel in edges(panels, clearance).windows(2) {
            let length = panel[0] - panel[1];
            for (node, weight) in rule.nodes().iter().zip(rule.weights()) {
                let acute = Angle::from_radians(panel[1] + 0.5 * length * (1.0 + node))?;
                let t = acute.cosine();
                let ln_sine = if t < 0.7 { 0.5 * (-t * t).ln_1p() } else { acute.sine().ln() };
                let (width, ln_density) = (length * weight, (d - 2.0) * ln_sine);
                total += width * ln_density.exp();
                let angle = if side == 0 { acute } else { acute.opposite() };
                sites.push(Site { angle, width, ln_density });
            }
        }
    }
    let ln_total = if folded { 2.0 * total } else { total }.ln();
    sites.iter_mut().for_each(|site| site.ln_density -= ln_total);
    Ok(sites)
}

/// A site with the degrees to which it matters, and its weight at the first of them.
struct Node {
    angle: Angle,
    /// `sin²θ / 2` over the kernel's step.
    shrink: f64,
    degrees: Range<usize>,
    weight: f64,
}

impl Node {
    fn new(site: &Site, step: f64, factors: &Factors) -> Option<Self> {
        let shrink = 0.5 * site.angle.sine().powi(2) / step;
        let ln_shrink = shrink.ln();
        // This is concave in the degree.
        let level =
            |l: usize| site.ln_density + (l as f64).mul_add(ln_shrink, factors.logarithms[l]);
        let last = factors.ratios.len() - 1;
        let summit = first_where(0..last, |l| factors.ratios[l] * shrink < 1.0);
        (level(summit) > NEGLIGIBLE).then(|| {
            let start = first_where(0..summit, |l| level(l) > NEGLIGIBLE);
            let end = first_where(summit..last + 1, |l| level(l) <= NEGLIGIBLE);
            let weight = site.width * level(start).exp();
            Self { angle: site.angle, shrink, degrees: start..end, weight }
        })
    }
}
