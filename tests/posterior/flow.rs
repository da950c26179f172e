//! Gradient flow against gradient descent and an eigendecomposition.

use spherical_kernels::ndarray::{Array1, Array2, Axis};
use spherical_kernels::{Error, prelude::*};

use crate::{assert_close, common, data, spread};

const METHODS: [Method; 2] = [Method::Dense, Method::Iterative];

#[test]
fn small_steps_of_descent_follow_the_flow() {
    let ((x, y), w, time) = (data(20, 0.1, 1), spread(20, 10.0), 50.0);
    let (kernel, probes) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(9).unwrap());
    let (gram, shares) = (kernel.gram(&x).unwrap(), &w / w.sum());
    for intercept in [false, true] {
        let level = |a: &Array1<f64>| f64::from(intercept) * shares.dot(&(&y - gram.dot(a)));
        let descend = |steps: u32| {
            let mut a = Array1::zeros(20);
            for _ in 0..steps {
                a = &a - (gram.dot(&a) + level(&a) - &y) * &shares * (time / f64::from(steps));
            }
            kernel.apply(&probes, &x, &a).unwrap() + level(&a)
        };
        // Extrapolation removes the error that is linear in the rate.
        let wanted = descend(8000) * 2.0 - descend(4000);
        for method in METHODS {
            let flow = GradientFlow::new(kernel, time).intercept(intercept).weights(&w);
            let model = flow.method(method).fit(&x, &y).unwrap();
            assert_close(&model.predict(&probes).unwrap(), &wanted, 1e-7);
        }
    }
}

fn matches_eigenvectors(kernel: impl Kernel + Clone + 'static) {
    let (x, y) = data(90, 0.1, 2);
    let targets = Array2::from_shape_fn((90, 3), |(i, k)| [y[i], 0.0, x.view()[[i, 0]]][k]);
    let gram = kernel.gram(&x).unwrap();
    let (top, (values, vectors)) = (gram[[0, 0]], common::eigen(gram));
    for scaled in [0.0, 1e-200, 1e-3, 1.0, 1e2, 1e4, 1e6, 1e9] {
        let shares = values.mapv(|value| -(-scaled / top * value / 90.0).exp_m1());
        let wanted = vectors.t().dot(&(vectors.dot(&targets) * shares.insert_axis(Axis(1))));
        for method in METHODS {
            let flow = GradientFlow::new(kernel.clone(), scaled / top).method(method);
            let found = flow.fit(&x, &targets).unwrap().predict_many(&x).unwrap();
            assert_close(&found, &wanted, f64::max(1e-10, 1e-15 * scaled));
        }
    }
}

#[test]
fn every_time_matches_an_eigendecomposition() {
    matches_eigenvectors(ThreeLayer::new(Sphere::S2));
    matches_eigenvectors(Needlet::new(Sphere::S2, 2).unwrap());
}

#[test]
fn lanczos_stops_early_on_many_sites() {
    let ((x, y), probes) = (data(1500, 0.1, 3), Points::fibonacci(40).unwrap());
    let flow = GradientFlow::new(ThreeLayer::new(Sphere::S2), 1e4).intercept(true);
    let [dense, iterated] = METHODS.map(|method| flow.clone().method(method).fit(&x, &y).unwrap());
    assert!(iterated.report().iterations.unwrap() < 100);
    assert_close(&iterated.predict(&probes).unwrap(), &dense.predict(&probes).unwrap(), 1e-10);
}

#[test]
fn long_times_give_the_fit_of_least_norm() {
    let ((x, y), kernel) = (data(40, 0.1, 4), ThreeLayer::new(Sphere::S2));
    let wanted = MinNorm::new(kernel).intercept(true).fit(&x, &y).unwrap();
    for time in [1e9, 1e15, 1e300, f64::INFINITY] {
        let model = GradientFlow::new(kernel, time).intercept(true).fit(&x, &y).unwrap();
        assert_close(model.coefficients(), wanted.coefficients(), 1e-8);
    }
    for time in [-1.0, f64::NAN] {
        assert!(matches!(
            GradientFlow::new(kernel, time).fit(&x, &y),
            Err(Error::OutOfRange { .. })
        ));
    }
}
