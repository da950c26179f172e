//! A function of the angle in the form that vector code evaluates.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use fearless_simd::prelude::*;

use super::cosines::{self, NEAR};
use super::series::{GROUP, Series};
use crate::error::{Error, Result};
use crate::sphere::Angle;

/// A polynomial in the cosine of up to this degree moves by less than 1e-12 of its peak when the
/// cosine is rounded. A longer one is summed from the gap near the ends.
const GENTLE_DEGREE: usize = 64;

/// The function that a profile stands for.
pub(crate) type Function<'a> = &'a (dyn Fn(Angle) -> f64 + Sync + 'a);

/// How a zonal kernel is evaluated on tiles.
#[derive(Clone, Debug)]
pub struct Profile(pub(super) Option<Polynomial>);

/// `K = scale (A(w) + o B(w))`, with `w` even and `o` odd in the cosine.
#[derive(Clone, Debug)]
pub(super) struct Polynomial {
    pub series: Arc<Series>,
    pub variable: Variable,
    pub scale: f64,
    /// The exact values at the cosines 1 and −1.
    pub ends: [f64; 2],
    /// Smaller gaps take the function itself.
    pub direct_below: f64,
}

/// What `w` and `o` are at the cosine `t`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Variable {
    /// `w = 2t² − 1` and `o = t`.
    Cosine,
    /// With `z = (1 − lift) t + lift`, `s = √(1 − z)` and `c = √(1 + z)`: `o = c − s`, and `w`
    /// runs from −1 to 1 as `c + s` falls from 2 to `least`. A function that is analytic in the
    /// angle is analytic in these, corners at `t = ±1` included.
    Halves { lift: f64, least: f64 },
}

impl Profile {
    /// Calls the function for every entry.
    pub(crate) const DIRECT: Self = Self(None);

    /// The series `Σ terms[k] T_k(t)`, whose values at 1 and −1 are `ends`.
    pub(crate) fn chebyshev(terms: &[f64], ends: [f64; 2]) -> Self {
        let pairs = terms.chunks(2).map(|pair| [pair[0], pair.get(1).copied().unwrap_or(0.0)]);
        Self(Some(Polynomial {
            series: Series::new(pairs.collect()).into(),
            variable: Variable::Cosine,
            scale: 1.0,
            ends,
            direct_below: f64::MIN_POSITIVE,
        }))
    }

    /// `scale` times this function at the cosine `(1 − lift) t + lift`, which is `function`.
    pub(crate) fn lifted(&self, lift: f64, scale: f64, function: Function) -> Self {
        let polynomial = self.0.as_ref().and_then(|own| match own.variable {
            Variable::Halves { lift: 0.0, least: SQRT_2 } => Some(Polynomial {
                variable: Variable::Halves { lift, least: SQRT_2 },
                scale: scale * own.scale,
                ends: [Angle::ZERO, Angle::STRAIGHT].map(function),
                ..own.clone()
            }),
            _ => None,
        });
        Self(polynomial)
    }

    /// Roughly the time that a value takes.
    pub(super) fn nanoseconds(&self) -> f64 {
        self.0.as_ref().map_or(30.0, |own| 0.3 + 0.04 * own.series.len() as f64)
    }
}

impl Polynomial {
    /// Replaces signed gaps by values. Their count is a multiple of [`GROUP`] vectors.
    #[inline(always)]
    pub fn map<S: Simd>(&self, simd: S, function: Function, gaps: &mut [f64]) -> Result<()> {
        let lanes = S::f64s::LEN;
        let steep =
            matches!(self.variable, Variable::Cosine) && self.series.len() > GENTLE_DEGREE / 2;
        let special = if steep { NEAR } else { self.direct_below };
        for group in gaps.chunks_exact_mut(GROUP * lanes) {
            let mut gaps = [S::f64s::splat(simd, 1.0); GROUP];
            let (mut w, mut o, mut least) = (gaps, gaps, gaps[0]);
            for i in 0..GROUP {
                gaps[i] = S::f64s::from_slice(simd, &group[i * lanes..][..lanes]);
                least = least.min(gaps[i].abs());
                (w[i], o[i]) = self.variable.at(simd, gaps[i]);
            }
            let values = self.series.sum(simd, w, o);
            for i in 0..GROUP {
                (values[i] * self.scale).store_slice(&mut group[i * lanes..][..lanes]);
            }
            if least.simd_lt(special).any_true() {
                if steep {
                    self.redo_steep(simd, gaps, o, group);
                }
                for (gaps, values) in gaps.iter().zip(group.chunks_exact_mut(lanes)) {
                    let direct = gaps.abs().simd_lt(self.direct_below).to_bitmask();
                    if direct != 0 {
                        self.redo_directly(function, direct, { *gaps }.as_slice(), values)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn redo_steep<S: Simd>(
        &self,
        simd: S,
        gaps: [S::f64s; GROUP],
        o: [S::f64s; GROUP],
        out: &mut [f64],
    ) {
        let mut step = gaps;
        for step in &mut step {
            *step = step.abs() * step.abs().mul_add(2.0, -4.0);
        }
        let values = self.series.sum_near_one(simd, step, o);
        for (i, out) in out.chunks_exact_mut(S::f64s::LEN).take(GROUP).enumerate() {
            let near = gaps[i].abs().simd_lt(NEAR);
            near.select(values[i] * self.scale, S::f64s::from_slice(simd, out)).store_slice(out);
        }
    }

    #[cold]
    fn redo_directly(
        &self,
        function: Function,
        mut lanes: u64,
        gaps: &[f64],
        out: &mut [f64],
    ) -> Result<()> {
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            out[lane] = match gaps[lane] {
                0.0 => self.ends[usize::from(gaps[lane].is_sign_negative())],
                gap => finite(function, cosines::angle(gap))?,
            };
            lanes &= lanes - 1;
        }
        Ok(())
    }
}

impl Variable {
    /// `(w, o)` at each signed gap.
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, gap: S::f64s) -> (S::f64s, S::f64s) {
        let small = gap.abs();
        match self {
            Self::Cosine => {
                let t = (S::f64s::splat(simd, 1.0) - small).copysign(gap);
                (t.mul_sub(t + t, 1.0), t)
            }
            Self::Halves { lift, least } => {
                let (large, negative) = (S::f64s::splat(simd, 2.0) - small, gap.is_sign_negative());
                let s = (negative.select(large, small) * (1.0 - lift)).sqrt();
                let c = negative.select(small, large).mul_add(1.0 - lift, 2.0 * lift).sqrt();
                ((c + s - 2.0).mul_sub(2.0 / (least - 2.0), 1.0), c - s)
            }
        }
    }
}

/// The function's value, or an error if it is NaN or infinite.
pub(crate) fn finite(function: Function, angle: Angle) -> Result<f64> {
    match function(angle) {
        value if value.is_finite() => Ok(value),
        value => Err(Error::FunctionNotFinite { what: "kernel", at: angle.radians(), value }),
    }
}
