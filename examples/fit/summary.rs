//! What `fit` prints, for people and for programs.

use serde_json::json;
use spherical_kernels::prelude::*;

use crate::common::columns::{Data, Position};
use crate::common::kernel::option_name;
use crate::common::terminal::{one_line, rounded};
use crate::options::{Options, Solver};

/// The error on the rows that were held out.
pub struct Score {
    pub rows: usize,
    pub rmse: f64,
}

/// A fitted model, and how the fit went.
pub struct Outcome {
    pub model: Model,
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
            "kernel": options.kernel.name(),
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
        if let Some(score) = &self.score {
            object["test_rows"] = score.rows.into();
            object["test_rmse"] = score.rmse.into();
        }
        format!("{object}\n")
    }

    /// The kernel and the solver in a few words.
    pub fn recipe(&self, options: &Options) -> String {
        let (kernel, solver) = (&options.kernel, option_name(&options.solver));
        let solver = options.q.map_or(solver.to_string(), |q| format!("{solver} (q = {q})"));
        match (options.solver, self.model.report().lambda) {
            (Solver::MinNorm, _) => format!("{kernel}, {solver}"),
            (_, 0.0) => format!("{kernel}, {solver} with λ = 0"),
            (_, lambda) => format!("{kernel}, {solver} with λ = {lambda:e}"),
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
        let mut text = format!(
            "data       {source}: {} by {position}\n\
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
        if let Some(Score { rows, rmse }) = self.score {
            text += &format!("test RMSE  {}{unit} on {rows} held-out rows\n", rounded(rmse));
        }
        text
    }
}
