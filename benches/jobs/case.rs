//! One run of a job: its sizes, its data and its stopwatch.

use std::hint::black_box;
use std::io::Write;
use std::time::Instant;

use ndarray::Array1;
use serde_json::{Map, Value, json};
use spherical_kernels::prelude::*;

use crate::data::{Inputs, normal, target, uniform};
use crate::{Job, Result};

/// Named accuracy figures.
pub type Figures = Vec<(&'static str, f64)>;

/// A job with the options that it was given.
pub struct Case {
    pub job: &'static Job,
    pub sizes: Map<String, Value>,
    pub inputs: Inputs,
    pub budget: f64,
}

impl Case {
    /// The value of one of the job's `Count` options.
    pub fn count(&self, name: &str) -> usize {
        self.sizes[name].as_u64().expect("the job lists this count") as usize
    }

    /// The value of one of the job's `Real` options.
    pub fn real(&self, name: &str) -> f64 {
        self.sizes[name].as_f64().expect("the job lists this number")
    }

    pub fn sphere(&self) -> Result<Sphere> {
        Ok(Sphere::in_ambient(self.dimension())?)
    }

    fn dimension(&self) -> usize {
        if self.sizes.contains_key("d") { self.count("d") } else { 3 }
    }

    /// The points `x`. Those of `--data` set the sizes `n` and `d`.
    pub fn points(&mut self) -> Result<Points> {
        let x = self.inputs.array("x", |rng| uniform(rng, self.count("n"), self.dimension()))?;
        self.sizes["n"] = x.nrows().into();
        match self.sizes.get_mut("d") {
            Some(d) => *d = x.ncols().into(),
            None if x.ncols() == 3 => {}
            None => return Err(format!("{} needs points in R^3", self.job.name).into()),
        }
        Ok(Points::new(&x)?)
    }

    /// The points `x` with their targets `y`.
    pub fn train(&mut self) -> Result<(Points, Array1<f64>)> {
        self.noisy_train(0.0)
    }

    /// The same, with normal noise of the standard deviation `noise` in generated targets.
    pub fn noisy_train(&mut self, noise: f64) -> Result<(Points, Array1<f64>)> {
        let x = self.points()?;
        let y = self
            .inputs
            .values("y", x.len(), |rng| target(x.view()) + normal(rng, x.len()) * noise)?;
        Ok((x, y))
    }

    /// The points `x_test`, `count` of them unless they are loaded, with their targets `y_test`.
    pub fn test(&self, count: usize) -> Result<(Points, Array1<f64>)> {
        let x = self.inputs.array("x_test", |rng| uniform(rng, count, self.dimension()))?;
        let x = Points::new(&x)?;
        let y = self.inputs.values("y_test", x.view().nrows(), |_| target(x.view()))?;
        Ok((x, y))
    }

    /// Times `run`, checks its last result and prints the line of JSON.
    ///
    /// The time is the median over the budget: of at least three runs, or of one if it takes over
    /// three budgets. `case` tells the workloads of one job apart.
    pub fn time<T>(
        &self,
        case: Option<&str>,
        mut run: impl FnMut() -> spherical_kernels::Result<T>,
        check: impl FnOnce(&T) -> Figures,
    ) -> Result<()> {
        let (mut times, mut total) = (Vec::new(), 0.0);
        let result = loop {
            let start = Instant::now();
            let result = black_box(run()?);
            let seconds = start.elapsed().as_secs_f64();
            times.push(seconds);
            total += seconds;
            if times[0] >= 3.0 * self.budget || (times.len() >= 3 && total >= self.budget) {
                break result;
            }
        };
        let mut line =
            json!({"job": self.job.name, "size": self.sizes, "peer": "spherical-kernels"});
        if let Some(case) = case {
            line["case"] = case.into();
        }
        line["runs"] = times.len().into();
        line["seconds"] = median(times).into();
        for (name, value) in check(&result) {
            // JSON has no NaN.
            line[name] = if value.is_finite() { value.into() } else { value.to_string().into() };
        }
        Ok(writeln!(std::io::stdout(), "{line}")?)
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
