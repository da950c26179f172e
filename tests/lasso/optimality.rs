use approx::assert_relative_eq;
use spherical_kernels::prelude::*;

use crate::{Case, assert_close, common};

/// Calls `check` on every case, with and without an intercept, over three decades of λ.
fn each(check: impl Fn(&Case, bool, f64)) {
    for case in Case::all() {
        for intercept in [false, true] {
            let top = case.lambda_max(intercept);
            [0.1, 1e-2, 1e-4].iter().for_each(|ratio| check(&case, intercept, ratio * top));
        }
    }
}

#[test]
fn the_lasso_meets_its_optimality_conditions() {
    each(|case, intercept, lambda| {
        for budget in [u64::MAX, 0] {
            let lasso = case.lasso(lambda).intercept(intercept).tolerance(1e-8);
            let model = lasso.memory_budget(budget).fit(&case.x, &case.y).unwrap();
            let residual = case.residual(&model);
            for (a, pull) in case.by_row(&model, 1.0).iter().zip(case.pull(&residual) / lambda) {
                assert!(pull.abs() < 1.0 + 1e-6, "{pull}");
                assert!(*a == 0.0 || (pull - a.signum()).abs() < 1e-6, "{pull}");
            }
            assert!(!intercept || residual.mean().unwrap().abs() < 1e-10);
            assert!(model.coefficients().iter().all(|&a| a != 0.0));
            assert!(model.report().duality_gap.unwrap() <= 1e-8 && !model.report().local_minimum);
        }
    });
}

#[test]
fn convex_bridges_close_the_duality_gap() {
    each(|case, intercept, lambda| {
        for q in [1.01, 1.5, 1.9] {
            let bridge = case.bridge(lambda, q).intercept(intercept).tolerance(1e-14);
            let model = bridge.fit(&case.x, &case.y).unwrap();
            let residual = case.residual(&model);
            let powers = (case.pull(&residual).abs() / (lambda * q)).powf(q / (q - 1.0));
            let dual = (&residual * (2.0 * &case.y - &residual)).mean().unwrap()
                - (q - 1.0) * lambda * powers.sum();
            assert_relative_eq!(dual, case.objective(&model, q), max_relative = 1e-6);
        }
    });
}

#[test]
fn the_reported_gap_bounds_the_distance_to_the_minimum() {
    let case = Case::needlet();
    for q in [1.0, 1.0 + 1e-9, 1.2] {
        let fit = |gap| case.bridge(1e-2, q).tolerance(gap).fit(&case.x, &case.y).unwrap();
        let rough = fit(0.3);
        let excess = 1.0 - case.objective(&fit(1e-8), q) / case.objective(&rough, q);
        assert!((-1e-8..=rough.report().duality_gap.unwrap()).contains(&excess), "{excess}");
    }
}

#[test]
fn q_two_matches_its_closed_form() {
    for case in Case::all() {
        let (lambda, m) = (1e-3, case.y.len() as f64);
        // The shift keeps the rotations away from the null space.
        let shift = spherical_kernels::ndarray::Array2::<f64>::eye(case.y.len());
        let (values, vectors) = common::eigen(&case.design + &shift);
        let gains = (values - 1.0).mapv(|value| value / (value * value + m * lambda));
        let want = (vectors.dot(&case.y) * gains).dot(&vectors);
        let model = case.bridge(lambda, 2.0).fit(&case.x, &case.y).unwrap();
        assert_close(&case.by_row(&model, 2.0), &want, 1e-8);
    }
}

#[test]
fn concave_bridges_reach_a_local_minimum() {
    each(|case, intercept, lambda| {
        for q in [0.1, 0.5, 0.99] {
            let model = case.bridge(lambda, q).intercept(intercept).fit(&case.x, &case.y).unwrap();
            let (all, pull) = (case.by_row(&model, q), case.pull(&case.residual(&model)));
            for (i, a) in all.iter().enumerate().filter(|pair| *pair.1 != 0.0) {
                let slope = lambda * q * a.abs().powf(q - 1.0).copysign(*a);
                assert_relative_eq!(pull[i], slope, max_relative = 2e-6);
                let curvature = 2.0 * case.design.row(i).pow2().mean().unwrap();
                assert!(curvature + (q - 1.0) * slope / a > 0.0);
            }
            let report = model.report();
            assert!(report.local_minimum && report.duality_gap.is_none());
            assert!(report.residual <= 1e-6);
        }
    });
}

#[test]
fn q_one_half_beats_the_lasso_at_its_own_objective_with_fewer_centres() {
    let case = Case::needlet();
    let [half, lasso] = [0.5, 1.0].map(|q| case.bridge(1e-2, q).fit(&case.x, &case.y).unwrap());
    assert!(case.objective(&half, 0.5) < case.objective(&lasso, 0.5));
    assert!(half.centres().len() < lasso.centres().len());
}

#[test]
fn a_penalty_at_rounding_level_leaves_least_squares() {
    let (kernel, x) = (Needlet::new(Sphere::S2, 2).unwrap(), Points::fibonacci(300).unwrap());
    let y = x.view().column(2).mapv(|z| 1e6 * (3.0 * z).exp());
    let bridge = Bridge::new(kernel.clone(), 1e-3, 0.5).fit(&x, &y).unwrap().predict(&x).unwrap();
    let squares = MinNorm::new(kernel).fit(&x, &y).unwrap().predict(&x).unwrap();
    assert!((bridge - squares).iter().all(|gap| gap.abs() < 1e-6 * 2e7));
}
