//! Results go to standard output; errors, notes and progress go to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use spherical_kernels::Progress;

use super::Result;

const BAR_LENGTH: u64 = 1000;

/// Prints any error, and gives the program's exit status.
pub fn finish(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    tell("error", error);
    ExitCode::FAILURE
}

/// Tells the user of a choice that was made for them.
pub fn note(message: impl Display) {
    tell("note", message);
}

fn tell(kind: &str, message: impl Display) {
    // If standard error is closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {message}");
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Does `work`, showing `message` and the time spent if standard error is a terminal.
pub fn step<T>(message: impl Into<String>, work: impl FnOnce() -> T) -> T {
    let _shown = show(message.into(), "{spinner} {prefix} ({elapsed})");
    work()
}

/// A callback for an estimator's `progress`. It draws `message` and a bar for each stage if
/// standard error is a terminal, and clears them when it is dropped.
pub fn progress_bar(message: String) -> impl Fn(&Progress) -> ControlFlow<()> + Send + Sync {
    let bar = show(message, "{spinner} {prefix} ({elapsed}) [{bar:16}] {wide_msg}");
    move |at| {
        bar.set_position((at.fraction.unwrap_or(0.0) * BAR_LENGTH as f64) as u64);
        bar.set_message(match at.residual {
            Some(residual) => format!("step {}, residual {residual:.0e}", at.steps),
            None => at.stage.to_string(),
        });
        ControlFlow::Continue(())
    }
}

fn show(message: String, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::new(BAR_LENGTH)
        .with_style(style.progress_chars("=> "))
        .with_prefix(message)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// A user's text on one line of at most `most` characters, with no control characters.
pub fn one_line(text: &str, most: usize) -> String {
    let plain = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    if text.chars().count() > most {
        plain.take(most - 1).chain(['…']).collect()
    } else {
        plain.collect()
    }
}

/// A user's text as a message shows it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text, 40))
}

/// The first dozen `names`, as a message shows them.
pub fn listed(names: &[String]) -> String {
    let more = (names.len() > 12).then(|| "…".to_owned());
    names.iter().take(12).map(|name| quoted(name)).chain(more).collect::<Vec<_>>().join(", ")
}

/// A number to four significant digits, for people to read.
pub fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size @ 1e-3..1e6 => {
            let decimals = (3.0 - size.log10().floor()).max(0.0) as usize;
            format!("{value:.decimals$}")
        }
        _ => format!("{value:.3e}"),
    }
}
