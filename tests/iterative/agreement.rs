//! Iterative fits agree with dense ones.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use spherical_kernels::Error;
use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use crate::common::{on_threads, seeded};
use crate::layouts::{self, Layout};
use crate::oracle::{assert_close, noise, uniform};

fn kernel(family: usize, sphere: Sphere) -> Arc<dyn Zonal> {
    match family {
        0 => Arc::new(ThreeLayer::new(sphere)),
        1 => Arc::new(TwoLayer::new(sphere)),
        2 => Arc::new(TwoLayer::new(sphere).with_bias(Bias::NORMAL)),
        3 => Arc::new(RandomFeature::new(sphere)),
        _ => Arc::new(Custom::new(sphere, |a: Angle| (-a.radians()).exp())),
    }
}

/// What a dense `model` leaves of its equations, summed in twice the precision; zeros if it merged
/// or dropped sites.
fn residuals(model: &Model, x: &Points, y: &Array2<f64>) -> Array2<f64> {
    if model.centres() != x || model.report().method != Method::Dense {
        return Array2::zeros(y.dim());
    }
    let (gram, a) = (model.kernel().gram(x).unwrap(), model.coefficients());
    let shift = x.len() as f64 * model.report().lambda;
    Array2::from_shape_fn(y.dim(), |(i, k)| {
        let terms = (0..x.len()).map(|j| (gram[[i, j]], a[[j, k]]));
        let (mut sum, mut lost) = (-y[[i, k]], 0.0);
        for (left, right) in terms.chain([(shift, a[[i, k]]), (1.0, model.intercept()[k])]) {
            let (product, before) = (left * right, sum);
            sum += product;
            let added = sum - before;
            lost += left.mul_add(right, -product) + (before - (sum - added)) + (product - added);
        }
        -(sum + lost)
    })
}

/// Requires the dense fit to 10⁻⁸ of the targets' size, or to 10⁻¹⁴ of its own size times the
/// condition number, at the sites and away from them.
fn agrees(ridge: &Ridge, x: &Points, outputs: usize) -> Report {
    let y = noise(x.len(), outputs, 1);
    let z = uniform(x.sphere().ambient_dim(), 50, 2).concat(x).unwrap();
    let direct = ridge.clone().method(Method::Dense).memory_budget(u64::MAX);
    let (model, dense) = (ridge.fit(x, &y).unwrap(), direct.fit(x, &y).unwrap());
    // One refinement keeps the dense fit's own rounding out of the comparison.
    let correction = direct.fit(x, &residuals(&dense, x, &y)).unwrap();
    let wanted = dense.predict_many(&z).unwrap() + correction.predict_many(&z).unwrap();
    let size = wanted.fold(1.0, |most, value| value.abs().max(most));
    let tolerance = (1e-14 * dense.report().condition.unwrap() * size).max(1e-8);
    assert_close(&model.predict_many(&z).unwrap(), &wanted, tolerance);
    model.report().clone()
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn forced_iteration_gives_the_dense_fit(
        family in 0..5_usize,
        d in select(vec![2, 3, 3, 5, 15, 100]),
        layout in select(layouts::ALL.to_vec()),
        n in 30..400_usize,
        lambda in select(vec![0.0, 0.0, 1e-10, 1e-6, 1e-2]),
        outputs in select(vec![1, 2, 9]),
        preconditioner in select(vec![Preconditioner::Auto, Preconditioner::Vecchia, Preconditioner::Nystrom]),
        (intercept, stored, seed) in any::<(bool, bool, u64)>(),
    ) {
        let x = layout.points(d, n, seed);
        let ridge = Ridge::new(kernel(family, x.sphere()), lambda).intercept(intercept);
        let ridge = ridge.method(Method::Iterative).preconditioner(preconditioner);
        let ridge = if stored { ridge } else { ridge.memory_budget(0) };
        // With no room for another method, an unsuitable preconditioner or eigenvalues that fade
        // into rounding may end in an error.
        let y = noise(x.len(), outputs, 1);
        let dense = || ridge.clone().method(Method::Dense).memory_budget(u64::MAX).fit(&x, &y).unwrap();
        let excused = !stored
            && matches!(ridge.fit(&x, &y), Err(Error::NotConverged { .. }))
            && (preconditioner != Preconditioner::Auto || dense().report().method == Method::LowRank);
        if !excused {
            agrees(&ridge, &x, outputs);
        }
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_default_gives_the_dense_fit(
        family in 0..5_usize,
        d in select(vec![2, 3, 15]),
        layout in select(layouts::ALL.to_vec()),
        lambda in select(vec![0.0, 1e-6]),
        (intercept, seed) in any::<(bool, u64)>(),
    ) {
        let x = layout.points(d, 1500, seed);
        agrees(&Ridge::new(kernel(family, x.sphere()), lambda).intercept(intercept), &x, 1);
    }
}

/// The budget leaves no direct method to fall back on.
#[test]
fn the_default_iterates_on_every_layout_within_a_small_budget() {
    for (layout, d) in layouts::ALL.into_iter().flat_map(|layout| [(layout, 3), (layout, 15)]) {
        let x = layout.points(d, 600, 3);
        for (family, lambda) in [(0, 0.0), (1, 0.0), (0, 1e-6)] {
            let ridge = Ridge::new(kernel(family, x.sphere()), lambda).intercept(family == 1);
            println!("{layout:?} in {d} dimensions, family {family}, lambda {lambda}");
            let report = agrees(&ridge.memory_budget(100_000), &x, 2);
            assert_eq!(report.method, Method::Iterative, "{layout:?} in {d} dimensions");
        }
    }
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    for (d, budget) in [(3, u64::MAX), (3, 0), (15, u64::MAX), (15, 2_000_000)] {
        let (x, y) = (Layout::Clustered.points(d, 1300, 4), noise(1300, 3, 5));
        let ridge = Ridge::new(ThreeLayer::new(x.sphere()), 1e-6).method(Method::Iterative);
        let ridge = ridge.memory_budget(budget);
        let [one, three] = [1, 3].map(|threads| on_threads(threads, || ridge.fit(&x, &y).unwrap()));
        assert_eq!((one.coefficients(), one.report()), (three.coefficients(), three.report()));
    }
}

#[test]
fn a_dense_fit_of_200_000_points_is_refused_with_the_size_and_the_way_out() {
    let (x, y) = (uniform(3, 200_000, 6), noise(200_000, 1, 7));
    let estimator = MinNorm::new(ThreeLayer::new(Sphere::S2)).method(Method::Dense);
    let error = estimator.memory_budget(64 << 30).fit(&x, &y).unwrap_err();
    let message = error.to_string();
    assert!(matches!(error, Error::OutOfMemory { .. }));
    assert!(message.contains("320.0 GB") && message.contains("Method::Auto"), "{message}");
}
