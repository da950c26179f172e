//! NTK paper: `u_{a,j}`, the coefficients of the two-layer kernel at `z = (1 − a) t + a`.
//! Throughout, `j` is `2k` or `2k − 1`.

use proptest::prelude::*;
use spherical_kernels::prelude::*;

use crate::common::seeded;
use crate::{at_most, close, u};

/// Enough terms for the sums to converge to rounding in the range tested.
const TERMS: usize = 1200;

#[derive(Clone, Copy, Debug)]
struct Case {
    a: f64,
    j: usize,
}

impl Case {
    fn k(self) -> usize {
        self.j.div_ceil(2)
    }

    /// `d_{a,j,i}` for each `i`: the coefficient of `t^j` in `z^(2k + 2i)`.
    fn terms(self) -> Vec<f64> {
        let Self { a, j } = self;
        let padded = |head: &[f64]| Taylor::new([head, &vec![0.0; j]].concat()).unwrap();
        let z = padded(&[a, 1.0 - a]);
        let square = z.product(&z).unwrap();
        let next = |power: &Taylor| Some(power.product(&square).unwrap());
        let powers = std::iter::successors(Some(padded(&[1.0])), next);
        powers.skip(self.k()).take(TERMS).map(|power| power.coefficients()[j]).collect()
    }

    /// The sum of the terms up to the `l` of Eq. (96).
    fn head(self) -> f64 {
        let l = (2.0 * self.a / (1.0 - self.a) * self.k() as f64).ceil() as usize;
        self.terms()[..=l.max(self.k())].iter().sum()
    }

    /// The closed form of Lemma 56.
    fn total(self) -> f64 {
        let rho = (1.0 - self.a) / (1.0 + self.a);
        (1.0 - (-rho).powi(self.j as i32 + 1)) / ((1.0 - self.a * self.a) * (1.0 + rho))
    }

    /// `u_{a,j} / u_{0,2k}`.
    fn ratio(self) -> f64 {
        u(self.a, self.j)[self.j] / u(0.0, 2 * self.k())[2 * self.k()]
    }

    fn c1(self) -> f64 {
        (4.0 + 4.0 * self.a / (1.0 - self.a)).powi(-2)
    }

    fn c2(self) -> f64 {
        1.0 - (0.5 + 0.5 * self.a).powi(2)
    }
}

fn cases(most_a: f64, powers: std::ops::Range<usize>) -> impl Strategy<Value = Case> {
    (0.001..most_a, powers).prop_map(|(a, j)| Case { a, j })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn ntk_lemma_53_bias_keeps_the_order(case in cases(0.99, 3..1000)) {
        prop_assert!(at_most(case.c1() * case.c2() * case.total(), case.ratio()));
        prop_assert!(at_most(case.ratio(), case.total()));
    }

    #[test]
    fn ntk_lemma_54_biased_coefficients_as_sums(case in cases(0.9, 2..40)) {
        let unbiased = u(0.0, 2 * (case.k() + TERMS));
        let even = unbiased[2 * case.k()..].iter().step_by(2);
        let sum = even.zip(case.terms()).map(|(u, term)| u * term).sum();
        prop_assert!(close(u(case.a, case.j)[case.j], sum, 1e-11));
    }

    #[test]
    fn ntk_lemma_55_ratio_between_head_and_total(case in cases(0.9, 3..40)) {
        prop_assert!(at_most(case.c1() * case.head(), case.ratio()));
        prop_assert!(at_most(case.ratio(), case.terms().iter().sum()));
    }

    #[test]
    fn ntk_lemma_56_total_in_closed_form(case in cases(0.9, 3..40)) {
        prop_assert!(close(case.terms().iter().sum(), case.total(), 1e-11));
    }

    #[test]
    fn ntk_lemma_57_head_holds_a_fixed_share(case in cases(0.9, 3..40)) {
        let share = case.head() / case.total();
        prop_assert!(at_most(case.c2(), share) && at_most(share, 1.0));
    }
}
