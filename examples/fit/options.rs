//! The command line of `fit`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use spherical_kernels::Method;

use crate::common::Result;
use crate::common::columns::Roles;
use crate::common::kernel::{Family, KernelOptions, option_name};
use crate::common::map;
use crate::common::output::Output;
use crate::common::predictions::QueryOptions;
use crate::common::table::missing::Missing;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Solver {
    /// Penalised least squares, with an intercept
    Ridge,
    /// The interpolant of least norm, without an intercept
    MinNorm,
    /// Least squares with a penalty on the sum of |coefficient|, which keeps few centres
    Lasso,
    /// The same with |coefficient|^q
    Bridge,
}

impl Solver {
    /// Whether the penalty is on the coefficients.
    pub fn is_sparse(self) -> bool {
        matches!(self, Self::Lasso | Self::Bridge)
    }
}

const METHODS: [(&str, Method); 6] = [
    ("auto", Method::Auto),
    ("dense", Method::Dense),
    ("iterative", Method::Iterative),
    ("split", Method::Split),
    ("low-rank", Method::LowRank),
    ("harmonic", Method::Harmonic),
];

fn method_parser() -> impl TypedValueParser<Value = Method> {
    let named = |name: String| METHODS.iter().find(|pair| pair.0 == name).map(|pair| pair.1);
    PossibleValuesParser::new(METHODS.map(|pair| pair.0))
        .map(move |name| named(name).unwrap_or_default())
}

/// A number and a decimal unit, in bytes.
fn size(text: &str) -> Result<u64> {
    let lower = text.to_lowercase();
    let number = lower.trim_end_matches(char::is_alphabetic);
    let unit = &lower[number.len()..];
    let power =
        ["b", "kb", "mb", "gb", "tb"].iter().position(|name| *name == unit || name[..1] == *unit);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number @ 0.0..), Some(power)) => Ok((number * 1e3_f64.powi(power as i32)) as u64),
        _ => Err("give a number and one of B, kB, MB, GB and TB, as in 500MB".into()),
    }
}

/// Fits a kernel model to a table of points on a sphere, and tunes its penalty.
///
/// Columns lat and lon (degrees) give the position. Without them every column but the target does,
/// scaled to unit length. With no file, fits the built-in EGM96 geoid sample with --holdout and
/// draws geoid.png.
#[derive(Parser)]
#[command(name = "fit", version)]
pub struct Options {
    /// The data: a table with a header row, or a .npy array
    #[arg(value_name = "DATA.csv")]
    pub data: Option<PathBuf>,
    /// Score on every fifth row and fit the others
    #[arg(long)]
    pub holdout: bool,
    #[command(flatten)]
    pub roles: Roles,
    /// The names of the columns, if the data is a .npy array [default: 0,1,2,...]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', requires = "data")]
    pub columns: Vec<String>,
    #[command(flatten)]
    pub missing: Missing,
    /// The estimator
    #[arg(long, default_value = "ridge", help_heading = "Solver")]
    pub solver: Solver,
    /// The penalty [default: tuned]
    #[arg(long, value_name = "X", allow_hyphen_values = true, help_heading = "Solver")]
    pub lambda: Option<f64>,
    /// Tune by K random folds [default for ridge: leave one out]
    #[arg(long, value_name = "K", conflicts_with_all = ["blocks", "groups"], help_heading = "Solver")]
    pub folds: Option<usize>,
    /// Tune by K regions, for data that comes in clusters or along tracks
    #[arg(long, value_name = "K", conflicts_with = "groups", help_heading = "Solver")]
    pub blocks: Option<usize>,
    /// The exponent of the bridge's penalty, in (0, 2]
    #[arg(long, value_name = "Q", allow_hyphen_values = true, help_heading = "Solver")]
    pub q: Option<f64>,
    /// Fit without an intercept, as in the needlet paper
    #[arg(long, help_heading = "Solver")]
    pub no_intercept: bool,
    /// How ridge or min-norm is solved [default: auto, the fastest]
    #[arg(long, value_parser = method_parser(), help_heading = "Solver")]
    pub method: Option<Method>,
    /// Approximate ridge or min-norm on this many centres, drawn from the sites with seed 0
    #[arg(long, value_name = "COUNT", conflicts_with = "method", help_heading = "Solver")]
    pub centres: Option<usize>,
    /// The most memory for the fit's matrices, as in 500MB or 2GB [default: what is available]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Solver")]
    pub memory: Option<u64>,
    /// Predict at the points in this table
    #[arg(long, value_name = "POINTS.csv", requires = "out", help_heading = "Output")]
    pub at: Option<PathBuf>,
    /// Write those points here, with a prediction column
    #[arg(long, value_name = "FILE.csv", requires = "at", help_heading = "Output")]
    pub out: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Output")]
    pub query: QueryOptions,
    /// Save the model, for predict
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    pub save: Option<PathBuf>,
    /// Draw the predictions over the globe, 2,000 by 1,000 (needs lat and lon)
    #[arg(long, value_name = "FILE.png", conflicts_with = "classify", help_heading = "Output")]
    pub map: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    #[command(flatten)]
    pub kernel: KernelOptions,
}

impl Options {
    /// The command line, with the settings of the built-in demonstration if it names no file.
    pub fn read() -> Result<Self> {
        let mut options = Self::parse();
        options.kernel.check()?;
        if options.solver == Solver::MinNorm {
            if options.lambda.is_some() {
                return Err("--solver min-norm does not take --lambda: it has no penalty".into());
            }
            if options.no_intercept {
                return Err("--solver min-norm does not take --no-intercept: it has none".into());
            }
        }
        let solver = option_name(&options.solver);
        match (options.solver == Solver::Bridge, options.q) {
            (true, None) => return Err("--solver bridge needs --q".into()),
            (false, Some(_)) => return Err(format!("--solver {solver} does not take --q").into()),
            _ => {}
        }
        if options.query.deviations {
            if options.solver.is_sparse() || options.centres.is_some() || options.roles.classify {
                return Err("--deviations needs exact ridge or min-norm, without --classify".into());
            }
            if options.at.is_none() && !options.holdout && options.data.is_some() {
                return Err("--deviations needs --at or --holdout".into());
            }
        }
        if options.solver.is_sparse() && (options.method.is_some() || options.centres.is_some()) {
            return Err(format!("--solver {solver} does not take --method or --centres").into());
        }
        options.check_tuning()?;
        if options.data.is_none() {
            options.holdout = true;
            options.map.get_or_insert("geoid.png".into());
        }
        Ok(options)
    }

    /// Whether lambda or the kernel is left to validation.
    pub fn tunes(&self) -> bool {
        (self.lambda.is_none() && self.solver != Solver::MinNorm) || self.kernel.is_open()
    }

    fn check_tuning(&self) -> Result<()> {
        let validates = self.folds.or(self.blocks).is_some() || self.roles.groups.is_some();
        let problem = if validates && !self.tunes() {
            "--folds, --blocks and --groups are for tuning, but all is already fixed"
        } else if self.kernel.is_open()
            && (self.solver != Solver::Ridge || self.lambda == Some(0.0))
        {
            match self.kernel.family {
                Family::Auto => "--kernel auto needs ridge with a penalty",
                _ => "this kernel needs --range, which only ridge with a penalty can tune",
            }
        } else {
            return Ok(());
        };
        Err(problem.into())
    }

    /// The files of `--out`, `--save` and `--map`, checked.
    pub fn outputs(&self) -> Result<[Option<Output>; 3]> {
        let inputs: Vec<&Path> = self.data.iter().chain(&self.at).map(PathBuf::as_path).collect();
        let mut outputs = [None, None, None];
        let options = [("--out", &self.out), ("--save", &self.save), ("--map", &self.map)];
        for (index, (option, path)) in options.iter().enumerate() {
            let Some(path) = path else { continue };
            let check = if *option == "--map" { map::output } else { Output::new };
            let output = check(path, &inputs)?;
            let collides =
                |old: &Option<Output>| old.as_ref().is_some_and(|old| old.collides_with(&output));
            if let Some(other) = outputs.iter().position(collides) {
                let (other, name) = (options[other].0, path.display());
                return Err(format!("{other} and {option} both name {name}").into());
            }
            outputs[index] = Some(output);
        }
        Ok(outputs)
    }
}
