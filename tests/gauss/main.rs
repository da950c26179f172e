//! Gauss–Gegenbauer rules.

#[path = "../common/mod.rs"]
mod common;

use std::f64::consts::PI;

use approx::assert_relative_eq;
use spherical_kernels::expansion::GaussRule;
use spherical_kernels::{Error, Sphere};

fn rule(d: usize, n: usize) -> GaussRule {
    GaussRule::new(Sphere::in_ambient(d).unwrap(), n).unwrap()
}

/// The documented accuracy of an angle that has `beyond` nodes farther out.
fn angle_tolerance(beyond: usize) -> f64 {
    if beyond < 20 { 3e-14 } else { 2e-15 }
}

#[test]
fn rules_match_the_reference() {
    let mut worst = [0.0_f64; 4];
    for row in common::reference("gauss") {
        let (rule, i) = (rule(row.get("d"), row.get("n")), row.get::<usize>("rank"));
        let error = |got: f64, column, floor: f64| {
            let want: f64 = row.get(column);
            (got - want).abs() / (want.abs() + floor)
        };
        let errors = [
            error(rule.nodes()[i], "node", f64::MIN_POSITIVE),
            error(rule.angles()[i].half_sine(), "half_sine", 0.0),
            error(rule.weights()[i], "weight", f64::MIN_POSITIVE),
            error(rule.ln_weights()[i], "ln_weight", 10.0),
        ];
        let most = [2e-15, angle_tolerance(rule.len() - 1 - i), 1e-12, 4e-15];
        let within = errors.iter().zip(most).all(|(&e, most)| e < most);
        assert!(within, "{errors:?} at {row:?}");
        worst = std::array::from_fn(|k| worst[k].max(errors[k]));
    }
    println!("worst errors of nodes, half sines, weights and logarithms: {worst:?}");
}

#[test]
fn rules_are_ordered_symmetric_and_exact_for_polynomials() {
    for d in (2..30).chain([60, 123, 241, 242, 243, 244, 300, 784, 5000, 100_000, 1 << 24]) {
        for n in (1..130).chain([500, 2087, 2088, 2089, 2090, 30_000]) {
            let rule = rule(d, n);
            assert_eq!(rule.len(), n);
            assert!(rule.nodes().is_sorted_by(|a, b| a < b), "d = {d}, n = {n}");
            for (i, j) in (0..n).zip((0..n).rev()) {
                assert_eq!(rule.nodes()[i], -rule.angles()[j].cosine());
                assert_eq!(rule.angles()[i].half_sine(), rule.angles()[j].half_cosine());
                assert_eq!(rule.weights()[i], rule.weights()[j]);
                assert_eq!(rule.ln_weights()[i], rule.ln_weights()[j]);
            }
            let mut moment = 1.0;
            for k in (0..2 * n.min(12) as i32).step_by(2) {
                let error = rule.mean(|angle| angle.cosine().powi(k)).unwrap() / moment - 1.0;
                assert!(error.abs() < 5e-14, "{error:e} at d = {d}, n = {n}, power {k}");
                moment *= f64::from(k + 1) / (f64::from(k) + d as f64);
            }
        }
    }
}

#[test]
fn a_million_nodes_match_the_closed_forms_of_both_chebyshev_rules() {
    let n = 1_000_000;
    let (first, second) = (rule(2, n), rule(4, n));
    for i in 0..n / 2 {
        let theta = PI * (i as f64 + 0.5) / n as f64;
        let close =
            |got: f64, want: f64, most| assert!((got / want - 1.0).abs() < most, "node {i}");
        close(first.angles()[i].half_cosine(), (0.5 * theta).sin(), angle_tolerance(i));
        close(first.weights()[i], 1.0 / n as f64, 2.0 * angle_tolerance(i));
        let theta = PI * (i + 1) as f64 / (n + 1) as f64;
        close(second.angles()[i].sine(), theta.sin(), angle_tolerance(i));
        close(
            second.weights()[i],
            2.0 * theta.sin().powi(2) / (n + 1) as f64,
            2.0 * angle_tolerance(i),
        );
    }
}

#[test]
fn a_million_nodes_give_the_variance_in_any_dimension() {
    for d in [3, 784, 1 << 24] {
        let rule = rule(d, 1_000_000);
        assert!(rule.ln_weights().iter().all(|w| w.is_finite()));
        let variance = rule.mean(|angle| angle.cosine().powi(2)).unwrap();
        assert_relative_eq!(variance * d as f64, 1.0, max_relative = 1e-14);
    }
}

#[test]
fn threads_do_not_change_a_rule() {
    let on = |threads| common::on_threads(threads, || rule(15, 50_001));
    assert!(on(1) == on(3));
}

#[test]
fn bad_sizes_and_integrands_are_refused() {
    assert!(matches!(GaussRule::new(Sphere::S2, 0), Err(Error::TooSmall { .. })));
    assert!(matches!(GaussRule::new(Sphere::S2, usize::MAX), Err(Error::TooLarge { .. })));
    let pole = rule(3, 5).mean(|angle| angle.cosine().recip());
    assert!(matches!(pole, Err(Error::FunctionNotFinite { .. })));
}
