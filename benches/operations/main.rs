//! Times every public operation, and sets it beside its arithmetic or memory limit.
//!
//! `cargo bench --bench operations -- FILTER` runs criterion, and `-- --rank FILTER` prints a
//! table of the gaps. `docs/operations.md` has the method.

mod analysis;
mod data;
mod fits;
mod growth;
mod harmonics;
mod kernels;
mod limit;
mod models;
mod points;
mod programs;
mod suite;

use suite::{Result, Suite};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|a| a != "--bench").collect();
    let mut suite = Suite::default();
    points::add(&mut suite);
    kernels::add(&mut suite);
    analysis::add(&mut suite);
    harmonics::add(&mut suite);
    fits::add(&mut suite);
    models::add(&mut suite);
    programs::add(&mut suite);
    // These take minutes, so they run only when named.
    if arguments.iter().any(|argument| argument.contains("growth")) {
        growth::add(&mut suite);
    }
    if arguments.iter().any(|argument| argument == "--rank") {
        suite.rank(arguments.iter().find(|argument| *argument != "--rank").map_or("", |a| a))
    } else {
        suite.measure()
    }
}
