//! One kernel's validation errors over λ, by the cheapest way that suits it.

use std::cell::OnceCell;

use ndarray::Array2;

use super::guard::{Guard, WILD};
use super::local::Patches;
use super::loss::Loss;
use super::spectrum::Spectrum;
use super::{Plan, Validation, is_beyond_solver};
use crate::error::{Result, in_range};
use crate::linalg::largest;
use crate::neighbours::{Repeats, intrinsic_dimension};
use crate::solve::fit::Settings;
use crate::solve::rows::Rows;
use crate::solve::{Stage, dense, sparse};

/// The most sites, or the highest rank, for an eigendecomposition.
const EXACT: usize = 1500;

/// The rank of a truncated factor, and the most numbers in any factor.
const RANK: usize = 512;
const FACTOR: usize = 1 << 26;

/// Neighbourhoods serve up to this intrinsic dimension.
const FEW_DIMENSIONS: f64 = 3.5;

/// The most outputs for block Lanczos.
const OUTPUTS: usize = 16;

/// The default values of λ in each factor of 10.
const PER_DECADE: usize = 4;

/// The error at each λ, which falls. An error that is not known is NaN.
pub(super) struct Curve {
    pub lambdas: Vec<f64>,
    pub errors: Vec<f64>,
    pub exact: bool,
}

/// The place of the first of the least errors that are known.
pub(super) fn least(errors: impl IntoIterator<Item = f64>) -> Option<usize> {
    let known = errors.into_iter().enumerate().filter(|pair| pair.1.is_finite());
    known.min_by(|a, b| a.1.total_cmp(&b.1)).map(|pair| pair.0)
}

/// What the curves of all kernels share.
pub(super) struct Validator<'a> {
    pub plan: &'a Plan,
    pub rows: &'a Rows<'a>,
    pub guard: Option<&'a Guard>,
    /// Each row's fold, unless the validation is a ridge's leave-one-out.
    pub folds: Option<Vec<usize>>,
    pub patches: OnceCell<Patches>,
}

impl Validator<'_> {
    /// `settings` carry the weights of the rows that count.
    pub fn curve(&self, settings: &Settings) -> Result<Curve> {
        let (points, m) = (&self.rows.points, self.rows.points.len());
        let repeats = if self.folds.is_some() { Repeats::none(m) } else { Repeats::find(points) };
        let loss = Loss::new(settings, self.rows, repeats)?;
        let (gram, lambdas) = (&loss.problem.gram, self.lambdas(settings, &loss)?);
        let (n, rank, facts) = (gram.len(), gram.rank_bound(), gram.kernel.facts());
        let flat = || intrinsic_dimension(gram.sites.points()) <= FEW_DIMENSIONS;
        // Near sites don't screen off far ones under a polynomial.
        let polynomial = facts.degree.is_some();
        let (errors, exact) = match &self.folds {
            folds if let Some(centres) = &settings.centres => match folds {
                Some(folds) => (self.refitted(settings, folds, &lambdas)?, true),
                None if n * centres.count(n) <= FACTOR => {
                    let features = centres.features(&loss.problem)?;
                    (Spectrum::of_root(&loss, features, true)?.errors(&loss, &lambdas), true)
                }
                None => (self.by_five_folds(settings, &lambdas)?, false),
            },
            Some(folds) if n <= EXACT || polynomial || self.plan.exponent.is_some() || !flat() => {
                (self.refitted(settings, folds, &lambdas)?, true)
            }
            Some(_) => (self.local(&loss, &lambdas)?.0, false),
            None if n <= EXACT && (2 * rank > n || !facts.definite) => {
                dense::check_kernel(&loss.problem)?;
                (Spectrum::whole(&loss)?.errors(&loss, &lambdas), true)
            }
            None if rank <= EXACT && n * rank <= FACTOR => {
                (Spectrum::low_rank(&loss, rank)?.errors(&loss, &lambdas), true)
            }
            None if polynomial => (self.by_five_folds(settings, &lambdas)?, false),
            None => (self.estimated(&loss, &lambdas, flat())?, false),
        };
        Ok(Curve { lambdas, errors, exact })
    }

    /// What stands in for a leave-one-out that has no shortcut.
    fn by_five_folds(&self, settings: &Settings, lambdas: &[f64]) -> Result<Vec<f64>> {
        let points = &self.rows.points;
        self.refitted(settings, &Validation::Folds(5).folds(points, points.len(), None)?, lambdas)
    }

    /// The user's values, or a grid down from where the fit is all but constant.
    fn lambdas(&self, settings: &Settings, loss: &Loss<'_>) -> Result<Vec<f64>> {
        if let Some(given) = &self.plan.lambdas {
            let mut lambdas = given.clone();
            for &lambda in given {
                in_range("lambda", lambda, lambda > 0.0 && lambda <= 1e200, "(0, 1e200]")?;
            }
            lambdas.sort_by(|a, b| b.total_cmp(a));
            lambdas.dedup();
            return Ok(lambdas);
        }
        let (scale, m) = (loss.problem.gram.scale(), loss.shift(1.0));
        let (top, decades) = match self.plan.exponent {
            None => (10.0 * scale, 10.0 + libm::log10(m)),
            Some(q) => {
                let lasso = sparse::lambda_max(settings, &self.rows.points, &self.rows.targets)?;
                // A coefficient's size, alone or shared by every site.
                let size =
                    largest(&*self.rows.targets) / scale / if q > 1.0 { 100.0 * m } else { 1.0 };
                (lasso * libm::pow(size, 1.0 - q), 6.0 + 6.0 * (q - 1.0).abs())
            }
        };
        let top = if top > 0.0 { top.clamp(1e-280, 1e200) } else { 1.0 };
        let steps = 0..=decades.ceil() as usize * PER_DECADE;
        Ok(steps.map(|step| top * libm::exp10(-(step as f64) / PER_DECADE as f64)).collect())
    }

    /// Leave-one-out on many sites. Lanczos is all but exact where it converges. A factor and
    /// neighbourhoods each validate a slightly worse fit, so the lower error is the nearer.
    fn estimated(&self, loss: &Loss<'_>, lambdas: &[f64], flat: bool) -> Result<Vec<f64>> {
        let n = loss.roots.len();
        let mut errors = Vec::new();
        if !flat && loss.outputs() <= OUTPUTS && n * RANK <= FACTOR {
            errors = Spectrum::lanczos(loss)?.errors(loss, lambdas);
            errors.truncate(errors.iter().take_while(|error| error.is_finite()).count());
            let turned = least(errors.iter().copied()).is_some_and(|at| at + 2 < errors.len());
            if turned && self.plan.lambdas.is_none() || errors.len() == lambdas.len() {
                errors.resize(lambdas.len(), f64::NAN);
                return Ok(errors);
            }
        }
        let (lambdas, rank) = (&lambdas[errors.len()..], RANK.min(FACTOR / n));
        let (mut local, freedom) = self.local(loss, lambdas)?;
        if freedom < 2.0 * rank as f64 {
            let global = Spectrum::low_rank(loss, rank)?.errors(loss, lambdas);
            local.iter_mut().zip(global).for_each(|(local, global)| *local = local.min(global));
        }
        errors.extend(local);
        Ok(errors)
    }

    /// The errors by neighbourhoods, and the degrees of freedom at the least.
    fn local(&self, loss: &Loss<'_>, lambdas: &[f64]) -> Result<(Vec<f64>, f64)> {
        let patches = match self.patches.get() {
            Some(patches) => patches,
            None => {
                let made = Patches::new(loss.problem.gram.sites.points(), self.folds.as_deref())?;
                self.patches.get_or_init(|| made)
            }
        };
        loss.problem.progress.begin(Stage::Tuning)?;
        let (errors, freedoms): (Vec<f64>, Vec<f64>) =
            patches.errors(loss, lambdas)?.into_iter().unzip();
        let freedom = least(errors.iter().copied()).map_or(0.0, |best| freedoms[best]);
        Ok((errors, freedom))
    }

    /// All of a user's values, or one in each decade.
    fn first_places(&self, count: usize) -> Vec<usize> {
        (0..count).step_by(if self.plan.lambdas.is_some() { 1 } else { PER_DECADE }).collect()
    }

    /// The errors of real fits. On the default grid, λ falls until that has stopped paying.
    fn refitted(&self, settings: &Settings, folds: &[usize], lambdas: &[f64]) -> Result<Vec<f64>> {
        let mut errors = vec![f64::NAN; lambdas.len()];
        let searching = self.plan.lambdas.is_none();
        let (mut best, mut idle) = (f64::INFINITY, 0);
        for at in self.first_places(lambdas.len()) {
            let (error, wild) = self.refit(settings, folds, lambdas[at])?;
            errors[at] = error;
            // The first decades can be as flat as the last.
            let moved = (error / errors[0] - 1.0).abs() > 0.05;
            idle = if error < 0.999 * best { 0 } else { idle + usize::from(moved) };
            best = best.min(error);
            if searching && (idle == 2 || wild || error.is_nan()) {
                break;
            }
        }
        for reach in [2, 1].into_iter().filter(|_| searching) {
            let best = least(errors.iter().copied()).unwrap_or(0);
            for at in around(&errors, reach).into_iter().filter(|at| at.abs_diff(best) == reach) {
                errors[at] = self.refit(settings, folds, lambdas[at])?.0;
            }
        }
        Ok(errors)
    }

    /// The error over the folds, and whether every fold's fit is far beyond the guard.
    fn refit(&self, settings: &Settings, folds: &[usize], lambda: f64) -> Result<(f64, bool)> {
        let Rows { points, targets, weights } = self.rows;
        let (unit, outputs) = (largest(&**targets).max(f64::MIN_POSITIVE), targets.ncols());
        let (mut squares, mut wild) = (0.0, true);
        for fold in 0..=folds.iter().copied().max().unwrap_or(0) {
            let (held, kept): (Vec<_>, Vec<_>) = (0..folds.len()).partition(|&i| folds[i] == fold);
            let weights = weights.as_ref().map(|all| kept.iter().map(|&row| all[row]).collect());
            let known =
                Array2::from_shape_fn((kept.len(), outputs), |(i, k)| targets[[kept[i], k]]);
            let settings = Settings { lambda, weights, ..settings.clone() };
            let model = match self.plan.fit(&settings, &points.select(&kept)?, &known) {
                Err(error) if is_beyond_solver(&error) => return Ok((f64::NAN, true)),
                model => model?,
            };
            for ((i, k), guess) in model.predict_many(&points.select(&held)?)?.indexed_iter() {
                let miss = guess / unit - targets[[held[i], k]] / unit;
                squares += self.rows.weight(held[i]) * miss * miss;
            }
            wild = wild && self.guard.map_or(Ok(0.0), |guard| guard.excess(&model))? > WILD;
        }
        Ok(((squares / targets.len() as f64).sqrt() * unit, wild))
    }
}

/// The places within `reach` of the least error that have none yet.
fn around(errors: &[f64], reach: usize) -> Vec<usize> {
    let Some(best) = least(errors.iter().copied()) else { return Vec::new() };
    (0..errors.len()).filter(|&at| at.abs_diff(best) <= reach && errors[at].is_nan()).collect()
}
