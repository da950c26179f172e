//! The Kaiser–Bessel window `ψ(s) = I₀(β √(1 − (2s/w)²)) / I₀(β)`, which is `w` grid steps wide.

use std::f64::consts::PI;

use fearless_simd::{f64x4, prelude::*};

use super::layout::{LANES, Layout};

/// The even, and the odd, terms of the polynomial that stands for the window over one step.
const TERMS: usize = 7;

/// The window as one polynomial for each step of its left half.
pub(super) struct Window {
    /// By power of `x²`, highest first; then by vector of steps; then even and odd.
    terms: [[[[f64; LANES]; 2]; 2]; TERMS],
}

impl Window {
    pub fn new(layout: Layout) -> Self {
        const NODES: usize = 2 * TERMS;
        let (shape, half) = (layout.shape(), layout.width as f64 / 2.0);
        let [peak] = bessel([shape * shape / 4.0]);
        let nodes: [f64; NODES] =
            std::array::from_fn(|j| (PI * (j as f64 + 0.5) / NODES as f64).cos());
        let mut terms = [[[[0.0; LANES]; 2]; 2]; TERMS];
        for step in 0..layout.width.next_multiple_of(2 * LANES) / 2 {
            let inside = |x: f64| {
                let from_edge = step as f64 + (1.0 - x) / 2.0;
                from_edge * (2.0 * half - from_edge) / (half * half)
            };
            let values = bessel(nodes.map(|x| shape * shape / 4.0 * inside(x)));
            for (power, term) in interpolant(nodes, values).into_iter().enumerate() {
                terms[TERMS - 1 - power / 2][step / LANES][power % 2][step % LANES] = term / peak;
            }
        }
        Self { terms }
    }

    /// The weights of the `V` vectors of cells around a position, in grid steps.
    #[inline(always)]
    pub fn weights<S: Simd, const V: usize>(&self, simd: S, position: f64) -> [f64x4<S>; V] {
        let position = f64x4::splat(simd, position);
        let x = (position - position.floor()).mul_add(2.0, -1.0);
        let (square, mut weights) = (x * x, [x; V]);
        for i in 0..V.div_ceil(2) {
            let [mut even, mut odd] = [x; 2];
            for (k, term) in self.terms.iter().enumerate() {
                let a = f64x4::load_array_ref(simd, &term[i][0]);
                let b = f64x4::load_array_ref(simd, &term[i][1]);
                [even, odd] =
                    if k == 0 { [a, b] } else { [even.mul_add(square, a), odd.mul_add(square, b)] };
            }
            // The window is even, so its right half mirrors the left.
            weights[V - 1 - i] = (-x).mul_add(odd, even).reverse();
            weights[i] = x.mul_add(odd, even);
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

/// The polynomial through the values, lowest power first, by way of Newton's form.
fn interpolant<const N: usize>(nodes: [f64; N], mut terms: [f64; N]) -> [f64; N] {
    for k in 1..N {
        for j in (k..N).rev() {
            terms[j] = (terms[j] - terms[j - 1]) / (nodes[j] - nodes[j - k]);
        }
    }
    for k in (0..N - 1).rev() {
        for j in k..N - 1 {
            terms[j] -= nodes[k] * terms[j + 1];
        }
    }
    terms
}
