//! The Kaiser–Bessel window `ψ(s) = I₀(β √(1 − (2s/w)²)) / I₀(β)`, which is `w` grid steps wide.

use std::f64::consts::PI;

use fearless_simd::{f64x4, prelude::*};

use super::layout::{LANES, Layout};

/// The most terms that the polynomial for one step has.
const MOST_TERMS: usize = 2 * powers(4);

/// The even, and the odd, terms for a window of so many vectors.
const fn powers(vectors: usize) -> usize {
    vectors + 3
}

/// The window as one polynomial for each step of its left half, which the right half mirrors.
#[repr(align(64))]
pub(super) struct Window {
    /// By power of `x²`, lowest first. A vector of steps takes two vectors, its even and its odd
    /// terms. The middle one of an odd number is its own mirror image, and packs both into one.
    terms: [[[f64; LANES]; 4]; MOST_TERMS / 2],
}

impl Window {
    pub fn new(layout: Layout) -> Self {
        let (shape, half) = (layout.shape(), layout.width as f64 / 2.0);
        let (vectors, [peak]) = (layout.width / LANES, bessel([shape * shape / 4.0]));
        let count = 2 * powers(vectors);
        let nodes: [f64; MOST_TERMS] =
            std::array::from_fn(|j| (PI * (j as f64 + 0.5) / count as f64).cos());
        let mut terms = [[[0.0; LANES]; 4]; MOST_TERMS / 2];
        for step in 0..layout.width / 2 {
            let inside = |x: f64| {
                let from_edge = step as f64 + (1.0 - x) / 2.0;
                from_edge * (2.0 * half - from_edge) / (half * half)
            };
            let values = &mut bessel(nodes.map(|x| shape * shape / 4.0 * inside(x)))[..count];
            interpolate(&nodes, values);
            let (even, lane) = (2 * (step / LANES), step % LANES);
            let odd = if even + 1 == vectors { (even, LANES - 1 - lane) } else { (even + 1, lane) };
            for (terms, pair) in terms.iter_mut().zip(values.chunks(2)) {
                terms[even][lane] = pair[0] / peak;
                terms[odd.0][odd.1] = pair[1] / peak;
            }
        }
        Self { terms }
    }

    /// The weights of `V` vectors of cells along each angle, for a point that lies `(1 + x) / 2`
    /// of the way through its step.
    #[inline(always)]
    pub fn weights<S: Simd, const V: usize>(&self, simd: S, x: [f64; 2]) -> [[f64x4<S>; V]; 2] {
        let x = [f64x4::splat(simd, x[0]), f64x4::splat(simd, x[1])];
        let (squares, mut down, mut across) = ([x[0] * x[0], x[1] * x[1]], [x[0]; V], [x[1]; V]);
        for (i, (down, across)) in down.iter_mut().zip(&mut across).enumerate() {
            let top = f64x4::load_array_ref(simd, &self.terms[powers(V) - 1][i]);
            let mut pair = [top; 2];
            for k in (0..powers(V) - 1).rev() {
                let term = f64x4::load_array_ref(simd, &self.terms[k][i]);
                pair = [pair[0].mul_add(squares[0], term), pair[1].mul_add(squares[1], term)];
            }
            [*down, *across] = pair;
        }
        let mut weights = [down, across];
        let left = f64x4::load_array(simd, [1.0, 1.0, 0.0, 0.0]).simd_gt(0.0);
        for ((weights, sums), x) in weights.iter_mut().zip([down, across]).zip(x) {
            for i in 0..V / 2 {
                weights[i] = x.mul_add(sums[2 * i + 1], sums[2 * i]);
                weights[V - 1 - i] = (-x).mul_add(sums[2 * i + 1], sums[2 * i]).reverse();
            }
            if V % 2 == 1 {
                let (packed, mirrored) = (sums[V - 1], sums[V - 1].reverse());
                weights[V / 2] =
                    left.select(x.mul_add(mirrored, packed), (-x).mul_add(packed, mirrored));
            }
        }
        weights
    }
}

/// One over the window's Fourier transform, at each frequency up to the degree.
pub(super) fn corrections(layout: Layout) -> Vec<f64> {
    let (shape, width) = (layout.shape(), layout.width as f64);
    let [peak] = bessel([shape * shape / 4.0]);
    let correction = |k: usize| {
        let frequency = PI * width * k as f64 / layout.side as f64;
        let root = ((shape - frequency) * (shape + frequency)).sqrt();
        peak * root / (width * root.sinh())
    };
    (0..=layout.degree).map(correction).collect()
}

/// `I₀(2√q)` for each `q` up to 500, where the series is spent after 64 terms.
fn bessel<const N: usize>(q: [f64; N]) -> [f64; N] {
    let mut sums = [1.0; N];
    for k in (1..=64).rev() {
        let factor = 1.0 / f64::from(k * k);
        sums.iter_mut().zip(q).for_each(|(sum, q)| *sum = 1.0 + *sum * (q * factor));
    }
    sums
}

/// Turns values at the nodes into their polynomial, lowest power first, by way of Newton's form.
fn interpolate(nodes: &[f64], terms: &mut [f64]) {
    let n = terms.len();
    for k in 1..n {
        for j in (k..n).rev() {
            terms[j] = (terms[j] - terms[j - 1]) / (nodes[j] - nodes[j - k]);
        }
    }
    for k in (0..n - 1).rev() {
        for j in k..n - 1 {
            terms[j] -= nodes[k] * terms[j + 1];
        }
    }
}
