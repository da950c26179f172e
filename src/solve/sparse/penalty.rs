//! The penalty on one coefficient, and the duality gap.

use crate::linalg::vectors::dot;

/// `h(a) = weight · |a|^q`.
#[derive(Clone, Copy)]
pub(super) struct Penalty {
    pub weight: f64,
    pub q: f64,
}

impl Penalty {
    pub fn value(self, a: f64) -> f64 {
        if a == 0.0 { 0.0 } else { self.slope(a) * a / self.q }
    }

    /// `h′(a)`, away from 0.
    pub fn slope(self, a: f64) -> f64 {
        let power = match self.q {
            1.0 => 1.0,
            0.5 => a.abs().sqrt().recip(),
            q => a.abs().powf(q - 1.0),
        };
        (self.weight * self.q * power).copysign(a)
    }

    /// `max (g a − h(a))` for `q > 1`, and for `q = 1` where it is finite.
    fn conjugate(self, g: f64) -> f64 {
        let Self { weight, q } = self;
        if q == 1.0 {
            return 0.0;
        }
        (q - 1.0) * weight * (g.abs() / (weight * q)).powf(q / (q - 1.0))
    }

    /// For `q > 1`: the `a` that minimises `(a − v)² / 2 + step · h(a)`, and its derivative in `v`.
    pub fn shrink(self, v: f64, step: f64) -> (f64, f64) {
        let (size, pull, power) = (v.abs(), step * self.weight * self.q, self.q - 1.0);
        if power == 1.0 {
            return (v / (1.0 + pull), (1.0 + pull).recip());
        }
        // `a + pull · a^power` is convex in `ln a`, so Newton's method descends to the root.
        let mut log = size.ln().min((size / pull).ln() / power);
        if log.is_nan() || log < -600.0 {
            return (0.0, 0.0);
        }
        loop {
            let (a, force) = (log.exp(), pull * (power * log).exp());
            let change = (a + force - size) / (a + power * force);
            if change.is_nan() || change < 1e-8 || log < -600.0 {
                return ((a * (1.0 - change.clamp(0.0, 1.0))).copysign(v), a / (a + power * force));
            }
            log -= change;
        }
    }

    /// For `q < 1`: the `a` that maximises `g a − curvature · a² / 2 − h(a)` and that maximum, if
    /// it is positive.
    pub fn jump(self, g: f64, curvature: f64) -> Option<(f64, f64)> {
        let mut a = g / curvature;
        if g * a / 2.0 <= self.value(a) / 2.0 {
            return None;
        }
        // Where the maximum is positive, this map contracts by `q / 2` or more.
        for _ in 0..8 {
            a = (g - self.slope(a)) / curvature;
            if a * g <= 0.0 {
                return None;
            }
        }
        let gain = (g - curvature * a / 2.0) * a - self.value(a);
        (gain > 0.0).then_some((a, gain))
    }
}

/// A point of the dual problem, which is an estimate of the residual, and `Xᵀ` times it.
pub(super) struct Dual<'a> {
    pub point: &'a [f64],
    pub correlations: &'a [f64],
}

impl Dual<'_> {
    /// The duality gap over the objective, for `q ≥ 1` and the `residual` of `coefficients`. It is
    /// summed from terms that are not negative, so no digits cancel.
    pub fn gap(
        &self,
        penalty: &dyn Fn(usize) -> Penalty,
        coefficients: &[f64],
        residual: &[f64],
        outside: f64,
    ) -> f64 {
        let terms = || self.correlations.iter().enumerate().map(|(j, &g)| (penalty(j), g));
        let paid: f64 = terms().zip(coefficients).map(|((h, _), &a)| h.value(a)).sum();
        let gap = |scale: f64| {
            let apart = residual.iter().zip(self.point).map(|(r, u)| (r - scale * u).powi(2));
            let slack = terms()
                .zip(coefficients)
                .map(|((h, g), &a)| h.value(a) + h.conjugate(scale * g) - scale * g * a);
            apart.sum::<f64>() / 2.0 + slack.sum::<f64>().abs()
        };
        // At this scale the point is feasible for the lasso, and no conjugate is large near it.
        let safe = terms().fold(1.0, |scale: f64, (h, g)| scale.min(h.weight / g.abs()));
        let gap = if penalty(0).q == 1.0 { gap(safe) } else { gap(safe).min(gap(1.0)) };
        if gap == 0.0 { 0.0 } else { gap / ((dot(residual, residual) + outside) / 2.0 + paid) }
    }
}
