//! The data of a fit, and what every model must satisfy.

use std::sync::Arc;

use spherical_kernels::Result;
use spherical_kernels::ndarray::{Array1, Array2, Axis};
use spherical_kernels::prelude::*;

use crate::common::eigen;
use crate::draw::Draw;
use crate::features::network;
use crate::kernel::zonal;
use crate::{close, exactly, finite, largest, only_if};

pub const METHODS: [Method; 6] = [
    Method::Auto,
    Method::Dense,
    Method::LowRank,
    Method::Harmonic,
    Method::Iterative,
    Method::Split,
];

/// A kernel, data, and the options that all estimators share.
pub struct Task {
    pub kernel: Arc<dyn Kernel>,
    pub x: Points,
    pub y: Array2<f64>,
    pub weights: Vec<f64>,
    pub intercept: bool,
    pub clip: f64,
    pub budget: u64,
    /// One more option, which may not apply to the estimator.
    pub extra: Extra,
    /// Whether all of them are well formed.
    pub valid: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Extra {
    None,
    Method(Method),
    Preconditioner(Preconditioner),
    Centres(usize),
    Tolerance(f64),
    Steps(usize),
}

/// Gives an estimator a task's options.
macro_rules! configured {
    ($estimator:expr, $task:expr) => {{
        let estimator = $estimator.intercept($task.intercept).clip($task.clip).progress(|state| {
            assert!(state.fraction.is_none_or(|share| (0.0..=1.0).contains(&share)), "{state:?}");
            std::ops::ControlFlow::Continue(())
        });
        let plain = $task.weights.len() == $task.x.len() && $task.weights.iter().all(|&w| w == 1.0);
        let estimator = if plain { estimator } else { estimator.weights(&$task.weights) };
        let estimator = match $task.extra {
            $crate::fits::Extra::None => estimator,
            $crate::fits::Extra::Method(method) => estimator.method(method),
            $crate::fits::Extra::Preconditioner(choice) => estimator.preconditioner(choice),
            $crate::fits::Extra::Centres(count) => estimator.random_centres(count, 0),
            $crate::fits::Extra::Tolerance(tolerance) => estimator.tolerance(tolerance),
            $crate::fits::Extra::Steps(steps) => estimator.max_iterations(steps),
        };
        if $task.budget == 1 << 30 { estimator } else { estimator.memory_budget($task.budget) }
    }};
}
pub(crate) use configured;

impl Task {
    /// A task of up to `most` points.
    pub fn new(d: &Draw, sphere: Sphere, most: usize) -> Self {
        let kernel: Arc<dyn Kernel> = match d.below(5) {
            0 => d.accepted(|| network(d, sphere)).kernel,
            _ => Arc::new(d.accepted(|| zonal(d, sphere))),
        };
        let x = d.points(d.near(sphere), most);
        let y = d.table(d.about(x.len()), d.length("outputs", 2));
        let mut weights = vec![1.0; x.len()];
        if d.pick("weighted", &[false, false, true]) {
            let signed = d.below(8) == 0;
            weights = d
                .list(d.about(x.len()))
                .iter()
                .map(|&w| if signed { w } else { w.abs() })
                .collect();
        }
        let clip = if d.below(6) == 0 { d.number("clip", 0.5, 2.0) } else { f64::INFINITY };
        let budget =
            if d.is_hostile() { d.pick("budget", &[0, 1, 999, u64::MAX]) } else { 1 << 30 };
        let valid = x.sphere() == sphere
            && (y.nrows(), weights.len()) == (x.len(), x.len())
            && !y.is_empty()
            && finite(y.iter().chain(&weights))
            && weights.iter().all(|&w| w >= 0.0)
            && largest(&weights) > 0.0
            && clip > 0.0;
        Self {
            kernel,
            x,
            y,
            weights,
            intercept: d.pick("intercept", &[false, true]),
            clip,
            budget,
            extra: Extra::None,
            valid,
        }
    }

    /// The same task, now and then with one more option.
    pub fn with_extra(self, d: &Draw) -> Self {
        let extra = match d.below(12) {
            0 | 1 => Extra::Method(METHODS[d.below(METHODS.len())]),
            2 => Extra::Preconditioner(Preconditioner::Vecchia),
            3..6 => Extra::Centres(d.count("centres", 20).max(1)),
            6 => Extra::Tolerance(1e-7),
            7 => Extra::Steps(d.count("steps", 99).max(1)),
            _ => Extra::None,
        };
        d.note("extra", &extra);
        Self { extra, ..self }
    }

    /// The roots of the weights, as a unit vector.
    fn roots(&self) -> Array1<f64> {
        let shares = Array1::from_iter(self.weights.iter().map(|w| w / largest(&self.weights)));
        (&shares / shares.sum()).sqrt()
    }

    /// The size of an output's targets, and in that unit their weighted values and the model's.
    /// Last comes the rounding of the model's sums.
    fn weighted(&self, model: &Model, k: usize) -> Result<(f64, [Array1<f64>; 2], f64)> {
        let counted = self.y.column(k).into_iter().zip(&self.weights).filter(|(_, w)| **w > 0.0);
        let unit = largest(counted.map(|(y, _)| y)).max(f64::MIN_POSITIVE);
        let (roots, fitted) = (self.roots(), only_if(true, model.predict_many(&self.x))?);
        let pair = [self.y.column(k), fitted.column(k)].map(|values| {
            let weigh =
                |(value, &root): (&f64, &f64)| if root == 0.0 { 0.0 } else { value / unit * root };
            values.iter().zip(&roots).map(weigh).collect()
        });
        let sites = self.x.concat(model.centres())?;
        let peak = largest(&self.kernel.gram(&sites)?);
        let sum: f64 = model.coefficients().column(k).iter().map(|a| a.abs() / unit * peak).sum();
        Ok((unit, pair, 1e-13 * sum + f64::MIN_POSITIVE / unit))
    }

    /// Asserts that the model does as well as 0, given the logarithm of its penalty for each output.
    pub fn improves_on_zero(&self, model: &Model, ln_penalty: &dyn Fn(usize) -> f64) -> Result<()> {
        // The minimum is known to be at least this share of the objective.
        let share = 1.0 - model.report().duality_gap.unwrap_or(0.0);
        for k in 0..model.outputs() {
            let (unit, [y, fitted], rounding) = self.weighted(model, k)?;
            let (misfit, penalty) = (&y - &fitted, (ln_penalty(k) - 2.0 * unit.ln()).exp());
            close(
                (share * (misfit.dot(&misfit) + penalty)).sqrt(),
                0.0,
                y.dot(&y).sqrt() + 1e-4 + rounding,
            );
        }
        Ok(())
    }

    /// Asserts that the model keeps the share `kept(ln μ)` of the targets along each eigenvector of
    /// the weighted Gram matrix whose eigenvalue `μ` is well above rounding.
    pub fn filters(&self, model: &Model, kept: &dyn Fn(f64) -> f64) -> Result<()> {
        if self.clip.is_finite() || model.report().approximate {
            return Ok(());
        }
        let (gram, roots) = (self.kernel.gram(&self.x)?, self.roots());
        let (n, peak) = (roots.len(), largest(&gram).max(f64::MIN_POSITIVE));
        let outer = Array2::from_shape_fn((n, n), |(i, j)| roots[i] * roots[j]);
        let centring = Array2::<f64>::eye(n) - &outer * f64::from(self.intercept);
        let (values, vectors) = eigen(centring.dot(&(gram / peak * &outer)).dot(&centring));
        for k in 0..model.outputs() {
            let (_, [y, fitted], rounding) = self.weighted(model, k)?;
            if self.intercept {
                close(roots.dot(&fitted), roots.dot(&y), 1e-4 + rounding);
            }
            for (mu, vector) in
                values.iter().zip(vectors.outer_iter()).filter(|pair| *pair.0 > 1e-5)
            {
                close(
                    vector.dot(&fitted),
                    kept(mu.ln() + peak.ln()) * vector.dot(&y),
                    1e-4 + rounding,
                );
            }
        }
        Ok(())
    }

    /// Calls every method of the model, at new points.
    pub fn exercise(&self, d: &Draw, model: &Model) -> Result<()> {
        let (report, outputs, sphere) = (model.report(), self.y.ncols(), self.x.sphere());
        d.note("by", &(report.method, report.rank, report.residual, report.condition));
        assert!(
            finite(&[report.residual, report.lambda]) && finite(&report.duality_gap),
            "{report:?}"
        );
        assert!(report.condition.is_none_or(|condition| condition > 0.0), "{report:?}");
        assert!(model.sphere() == sphere && model.kernel().gram(&self.x).is_ok());
        assert_eq!(model.coefficients().dim(), (model.centres().len(), outputs));
        assert!(
            finite(model.coefficients()) && finite(model.intercept()) && model.outputs() == outputs
        );
        assert!(only_if(true, model.weight_change()).iter().all(finite));
        let series = only_if(true, model.harmonics());
        assert!(series.iter().all(|series| series.len() == outputs));

        let at = d.points(d.near(sphere), 6);
        let valid = at.sphere() == sphere;
        match model.deviations(&at) {
            Ok(Deviations { latent, observed, .. }) => {
                assert!(valid && latent.dim() == (at.len(), outputs) && finite(&observed));
                assert!(
                    latent.iter().zip(&observed).all(|(latent, all)| (0.0..=*all).contains(latent))
                );
            }
            refusal => drop(only_if(valid && report.sites > usize::from(self.intercept), refusal)),
        }
        let one = only_if(valid && outputs == 1, model.predict(&at));
        let Ok(all) = only_if(valid, model.predict_many(&at)) else { return Ok(()) };
        assert!(all.dim() == (at.len(), outputs) && finite(&all) && largest(&all) <= self.clip);
        if let Ok(one) = exactly(outputs == 1, one) {
            assert_eq!(one, all.index_axis(Axis(1), 0));
        }
        if self.clip.is_finite() {
            return Ok(());
        }
        self.improves_on_zero(model, &|_| f64::NEG_INFINITY)
    }
}
