//! Preconditioned conjugate gradients for a symmetric positive definite operator.

use ndarray::{Array1, Array2, ArrayView1};

use crate::error::{Error, Result};

/// A residual that has not halved in this many steps is examined for a stall.
const PATIENCE: usize = 500;

/// A linear map, applied to each row.
pub(crate) type Operator<'a> = &'a dyn Fn(&Array2<f64>) -> Result<Array2<f64>>;

/// A system `A x = b` and the means to solve it.
pub(crate) struct ConjugateGradients<'a> {
    /// The name of the job in [`Error::NotConverged`].
    pub what: &'static str,
    pub operator: Operator<'a>,
    /// A symmetric positive definite approximation to `A⁻¹`.
    pub preconditioner: Operator<'a>,
    pub most_steps: usize,
}

/// What a solve can use beyond its system.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aids<'a> {
    /// A cheaper operator to search with, and the typical length of its error on a unit vector.
    /// The true operator then only gives residuals.
    pub rough: Option<(Operator<'a>, f64)>,
    /// The same length for the true operator. A residual that this explains, and that has stopped
    /// falling, counts as converged.
    pub rounding: f64,
}

/// The state of a solve: one recurrence for each right-hand side.
pub(crate) struct Progress {
    /// The passes of the operator so far.
    pub steps: usize,
    sides: Vec<Side>,
}

impl Progress {
    /// `|b − A x| / |b|` for each side: the true value once it has converged.
    pub fn residuals(&self) -> impl Iterator<Item = f64> {
        self.sides.iter().map(|side| side.relative)
    }

    /// Each side's `x`.
    pub fn solutions(&self) -> Array2<f64> {
        stack(self.sides.iter().map(|side| &side.solution))
    }

    /// Each side's `b − A x`.
    pub fn misfits(&self) -> Array2<f64> {
        stack(self.sides.iter().map(|side| &side.residual))
    }

    /// The condition number of the preconditioned operator, from below. It takes some hundred
    /// operations for each step so far.
    pub fn condition(&self) -> f64 {
        self.sides.iter().map(|side| ritz_ratio(&side.lanczos)).fold(1.0, f64::max)
    }
}

impl ConjugateGradients<'_> {
    /// Solves for each row of `sides`, until its true relative residual is within its entry of
    /// `tolerances`. The sides that are still open share each pass of the operator. `observer` sees
    /// every step, and stops the solve by giving an error.
    ///
    /// A stall, a direction of no curvature and the end of the steps are [`Error::NotConverged`].
    pub fn solve(
        &self,
        sides: &Array2<f64>,
        tolerances: &[f64],
        observer: &mut dyn FnMut(&Progress) -> Result<()>,
    ) -> Result<Progress> {
        self.solve_with(Aids::default(), sides, tolerances, observer)
    }

    /// As [`solve`](Self::solve), with `aids`.
    pub fn solve_with(
        &self,
        aids: Aids<'_>,
        sides: &Array2<f64>,
        tolerances: &[f64],
        observer: &mut dyn FnMut(&Progress) -> Result<()>,
    ) -> Result<Progress> {
        let states = sides.outer_iter().zip(tolerances).map(|(b, &wanted)| Side::new(b, wanted));
        let mut progress = Progress { steps: 0, sides: states.collect() };
        loop {
            let mut open: Vec<_> = progress.sides.iter_mut().zip(sides.outer_iter()).collect();
            open.retain(|(side, _)| side.stage != Stage::Done);
            if open.is_empty() {
                return Ok(progress);
            }
            let mut operator = self.operator;
            // Sides wait for each other, to share one pass of the true operator.
            if let Some((rough, _)) = aids.rough
                && open.iter().any(|(side, _)| side.stage == Stage::Searching)
            {
                open.retain(|(side, _)| side.stage == Stage::Searching);
                operator = rough;
            }
            let mut searching: Vec<_> = open.iter_mut().map(|(side, _)| side).collect();
            searching.retain(|side| side.stage == Stage::Searching);
            if !searching.is_empty() {
                let residuals = stack(searching.iter().map(|side| &side.residual));
                let guesses = (self.preconditioner)(&residuals)?;
                searching.into_iter().zip(guesses.outer_iter()).for_each(|(side, z)| side.turn(z));
            }
            let vectors = stack(open.iter().map(|(side, _)| side.next_vector()));
            let images = operator(&vectors)?;
            progress.steps += 1;
            let steps = progress.steps;
            for ((side, b), image) in open.into_iter().zip(images.outer_iter()) {
                let sound = match side.stage {
                    Stage::Searching => side.advance(image, steps, aids),
                    _ => side.verify(&b - &image, aids.rounding),
                };
                if side.stage != Stage::Done && (!sound || steps >= self.most_steps) {
                    let (reached, wanted) = (side.relative, side.tolerance);
                    return Err(Error::NotConverged { what: self.what, steps, reached, wanted });
                }
            }
            observer(&progress)?;
        }
    }
}

fn stack<'a>(rows: impl ExactSizeIterator<Item = &'a Array1<f64>>) -> Array2<f64> {
    let mut rows = rows.peekable();
    let mut all = Array2::zeros((rows.len(), rows.peek().map_or(0, |row| row.len())));
    all.outer_iter_mut().zip(rows).for_each(|(mut place, row)| place.assign(row));
    all
}

fn length(vector: &Array1<f64>) -> f64 {
    vector.dot(vector).sqrt()
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Searching,
    /// The recurrence claims the tolerance, and the next pass checks it.
    Verifying,
    Done,
}

struct Side {
    stage: Stage,
    solution: Array1<f64>,
    residual: Array1<f64>,
    direction: Array1<f64>,
    /// `|b|`.
    size: f64,
    tolerance: f64,
    relative: f64,
    /// `r · M r` at the last turn; infinite at a start, which forgets the old direction.
    energy: f64,
    beta: f64,
    /// `(α, β)` of each step.
    lanczos: Vec<(f64, f64)>,
    /// The residual when it last halved, and the step.
    mark: (f64, usize),
    /// The steps without halving that count as a stall.
    longest_rest: f64,
    /// The last true residual.
    verified: f64,
    /// The solution that had it.
    anchor: Option<Array1<f64>>,
}

impl Side {
    fn new(b: ArrayView1<'_, f64>, tolerance: f64) -> Self {
        let size = b.dot(&b).sqrt();
        let (stage, relative) =
            if size == 0.0 { (Stage::Done, 0.0) } else { (Stage::Searching, 1.0) };
        Self {
            stage,
            solution: Array1::zeros(b.len()),
            residual: b.to_owned(),
            direction: Array1::zeros(b.len()),
            size,
            tolerance,
            relative,
            energy: f64::INFINITY,
            beta: 0.0,
            lanczos: Vec::new(),
            mark: (1.0, 0),
            longest_rest: f64::INFINITY,
            verified: f64::INFINITY,
            anchor: None,
        }
    }

    fn next_vector(&self) -> &Array1<f64> {
        if self.stage == Stage::Searching { &self.direction } else { &self.solution }
    }

    /// Takes the next direction from the preconditioned residual.
    fn turn(&mut self, guess: ArrayView1<'_, f64>) {
        let energy = self.residual.dot(&guess);
        let beta = energy / self.energy;
        self.direction.zip_mut_with(&guess, |p, z| *p = z + beta * *p);
        (self.energy, self.beta) = (energy, beta);
    }

    /// Steps along the direction, given its image. Gives `false` at a breakdown or a stall.
    fn advance(&mut self, image: ArrayView1<'_, f64>, steps: usize, aids: Aids<'_>) -> bool {
        let alpha = self.energy / self.direction.dot(&image);
        if !(self.energy > 0.0 && alpha > 0.0 && alpha.is_finite()) {
            return false;
        }
        self.lanczos.push((alpha, self.beta));
        self.solution.scaled_add(alpha, &self.direction);
        self.residual.scaled_add(-alpha, &image);
        self.measure(Stage::Verifying);
        if let Some((_, blur)) = aids.rough {
            self.allow_for(blur, aids.rounding);
        }
        if self.relative <= 0.5 * self.mark.0 {
            self.mark = (self.relative, steps);
        }
        let idle = steps - self.mark.1;
        if idle == PATIENCE {
            // A sound operator of condition number κ halves the residual in half this many steps.
            // An unsound one inflates the estimate, so it is capped by the steps behind it.
            let root = ritz_ratio(&self.lanczos).sqrt().min(steps as f64);
            self.longest_rest = root * (4.0 * root).ln();
        }
        idle < PATIENCE || idle as f64 <= self.longest_rest
    }

    /// The recurrence is off by the rough operator's error on the way from the last true residual.
    /// It is not followed below that error, and it needs no check where that error is negligible.
    fn allow_for(&mut self, blur: f64, rounding: f64) {
        let whole = length(&self.solution);
        let moved = self.anchor.as_ref().map_or(whole, |anchor| length(&(&self.solution - anchor)));
        let doubt = (blur * moved + rounding * whole) / self.size;
        if self.stage == Stage::Verifying && self.anchor.is_some() && doubt < 0.1 * self.tolerance {
            self.stage = Stage::Done;
        } else if self.relative < blur * moved / self.size {
            self.stage = Stage::Verifying;
        }
    }

    /// Ends, or starts afresh from the true residual. Gives `false` if the last start was in vain.
    fn verify(&mut self, residual: Array1<f64>, rounding: f64) -> bool {
        (self.residual, self.energy) = (residual, f64::INFINITY);
        self.measure(Stage::Done);
        self.anchor = Some(self.solution.clone());
        let falling = self.relative <= 0.5 * std::mem::replace(&mut self.verified, self.relative);
        let floor = rounding * length(&self.solution) / self.size;
        if self.relative <= if falling { 0.25 * floor } else { 8.0 * floor } {
            self.stage = Stage::Done;
        }
        falling
    }

    fn measure(&mut self, if_within: Stage) {
        self.relative = length(&self.residual) / self.size;
        self.stage = if self.relative <= self.tolerance { if_within } else { Stage::Searching };
    }
}

/// The ratio of the extreme eigenvalues of the Lanczos matrix, by bisection on Sturm's count.
fn ritz_ratio(lanczos: &[(f64, f64)]) -> f64 {
    let count_below = |value: f64| {
        let (mut pivot, mut last) = (1.0, 1.0);
        let negative = lanczos.iter().filter(|&&(alpha, beta)| {
            pivot = 1.0 / alpha + beta / last * (1.0 - 1.0 / (last * pivot)) - value;
            pivot = if pivot == 0.0 { -f64::EPSILON * value } else { pivot };
            last = alpha;
            pivot < 0.0
        });
        negative.count()
    };
    let log_eigenvalue = |rank: usize| {
        let halve = |(low, high): (f64, f64), _| {
            let middle = low.midpoint(high);
            if count_below(middle.exp()) >= rank { (low, middle) } else { (middle, high) }
        };
        (0..24).fold((-600.0, 600.0), halve).0
    };
    (log_eigenvalue(lanczos.len()) - log_eigenvalue(lanczos.len().min(1))).exp()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::scattered;

    const N: usize = 60;

    /// Second differences, whose eigenvalues are `4 sin²(k π / (2 N + 2))`.
    fn differences(x: &Array2<f64>) -> Result<Array2<f64>> {
        let at = |row, i: usize| x.get((row, i)).copied().unwrap_or(0.0);
        let entry = |(row, i)| 2.0 * at(row, i) - at(row, i + 1) - at(row, i.wrapping_sub(1));
        Ok(Array2::from_shape_fn(x.dim(), entry))
    }

    fn run(operator: Operator<'_>, wanted: f64, most_steps: usize) -> Result<Progress> {
        let preconditioner = &|r: &Array2<f64>| Ok(r * 3.0);
        let solver = ConjugateGradients { what: "a test", operator, preconditioner, most_steps };
        solver.solve(&differences(&truth())?, &[wanted; 3], &mut |_| Ok(()))
    }

    fn truth() -> Array2<f64> {
        Array2::from_shape_fn((3, N), |(row, i)| row as f64 * scattered(row * N + i))
    }

    #[test]
    fn solves_each_side_and_finds_the_condition_number() {
        let done = run(&differences, 1e-13, 100).unwrap();
        for (found, wanted) in done.solutions().outer_iter().zip(truth().outer_iter()) {
            assert!((&found - &wanted).iter().all(|error| error.abs() < 1e-10));
        }
        assert!(done.residuals().all(|residual| residual <= 1e-13));
        let exact = (std::f64::consts::FRAC_PI_2 / (N + 1) as f64).tan().powi(-2);
        approx::assert_relative_eq!(done.condition(), exact, max_relative = 1e-3);
    }

    #[test]
    fn every_failure_is_an_error() {
        let steps = |outcome| match outcome {
            Err(Error::NotConverged { steps, .. }) => steps,
            _ => panic!("expected no convergence"),
        };
        assert_eq!(steps(run(&differences, 1e-13, 10)), 10);
        assert_eq!(steps(run(&|x| Ok(-x), 1e-13, 100)), 1);
        // A map that is not symmetric leaves the residual wandering.
        let skew = |x: &Array2<f64>| {
            Ok(Array2::from_shape_fn(x.dim(), |(k, i)| x[[k, i]] + 0.9 * x[[k, (i + 1) % N]]))
        };
        assert!(steps(run(&skew, 1e-13, 10_000)) < 10_000);
        // The recurrence reaches this tolerance, but the true residual can't.
        assert!(steps(run(&differences, 1e-25, usize::MAX)) < 2000);
    }

    #[test]
    fn a_rough_operator_saves_true_passes() {
        let passes = std::cell::Cell::new(0);
        let operator = &|x: &Array2<f64>| {
            passes.set(passes.get() + 1);
            differences(x)
        };
        let rough: Operator<'_> = &|x| Ok(differences(x)? + x * 1e-9);
        let preconditioner = &|r: &Array2<f64>| Ok(r.clone());
        let solver =
            ConjugateGradients { what: "a test", operator, preconditioner, most_steps: 500 };
        let (truth, sides) = (truth(), differences(&truth()).unwrap());
        let run = |aids| solver.solve_with(aids, &sides, &[1e-12; 3], &mut |_| Ok(())).unwrap();
        let done = run(Aids { rough: Some((rough, 1e-9)), ..Aids::default() });
        assert_eq!(passes.get(), 1);
        for (found, wanted) in done.solutions().outer_iter().zip(truth.outer_iter()) {
            assert!(length(&(&found - &wanted)) < 1e-8);
        }
    }

    #[test]
    fn the_observer_can_stop_it() {
        let (operator, preconditioner) = (&differences, &|r: &Array2<f64>| Ok(r.clone()));
        let solver = ConjugateGradients { what: "a test", operator, preconditioner, most_steps: N };
        let stop = |steps: usize| Error::IllConditioned { condition: steps as f64 };
        let observer = &mut |at: &Progress| if at.steps < 5 { Ok(()) } else { Err(stop(at.steps)) };
        assert_eq!(solver.solve(&truth(), &[1e-9; 3], observer).err(), Some(stop(5)));
    }
}
