//! Chooses a preconditioner and what to store, from a model of the cost.
//!
//! Times are nanoseconds, fitted on two cores with AVX2. Only their ratios matter, and the thread
//! count plays no part.

use super::nystrom::Forecast;
use super::vecchia::Advice;
use crate::error::Result;
use crate::memory;
use crate::neighbours::{PROBES, intrinsic_dimension};
use crate::product::{Split, Stored};
use crate::solve::problem::{FLOP, PASSES, Problem};
use crate::solve::{Method, Preconditioner};

/// The time of a stored entry in a pass, and of its use for each side.
const READ: f64 = 0.13;
const USE: f64 = 0.1;

/// The numbers a site that a preconditioner may take whatever the budget.
const WORK_SPACE: f64 = 400.0;

/// Without a budget, entries that take less time than this are stored only if all fit in
/// [`MODEST`] bytes. Beyond that the gain is small beside the memory that it takes.
const CHEAP: f64 = 3.0;
const MODEST: u64 = 8 << 30;

/// The steps that the last attempt may still need, and that others may as a multiple of their own
/// estimate.
const LAST_STEPS: f64 = 5000.0;
const OVERRUN: f64 = 20.0;

/// The tiles stand by if they take at most this many times as long as the split.
const FALL_BACK: f64 = 30.0;

/// A kernel of finite rank takes this many times more steps for each site per unit of rank.
const CROWDING: f64 = 600.0;

/// The sizes of a preconditioner's low-rank and sparse parts; 0 leaves a part out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::solve) struct Shape {
    pub rank: usize,
    pub neighbours: usize,
}

/// One way to iterate.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Plan<'a> {
    pub shape: Shape,
    /// The product, unless it goes by tiles.
    pub split: Option<&'a Split<'a>>,
    /// The bytes for the stored triangle.
    pub stored: u64,
    /// The steps expected.
    pub steps: f64,
    /// The solve is given up once it looks like needing this many more.
    pub most_steps: f64,
    setup: f64,
    step: f64,
}

impl Plan<'_> {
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
    Ok(0.5 * n * n * (2.0 * entry + 12.0 * (READ + USE * sides(problem))) + 4000.0 * n)
}

fn sides(problem: &Problem<'_>) -> f64 {
    let extra = usize::from(problem.intercept) + usize::from(!problem.gram.kernel.facts().definite);
    (problem.targets.nrows() + extra) as f64
}

/// What the choice depends on.
pub(in crate::solve) struct Planner<'a> {
    n: f64,
    sides: f64,
    entry: f64,
    depth: f64,
    crowding: f64,
    forecast: Forecast,
    advice: Advice,
    /// The bytes for the preconditioner and the triangle together.
    room: u64,
    /// Whether to store as much of the triangle as there is room for.
    stores: bool,
    split: Option<Split<'a>>,
    /// Whether there is a split, and the tiles may take over if it falls short.
    pub falls_back: bool,
}

impl<'a> Planner<'a> {
    pub fn new(problem: &Problem<'a>, method: Method) -> Result<Self> {
        let (gram, entry) = (&problem.gram, problem.gram.entry_nanoseconds()?);
        let whole = Stored::bytes(gram.len());
        let (n, points) = (gram.len() as f64, gram.sites.points());
        let dimension = intrinsic_dimension(points);
        let spare = || memory::spare(4 * u128::from(whole)) / 3 * 2;
        let stores =
            gram.scale() > 1e-290 && (problem.budget.is_some() || entry > CHEAP || whole <= MODEST);
        let pass = if stores { READ + 2.0 * entry / PASSES } else { entry };
        let tiles = 0.5 * n * n * (pass + USE * sides(problem));
        let split = problem.split(method, sides(problem) as usize, tiles)?;
        Ok(Self {
            falls_back: method != Method::Split
                && split.as_ref().is_some_and(|split| tiles < FALL_BACK * split.nanoseconds),
            stores: stores && split.is_none(),
            split,
            n,
            sides: sides(problem),
            entry,
            depth: points.sphere().ambient_dim() as f64,
            crowding: 1.0
                + gram.kernel.facts().rank.map_or(0.0, |rank| CROWDING * n / (rank as f64).max(n)),
            forecast: Forecast::new(
                points,
                dimension,
                problem.shift / gram.scale().max(f64::MIN_POSITIVE),
            ),
            advice: Advice::new(gram.len(), dimension),
            room: problem.budget.unwrap_or_else(spare),
        })
    }

    /// The fastest plan, then those for a system on which it stalls. They do without the stored
    /// triangle, whose rounding can swamp the least eigenvalues.
    pub fn plans(&self, wanted: Preconditioner) -> Vec<Plan<'_>> {
        let shapes = self.shapes(wanted);
        let split = self.split.as_ref();
        let best = |stores: bool, allowed: &dyn Fn(&Shape) -> bool| {
            let allowed = shapes.iter().filter(|shape| allowed(shape));
            let plans = allowed.map(|&shape| self.plan(shape, stores, split));
            plans.min_by(|a, b| a.nanoseconds().total_cmp(&b.nanoseconds()))
        };
        let first = best(self.stores, &|_| true).expect("the least sizes are always allowed");
        let Shape { rank, neighbours } = first.shape;
        let larger =
            best(false, &|shape| shape.rank >= 2 * rank && shape.neighbours >= 2 * neighbours);
        let mut plans = vec![first, larger.unwrap_or_else(|| self.plan(first.shape, false, split))];
        // Only neighbours cope with near repeats, and only pivots with a smooth kernel.
        if rank == 0 || neighbours == 0 {
            plans.extend(best(false, &|shape| shape.rank > 0 && shape.neighbours > 0));
        }
        if !self.falls_back
            && let Some(last) = plans.last_mut()
        {
            last.most_steps = LAST_STEPS;
        }
        plans
    }

    /// The sizes to choose from: those that fit, or else the least.
    fn shapes(&self, wanted: Preconditioner) -> Vec<Shape> {
        let ranks = (0..).map(|step| 32 * (1.3_f64.powi(step) + f64::from(step)) as usize);
        let ranks = ranks.take_while(|&rank| rank as f64 <= (0.25 * self.n).max(32.0));
        // The advice is for passes over the tiles. Cheaper ones make do with fewer neighbours.
        let least = self.advice.neighbours.min(if self.split.is_some() { 96 } else { usize::MAX });
        let counts = [0, 2, 3, 4, 6].map(|halves| least * halves / 2);
        let all = [0]
            .into_iter()
            .chain(ranks)
            .flat_map(|rank| counts.map(|neighbours| Shape { rank, neighbours }));
        let allowed = all.filter(|shape| match (shape.rank > 0, shape.neighbours > 0) {
            (false, false) => false,
            _ if wanted == Preconditioner::Auto => true,
            (false, true) => wanted == Preconditioner::Vecchia,
            (true, false) => wanted == Preconditioner::Nystrom,
            (true, true) => wanted == Preconditioner::Combined,
        });
        let fits = |shape: Shape| self.bytes(shape) <= self.room;
        allowed.enumerate().filter(|&(i, shape)| i == 0 || fits(shape)).map(|pair| pair.1).collect()
    }

    /// The memory of a preconditioner beyond the work space.
    fn bytes(&self, shape: Shape) -> u64 {
        let sparse =
            self.advice.bytes as f64 * shape.neighbours as f64 / self.advice.neighbours as f64;
        (sparse + 8.0 * self.n * (2.5 * shape.rank as f64 - WORK_SPACE)) as u64
    }

    fn plan<'p>(&self, shape: Shape, stores: bool, split: Option<&'p Split<'p>>) -> Plan<'p> {
        let (n, entry, rank) = (self.n, self.entry, shape.rank as f64);
        let order = if shape.neighbours > 0 { (shape.neighbours + PROBES) as f64 } else { 0.0 };
        // Under a strong ridge, neighbours are too noisy to screen off the rest.
        let noise = (1.0 + (self.forecast.redundancy - 1.0) / 12.0).powf(0.75);
        let steps = self.crowding
            * match shape {
                Shape { rank: 0, neighbours } => {
                    let share = self.advice.neighbours as f64 / neighbours as f64;
                    1.7 * self.advice.iterations as f64 * share.powf(0.6) * noise
                }
                Shape { rank, neighbours: 0 } => self.forecast.steps(rank),
                Shape { rank, neighbours } => {
                    self.forecast.sparse_steps(rank, neighbours) * noise.sqrt()
                }
            };
        // A search for neighbours looks at most of the sites once they fill many dimensions.
        let looks = (n / 3.0).min(20.0 * (self.advice.iterations as f64).powi(2));
        let search = if order > 0.0 { n * looks * (0.5 + FLOP * self.depth) } else { 0.0 };
        let per_row = 100.0 + order * (0.5 * entry + 0.5 + FLOP * (0.4 * order + 1.5 * rank));
        let sparse = search + n / PROBES as f64 * order * per_row;
        let build = sparse + n * rank * (entry + 10.0 + FLOP * (2.5 * rank + 2.0 * order));

        let (entries, whole) = (0.5 * n * n, Stored::bytes(n as usize));
        let left = self.room.saturating_sub(self.bytes(shape));
        let stored = if stores && left >= whole / 8 { left.min(whole) } else { 0 };
        let share = stored as f64 / whole as f64;
        let pass = share * READ + (1.0 - share) * entry + USE * self.sides;
        let (pass, once) = split.map_or(
            (entries * pass, entries * (share * (entry + 0.3) + entry + USE * self.sides)),
            |split| (split.nanoseconds, split.nanoseconds),
        );
        Plan {
            shape,
            split,
            stored,
            steps,
            most_steps: OVERRUN * steps,
            setup: build + once,
            step: 5e4 + pass + n * (20.0 + 0.2 * (rank + order)) * self.sides,
        }
    }
}
