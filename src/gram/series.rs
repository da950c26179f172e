//! Two polynomials in one variable, summed side by side on vectors.

use fearless_simd::prelude::*;

/// Vectors summed together. With two polynomials each, eight sums are in flight, which hides the
/// latency of a multiply-add on two pipes.
pub(super) const GROUP: usize = 4;

/// A series is rewritten in powers only if they add up to at most this many times its own terms,
/// so that rounding grows by no more.
const TAME: f64 = 4.0;

/// `A(w) + o B(w)` for `w` in `[−1, 1]`.
///
/// `A` is a series in Chebyshev polynomials of the first kind and `B` in those of the third kind,
/// `V_k(2y² − 1) = T_{2k+1}(y) / y`. With `w = 2y² − 1` and `o = y`, the two are the even and the
/// odd terms of one Chebyshev series in `y`.
#[derive(Debug)]
pub(super) struct Series {
    /// The terms of `A` and `B`, highest first.
    terms: Vec<[f64; 2]>,
    /// The same in powers of `w`, which take half the arithmetic, if that loses nothing.
    powers: Option<Vec<[f64; 2]>>,
}

impl Series {
    /// From the terms of `A` and `B`, lowest first. Rounding in numbers up to `harmless` does not
    /// matter.
    pub fn new(mut terms: Vec<[f64; 2]>, harmless: f64) -> Self {
        terms.resize(terms.len().max(1), [0.0; 2]);
        let size = |terms: &[[f64; 2]]| terms.as_flattened().iter().map(|c| c.abs()).sum::<f64>();
        let mut powers = (terms.len() <= 32).then(|| in_powers(&terms));
        powers.take_if(|powers| size(powers) > harmless.max(TAME * size(&terms)));
        powers.iter_mut().for_each(|powers| powers.reverse());
        terms.reverse();
        Self { terms, powers }
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// The value at each `(w, o)`.
    #[inline(always)]
    pub fn sum<S: Simd>(
        &self,
        simd: S,
        w: [S::f64s; GROUP],
        o: [S::f64s; GROUP],
    ) -> [S::f64s; GROUP] {
        let mut values = o;
        if let Some([[a, b], rest @ ..]) = self.powers.as_deref() {
            let mut sums = [[S::f64s::splat(simd, *a), S::f64s::splat(simd, *b)]; GROUP];
            for &[a, b] in rest {
                for (sums, w) in sums.iter_mut().zip(w) {
                    *sums = [sums[0].mul_add(w, a), sums[1].mul_add(w, b)];
                }
            }
            for (value, [a, b]) in values.iter_mut().zip(sums) {
                *value = value.mul_add(b, a);
            }
            return values;
        }
        // Clenshaw's recurrence, keeping the last two values of each polynomial.
        let mut last = [[S::f64s::splat(simd, 0.0); 2]; GROUP];
        let (mut before, mut twice) = (last, w);
        for twice in &mut twice {
            *twice += *twice;
        }
        for term in &self.terms {
            for i in 0..GROUP {
                for half in 0..2 {
                    let next = twice[i].mul_sub(last[i][half], before[i][half] - term[half]);
                    before[i][half] = std::mem::replace(&mut last[i][half], next);
                }
            }
        }
        for i in 0..GROUP {
            let even = w[i].mul_add(-before[i][0], last[i][0]);
            values[i] = o[i].mul_add(last[i][1] - before[i][1], even);
        }
        values
    }

    /// The value at each `(1 + step, o)`, by Reinsch's form of the recurrence. It keeps the digits
    /// of a small `step`, which a long series needs and `w` would round away.
    #[inline(always)]
    pub fn sum_near_one<S: Simd>(
        &self,
        simd: S,
        step: [S::f64s; GROUP],
        o: [S::f64s; GROUP],
    ) -> [S::f64s; GROUP] {
        let mut last = [[S::f64s::splat(simd, 0.0); 2]; GROUP];
        let (mut change, mut values) = (last, o);
        for term in &self.terms {
            for i in 0..GROUP {
                for half in 0..2 {
                    last[i][half] += change[i][half];
                    change[i][half] =
                        (step[i] + step[i]).mul_add(last[i][half], change[i][half] + term[half]);
                }
            }
        }
        for i in 0..GROUP {
            values[i] = o[i].mul_add(change[i][1], step[i].mul_add(-last[i][0], change[i][0]));
        }
        values
    }
}

/// The coefficients of `A` and `B` in powers of `w`, lowest first.
fn in_powers(terms: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut powers = vec![[0.0; 2]; terms.len()];
    for half in 0..2 {
        // Both kinds are 1 at degree 0 and share a recurrence; degree −1 is `w` or 1.
        let mut current = vec![0.0; terms.len() + 1];
        let mut previous = current.clone();
        (current[0], previous[1 - half]) = (1.0, 1.0);
        for term in terms {
            for (power, basis) in powers.iter_mut().zip(&current) {
                power[half] += term[half] * basis;
            }
            for (old, shifted) in previous.iter_mut().zip([0.0].iter().chain(&current)) {
                *old = 2.0 * shifted - *old;
            }
            std::mem::swap(&mut current, &mut previous);
        }
    }
    powers
}
