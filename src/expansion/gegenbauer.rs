//! Gegenbauer polynomials `P_l`, scaled to `P_l(1) = 1`.

use crate::sphere::{Angle, Sphere};

/// `P_0, P_1, …` at one angle.
///
/// The plain recurrence loses digits near `t = 1`, so this one carries the differences
/// `D_l = P_l − P_{l−1}`: `(l + d − 2) D_{l+1} = l D_l − (2l + d − 2) (1 − t) P_l`.
pub(crate) fn values(sphere: Sphere, angle: Angle) -> impl Iterator<Item = f64> {
    let gap = 2.0 * angle.half_sine().min(angle.half_cosine()).powi(2);
    let flip = if angle.half_sine() > angle.half_cosine() { -1.0 } else { 1.0 };
    let shift = sphere.ambient_dim() as f64 - 2.0;
    let (mut value, mut difference, mut sign) = (1.0, -gap, 1.0);
    (1_u32..).map(f64::from).map(move |l| {
        let current = sign * value;
        value += difference;
        difference = (l * difference - (2.0 * l + shift) * gap * value) / (l + shift);
        sign *= flip;
        current
    })
}

/// The Chebyshev coefficients of `Σ terms[l] P_l`.
///
/// `P_l(cos θ)` is an average of `cos((l − 2j) θ)` with the weights `(λ)_j (λ)_{l−j} / (j! (l − j)!)`,
/// `λ = (d − 2) / 2`, so nothing cancels.
pub(crate) fn to_chebyshev(sphere: Sphere, terms: &[f64]) -> Vec<f64> {
    if sphere == Sphere::S1 {
        return terms.to_vec();
    }
    let lambda = 0.5 * sphere.ambient_dim() as f64 - 1.0;
    let (mut chebyshev, mut weights) = (vec![0.0; terms.len()], Vec::new());
    for (l, term) in terms.iter().enumerate() {
        // From the middle outwards, so that high dimensions underflow and never overflow.
        let mut weight = 1.0;
        weights.clear();
        for j in (0..=l / 2).rev() {
            weights.push(if 2 * j == l { 0.5 * weight } else { weight });
            let (j, rest) = (j as f64, (l - j) as f64);
            weight *= j * (lambda + rest) / ((lambda + j - 1.0) * (rest + 1.0));
        }
        let scale = term / weights.iter().sum::<f64>();
        for (total, weight) in chebyshev[l % 2..].iter_mut().step_by(2).zip(&weights) {
            *total += scale * weight;
        }
    }
    chebyshev
}
