//! Every estimator.

use std::sync::Arc;

use ndarray::{Array2, s};
use spherical_kernels::prelude::*;

use crate::data::{ZONAL, sites, target, targets, three_layer, zonal};
use crate::limit::{calls, cholesky, entries, fresh, madds, moved, product, rings, scattered};
use crate::suite::{Job, Result, Suite, job};

const LAMBDA: f64 = 1e-6;

pub trait Fit:
    Fn(&Points, &Array2<f64>) -> spherical_kernels::Result<Model> + Send + 'static
{
}

impl<F: Fn(&Points, &Array2<f64>) -> spherical_kernels::Result<Model> + Send + 'static> Fit for F {}

pub fn add(suite: &mut Suite) {
    for (n, d, outputs) in [
        (10, 4, 1),
        (777, 2, 1),
        (777, 7, 1),
        (777, 300, 1),
        (777, 7, 100),
        (5000, 2, 1),
        (5000, 4, 1),
        (5000, 7, 1),
        (5000, 300, 1),
        (5000, 7, 100),
        (30_000, 2, 1),
        (30_000, 3, 1),
    ] {
        let size = format!("n={n},d={d},outputs={outputs}");
        suite.add(format!("ridge/{size}"), move || ridge(n, d, outputs));
        if n < 5000 || d < 7 {
            suite.add(format!("min-norm/{size}"), move || {
                let estimator = MinNorm::new(three_layer(d)?);
                fit(n, d, outputs, move |x, y| estimator.fit(x, y))
            });
        }
    }
    suite.add("ridge/one-thread/n=5000,d=7", || ridge(5000, 7, 1));
    for (name, _) in ZONAL {
        suite.add(format!("ridge/{name}/n=2500,d=4"), move || {
            let kernel = zonal(name, 4)?;
            let kernel: Arc<dyn Kernel> = match kernel.describe() {
                Some(description) => description.build()?,
                None => Arc::new(Custom::new(Sphere::in_ambient(4)?, move |a| kernel.value(a))),
            };
            let estimator = Ridge::new(kernel, LAMBDA);
            fit(2500, 4, 1, move |x, y| estimator.fit(x, y))
        });
    }
    suite.add("ridge/weights-intercept-strided/n=777,d=7", || {
        let weights = Vec::from_iter((0..777).map(|i| 1.0 + f64::from(i % 5)));
        let estimator = Ridge::new(three_layer(7)?, LAMBDA).weights(&weights).intercept(true);
        fit(777, 7, 2, move |x, y| estimator.fit(x, &y.slice(s![.., 1])))
    });
    for d in [7, 300] {
        suite.add(format!("ridge/777-centres/n=30000,d={d}"), move || {
            let estimator = Ridge::new(three_layer(d)?, LAMBDA).random_centres(777, 0);
            fit(30_000, d, 1, move |x, y| estimator.fit(x, y))
        });
    }
    for (n, frequency, outputs) in
        [(777, 4, 1), (30_000, 10, 1), (30_000, 40, 1), (30_000, 10, 100)]
    {
        suite.add(format!("ridge/needlet-{frequency}/n={n},d=3,outputs={outputs}"), move || {
            let estimator = Ridge::new(Needlet::new(Sphere::S2, frequency)?, LAMBDA);
            fit(n, 3, outputs, move |x, y| estimator.fit(x, y))
        });
    }
    suite.add("ridge/needlet-64-with-holes/n=20000", || {
        let all = sites(28_000, 3)?;
        let sea = |&i: &usize| (5.0 * all.view()[[i, 0]]).sin() * all.view()[[i, 1]] < 0.2;
        let x = all.select(&Vec::from_iter((0..all.len()).filter(sea).take(20_000)))?;
        let estimator = Ridge::new(Needlet::new(Sphere::S2, 64)?, 1e-4);
        fit_at(x, 1, move |x, y| estimator.fit(x, y))
    });
    suite.add("classify/n=777,d=300,classes=100", || {
        let (estimator, x) = (Ridge::new(three_layer(300)?, LAMBDA), sites(777, 300)?);
        let labels = Vec::from_iter((0..777).map(|i| i % 100));
        let limit = cholesky(777, 300) + madds(777 * 777 * 100) + product(777, 777, 300, 100);
        job(limit, move || estimator.classify(&x, &labels)?.predict(&x))
    });
    flows(suite);
    sparse(suite);
    tuned(suite);
}

pub fn ridge(n: usize, d: usize, outputs: usize) -> Result<Job> {
    let estimator = Ridge::new(three_layer(d)?, LAMBDA);
    fit(n, d, outputs, move |x, y| estimator.fit(x, y))
}

/// A fit at uniform sites.
pub fn fit(n: usize, d: usize, outputs: usize, run: impl Fit) -> Result<Job> {
    fit_at(sites(n, d)?, outputs, run)
}

/// The limit is that of a Cholesky solve, or that of the method that the fit took if it is less.
/// Steps count, and preconditioners do not.
fn fit_at(x: Points, outputs: usize, run: impl Fit) -> Result<Job> {
    let ((n, d), y) = (x.view().dim(), targets(&x, outputs));
    Job::counted(move || {
        let model = run(&x, &y)?;
        let (report, half) = (model.report(), n * n / 2);
        let steps = report.iterations.unwrap_or(0) + 1;
        let dense = calls(100) + cholesky(n, d) + madds(2 * half * outputs);
        let rank = report.rank.unwrap_or(model.centres().len());
        let taken = match report.method {
            Method::Iterative => {
                let step = moved(half / 2).max(madds(2 * half * outputs));
                2.0 * entries(half, d) + fresh(half / 2) + steps as f64 * step
            }
            Method::Split => steps as f64 * product(n, n, d, outputs),
            Method::Harmonic => {
                let degree = model.harmonics()?[0].degree();
                outputs as f64
                    * (2.0 * scattered(degree, n) + 2.0 * steps as f64 * rings(degree, 2 * degree))
            }
            Method::LowRank | Method::Nystrom => {
                entries(n * rank, d) + madds(n * rank * (rank + outputs))
            }
            _ => dense,
        };
        Ok(dense.min(taken))
    })
}

/// The limit is that of the ridge which a flow resembles.
fn flows(suite: &mut Suite) {
    for (n, d, outputs) in [(10, 4, 1), (777, 7, 1), (777, 7, 100), (5000, 4, 1)] {
        suite.add(format!("flow/n={n},d={d},outputs={outputs}"), move || {
            let estimator = GradientFlow::new(three_layer(d)?, 1e4);
            fit(n, d, outputs, move |x, y| estimator.fit(x, y))
        });
    }
}

/// The limit counts the design, ten passes over it, and the normal matrix of the chosen columns.
fn sparse(suite: &mut Suite) {
    for (n, d) in [(10, 4), (777, 2), (777, 7), (5000, 4)] {
        for (name, q) in [("lasso", 1.0), ("bridge", 0.5)] {
            suite.add(format!("{name}/n={n},d={d}"), move || {
                let (kernel, x) = (three_layer(d)?, sites(n, d)?);
                let y = target(&x);
                let lambda = 0.01 * Lasso::new(kernel, 1.0).lambda_max(&x, &y)?;
                Job::counted(move || {
                    let model = match name {
                        "lasso" => Lasso::new(kernel, lambda).fit(&x, &y)?,
                        _ => Bridge::new(kernel, lambda, q).fit(&x, &y)?,
                    };
                    let design = entries(n * n / 2, d) + fresh(n * n / 2) + moved(5 * n * n);
                    Ok(calls(100) + design + madds(n * model.centres().len().pow(2)))
                })
            });
        }
    }
    suite.add("lasso/path-of-10/n=777,d=4", || {
        let (lasso, x) = (Lasso::new(three_layer(4)?, 1.0), sites(777, 4)?);
        let y = target(&x);
        let most = lasso.lambda_max(&x, &y)?;
        let lambdas = Vec::from_iter((1..=10).map(|k| most * 0.6_f64.powi(k)));
        job(entries(777 * 777, 4) + moved(50 * 777 * 777), move || lasso.path(&x, &y, &lambdas))
    });
}

/// The limit for one kernel is a symmetric eigendecomposition, of about `2 n³` multiply-adds.
fn tuned(suite: &mut Suite) {
    let mut add =
        |name: &str, [n, d, outputs, kernels]: [usize; 4], make: fn(ThreeLayer) -> Tuned| {
            suite.add(format!("tuned/{name}/n={n},d={d},outputs={outputs}"), move || {
                let (estimator, x) = (make(three_layer(d)?), sites(n, d)?);
                let y = targets(&x, outputs);
                let each = calls(100 * n) + cholesky(n, d) + madds(n * n * (2 * n + 30 * outputs));
                job(kernels as f64 * each, move || estimator.fit(&x, &y))
            });
        };
    for size in [[10, 4, 1, 1], [777, 2, 1, 1], [777, 300, 1, 1], [777, 7, 100, 1], [2500, 7, 1, 1]]
    {
        add("leave-one-out", size, Ridge::tuned);
    }
    add("folds", [777, 7, 1, 1], |kernel| Ridge::tuned(kernel).validation(Validation::Folds(5)));
    add("blocks", [777, 4, 1, 1], |kernel| Ridge::tuned(kernel).validation(Validation::Blocks(5)));
    add("range", [300, 4, 1, 10], |kernel| {
        Ridge::tuned_over(move |range| Gaussian::new(kernel.sphere(), range), 0.1..=2.0)
    });
    add("auto", [300, 4, 1, 30], |_| Ridge::auto());
    add("lasso", [300, 4, 1, 5], Lasso::tuned);
    add("bridge", [300, 4, 1, 5], |kernel| Bridge::tuned(kernel, 0.5));
}
