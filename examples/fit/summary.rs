//! What `fit` prints, for people and for programs.

use serde_json::json;
use spherical_kernels::prelude::*;

use crate::common::columns::{Data, Position};
use crate::common::kernel::{KernelOptions, option_name};
use crate::common::terminal::{one_line, rounded};
use crate::options::{Options, Solver};
use crate::score::{Measure, Score};

/// A fitted model, and how the fit went.
pub struct Outcome {
    pub model: Model,
    /// The kernel, with whatever was tuned.
    pub kernel: KernelOptions,
    /// The rows that were fitted.
    pub rows: usize,
    pub seconds: f64,
    pub score: Option<Score>,
}

impl Outcome {
    pub fn json(&self, options: &Options) -> String {
        let report = self.model.report();
        let mut object = json!({
            "rows": self.rows,
            "kernel": self.kernel.name(),
            "kernel_options": self.kernel.to_string(),
            "solver": option_name(&options.solver),
            "lambda": report.lambda,
            "method": report.method.to_string(),
            "rank": report.rank,
            "seconds": self.seconds,
        });
        if options.solver.is_sparse() {
            object["q"] = options.q.unwrap_or(1.0).into();
            object["centres"] = self.model.centres().len().into();
            object["duality_gap"] = report.duality_gap.into();
        }
        if report.approximate {
            object["centres"] = self.model.centres().len().into();
        }
        if let Some(classes) = self.model.classes() {
            object["classes"] = classes.len().into();
        }
        if let Some(score) = &self.score {
            object["test_rows"] = score.rows.into();
            match score.measure {
                Measure::Correct(count) => object["test_correct"] = count.into(),
                Measure::Error { rmse, coverage } => {
                    object["test_rmse"] = rmse.into();
                    if let Some(share) = coverage {
                        object["test_coverage"] = share.into();
                    }
                }
            }
        }
        format!("{object}\n")
    }

    /// The kernel and the solver in a few words.
    pub fn recipe(&self, options: &Options) -> String {
        let kernel = self.kernel.describe(self.model.sphere()).unwrap_or(self.kernel.name());
        let solver = option_name(&options.solver);
        let solver = options.q.map_or(solver.to_string(), |q| format!("{solver} (q = {q})"));
        match (options.solver, self.model.report().lambda) {
            (Solver::MinNorm, _) => format!("{kernel}, {solver}"),
            (_, 0.0) => format!("{kernel}, {solver} with λ = 0"),
            (_, lambda) => format!("{kernel}, {solver} with λ = {lambda:.2e}"),
        }
    }

    /// One line for each fact. `unit` follows the error.
    pub fn text(&self, options: &Options, source: &str, data: &Data, unit: &str) -> String {
        let report = self.model.report();
        let position = match &data.position {
            Position::Geographic => "latitude and longitude".to_owned(),
            Position::Features(names) => format!("{} columns scaled to unit length", names.len()),
        };
        let rank = report.rank.map_or(String::new(), |rank| format!(", rank {rank}"));
        let classes = self.model.classes().map(|classes| format!(" ({} classes)", classes.len()));
        let classes = classes.unwrap_or_default();
        let mut text = format!(
            "data       {source}: {}{classes} by {position}\n\
             model      {}\n\
             fit        {} rows in {:.2} s ({}{rank})\n",
            one_line(&data.target_name, 60),
            self.recipe(options),
            self.rows,
            self.seconds,
            report.method,
        );
        let centres = || self.model.centres().len();
        if let Some(gap) = report.duality_gap {
            text += &format!("centres    {}, with a duality gap of {gap:.0e}\n", centres());
        } else if report.approximate {
            text += &format!("centres    {}, so the fit is approximate\n", centres());
        } else if report.local_minimum {
            text += &format!("centres    {}, at a local minimum\n", centres());
        }
        if let Some(tuning) = &report.tuning {
            let error = rounded(tuning.curve[tuning.chosen].error);
            let about = if tuning.exact { "" } else { "about " };
            let count = tuning.curve.len();
            text += &format!(
                "tuning     validation RMSE {about}{error}{unit}, among {count} candidates\n"
            );
            text += &format!("chosen     {} --lambda {:e}\n", self.kernel, report.lambda);
        }
        match self.score {
            Some(Score { rows, measure: Measure::Correct(count) }) => {
                text += &format!("test       {count} of {rows} held-out rows are right\n");
            }
            Some(Score { rows, measure: Measure::Error { rmse, coverage } }) => {
                text += &format!("test RMSE  {}{unit} on {rows} held-out rows\n", rounded(rmse));
                if let Some(percent) = coverage.map(|share| 100.0 * share) {
                    text += &format!("coverage   {percent:.1}% lie in their 90% intervals\n");
                }
            }
            None => {}
        }
        text
    }
}
