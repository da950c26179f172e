//! The near-linear product on S², and the fits that use it, against direct sums.

use std::sync::Arc;

use proptest::prelude::*;
use spherical_kernels::ndarray::{Array1, Array2, Axis, Dimension};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::RngExt;
use spherical_kernels::{Error, ndarray};

use crate::common::{on_threads, rng, seeded};
use crate::layouts::{ALL, Layout};

const S2: Sphere = Sphere::S2;

fn kernels() -> [Arc<dyn Kernel>; 6] {
    [
        Arc::new(ThreeLayer::new(S2)),
        Arc::new(TwoLayer::new(S2)),
        Arc::new(ThreeLayer::new(S2).with_bias(Bias::new(0.5).unwrap())),
        Arc::new(Matern::new(S2, Smoothness::ThreeHalves, 0.1).unwrap()),
        Arc::new(Needlet::new(S2, 20).unwrap()),
        Arc::new(Custom::new(S2, |angle| (-angle.radians()).exp())),
    ]
}

fn noise(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut rng = rng(seed);
    Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}

/// A smooth field, with noise a tenth of its size.
fn targets(x: &Points) -> Array1<f64> {
    let field = x.view().map_axis(Axis(1), |p| (3.0 * p[0]).sin() * (2.0 * p[1]).cos() + p[2]);
    field + 0.1 * &noise(x.len(), 1, 3).column(0)
}

fn size<D: Dimension>(values: &ndarray::Array<f64, D>) -> f64 {
    assert!(values.iter().all(|value| value.is_finite()));
    values.fold(0.0, |most, value| value.abs().max(most))
}

/// A model's values by direct sums.
fn directly(kernel: &impl Kernel, model: &Model, x: &Points) -> Array1<f64> {
    let sums = kernel.apply_within(x, model.centres(), &model.coefficients().column(0), 0.0);
    sums.unwrap() + model.intercept()[0]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn products_meet_their_tolerance(
        which in 0..6_usize,
        layouts in [0..ALL.len(), 0..ALL.len()],
        same: bool,
        outputs in 1..4_usize,
        digits in 5..=12_i32,
        seed in 0..1000_u64,
    ) {
        let (kernel, tolerance) = (kernels()[which].clone(), 10_f64.powi(-digits));
        let z = ALL[layouts[0]].points(3, 20_000, seed);
        let x = if same { z.clone() } else { ALL[layouts[1]].points(3, 15_000, seed + 1) };
        let v = noise(z.len(), outputs, seed);
        let rows: Vec<usize> = (0..x.len()).step_by(97).collect();
        let got = kernel.apply_within(&x, &z, &v, tolerance).unwrap().select(Axis(0), &rows);
        let entries = kernel.cross(&x.select(&rows).unwrap(), &z).unwrap();
        let want = entries.dot(&v);
        // Stricter than the promise for each entry: the errors must not add up either.
        let bound = tolerance * size(&entries) * (z.len() as f64 / 3.0).sqrt();
        prop_assert!(size(&(got - want)) <= bound);
    }
}

#[test]
fn a_split_fit_is_that_of_the_direct_route() {
    let (kernel, x) = (ThreeLayer::new(S2), Layout::Uniform.points(3, 15_000, 1));
    let (y, z) = (targets(&x), Layout::Grid.points(3, 10_000, 0));
    let fast = MinNorm::new(kernel).fit(&x, &y).unwrap();
    let direct = MinNorm::new(kernel).method(Method::Iterative).fit(&x, &y).unwrap();
    assert_eq!([&fast, &direct].map(|m| m.report().method), [Method::Split, Method::Iterative]);
    assert!(size(&(fast.predict(&z).unwrap() - directly(&kernel, &direct, &z))) < 1e-7 * size(&y));
    assert!(fast.report().residual < 1e-8);
}

#[test]
fn forced_splits_give_the_dense_fit_on_every_layout() {
    for (layout, kernel) in ALL.into_iter().zip(kernels().into_iter().cycle()) {
        let (x, z) = (layout.points(3, 1200, 5), Layout::Uniform.points(3, 200, 6));
        let ridge = Ridge::new(kernel, 1e-6).intercept(true);
        let [split, dense] = [Method::Split, Method::Dense]
            .map(|method| ridge.clone().method(method).fit(&x, &targets(&x)).unwrap());
        assert_eq!(split.report().method, Method::Split, "{layout:?}");
        let want = dense.predict(&z).unwrap();
        assert!(size(&(split.predict(&z).unwrap() - &want)) < 1e-7 * size(&want), "{layout:?}");
    }
}

#[test]
fn tracks_clusters_and_grids_are_interpolated() {
    for layout in [Layout::Clustered, Layout::Tracks, Layout::Grid] {
        let (kernel, x) = (ThreeLayer::new(S2), layout.points(3, 12_000, 2));
        // Sites that repeat must agree for the residual to vanish.
        let y = x.view().map_axis(Axis(1), |p| (40.0 * p[0]).sin() + p[2]);
        let model = MinNorm::new(kernel).method(Method::Split).fit(&x, &y).unwrap();
        assert!(size(&(directly(&kernel, &model, &x) - &y)) < 1e-8, "{layout:?}");
    }
}

#[test]
fn tuning_and_flows_take_the_split_and_say_so() {
    let (kernel, x) = (ThreeLayer::new(S2), Layout::Uniform.points(3, 15_000, 1));
    let tuned = Ridge::tuned(kernel).fit(&x, &targets(&x)).unwrap();
    assert_eq!(tuned.report().method.to_string(), "split");
    #[cfg(feature = "serde")]
    assert_eq!(Model::from_bytes(&tuned.to_bytes().unwrap()).unwrap().report(), tuned.report());

    let [fast, direct] = [Method::Auto, Method::Iterative].map(|method| {
        GradientFlow::new(kernel, 30.0).method(method).fit(&x, &targets(&x)).unwrap()
    });
    assert_eq!(fast.report().method, Method::Split);
    assert!(size(&(fast.predict(&x).unwrap() - directly(&kernel, &direct, &x))) < 1e-8);
}

#[test]
fn threads_do_not_change_a_product() {
    for layout in [Layout::Uniform, Layout::Clustered] {
        let (x, v) = (layout.points(3, 40_000, 1), noise(40_000, 2, 1));
        let product = |threads| on_threads(threads, || ThreeLayer::new(S2).apply(&x, &x, &v));
        assert_eq!(product(1).unwrap(), product(3).unwrap());
    }
}

#[test]
fn what_cannot_be_split_is_summed_directly_or_refused() {
    let (kink, x) = (Custom::from_cosine(S2, |t| t.abs()), Layout::Uniform.points(3, 2000, 1));
    let y = targets(&x);
    assert_eq!(kink.apply(&x, &x, &y), kink.apply_within(&x, &x, &y, 0.0));
    for tolerance in [f64::NAN, -1e-9, 1.0] {
        assert!(matches!(kink.apply_within(&x, &x, &y, tolerance), Err(Error::OutOfRange { .. })));
    }
    let high = Layout::Uniform.points(4, 2000, 1);
    let forced = MinNorm::new(ThreeLayer::new(high.sphere())).method(Method::Split).fit(&high, &y);
    assert!(matches!(forced, Err(Error::Unsupported { .. })));
}

#[test]
fn huge_coefficients_cost_no_accuracy() {
    let (x, z) = (Layout::Uniform.points(3, 4000, 1), Layout::Uniform.points(3, 20_000, 2));
    let kernel = Matern::new(S2, Smoothness::FiveHalves, 0.5).unwrap();
    let [auto, dense] = [Method::Auto, Method::Dense]
        .map(|method| MinNorm::new(kernel.clone()).method(method).fit(&x, &targets(&x)).unwrap());
    assert_ne!(auto.report().method, Method::Split);
    assert_eq!(dense.predict(&z).unwrap(), directly(&kernel, &dense, &z));
}
