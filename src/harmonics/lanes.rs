//! The inner loops of the Legendre transform: one order on two vectors of rings.

use fearless_simd::prelude::*;

use super::recurrence::Step;

/// Two vectors hide the latency of the recurrence, and their sums still fit in 16 registers.
pub(super) const VECTORS: usize = 2;

/// The most rings in a block, with the widest vectors.
pub(super) const WIDEST: usize = 8 * VECTORS;

/// A number for each ring of a block.
pub(super) type Lanes = [f64; WIDEST];

/// `sinᵐ θ` underflows long before the degrees at which its order matters, so a lane holds
/// `value · TINYˢᶜᵃˡᵉ`, and counts as zero while its scale is positive. This is 2⁻⁴⁰⁰.
const TINY: f64 = f64::from_bits((1023 - 400) << 52);

/// The steps between looks at the scales. A step gains less than 2¹⁵, so a lane that counts as
/// zero stays below 2⁻¹⁶⁰.
const SEGMENT: usize = 16;

/// Consecutive rings that share vectors. Spare lanes repeat the last ring.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub rings: std::ops::Range<usize>,
    /// Higher orders are negligible on all of these rings.
    pub last_order: usize,
    /// Whether `variable` is `−sin² θ`, which keeps its digits near the pole, or `cos² θ`.
    pub polar: bool,
    pub variable: Lanes,
    pub sine: Lanes,
    pub cosine: Lanes,
}

/// `sinᵐ θ` on a block.
#[derive(Clone, Copy)]
pub(super) struct Power<S: Simd> {
    value: [S::f64s; VECTORS],
    scale: [S::f64s; VECTORS],
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> [S::f64s; VECTORS] {
    let len = S::f64s::LEN;
    [S::f64s::from_slice(simd, &lanes[..len]), S::f64s::from_slice(simd, &lanes[len..2 * len])]
}

impl<S: Simd> Power<S> {
    #[inline(always)]
    pub fn new(simd: S, block: &Block, m: usize) -> Self {
        let zero = S::f64s::splat(simd, 0.0);
        let mut power = Self { value: [zero + 1.0; VECTORS], scale: [zero; VECTORS] };
        for bit in (0..usize::BITS - m.leading_zeros()).rev() {
            power.scale = [power.scale[0] * 2.0, power.scale[1] * 2.0];
            power.multiply(power.value);
            if m >> bit & 1 == 1 {
                power.raise(simd, block);
            }
        }
        power
    }

    /// Moves on to the next order.
    #[inline(always)]
    pub fn raise(&mut self, simd: S, block: &Block) {
        self.multiply(load(simd, &block.sine));
    }

    #[inline(always)]
    fn multiply(&mut self, factors: [S::f64s; VECTORS]) {
        for ((value, scale), factor) in self.value.iter_mut().zip(&mut self.scale).zip(factors) {
            let product = *value * factor;
            let small = product.simd_lt(TINY) & product.simd_gt(0.0);
            *value = small.select(product * TINY.recip(), product);
            *scale = small.select(*scale + 1.0, *scale);
        }
    }
}

/// The recurrence under way on a block.
#[derive(Clone, Copy)]
struct Walk<S: Simd> {
    variable: [S::f64s; VECTORS],
    previous: [S::f64s; VECTORS],
    current: [S::f64s; VECTORS],
    scale: [S::f64s; VECTORS],
    polar: bool,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn new(simd: S, block: &Block, start: &Power<S>) -> Self {
        Self {
            variable: load(simd, &block.variable),
            previous: [S::f64s::splat(simd, 0.0); VECTORS],
            current: start.value,
            scale: start.scale,
            polar: block.polar,
        }
    }

    #[inline(always)]
    fn advance(&mut self, simd: S, step: &Step) {
        let offset = S::f64s::splat(simd, step.offsets[usize::from(self.polar)]);
        for v in 0..VECTORS {
            let factor = self.variable[v].mul_add(step.slope, offset);
            let next = factor.mul_sub(self.current[v], self.previous[v]);
            self.previous[v] = std::mem::replace(&mut self.current[v], next);
        }
    }

    /// How many of `left` steps may pass before [`Self::rescale`].
    #[inline(always)]
    fn stride(&self, left: usize) -> usize {
        let scaled = (self.scale[0] + self.scale[1]).simd_gt(0.0).any_true();
        if scaled { left.min(SEGMENT) } else { left }
    }

    /// `values` with zeros in the lanes that count as zero.
    #[inline(always)]
    fn masked(&self, simd: S, mut values: [[S::f64s; 4]; VECTORS]) -> [[S::f64s; 4]; VECTORS] {
        for (values, scale) in values.iter_mut().zip(self.scale) {
            for value in values {
                *value = scale.simd_gt(0.0).select(S::f64s::splat(simd, 0.0), *value);
            }
        }
        values
    }

    #[inline(always)]
    fn rescale(&mut self) {
        for v in 0..VECTORS {
            let large = self.current[v].abs().simd_gt(1.0) & self.scale[v].simd_gt(0.0);
            self.current[v] = large.select(self.current[v] * TINY, self.current[v]);
            self.previous[v] = large.select(self.previous[v] * TINY, self.previous[v]);
            self.scale[v] = large.select(self.scale[v] - 1.0, self.scale[v]);
        }
    }
}

/// `Σₖ terms[k][i] pₖ` on each ring, for the four `i`.
#[inline(always)]
pub(super) fn sum_over_steps<S: Simd>(
    simd: S,
    block: &Block,
    start: &Power<S>,
    mut steps: &[Step],
    mut terms: &[[f64; 4]],
) -> [Lanes; 4] {
    let mut walk = Walk::new(simd, block, start);
    let mut sums = [[S::f64s::splat(simd, 0.0); 4]; VECTORS];
    while !steps.is_empty() {
        let stride = walk.stride(steps.len());
        for (step, term) in steps[..stride].iter().zip(&terms[..stride]) {
            for (i, &term) in term.iter().enumerate() {
                for (sums, current) in sums.iter_mut().zip(walk.current) {
                    sums[i] = current.mul_add(term, sums[i]);
                }
            }
            walk.advance(simd, step);
        }
        (steps, terms) = (&steps[stride..], &terms[stride..]);
        sums = walk.masked(simd, sums);
        walk.rescale();
    }
    let mut lanes = [[0.0; WIDEST]; 4];
    for (i, lanes) in lanes.iter_mut().enumerate() {
        for (sums, lanes) in sums.iter().zip(lanes.chunks_exact_mut(S::f64s::LEN)) {
            sums[i].store_slice(lanes);
        }
    }
    lanes
}

/// The transpose of [`sum_over_steps`] on one block, taken a stretch of steps at a time.
pub(super) struct Projection<S: Simd> {
    walk: Walk<S>,
    values: [[S::f64s; 4]; VECTORS],
}

impl<S: Simd> Projection<S> {
    #[inline(always)]
    pub fn new(simd: S, block: &Block, start: &Power<S>, lanes: &[Lanes; 4]) -> Self {
        let mut values = [[S::f64s::splat(simd, 0.0); 4]; VECTORS];
        for (i, lanes) in lanes.iter().enumerate() {
            [values[0][i], values[1][i]] = load(simd, lanes);
        }
        Self { walk: Walk::new(simd, block, start), values }
    }

    /// Adds `values[i] pₖ` to `sums[k][i]`, lane by lane, for the next steps.
    #[inline(always)]
    pub fn add(&mut self, simd: S, mut steps: &[Step], mut sums: &mut [[S::f64s; 4]]) {
        let mut walk = self.walk;
        while !steps.is_empty() {
            let stride = walk.stride(steps.len());
            let [first, second] = walk.masked(simd, self.values);
            for (step, sums) in steps[..stride].iter().zip(&mut sums[..stride]) {
                for (i, sum) in sums.iter_mut().enumerate() {
                    let partial = walk.current[0].mul_add(first[i], *sum);
                    *sum = walk.current[1].mul_add(second[i], partial);
                }
                walk.advance(simd, step);
            }
            (steps, sums) = (&steps[stride..], &mut sums[stride..]);
            walk.rescale();
        }
        self.walk = walk;
    }
}
