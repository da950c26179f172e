//! The command line, which is that of `peers.py`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Arg, Command, arg, value_parser};
use serde_json::json;

use crate::case::Case;
use crate::data::Inputs;
use crate::{JOBS, Job, Result};

/// The type and default value of a size option.
#[derive(Clone, Copy)]
pub enum Size {
    Count(usize),
    Real(f64),
}

fn non_negative(text: &str) -> std::result::Result<f64, &'static str> {
    let accepted = |value: &f64| value.is_finite() && *value >= 0.0;
    text.parse().ok().filter(accepted).ok_or("expected a finite number, at least 0")
}

fn size_option(&(name, size): &(&'static str, Size)) -> Arg {
    let option = Arg::new(name).long(name);
    match size {
        Size::Count(n) => {
            option.value_parser(value_parser!(NonZeroUsize)).help(format!("[default: {n}]"))
        }
        Size::Real(x) => option.value_parser(non_negative).help(format!("[default: {x}]")),
    }
}

fn subcommand(job: &Job) -> Command {
    let path = || value_parser!(PathBuf);
    Command::new(job.name).about(job.about).args(job.sizes.iter().map(size_option)).args([
        arg!(--data <DIR> "Load the .npy inputs found here").value_parser(path()),
        arg!(--save <DIR> "Write the inputs here as .npy").value_parser(path()),
        arg!(--budget <SECONDS> "Seconds of repeats").value_parser(non_negative).default_value("1"),
        arg!(--seed <SEED> "Seed of the inputs")
            .value_parser(value_parser!(u64))
            .default_value("0"),
        arg!(--only <PEER> "Ignored, so that a command line of peers.py works here").num_args(1..),
    ])
}

/// Reads a job's name and its options. A bad option ends the program with a usage message.
pub fn parse(arguments: Vec<String>) -> Result<Case> {
    let matches = Command::new("jobs")
        .about("Times spherical-kernels on one job")
        .no_binary_name(true)
        .args_override_self(true)
        .allow_external_subcommands(true)
        .subcommands(JOBS.iter().map(subcommand))
        .get_matches_from(arguments);
    let (name, options) = matches.subcommand().ok_or("name a job")?;
    let job = JOBS.iter().find(|job| job.name == name).ok_or_else(|| {
        let names: Vec<_> = JOBS.iter().map(|job| job.name).collect();
        format!("the crate has no job `{name}`; choose from {}", names.join(", "))
    })?;
    let sizes = job.sizes.iter().map(|&(name, default)| {
        let value = match default {
            Size::Count(n) => json!(options.get_one::<NonZeroUsize>(name).map_or(n, |n| n.get())),
            Size::Real(x) => json!(options.get_one::<f64>(name).unwrap_or(&x)),
        };
        (name.to_owned(), value)
    });
    let inputs = Inputs::new(
        options.get_one("data").cloned(),
        options.get_one("save").cloned(),
        *options.get_one("seed").expect("it has a default"),
    )?;
    let budget = *options.get_one("budget").expect("it has a default");
    Ok(Case { job, sizes: sizes.collect(), inputs, budget })
}
