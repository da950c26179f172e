//! Conjugate gradients on the normal equations, preconditioned by their diagonal.

use ndarray::{Array2, Axis};

use super::Found;
use super::system::System;
use crate::error::{Error, Result};
use crate::linalg::{ConjugateGradients, Progress, scattered};

/// The relative residual of a fit.
const TOLERANCE: f64 = 1e-10;

/// The share of a typical component of the probe that may be left unresolved: roughly the chance
/// that one vanishing eigenvalue goes unseen.
const UNSEEN: f64 = 1e-3;

/// Solves in at most `most_steps`, unless the condition number proves to be above `worst`.
pub(super) fn solve(system: &System<'_>, most_steps: usize, worst: f64) -> Result<Found> {
    let (outputs, len) = system.sides.dim();
    let (mut sides, mut tolerances) = (system.sides.clone(), vec![TOLERANCE; outputs]);
    // The data say nothing of a function that vanishes at the sites, so their residual can't
    // reveal one. Where the ridge does not rule it out, an arbitrary side must be solvable too.
    if system.softness() > worst {
        let entry = |(_, i)| if system.inverses[i] > 0.0 { scattered(i) } else { 0.0 };
        sides = ndarray::concatenate![Axis(0), sides, Array2::from_shape_fn((1, len), entry)];
        tolerances.push(UNSEEN / (len as f64).sqrt());
    }
    let checked = |progress: &Progress| match progress.condition() {
        condition if condition > worst => Err(Error::IllConditioned { condition }),
        condition => Ok(condition),
    };
    let solver = ConjugateGradients {
        what: "the harmonic fit",
        operator: &|vectors| system.multiply(vectors),
        preconditioner: &|residuals| Ok(residuals * &system.inverses),
        most_steps,
    };
    let done = solver.solve(&sides, &tolerances, &mut |progress| {
        let residual = progress.residuals().take(outputs).fold(0.0, f64::max);
        system.problem.progress.iterate(progress.steps, residual, TOLERANCE)?;
        let due = progress.steps >= 64 && progress.steps.is_power_of_two();
        if due { checked(progress).map(drop) } else { Ok(()) }
    })?;
    let solutions = done.solutions().slice(ndarray::s![..outputs, ..]).to_owned();
    let residual = done.residuals().take(outputs).fold(0.0, f64::max);
    Ok(Found { solutions, residual, condition: checked(&done)?, iterations: Some(done.steps) })
}
