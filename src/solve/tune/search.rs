//! The search over kernels, and the choice among the candidates.

use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::curve::{Validator, least};
use super::guard::{Guard, score};
use super::{Candidate, Plan, Tuning, Validation, is_beyond_solver};
use crate::error::{Error, Result, count_in, in_range};
use crate::kernel::{Gaussian, Kernel, Matern, Smoothness, ThreeLayer};
use crate::solve::fit::Settings;
use crate::solve::{Model, Stage};
use crate::sphere::Points;

/// A parameter is first tried at steps of at most this in its logarithm. The step around the best
/// value is then halved so many times.
const STEP: f64 = 1.6;
const HALVINGS: usize = 3;

const NO_CANDIDATE: Error = Error::Unsupported {
    what: "every candidate strays far from the targets' range or is beyond the solver",
    remedy: "offer larger values of lambda",
};

type Maker = Arc<dyn Fn(f64) -> Result<Arc<dyn Kernel>> + Send + Sync>;

/// Where candidates' kernels come from.
#[derive(Clone)]
pub(super) enum Family {
    One(Arc<dyn Kernel>),
    Over(Maker, RangeInclusive<f64>),
}

impl Family {
    pub fn over<K: Kernel + 'static>(
        make: impl Fn(f64) -> Result<K> + Send + Sync + 'static,
        range: RangeInclusive<f64>,
    ) -> Self {
        Self::Over(Arc::new(move |value| Ok(Arc::new(make(value)?))), range)
    }

    /// The default list, with ranges in proportion to the spread of the points.
    fn defaults(points: &Points) -> Vec<Self> {
        let sphere = points.sphere();
        let spread = points.view().var_axis(Axis(0), 0.0).sum().sqrt().max(1e-4);
        let matern = |smoothness, low: f64, high: f64| {
            let make = move |range| Matern::new(sphere, smoothness, range);
            Self::over(make, low * spread..=high * spread)
        };
        vec![
            Self::One(Arc::new(ThreeLayer::new(sphere))),
            matern(Smoothness::Half, 0.08, 8.0),
            matern(Smoothness::ThreeHalves, 0.06, 6.0),
            matern(Smoothness::FiveHalves, 0.04, 4.0),
            Self::over(move |range| Gaussian::new(sphere, range), 0.03 * spread..=3.0 * spread),
        ]
    }
}

/// The candidates so far.
struct Search<'a> {
    validator: Validator<'a>,
    settings: Settings,
    kernels: Vec<Arc<dyn Kernel>>,
    /// Each with the place of its kernel.
    candidates: Vec<(usize, Candidate)>,
    exact: bool,
}

impl Search<'_> {
    /// Adds a kernel's curve, and gives its least error.
    fn add(&mut self, kernel: Arc<dyn Kernel>, parameter: Option<f64>) -> Result<f64> {
        self.settings.progress.begin(Stage::Tuning)?;
        let place = self.kernels.len();
        let name = kernel.describe().map_or(format!("custom {place}"), |known| known.to_string());
        self.settings.kernel = Arc::clone(&kernel);
        self.kernels.push(kernel);
        let curve = self.validator.curve(&self.settings)?;
        self.exact &= curve.exact;
        let known = curve.lambdas.iter().zip(&curve.errors).filter(|pair| pair.1.is_finite());
        self.candidates.extend(known.map(|(&lambda, &error)| {
            (place, Candidate { kernel: name.clone(), parameter, lambda, error, rejected: false })
        }));
        Ok(curve.errors.into_iter().fold(f64::INFINITY, f64::min))
    }

    fn add_family(&mut self, family: &Family) -> Result<()> {
        let (make, low, high) = match family {
            Family::One(kernel) => return self.add(Arc::clone(kernel), None).map(drop),
            Family::Over(make, range) => (make, *range.start(), *range.end()),
        };
        in_range("the least parameter", low, low > 0.0 && low.is_finite(), "(0, inf)")?;
        in_range("the largest parameter", high, high >= low && high.is_finite(), "[least, inf)")?;
        let (start, width) = (libm::log(low), libm::log(high) - libm::log(low));
        let mut error_at = |offset: f64| {
            let value = libm::exp(start + offset).clamp(low, high);
            self.add(make(value)?, Some(value))
        };
        if width == 0.0 {
            return error_at(0.0).map(drop);
        }
        let steps = (width / STEP).ceil().max(2.0);
        let mut step = width / steps;
        let errors: Vec<f64> =
            (0..=steps as usize).map(|i| error_at(i as f64 * step)).collect::<Result<_>>()?;
        let first = least(errors.iter().copied()).unwrap_or(0);
        let (mut best, mut error) = (first as f64 * step, errors[first]);
        for _ in 0..HALVINGS {
            step /= 2.0;
            for offset in [best + step, best - step] {
                let found = if (0.0..width).contains(&offset) { error_at(offset)? } else { error };
                if found < error {
                    (best, error) = (offset, found);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Fits the candidates in the order of their errors, until none can beat the best score.
    fn choose(mut self, fit: impl Fn(Arc<dyn Kernel>, f64) -> Result<Model>) -> Result<Model> {
        let open = |c: &(usize, Candidate)| if c.1.rejected { f64::NAN } else { c.1.error };
        let first = least(self.candidates.iter().map(open));
        let (mut best, mut bar, mut failure) = (None, f64::INFINITY, NO_CANDIDATE);
        while let Some(next) = least(self.candidates.iter().map(open)) {
            let (kernel, Candidate { lambda, error, .. }) = self.candidates[next];
            if error >= bar {
                break;
            }
            let excess = match fit(Arc::clone(&self.kernels[kernel]), lambda) {
                Ok(model) => {
                    let excess =
                        self.validator.guard.map_or(Ok(0.0), |guard| guard.excess(&model))?;
                    if let Some(score) = score(error, excess).filter(|&score| score < bar) {
                        (best, bar) = (Some((next, model)), score);
                    }
                    excess
                }
                Err(error) if is_beyond_solver(&error) => {
                    failure = error;
                    10.0
                }
                Err(error) => return Err(error),
            };
            if excess <= 1.0 {
                break;
            }
            // A ridge fit shrinks no faster than λ grows, so values below this would stray too.
            let own = self.candidates.iter_mut().filter(|pair| pair.0 == kernel).enumerate();
            for (place, (_, other)) in own {
                other.rejected |=
                    other.lambda <= lambda || place > 0 && other.lambda < lambda * excess;
            }
        }
        let (chosen, mut model) = best.ok_or(failure)?;
        self.candidates[chosen].1.rejected = false;
        let curve = self.candidates.into_iter().map(|pair| pair.1).collect();
        let guarded = first != Some(chosen);
        model.report.tuning = Some(Tuning { curve, chosen, exact: self.exact, guarded });
        Ok(model)
    }
}

/// Tunes and fits finite `targets` that have a row for each point.
pub(super) fn fit(
    settings: &Settings,
    plan: &Plan,
    points: &Points,
    targets: &Array2<f64>,
) -> Result<Model> {
    let rows = settings.rows(points, targets)?;
    let m = rows.points.len();
    count_in("the number of rows to tune on", m, 2, usize::MAX)?;
    if let Some(lambdas) = &plan.lambdas {
        count_in("the number of lambdas", lambdas.len(), 1, 10_000)?;
    }
    if let Some(q) = plan.exponent {
        in_range("q", q, q > 0.0 && q <= 2.0, "(0, 2]")?;
    }
    let families = plan.families.clone().unwrap_or_else(|| Family::defaults(&rows.points));
    count_in("the number of kernels", families.len(), 1, usize::MAX)?;
    let folds = match (&plan.validation, plan.exponent) {
        (None | Some(Validation::LeaveOneOut), None) => None,
        (None, Some(_)) => Some(Validation::Folds(m.min(5)).folds(&rows.points, m, None)?),
        (Some(asked), _) => {
            Some(asked.folds(&rows.points, points.len(), settings.weights.as_deref())?)
        }
    };
    let guard = plan.guard.then(|| Guard::new(&rows, settings.intercept)).transpose()?;
    let mut search = Search {
        validator: Validator {
            plan,
            rows: &rows,
            guard: guard.as_ref(),
            folds,
            patches: OnceCell::new(),
        },
        settings: Settings { weights: rows.weights.as_deref().map(Arc::from), ..settings.clone() },
        kernels: Vec::new(),
        candidates: Vec::new(),
        exact: true,
    };
    families.iter().try_for_each(|family| search.add_family(family))?;
    search.choose(|kernel, lambda| {
        plan.fit(&Settings { kernel, lambda, ..settings.clone() }, points, targets)
    })
}
