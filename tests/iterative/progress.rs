//! The progress callback.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use spherical_kernels::prelude::*;
use spherical_kernels::{Error, Result};

use crate::oracle::{noise, uniform};

type Callback = Box<dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync>;

/// Requires that `fit` passes through `stage`, and stops at once at whichever call cancels it.
fn check(stage: Stage, fit: &dyn Fn(Callback) -> Result<Model>) {
    let run = |last: usize| {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&calls);
        let outcome = fit(Box::new(move |at| {
            let mut log = log.lock().unwrap();
            log.push(*at);
            if log.len() == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }));
        (outcome.err(), calls.lock().unwrap().clone())
    };
    let (error, calls) = run(0);
    assert_eq!((error, calls[0].stage), (None, Stage::Preparing));
    assert!(calls.iter().any(|at| at.stage == stage), "{calls:?}");
    assert!(calls.iter().filter_map(|at| at.fraction).all(|share| (0.0..=1.0).contains(&share)));
    if stage == Stage::Iterating {
        let last = calls.iter().rfind(|at| at.stage == stage).unwrap();
        assert!(last.steps > 0 && last.residual.unwrap() <= 1e-6 && last.fraction > Some(0.9));
    }
    for last in (1..=calls.len()).filter(|&call| call < 8 || call + 2 > calls.len()) {
        assert_eq!(run(last), (Some(Error::Cancelled), calls[..last].to_vec()));
    }
}

#[test]
fn every_method_reports_and_can_be_cancelled() {
    let (x, y) = (uniform(3, 400, 1), noise(400, 1, 2));
    let (network, needlet) = (ThreeLayer::new(Sphere::S2), Needlet::new(Sphere::S2, 3).unwrap());
    let ridge = || Ridge::new(network, 1e-6);
    for (stage, ridge) in [
        (Stage::Factoring, ridge().method(Method::Dense)),
        (Stage::Factoring, ridge().method(Method::LowRank)),
        (Stage::Iterating, ridge().method(Method::Iterative)),
        (Stage::Refining, ridge().random_centres(20, 0)),
        (Stage::Iterating, Ridge::new(needlet, 1e-6).method(Method::Harmonic)),
    ] {
        check(stage, &|callback| ridge.clone().progress(callback).fit(&x, &y));
    }
    check(Stage::Iterating, &|callback| Lasso::new(network, 1e-3).progress(callback).fit(&x, &y));
    let bridge = Bridge::new(network, 1e-2, 1.5);
    check(Stage::Iterating, &|callback| bridge.clone().progress(callback).fit(&x, &y));
}
