//! Times the crate on the jobs of `benches/peers`, printing a line of JSON for each workload.
//!
//! `cargo bench --bench jobs -- JOB [OPTIONS]` runs one job, and `cargo bench` a short set.
//! `benches/peers/README.md` defines the jobs and their accuracy figures.

mod case;
mod cli;
mod data;
mod expansions;
mod fits;
mod harmonics;
mod lasso;
mod matrices;
mod quadrature;
mod reference;
mod sampling;
mod scattered;
mod tuning;

use std::process::ExitCode;

use case::Case;
use cli::Size::{self, Count, Real};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A piece of work to time.
struct Job {
    name: &'static str,
    about: &'static str,
    /// The size options with their defaults. A job without `d` runs on S².
    sizes: &'static [(&'static str, Size)],
    run: fn(&mut Case) -> Result<()>,
}

const JOBS: &[Job] = &[
    Job {
        name: "gram",
        about: "The full matrix of the three-layer kernel",
        sizes: &[("n", Count(2000)), ("d", Count(3))],
        run: matrices::gram,
    },
    Job {
        name: "closure",
        about: "Building a kernel and its matrix, from a closure and built in",
        sizes: &[("n", Count(2000)), ("d", Count(3))],
        run: matrices::closure,
    },
    Job {
        name: "matvec",
        about: "The product K v without storing K",
        sizes: &[("n", Count(50_000)), ("d", Count(3))],
        run: matrices::matvec,
    },
    Job {
        name: "needlet_gram",
        about: "The full matrix of the needlet kernel on S^2",
        sizes: &[("n", Count(4000)), ("order", Count(16))],
        run: matrices::needlet_gram,
    },
    Job {
        name: "harmonics",
        about: "All spherical harmonics up to a degree on S^2",
        sizes: &[("n", Count(10_000)), ("degree", Count(63))],
        run: harmonics::harmonics,
    },
    Job {
        name: "quadrature",
        about: "A Gauss-Gegenbauer rule",
        sizes: &[("n", Count(1000)), ("d", Count(3))],
        run: quadrature::quadrature,
    },
    Job {
        name: "ridge",
        about: "A fit with the three-layer kernel, and as many predictions",
        sizes: &[("n", Count(2000)), ("d", Count(3)), ("lam", Real(0.0))],
        run: fits::ridge,
    },
    Job {
        name: "needlet_fit",
        about: "Needlet ridge on S^2 over the polynomials of an odd degree",
        sizes: &[("n", Count(10_000)), ("degree", Count(31)), ("lam", Real(0.0))],
        run: fits::needlet_fit,
    },
    Job {
        name: "finite",
        about: "A minimum-norm fit with a three-layer network of finite width, and 1,000 predictions",
        sizes: &[("n", Count(200)), ("d", Count(3)), ("width", Count(200))],
        run: fits::finite,
    },
    Job {
        name: "transform",
        about: "Harmonic synthesis at scattered points and its adjoint, each with its plan",
        sizes: &[("n", Count(10_000)), ("degree", Count(31))],
        run: scattered::transform,
    },
    Job {
        name: "loocv",
        about: "A ridge fit, with the best of 50 penalties by leave-one-out",
        sizes: &[("n", Count(4000)), ("d", Count(3))],
        run: tuning::loocv,
    },
    Job {
        name: "lasso",
        about: "A needlet fit on S^2 under the penalties of exponent 1 and 1/2",
        sizes: &[
            ("n", Count(2000)),
            ("order", Count(8)),
            ("ratio", Real(0.01)),
            ("tol", Real(1e-6)),
        ],
        run: lasso::lasso,
    },
    Job {
        name: "sample",
        about: "Uniform and von Mises-Fisher points",
        sizes: &[("n", Count(1_000_000)), ("d", Count(3))],
        run: sampling::sample,
    },
    Job {
        name: "taylor",
        about: "The Taylor coefficients of the three-layer kernel",
        sizes: &[("order", Count(10_000)), ("bias", Real(0.0))],
        run: expansions::taylor,
    },
    Job {
        name: "spectrum",
        about: "The eigenvalues of the three-layer kernel",
        sizes: &[("degree", Count(1000)), ("d", Count(3)), ("bias", Real(0.0))],
        run: expansions::spectrum,
    },
];

/// What runs when no job is named.
const SHORT_SET: &[&str] = &[
    "gram",
    "closure",
    "matvec --n 10000",
    "needlet_gram",
    "quadrature",
    "ridge --n 200",
    "taylor",
    "spectrum",
    "sample",
];

fn run(arguments: Vec<String>) -> Result<()> {
    if arguments.is_empty() {
        let words = |line: &str| line.split(' ').map(String::from).collect();
        return SHORT_SET.iter().try_for_each(|line| run(words(line)));
    }
    let mut case = cli::parse(arguments)?;
    (case.job.run)(&mut case)
}

fn main() -> ExitCode {
    // `cargo bench` passes this flag and `cargo test` does not.
    let (flags, arguments): (Vec<_>, _) = std::env::args().skip(1).partition(|a| a == "--bench");
    if flags.is_empty() {
        eprintln!("Nothing is timed without --bench; run `cargo bench --bench jobs`.");
        return ExitCode::SUCCESS;
    }
    match run(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
