//! What the search and the guard choose.

use std::sync::Arc;

use approx::assert_relative_eq;
use ndarray::Axis;
use spherical_kernels::prelude::*;

use crate::{best, data, rmse, truth, tuning};

#[test]
fn a_rerun_with_the_reported_values_gives_the_same_model() {
    let (x, y) = data(200, 3, 0.1);
    let make = |range| Gaussian::new(Sphere::S2, range);
    let model = Ridge::tuned_over(make, 0.01..=30.0).fit(&x, &y).unwrap();
    let ridge = Ridge::new(make(best(&model).parameter.unwrap()).unwrap(), model.report().lambda);
    assert_eq!(ridge.intercept(true).fit(&x, &y).unwrap().coefficients(), model.coefficients());

    let grid = (0..40).map(|i| Arc::new(make(0.1 * 1.1_f64.powi(i)).unwrap()) as Arc<dyn Kernel>);
    let fine = Ridge::tuned_among(grid).fit(&x, &y).unwrap();
    assert_relative_eq!(best(&model).error, best(&fine).error, max_relative = 0.01);
}

#[test]
fn auto_takes_a_smooth_kernel_for_a_smooth_function() {
    let (x, y) = data(200, 3, 0.001);
    let rough = Ridge::tuned(ThreeLayer::new(Sphere::S2)).fit(&x, &y).unwrap();
    assert!(rmse(&Ridge::auto().fit(&x, &y).unwrap()) < 0.1 * rmse(&rough));
}

#[test]
fn every_validation_and_penalty_filters_noise() {
    let (x, y) = data(300, 3, 0.3);
    let kernel = || Needlet::new(Sphere::S2, 4).unwrap();
    for tuned in [
        Ridge::tuned(kernel()),
        Ridge::tuned(kernel()).validation(Validation::Folds(4)),
        Ridge::tuned(ThreeLayer::new(Sphere::S2)).validation(Validation::Blocks(16)),
        Lasso::tuned(kernel()),
        Bridge::tuned(kernel(), 0.5),
        Bridge::tuned(kernel(), 2.0),
    ] {
        let error = rmse(&tuned.fit(&x, &y).unwrap());
        assert!(error < 0.2, "{tuned:?}: {error}");
    }
}

#[test]
fn the_guard_keeps_a_needlet_tame_over_a_hole() {
    let (x, y) = data(1200, 3, 0.0);
    let y = y + x.view().column(0).abs();
    let north = Vec::from_iter((0..1200).filter(|&i| x.view()[[i, 2]] > -0.3));
    let (x, y) = (x.select(&north).unwrap(), y.select(Axis(0), &north));
    let tuned = Ridge::tuned(Needlet::new(Sphere::S2, 5).unwrap());
    let reach = |model: &Model| {
        let map = model.predict(&Points::fibonacci(20_000).unwrap()).unwrap();
        map.abs().fold(0.0, |most, &value| value.max(most))
    };
    let (tame, wild) =
        (tuned.fit(&x, &y).unwrap(), tuned.clone().guard(false).fit(&x, &y).unwrap());
    assert!(reach(&tame) < 4.5 && reach(&wild) > 10.0, "{} {}", reach(&tame), reach(&wild));
    assert!(tuning(&tame).guarded && !tuning(&wild).guarded);
    assert!(tuning(&tame).curve.iter().all(|c| c.rejected || c.error >= best(&tame).error));
    let error = tuned.lambdas(&[wild.report().lambda]).fit(&x, &y).unwrap_err();
    assert!(error.to_string().contains("larger values of lambda"));
}

#[test]
fn the_choice_does_not_depend_on_the_targets_units() {
    let (x, y) = data(80, 3, 0.2);
    let tuned = Ridge::tuned(ThreeLayer::new(Sphere::S2));
    let model = tuned.fit(&x, &y).unwrap();
    for unit in [1e-200, 1e200] {
        let scaled = tuned.fit(&x, &((&y + 100.0) * unit)).unwrap();
        assert_eq!(scaled.report().lambda, model.report().lambda);
        assert_relative_eq!(best(&scaled).error / unit, best(&model).error, max_relative = 1e-10);
    }
}

#[test]
fn constant_targets_and_a_single_site_give_the_mean() {
    for (n, d) in [(2, 2), (1600, 3), (1600, 10)] {
        let x = data(n, d, 0.0).0;
        let model = Ridge::tuned(ThreeLayer::new(x.sphere())).fit(&x, &vec![0.0; n]).unwrap();
        assert_eq!(model.predict(&x).unwrap()[0], 0.0);
    }
    let x = Points::fibonacci(1).unwrap().select(&[0; 3]).unwrap();
    let model = Ridge::auto().fit(&x, &[1.0, 2.0, 6.0]).unwrap();
    assert_relative_eq!(model.predict(&x).unwrap()[0], 3.0, max_relative = 1e-6);
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_model_keeps_its_curve() {
    let (x, y) = data(30, 3, 0.1);
    let model = Ridge::auto().fit(&x, &y).unwrap();
    assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap().report(), model.report());
}

/// `count` sites in a cap of this radius, with a trend across it.
fn regional(count: usize, radius: f64, seed: u64) -> (Points, Vec<f64>) {
    let cap = Cap::new(&[0.0, 0.0, 1.0], radius).unwrap();
    let x = cap.points(count, &mut crate::common::rng(seed)).unwrap();
    let y = x.view().column(0).iter().map(|east| 27.0 + 4.0 * east / radius).collect();
    (x, y)
}

#[test]
fn the_guard_lets_a_regional_trend_go_on() {
    let (x, y) = regional(300, 0.1, 1);
    let model = Ridge::tuned(ThreeLayer::new(Sphere::S2)).fit(&x, &y).unwrap();
    assert!(!tuning(&model).guarded);
}

#[test]
fn the_guard_does_not_flatten_a_trend_across_a_zone() {
    let (x, noisy) = data(1200, 3, 0.5);
    let lat = x.to_lat_lon_degrees().unwrap().0;
    let (trend, noise) = (lat.pow2() / 100.0, noisy - truth(&x));
    let smooth = Matern::new(Sphere::S2, Smoothness::FiveHalves, 2.0).unwrap();
    for zone in [0.0..60.0, -60.0..60.0, 20.0..50.0] {
        let rows = Vec::from_iter((0..1200).filter(|&i| zone.contains(&lat[i])).take(400));
        let (x, trend) = (x.select(&rows).unwrap(), trend.select(Axis(0), &rows));
        let y = &trend + &noise.select(Axis(0), &rows);
        for tuned in [Ridge::tuned(ThreeLayer::new(Sphere::S2)), Ridge::tuned(smooth.clone())] {
            let [guarded, free] = [true, false].map(|on| {
                let model = tuned.clone().guard(on).fit(&x, &y).unwrap();
                (model.predict(&x).unwrap() - &trend).pow2().sum().sqrt()
            });
            assert!(guarded < 1.1 * free, "{zone:?}: {guarded} against {free}");
        }
    }
}

#[test]
fn the_default_kernels_suit_a_small_plot() {
    let (x, y) = regional(60, 1e-5, 2);
    let fitted = Ridge::auto().fit(&x, &y).unwrap().predict(&x).unwrap();
    assert!(fitted.iter().zip(&y).all(|(fitted, y)| (fitted - y).abs() < 0.4));
}
