//! From the options to the library's estimator.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use spherical_kernels::ndarray::Axis;
use spherical_kernels::prelude::*;

use crate::common::columns::{Data, Targets};
use crate::common::kernel::Family;
use crate::common::{Result, terminal};
use crate::options::{Options, Solver};

pub fn fit(options: &Options, data: &Data) -> Result<Model> {
    let sphere = data.points.sphere();
    let (lambda, q) = (options.lambda.unwrap_or(0.0), options.q.unwrap_or(1.0));

    // The estimators share these methods, but no trait.
    macro_rules! finish {
        ($estimator:expr) => {{
            let mut estimator = $estimator
                .intercept(!options.no_intercept && options.solver != Solver::MinNorm)
                .method(options.method.unwrap_or_default())
                .progress(terminal::progress_bar(format!("fitting {} rows", data.rows.len())));
            if let Some(bytes) = options.memory {
                estimator = estimator.memory_budget(bytes);
            }
            if let Some(count) = options.centres {
                estimator = estimator.random_centres(count, 0);
            }
            if let Some(weights) = &data.weights {
                estimator = estimator.weights(weights);
            }
            Ok(match &data.targets {
                Targets::Numbers(values) => estimator.fit(&data.points, values)?,
                Targets::Labels(labels) => estimator.classify(&data.points, labels)?.into_model(),
            })
        }};
    }

    if options.tunes() {
        return finish!(tuned(options, data)?);
    }
    let kernel = options.kernel.build(sphere)?;
    if options.solver.is_sparse() {
        return finish!(Bridge::new(kernel, lambda, q));
    }
    // Without a penalty or an intercept, ridge is the interpolant of least norm.
    finish!(Ridge::new(kernel, lambda))
}

fn tuned(options: &Options, data: &Data) -> Result<Tuned> {
    let (kernel, sphere) = (&options.kernel, data.points.sphere());
    if data.rows.len() < 2 {
        return Err("tuning needs two rows or more; give --lambda".into());
    }
    let mut tuned = if kernel.family == Family::Auto {
        Ridge::auto()
    } else if kernel.is_open() {
        Ridge::tuned_over(kernel.by_range(sphere)?, ranges(&data.points))
    } else if options.solver.is_sparse() {
        Bridge::tuned(kernel.build(sphere)?, options.q.unwrap_or(1.0))
    } else {
        Ridge::tuned(kernel.build(sphere)?)
    };
    if let Some(lambda) = options.lambda {
        tuned = tuned.lambdas(&[lambda]);
    }
    let groups = data.groups.as_deref().map(numbered).map(Validation::Groups);
    let folds = options.folds.map(Validation::Folds);
    Ok(match groups.or(folds).or(options.blocks.map(Validation::Blocks)) {
        Some(validation) => tuned.validation(validation),
        None => tuned,
    })
}

/// Where a kernel's range is sought: around the points' distance from their mean.
fn ranges(points: &Points) -> RangeInclusive<f64> {
    let spread = points.view().var_axis(Axis(0), 0.0).sum().sqrt().max(2e-4);
    0.01 * spread..=10.0 * spread
}

/// Numbers the distinct names as they first appear.
fn numbered(names: &[String]) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |name| {
        let next = numbers.len();
        *numbers.entry(name).or_insert(next)
    };
    names.iter().map(number).collect()
}
