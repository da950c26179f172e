//! Every estimator, by every method.

use std::sync::Arc;

use spherical_kernels::Result;
use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use crate::draw::Draw;
use crate::fits::{METHODS, Task, configured};
use crate::{close, exactly, finite, largest, only_if, run};

/// The share of an eigenvector that a ridge keeps.
fn shrunk(lambda: f64) -> impl Fn(f64) -> f64 {
    move |ln_mu| 1.0 / (1.0 + (lambda.ln() - ln_mu).exp())
}

fn ridge(d: &Draw, task: &Task, method: Method) -> Result<()> {
    use Preconditioner::{Auto, Combined, Nystrom, Vecchia};
    let preconditioner = d.pick("preconditioner", &[Auto, Vecchia, Nystrom, Combined]);
    let lambda = if d.below(3) == 0 { 0.0 } else { d.number("lambda", 1e-9, 1.0) };
    let (kernel, Task { x, y, .. }) = (task.kernel.clone(), task);
    let model = if lambda == 0.0 && d.below(2) == 0 {
        configured!(MinNorm::new(kernel), task)
            .method(method)
            .preconditioner(preconditioner)
            .fit(x, y)
    } else {
        let estimator = configured!(Ridge::new(kernel, lambda), task);
        estimator.method(method).preconditioner(preconditioner).fit(x, y)
    };
    let model = only_if(task.valid && (0.0..=1e200).contains(&lambda), model)?;
    task.exercise(d, &model)?;
    // The check by eigenvectors takes cubic time.
    if x.len() > 40 { Ok(()) } else { task.filters(&model, &shrunk(lambda)) }
}

#[test]
fn ridges() {
    run(400, |d| {
        let method = d.pick("method", &METHODS[..5]);
        ridge(d, &Task::new(d, d.sphere(), d.pick("most", &[16, 16, 16, 16, 150])), method)
    });
}

#[test]
fn ridges_large_enough_to_iterate() {
    run(6, |d| ridge(d, &Task::new(d, d.sphere(), 1500), d.pick("method", &METHODS)));
}

#[test]
fn split_ridges() {
    run(60, |d| {
        ridge(
            d,
            &Task::new(d, d.pick("sphere", &[Sphere::S1, Sphere::S2, Sphere::S2]), 24),
            Method::Split,
        )
    });
}

#[test]
fn harmonic_ridges() {
    run(100, |d| {
        let task = Task::new(d, Sphere::S2, d.pick("most", &[30, 200]));
        let kernel = d.accepted(|| {
            Needlet::new(Sphere::S2, 1 + d.below(2))?.scaled(d.number("scale", 0.1, 9.0))
        });
        ridge(d, &Task { kernel: Arc::new(kernel), ..task }, Method::Harmonic)
    });
}

#[test]
fn options_on_any_estimator() {
    run(300, |d| {
        let task = Task::new(d, d.sphere(), 12).with_extra(d);
        let (kernel, Task { x, y, .. }) = (task.kernel.clone(), &task);
        let model = match d.pick("estimator", &["min norm", "ridge", "flow", "lasso", "bridge"]) {
            "min norm" => configured!(MinNorm::new(kernel), task).fit(x, y),
            "ridge" => configured!(Ridge::new(kernel, 1e-3), task).fit(x, y),
            "flow" => configured!(GradientFlow::new(kernel, 1e3), task).fit(x, y),
            "lasso" => configured!(Lasso::new(kernel, 1e-3), task).fit(x, y),
            _ => configured!(Bridge::new(kernel, 1e-3, 1.5), task).fit(x, y),
        };
        task.exercise(d, &only_if(task.valid, model)?)
    });
}

#[test]
fn fits_on_centres() {
    run(200, |d| {
        let (task, lambda) = (Task::new(d, d.sphere(), 16), d.number("lambda", 1e-9, 1.0));
        let estimator = configured!(Ridge::new(task.kernel.clone(), lambda), task);
        assert!(estimator.clone().method(Method::Nystrom).fit(&task.x, &task.y).is_err());
        let (estimator, usable) = if d.below(2) == 0 {
            let count = d.count("centres", 20);
            (estimator.random_centres(count, u64::MAX), count > 0)
        } else {
            let centres = d.points(d.near(task.x.sphere()), 20);
            (
                estimator.centres(&centres),
                centres.sphere() == task.x.sphere() && !centres.is_empty(),
            )
        };
        let valid = task.valid && usable && (0.0..=1e200).contains(&lambda);
        task.exercise(d, &only_if(valid, estimator.fit(&task.x, &task.y))?)
    });
}

#[test]
fn gradient_flows() {
    run(200, |d| {
        let (task, time) = (Task::new(d, d.sphere(), 16), d.number("time", 0.1, 1e6));
        let estimator = configured!(GradientFlow::new(task.kernel.clone(), time), task);
        let model = estimator.method(d.pick("method", &METHODS)).fit(&task.x, &task.y);
        let model = only_if(task.valid && time >= 0.0, model)?;
        task.exercise(d, &model)?;
        task.filters(&model, &|ln_mu| -(-(time.ln() + ln_mu).exp()).exp_m1())
    });
}

#[test]
fn lassos_and_bridges() {
    run(400, |d| {
        let (task, lambda) = (Task::new(d, d.sphere(), 16), d.number("lambda", 1e-5, 1.0));
        let (tolerance, steps) = (d.number("tolerance", 1e-8, 1e-5), d.count("steps", 3000));
        let (kernel, Task { x, y, .. }) = (task.kernel.clone(), &task);
        let q = if d.below(2) == 0 { 1.0 } else { d.number("q", 0.3, 2.0) };
        let usable =
            task.valid && q > 0.0 && q <= 2.0 && tolerance > 0.0 && tolerance < 1.0 && steps > 0;
        let valid = usable && lambda > 0.0 && lambda <= 1e200;
        let model = if q == 1.0 {
            let lasso = configured!(Lasso::new(kernel, lambda), task);
            let lasso = lasso.tolerance(tolerance).max_iterations(steps);
            let top = only_if(task.valid, lasso.lambda_max(x, y));
            assert!(only_if(usable, lasso.path(x, y, &[])).iter().all(Vec::is_empty));
            let model = only_if(valid, lasso.fit(x, y))?;
            assert!(
                top.as_ref().is_ok_and(|&top| lambda < 1.001 * top)
                    || top.is_err()
                    || model.centres().is_empty()
            );
            model
        } else {
            let bridge = configured!(Bridge::new(kernel, lambda, q), task);
            let bridge = bridge.tolerance(tolerance).max_iterations(steps);
            let model = only_if(valid, bridge.fit(x, y));
            assert!(
                only_if(valid, bridge.path(x, y, &[1.0, lambda]))
                    .iter()
                    .all(|path| path.len() == 2)
            );
            model?
        };
        close(model.report().duality_gap.unwrap_or(0.0), 0.0, tolerance);
        task.exercise(d, &model)?;
        if q > 1.0 || task.clip.is_finite() {
            return Ok(());
        }
        let sum =
            |k| model.coefficients().column(k).iter().map(|a| a.abs().powf(q) / 64.0).sum::<f64>();
        task.improves_on_zero(&model, &|k| lambda.ln() + sum(k).ln() + 64_f64.ln())
    });
}

/// A way to validate, and whether it can serve the `rows` that count, out of `given`.
fn validation(d: &Draw, given: usize) -> (Validation, bool) {
    let (count, labels) = (d.count("parts", 4), d.about(given));
    let groups = (0..labels).map(|row| usize::MAX - row % count.max(1)).collect();
    let (validation, possible) = match d.below(4) {
        0 => (Validation::LeaveOneOut, true),
        1 => (Validation::Folds(count), (2..=given).contains(&count)),
        2 => (Validation::Blocks(count), (2..=given).contains(&count)),
        _ => (Validation::Groups(groups), count > 1 && labels == given),
    };
    d.note("validation", &validation);
    (validation, possible)
}

#[test]
fn tuned_fits() {
    run(200, |d| {
        use spherical_kernels::Error::{TooLarge, TooSmall};
        let (task, low, high) = (
            Task::new(d, d.sphere(), 12).with_extra(d),
            d.number("low", 0.3, 0.5),
            d.number("high", 0.5, 2.0),
        );
        let (kernel, sphere, q) = (task.kernel.clone(), task.x.sphere(), d.number("q", 0.5, 2.0));
        let kind = d.pick(
            "tuned",
            &["ridge", "ridge", "ridge", "among", "over", "auto", "lasso", "bridge"],
        );
        let (tuned, mut valid) = match kind {
            "ridge" => (Ridge::tuned(kernel), true),
            "among" => {
                let count = d.length("kernels", 2);
                (Ridge::tuned_among(vec![kernel; count]), count > 0)
            }
            "over" => {
                let tuned =
                    Ridge::tuned_over(move |range| Gaussian::new(sphere, range), low..=high);
                (tuned, 1e-6 <= low && low <= high && high <= 1e6)
            }
            "auto" => (Ridge::auto(), true),
            "lasso" => (Lasso::tuned(kernel), true),
            _ => (Bridge::tuned(kernel, q), q > 0.0 && q <= 2.0),
        };
        let mut tuned = configured!(tuned, task).guard(d.pick("guard", &[false, true]));
        if d.below(2) == 0 {
            let lambdas: Vec<_> =
                (0..d.length("lambdas", 3)).map(|_| d.number("lambda", 1e-6, 1.0)).collect();
            valid &= !lambdas.is_empty()
                && lambdas.iter().all(|&lambda| lambda > 0.0 && lambda <= 1e200);
            tuned = tuned.lambdas(&lambdas);
        }
        if d.below(2) == 0 {
            let (validation, possible) = validation(d, task.x.len());
            (tuned, valid) = (tuned.validation(validation), valid && possible);
        }
        let own_kernel = !["over", "auto"].contains(&kind);
        let model = match tuned.fit(&task.x, &task.y) {
            // Weights and repeats can leave too few rows or sites for the folds.
            Err(few @ (TooSmall { .. } | TooLarge { .. })) => Err(few),
            // These kernels follow the points to any sphere.
            Ok(_) if !own_kernel && !task.valid && task.kernel.gram(&task.x).is_err() => {
                return Ok(());
            }
            model => only_if(valid && task.valid && task.x.len() > 1, model),
        }?;
        let tuning = model.report().tuning.as_ref().unwrap();
        assert!(
            tuning
                .curve
                .iter()
                .all(|candidate| candidate.error.is_finite() && candidate.lambda > 0.0)
        );
        assert_eq!(tuning.curve[tuning.chosen].lambda, model.report().lambda);
        task.exercise(d, &model)?;
        if kind == "ridge" { task.filters(&model, &shrunk(model.report().lambda)) } else { Ok(()) }
    });
}

#[test]
fn single_precision() {
    run(200, |d| {
        let x = d.points(Sphere::S2, 9);
        let narrow = |length| d.list(length).iter().map(|x| x.abs() as f32).collect::<Vec<_>>();
        let (y, weights) = (narrow(d.about(x.len())), narrow(d.about(x.len())));
        let wide = |values: &[f32]| values.iter().map(|&x| f64::from(x)).collect::<Vec<_>>();
        let estimator = Ridge::new(ThreeLayer::new(Sphere::S2), 1e-3);
        let expected = estimator.clone().weights(&wide(&weights)).fit(&x, &wide(&y));
        let model = exactly(expected.is_ok(), estimator.weights(&weights).fit(&x, &y))?;
        assert_eq!(model.coefficients(), expected?.coefficients());
        Ok(())
    });
}

#[test]
fn classes() {
    run(300, |d| {
        let x = d.points(Sphere::S2, 9);
        let labels = d.list(d.about(x.len()));
        let ordered = !labels.is_empty() && !labels.iter().any(|label| label.is_nan());
        let estimator = MinNorm::new(ThreeLayer::new(Sphere::S2));
        let classifier =
            only_if(ordered && labels.len() == x.len(), estimator.classify(&x, &labels));
        let (classes, indicators): (_, Array2<f64>) = exactly(ordered, Classes::encode(&labels))?;
        assert_eq!(classes.decode(indicators.view()).as_ref(), Ok(&labels));
        let count = classes.labels().len();
        let scores = d.table(d.length("rows", 4), d.about(count));
        let _ = exactly(scores.ncols() == count && finite(&scores), classes.decode(scores.view()));

        let (classifier, at) = (classifier?, d.points(d.near(Sphere::S2), 4));
        let guesses = exactly(at.sphere() == Sphere::S2, classifier.predict(&at))?;
        assert!(guesses.len() == at.len() && guesses.iter().all(|guess| labels.contains(guess)));
        assert!(
            largest(&classifier.scores(&at)?).is_finite() && classifier.classes().len() == count
        );
        assert!(Classifier::from_model(classifier.model().clone()).is_err());
        let names = d.about(count);
        let model = classifier.into_model().with_classes(vec![""; names]);
        exactly(names == count, Classifier::from_model(model)).map(drop)
    });
}
