//! Gauss-Gegenbauer rules, checked by the three-term recurrence in twice the precision.

use spherical_kernels::expansion::GaussRule;

use crate::Result;
use crate::case::{Case, Figures};
use crate::reference::largest;

/// The unevaluated sum of two numbers, good to about 30 digits.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

impl Wide {
    fn plus(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        let added = sum - self.0;
        let lost = (self.0 - (sum - added)) + (other.0 - added) + self.1 + other.1;
        Self(sum + lost, lost - ((sum + lost) - sum))
    }

    fn times(self, other: Self) -> Self {
        let product = self.0 * other.0;
        let lost = self.0.mul_add(other.0, -product) + self.0 * other.1 + self.1 * other.0;
        Self(product, 0.0).plus(Self(lost, 0.0))
    }

    fn ratio(above: f64, below: f64) -> Self {
        let quotient = above / below;
        Self(quotient, quotient.mul_add(-below, above) / below)
    }
}

/// The node nearest to `guess` by Newton's method, and its weight as a number and a power of two.
fn exact(d: f64, n: usize, guess: f64) -> (f64, f64, i32) {
    let (mut t, mut weight, mut exponent) = (Wide(guess, 0.0), 0.0, 0);
    for _ in 0..4 {
        // Polynomials that are 1 at t = 1, and the binomial coefficient (n + d - 3, n - 1).
        let (mut old, mut new, mut count) = (Wide(1.0, 0.0), t, Wide(1.0, 0.0));
        exponent = 0;
        for k in (1..n).map(|k| k as f64) {
            let rise = Wide::ratio(2.0 * k + d - 2.0, k + d - 2.0).times(t).times(new);
            (old, new) = (new, rise.plus(Wide::ratio(-k, k + d - 2.0).times(old)));
            count = count.times(Wide::ratio(k + d - 2.0, k));
            let shift = -libm::ilogb(old.0.abs() + new.0.abs());
            let count_shift = -libm::ilogb(count.0);
            let scaled = |x: Wide, shift| x.times(Wide(libm::scalbn(1.0, shift), 0.0));
            (old, new, count) =
                (scaled(old, shift), scaled(new, shift), scaled(count, count_shift));
            exponent += 2 * shift + count_shift;
        }
        let minus_t = Wide(-t.0, -t.1);
        let sine_squared = Wide(1.0, 0.0).plus(minus_t.times(t));
        let slope = n as f64 * old.plus(minus_t.times(new)).0 / sine_squared.0;
        t = t.plus(Wide(-new.0 / slope, 0.0));
        weight = 1.0 / (count.0 * old.0 * slope);
    }
    (t.0, weight, exponent)
}

/// The errors at the first node and a third of the way along. A weight that underflows is judged
/// by its logarithm.
fn errors(rule: &GaussRule, d: usize) -> Figures {
    let errors = [0, rule.len() / 3].map(|i| {
        let (node, weight, exponent) = exact(d as f64, rule.len(), rule.nodes()[i]);
        let weight_error = match libm::scalbn(weight, exponent) {
            want if want.is_normal() => rule.weights()[i] / want - 1.0,
            _ => rule.ln_weights()[i] - weight.ln() - f64::from(exponent) * std::f64::consts::LN_2,
        };
        ((rule.nodes()[i] - node) / node.abs().max(f64::MIN_POSITIVE), weight_error)
    });
    vec![
        ("node_error", largest(errors.iter().map(|error| error.0))),
        ("weight_error", largest(errors.iter().map(|error| error.1))),
    ]
}

pub fn quadrature(case: &mut Case) -> Result<()> {
    let (sphere, n, d) = (case.sphere()?, case.count("n"), case.count("d"));
    case.time(None, || GaussRule::new(sphere, n), |rule| errors(rule, d))
}
