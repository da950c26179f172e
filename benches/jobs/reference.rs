//! Slow, careful formulas to check results against. They share no code with the crate.

use std::f64::consts::PI;

use ndarray::ArrayView1;

/// A sum that carries its rounding errors along (Knuth's two-sum).
pub fn sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    let (total, lost) = terms.into_iter().fold((0.0, 0.0), |(total, lost), term| {
        let next: f64 = total + term;
        let taken = next - total;
        (next, lost + ((total - (next - taken)) + (term - taken)))
    });
    total + lost
}

/// The largest magnitude, or NaN if any value is NaN.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// The angle between unit vectors, from the chords to `z` and to its antipode.
pub fn angle(x: ArrayView1<f64>, z: ArrayView1<f64>) -> f64 {
    let chord = |sign: f64| sum(x.iter().zip(z).map(|(x, z)| (x - sign * z).powi(2))).sqrt();
    2.0 * chord(1.0).atan2(chord(-1.0))
}

/// The three-layer kernel in `d` coordinates, free of cancellation at small angles.
pub fn three_layer(d: usize, angle: f64) -> f64 {
    // One minus the cosine between the first layer's outputs.
    let gap = 2.0 * (angle / 2.0).sin().powi(2) - (angle.sin() - angle * angle.cos()) / PI;
    (1.0 - gap) * (PI - 2.0 * (gap / 2.0).sqrt().asin()) / (4.0 * PI * d as f64)
}

/// The Legendre coefficients of the needlet kernel on S².
pub fn needlet_series(order: usize) -> Vec<f64> {
    let window = |k: usize| {
        if k <= order {
            return 1.0;
        }
        let s = (k - order) as f64 / order as f64;
        let (down, up) = ((-1.0 / (1.0 - s)).exp(), (-1.0 / s).exp());
        down / (down + up)
    };
    (0..2 * order).map(|k| window(k) * (2 * k + 1) as f64 / (4.0 * PI)).collect()
}

/// A Legendre series at the cosine of `angle`.
///
/// The recurrence is on differences and in `1 − |cos|`, which keeps its digits near both poles.
pub fn legendre_sum(series: &[f64], angle: f64) -> f64 {
    let (sine, cosine) = (angle / 2.0).sin_cos();
    let gap = 2.0 * sine.min(cosine).powi(2);
    let (mut value, mut step) = (1.0, 0.0);
    sum(series.iter().enumerate().map(|(k, coefficient)| {
        let sign = if sine > cosine && k % 2 == 1 { -1.0 } else { 1.0 };
        let (term, k) = (sign * coefficient * value, k as f64);
        step = (k * step - (2.0 * k + 1.0) * gap * value) / (k + 1.0);
        value += step;
        term
    }))
}
