//! Nyström regression.

use proptest::prelude::*;
use spherical_kernels::Error;
use spherical_kernels::ndarray::{Array2, Axis};
use spherical_kernels::prelude::*;

use crate::common::{eigen, on_threads, seeded};
use crate::oracle::{self, assert_close, noise, uniform};

fn is_exact(kernel: impl Kernel + Clone + 'static, x: &Points, spare: usize, lambda: f64) {
    let (y, d) = (noise(x.len(), 2, 1), x.sphere().ambient_dim());
    let (z, centres) = (uniform(d, 9, 2), uniform(d, spare, 3).concat(x).unwrap());
    for intercept in [false, true] {
        let wanted = oracle::fit(&kernel, (x, &y), (lambda, intercept), &z);
        let ridge = Ridge::new(kernel.clone(), lambda).intercept(intercept).centres(&centres);
        let model = ridge.fit(x, &y).unwrap();
        let size = wanted.values.fold(1.0, |most, value| value.abs().max(most));
        let condition = wanted.condition.max(model.report().condition.unwrap());
        assert_close(&model.predict_many(&z).unwrap(), &wanted.values, 1e-12 * condition * size);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn centres_that_include_the_sites_give_the_exact_fit(
        family in 0..4,
        d in prop::sample::select(vec![2, 3, 15]),
        (count, repeats, antipodes) in (1..30_usize, 0..4_usize, 0..8_usize),
        spare in prop::sample::select(vec![0, 0, 5]),
        lambda in prop::sample::select(vec![0.0, 1e-7, 1e-3, 10.0]),
        seed: u64,
    ) {
        let base = uniform(d, count, seed);
        let rows = (0..count + antipodes.min(count)).chain((0..repeats).map(|k| k / 2 % count));
        let x = base.concat(&base.antipodes()).unwrap().select(&Vec::from_iter(rows)).unwrap();
        let sphere = x.sphere();
        match family {
            0 => is_exact(ThreeLayer::new(sphere), &x, spare, lambda),
            1 => is_exact(TwoLayer::new(sphere), &x, spare, lambda),
            2 => is_exact(Needlet::new(sphere, 1).unwrap(), &x, spare, lambda),
            _ => is_exact(Custom::new(sphere, |a: Angle| (-a.radians()).exp()), &x, spare, lambda),
        }
    }
}

/// The rows fill several bands. Raw kernel values are summed at d = 30, and features at d = 2.
#[test]
fn few_centres_solve_the_normal_equations_on_any_threads() {
    for (d, lambda, intercept) in [(30, 0.0, true), (30, 1e-3, false), (2, 1e-4, true)] {
        let rows = Vec::from_iter((0..20_000).map(|row| row % 17_000));
        let (x, y) = (uniform(d, 17_000, 4).select(&rows).unwrap(), noise(rows.len(), 3, 5));
        let kernel = ThreeLayer::new(x.sphere());
        let ridge = Ridge::new(kernel, lambda).intercept(intercept).random_centres(50, 6);
        let [model, other] =
            [1, 3].map(|threads| on_threads(threads, || ridge.fit(&x, &y).unwrap()));
        assert_eq!((model.coefficients(), model.report()), (other.coefficients(), other.report()));
        let report = model.report();
        assert!(report.approximate && report.residual < 1e-9, "{report:?}");
        assert_eq!((report.method, report.rank, report.sites), (Method::Nystrom, Some(50), 17_000));

        let (values, vectors) = eigen(kernel.gram(model.centres()).unwrap());
        let features = kernel.cross(&x, model.centres()).unwrap().dot(&vectors.t()) / values.sqrt();
        let mean = |rows: &Array2<f64>| rows.mean_axis(Axis(0)).unwrap() * f64::from(intercept);
        let features = &features - mean(&features);
        let (values, vectors) = eigen(features.t().dot(&features));
        let basis = features.dot(&vectors.t());
        let wanted = (&basis / (values + 20_000.0 * lambda)).dot(&basis.t().dot(&y)) + mean(&y);
        assert_close(&model.predict_many(&x).unwrap(), &wanted, 1e-9);
    }
}

#[test]
fn a_thousand_sites_as_centres_interpolate() {
    let (x, y, z) = (uniform(3, 1000, 7), noise(1000, 1, 8), uniform(3, 50, 9));
    for intercept in [false, true] {
        let exact = MinNorm::new(ThreeLayer::new(Sphere::S2)).intercept(intercept);
        let [wanted, found] = [exact.clone(), exact.random_centres(usize::MAX, 0)]
            .map(|estimator| estimator.fit(&x, &y).unwrap().predict(&z).unwrap());
        assert_close(&found, &wanted, 1e-8);
    }
}

#[test]
fn bad_requests_are_refused() {
    let (x, y) = (uniform(3, 40, 10), noise(40, 1, 11));
    let ridge = || Ridge::new(ThreeLayer::new(Sphere::S2), 1e-3);
    let error = |ridge: Ridge| ridge.fit(&x, &y).unwrap_err();
    assert!(matches!(error(ridge().random_centres(0, 0)), Error::TooSmall { .. }));
    assert!(matches!(error(ridge().centres(&uniform(4, 5, 0))), Error::DimensionMismatch { .. }));
    assert!(matches!(error(ridge().method(Method::Nystrom)), Error::Unsupported { .. }));
    assert!(matches!(error(ridge().centres(&x).method(Method::Dense)), Error::Unsupported { .. }));
    assert!(matches!(error(ridge().centres(&x).memory_budget(9000)), Error::OutOfMemory { .. }));
    let indefinite = Ridge::new(Custom::new(Sphere::S2, |a: Angle| 1.0 + a.radians()), 1.0);
    assert!(matches!(error(indefinite.centres(&x)), Error::NotPositiveDefinite { .. }));
}
