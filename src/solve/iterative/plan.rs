//! Chooses a preconditioner and what to store, from a model of the cost.
//!
//! Times are nanoseconds of one core, on the scale of the kernels' own estimates. Only their ratios
//! matter, and the thread count plays no part.

use super::vecchia::Advice;
use crate::error::Result;
use crate::memory;
use crate::neighbours::{PROBES, intrinsic_dimension};
use crate::product::Stored;
use crate::solve::Preconditioner;
use crate::solve::problem::{FLOP, Problem};

/// The time of a stored entry in a pass, and of its use for each side.
const READ: f64 = 0.15;
const USE: f64 = 0.09;

/// The numbers a site that a preconditioner may take whatever the budget.
const WORK_SPACE: f64 = 400.0;

/// Without a budget, entries that take less time than this are stored only if all fit in
/// [`MODEST`] bytes. Beyond that the gain is small beside the memory that it takes.
const CHEAP: f64 = 2.0;
const MODEST: u64 = 8 << 30;

/// The steps that the last attempt may still need, and that others may as a multiple of their own
/// estimate.
const LAST_STEPS: f64 = 5000.0;
const OVERRUN: f64 = 20.0;

/// A preconditioner and its size.
#[derive(Clone, Copy, Debug)]
pub(in crate::solve) enum Shape {
    Neighbours(usize),
    Rank(usize),
}

/// One way to iterate.
#[derive(Clone, Copy, Debug)]
pub(in crate::solve) struct Plan {
    pub shape: Shape,
    /// The bytes for the stored triangle.
    pub stored: u64,
    /// The steps expected.
    pub steps: f64,
    /// The solve is given up once it looks like needing this many more.
    pub most_steps: f64,
    setup: f64,
    step: f64,
}

impl Plan {
    pub fn nanoseconds(&self) -> f64 {
        self.setup + self.steps * self.step
    }

    /// The same plan, given up when the rest of it would take longer than `rival`.
    pub fn within(self, rival: f64) -> Self {
        Self {
            most_steps: if rival.is_finite() { rival / self.step } else { self.most_steps },
            ..self
        }
    }
}

/// A time that no plan beats, found without looking at the sites.
pub(super) fn least_nanoseconds(problem: &Problem<'_>) -> Result<f64> {
    let (n, entry) = (problem.gram.len() as f64, problem.gram.entry_nanoseconds()?);
    Ok(0.5 * n * n * (2.0 * entry + 8.0 * (READ + USE * sides(problem))) + 2000.0 * n)
}

fn sides(problem: &Problem<'_>) -> f64 {
    let extra = usize::from(problem.intercept) + usize::from(!problem.gram.kernel.facts().definite);
    (problem.targets.nrows() + extra) as f64
}

/// What the choice depends on.
pub(in crate::solve) struct Planner {
    n: f64,
    sides: f64,
    entry: f64,
    dimension: f64,
    advice: Advice,
    /// The bytes for the preconditioner and the triangle together.
    room: u64,
    /// Whether to store as much of the triangle as there is room for.
    stores: bool,
}

impl Planner {
    pub fn new(problem: &Problem<'_>) -> Result<Self> {
        let (gram, entry) = (&problem.gram, problem.gram.entry_nanoseconds()?);
        let whole = Stored::bytes(gram.len());
        let dimension = intrinsic_dimension(gram.sites.points());
        let spare = || memory::spare(4 * u128::from(whole)) / 3 * 2;
        Ok(Self {
            n: gram.len() as f64,
            sides: sides(problem),
            entry,
            dimension,
            advice: Advice::new(gram.len(), dimension),
            room: problem.budget.unwrap_or_else(spare),
            stores: gram.scale() > 1e-290
                && (problem.budget.is_some() || entry > CHEAP || whole <= MODEST),
        })
    }

    /// The fastest plan, then those for a system on which it stalls. They do without the stored
    /// triangle, whose rounding can swamp the least eigenvalues.
    pub fn plans(&self, wanted: Preconditioner) -> Vec<Plan> {
        let best = |stores: bool, sparse: bool| {
            let plans = self.shapes(sparse).map(|shape| self.plan(shape, stores));
            plans.min_by(|a, b| a.nanoseconds().total_cmp(&b.nanoseconds())).expect("a size fits")
        };
        let time = |sparse| best(self.stores, sparse).nanoseconds();
        let sparse = match wanted {
            Preconditioner::Auto => time(true) < time(false),
            forced => forced == Preconditioner::Vecchia,
        };
        let first = best(self.stores, sparse);
        let larger = self.shapes(sparse).filter(|shape| size(*shape) <= 3 * size(first.shape));
        let mut plans = vec![first, self.plan(larger.last().unwrap_or(first.shape), false)];
        if wanted == Preconditioner::Auto {
            plans.push(best(false, !sparse));
        }
        plans.last_mut().into_iter().for_each(|last| last.most_steps = LAST_STEPS);
        plans
    }

    /// The sizes that fit, in rising order.
    fn shapes(&self, sparse: bool) -> impl Iterator<Item = Shape> {
        let sizes = (0..).map(|step| (16.0 * 1.2_f64.powi(step)) as usize);
        let numbers = WORK_SPACE.max(self.room as f64 / (8.0 * self.n));
        let most = if sparse { numbers.min(1024.0) } else { (0.5 * numbers).min(0.25 * self.n) };
        let most = most.clamp(16.0, self.n.max(16.0));
        let shape = if sparse { Shape::Neighbours } else { Shape::Rank };
        sizes.take_while(move |&size| size as f64 <= most).map(shape)
    }

    fn plan(&self, shape: Shape, stores: bool) -> Plan {
        let (n, size, entry) = (self.n, size(shape) as f64, self.entry);
        let squared = self.dimension.max(1.0).powi(2);
        let (build, apply, steps) = match shape {
            Shape::Neighbours(_) => {
                let (groups, order, advice) =
                    (n / PROBES as f64, size + PROBES as f64, self.advice);
                let per_row = 200.0 + order * (0.5 * entry + 0.5 + 0.6 * order * FLOP);
                let steps = advice.iterations as f64 * (advice.neighbours as f64 / size).powf(0.35);
                (groups * order * per_row, 0.3 * n * order, steps)
            }
            Shape::Rank(_) => (
                n * size * (entry + 4.0 + 3.0 * size * FLOP),
                0.3 * n * size,
                (35.0 + 2000.0 / squared) * (0.05 * n / size).powf(0.25),
            ),
        };
        let (entries, whole) = (0.5 * n * n, Stored::bytes(n as usize));
        let left = self.room.saturating_sub((8.0 * n * (size - WORK_SPACE)) as u64);
        let stored = if stores && left >= whole / 8 { left.min(whole) } else { 0 };
        let share = stored as f64 / whole as f64;
        let pass = share * READ + (1.0 - share) * entry + USE * self.sides;
        Plan {
            shape,
            stored,
            steps,
            most_steps: OVERRUN * steps,
            setup: build + entries * (share * (entry + 0.3) + entry + USE * self.sides),
            step: entries * pass + apply * self.sides,
        }
    }
}

fn size(shape: Shape) -> usize {
    let (Shape::Neighbours(size) | Shape::Rank(size)) = shape;
    size
}
