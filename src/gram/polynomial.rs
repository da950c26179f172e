//! A function of the angle as two polynomials, summed on vectors.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use fearless_simd::prelude::*;

use super::cosines;
use super::series::{GROUP, Series};
use crate::error::Result;

/// The value at a signed gap, by the function itself.
type Directly<'a> = &'a dyn Fn(f64) -> Result<f64>;

/// `K = scale (A(w) + o B(w))`, with `w` even and `o` odd in the cosine.
#[derive(Clone, Debug)]
pub(super) struct Polynomial {
    pub series: Arc<Series>,
    pub variable: Variable,
    pub scale: f64,
    /// Smaller gaps take the function itself.
    pub direct_below: f64,
}

/// What `w` and `o` are at the cosine `t`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Variable {
    /// `w = 2t² − 1` and `o = t`. Where the gap is below `steep`, the series is summed from it.
    Cosine { steep: f64 },
    /// With `z = (1 − bias²) t + bias²`, `s = √(1 − z)` and `c = √(1 + z)`: `o = c − s`, and `w`
    /// runs from −1 to 1 as `c + s` falls from 2 to √2. A function that is analytic in the
    /// angle is analytic in these, corners at `t = ±1` included.
    Halves { bias: f64 },
    /// `o = slope √(1 − t) + offset`, held at 1 beyond a cap's edge, and `w = 2o² − 1`.
    Distance { slope: f64, offset: f64 },
}

/// A Chebyshev series as its even and odd terms.
pub(super) fn paired(terms: &[f64]) -> Vec<[f64; 2]> {
    terms.chunks(2).map(|pair| [pair[0], pair.get(1).copied().unwrap_or(0.0)]).collect()
}

impl Polynomial {
    /// Replaces signed gaps by values. Their count is a positive multiple of [`GROUP`] vectors.
    #[inline(always)]
    pub fn map<S: Simd>(&self, simd: S, directly: Directly, gaps: &mut [f64]) -> Result<()> {
        match self.variable {
            Variable::Cosine { steep } => self.map_by(simd, CosineSteps, steep, directly, gaps),
            Variable::Distance { slope, offset } => {
                self.map_by(simd, DistanceSteps { slope, offset }, 0.0, directly, gaps)
            }
            // Apart, so that the usual case is compiled without the lift.
            Variable::Halves { bias: 0.0 } => {
                self.map_by(simd, HalvesSteps(0.0), 0.0, directly, gaps)
            }
            Variable::Halves { bias } => self.map_by(simd, HalvesSteps(bias), 0.0, directly, gaps),
        }
    }

    #[inline(always)]
    fn map_by<S: Simd>(
        &self,
        simd: S,
        steps: impl Steps,
        steep: f64,
        directly: Directly,
        gaps: &mut [f64],
    ) -> Result<()> {
        let (lanes, size) = (S::f64s::LEN, GROUP * S::f64s::LEN);
        let special = steep.max(self.direct_below);
        let (series, scale) = (&*self.series, self.scale);
        let mut next = steps.begin_group(simd, gaps);
        for start in (0..gaps.len() / size).map(|group| group * size) {
            let (begun, least) = next;
            let (mut w, mut o) = ([least; GROUP], [least; GROUP]);
            for i in 0..GROUP {
                (w[i], o[i]) = steps.finish::<S>(begun[i]);
            }
            // The next group's square roots run beside this group's sums. The compiler would move
            // them after the sums if it could see that nothing needs them sooner.
            next = steps.begin_group(simd, &gaps[(start + size).min(gaps.len() - size)..]);
            std::hint::black_box(&next);
            let mut values = series.sum(simd, w, o);
            for value in &mut values {
                *value *= scale;
            }
            let group = &mut gaps[start..][..size];
            if least.simd_lt(special).any_true() {
                if steep > 0.0 {
                    values = self.redo_steep(simd, steep, group, o, values);
                }
                for (value, gaps) in values.iter_mut().zip(group.chunks_exact(lanes)) {
                    let direct = S::f64s::from_slice(simd, gaps).abs().simd_lt(self.direct_below);
                    if direct.any_true() {
                        let mut copy = *value;
                        redo(directly, direct.to_bitmask(), gaps, copy.as_mut_slice())?;
                        *value = copy;
                    }
                }
            }
            for (value, out) in values.iter().zip(group.chunks_exact_mut(lanes)) {
                value.store_slice(out);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn redo_steep<S: Simd>(
        &self,
        simd: S,
        steep: f64,
        gaps: &[f64],
        o: [S::f64s; GROUP],
        mut values: [S::f64s; GROUP],
    ) -> [S::f64s; GROUP] {
        let (mut small, mut step) = (o, o);
        for i in 0..GROUP {
            small[i] = S::f64s::from_slice(simd, &gaps[i * S::f64s::LEN..][..S::f64s::LEN]).abs();
            step[i] = small[i] * small[i].mul_add(2.0, -4.0);
        }
        let exact = self.series.sum_near_one(simd, step, o);
        for i in 0..GROUP {
            values[i] = small[i].simd_lt(steep).select(exact[i] * self.scale, values[i]);
        }
        values
    }
}

#[cold]
fn redo(directly: Directly, mut lanes: u64, gaps: &[f64], out: &mut [f64]) -> Result<()> {
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        out[lane] = directly(gaps[lane])?;
        lanes &= lanes - 1;
    }
    Ok(())
}

/// The way from signed gaps to `(w, o)`, in two steps so that nothing waits on the first.
trait Steps: Copy {
    fn begin<S: Simd>(self, simd: S, gap: S::f64s) -> [S::f64s; 2];

    fn finish<S: Simd>(self, begun: [S::f64s; 2]) -> (S::f64s, S::f64s);

    /// Begins the first [`GROUP`] vectors of `gaps`, and gives the least gap in each lane.
    #[inline(always)]
    fn begin_group<S: Simd>(self, simd: S, gaps: &[f64]) -> ([[S::f64s; 2]; GROUP], S::f64s) {
        let (lanes, mut least) = (S::f64s::LEN, S::f64s::splat(simd, 1.0));
        let (gaps, mut begun) = (&gaps[..GROUP * lanes], [[least; 2]; GROUP]);
        for (i, begun) in begun.iter_mut().enumerate() {
            let gap = S::f64s::from_slice(simd, &gaps[i * lanes..][..lanes]);
            least = least.min(gap.abs());
            *begun = self.begin(simd, gap);
        }
        (begun, least)
    }
}

#[derive(Clone, Copy)]
struct CosineSteps;

impl Steps for CosineSteps {
    #[inline(always)]
    fn begin<S: Simd>(self, simd: S, gap: S::f64s) -> [S::f64s; 2] {
        [(S::f64s::splat(simd, 1.0) - gap.abs()).copysign(gap); 2]
    }

    #[inline(always)]
    fn finish<S: Simd>(self, [t, _]: [S::f64s; 2]) -> (S::f64s, S::f64s) {
        (t.mul_sub(t + t, 1.0), t)
    }
}

/// With a bias.
#[derive(Clone, Copy)]
struct HalvesSteps(f64);

impl Steps for HalvesSteps {
    #[inline(always)]
    fn begin<S: Simd>(self, simd: S, gap: S::f64s) -> [S::f64s; 2] {
        let [minus, plus] = cosines::lifted(simd, gap, self.0);
        [minus.sqrt(), plus.sqrt()]
    }

    #[inline(always)]
    fn finish<S: Simd>(self, [s, c]: [S::f64s; 2]) -> (S::f64s, S::f64s) {
        ((c + s - 2.0).mul_sub(2.0 / (SQRT_2 - 2.0), 1.0), c - s)
    }
}

#[derive(Clone, Copy)]
struct DistanceSteps {
    slope: f64,
    offset: f64,
}

impl Steps for DistanceSteps {
    #[inline(always)]
    fn begin<S: Simd>(self, _: S, gap: S::f64s) -> [S::f64s; 2] {
        [gap.sqrt(); 2]
    }

    #[inline(always)]
    fn finish<S: Simd>(self, [root, _]: [S::f64s; 2]) -> (S::f64s, S::f64s) {
        let o = root.mul_add(self.slope, self.offset).min(1.0);
        (o.mul_sub(o + o, 1.0), o)
    }
}
