//! Chooses the degree of a split from the density of the points, or declines.
//!
//! Times are nanoseconds on two cores with AVX2. Only their ratios matter, and the thread count
//! plays no part.

use std::f64::consts::PI;

use super::cloud::Cell;
use super::cut::{Cut, Cutter, LEAST_DEGREE};
use super::near::{Near, PAIR_NANOSECONDS, USE_NANOSECONDS};
use super::{SHARE, Split};
use crate::error::{Error, Result};
use crate::gram::{Prepared, Tiles};
use crate::harmonics::ScatteredTransform;
use crate::linalg::scattered;
use crate::neighbours::{LEAF, Tree};
use crate::sphere::{Points, Sphere};

/// The least tolerance that a split can meet. Looser ones than the last gain nothing.
const TIGHTEST: f64 = 1e-13;
const LOOSEST: f64 = 1e-4;

/// Fewer entries than this are not worth a thought.
const FEW: f64 = 1e5;

/// The time of an entry in a tile, over the kernel's own estimate.
const TILES: f64 = 1.6;

/// The time to cut a kernel, and for each point to be sorted and planned for.
const CUT: f64 = 3e6;
const SORT: f64 = 200.0;

/// The time of each point in a transform.
const POINT: f64 = 40.0;

/// A kernel that needs no caps is taken at a degree whose transforms take up to this time a point.
const WHOLE: f64 = 400.0;

/// However crowded a cap is, proxies keep the pairs of a row near this number.
const CROWD: f64 = 12_000.0;

/// However sparse the points, transforms and pairs take the time of about this many pairs a row.
const SPARSE: f64 = 300.0;

/// The most leaves whose neighbours are counted.
const SAMPLE: usize = 64;

/// Degrees are tried in these steps, up to the last.
const STEP: f64 = 1.15;
const MOST_DEGREE: f64 = 8192.0;

/// The bytes of a transform for each harmonic, and those that it may take for each point and in any
/// case.
const HARMONIC_BYTES: f64 = 200.0;
const POINT_BYTES: f64 = 1000.0;
const MODEST_BYTES: f64 = 64e6;

/// The work that a split is wanted for.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    /// The error allowed in an entry, relative to the kernel's peak.
    pub tolerance: f64,
    /// The vectors in a product.
    pub outputs: usize,
    pub products: f64,
    /// The time of a product by other means.
    pub rival: f64,
    /// The bytes that it may take beyond those in proportion to the points.
    pub budget: Option<u64>,
}

impl<'a> Split<'a> {
    /// The split for one product with `outputs` vectors, if it beats the tiles.
    pub fn if_faster(
        kernel: &'a dyn Tiles,
        rows: &Prepared,
        columns: &Prepared,
        tolerance: f64,
        outputs: usize,
    ) -> Result<Option<Self>> {
        let entries = rows.points().len() as f64 * columns.points().len() as f64;
        if entries < FEW || tolerance < TIGHTEST || outputs == 0 || kernel.zonal().is_none() {
            return Ok(None);
        }
        let entry = TILES * kernel.block(rows, columns)?.nanoseconds();
        let share = if std::ptr::eq(rows, columns) { 0.5 } else { 1.0 };
        let rival = entries * (share * entry + USE_NANOSECONDS * outputs as f64);
        Self::plan(
            kernel,
            rows,
            columns,
            Demand { tolerance, outputs, products: 1.0, rival, budget: None },
        )
    }

    /// Gives `None` unless the kernel is zonal on S² or the circle and smooth between the caps, and the split is
    /// faster than its rival.
    pub fn plan(
        kernel: &'a dyn Tiles,
        rows: &Prepared,
        columns: &Prepared,
        demand: Demand,
    ) -> Result<Option<Self>> {
        match Self::attempt(kernel, rows, columns, demand) {
            // The tiles need less.
            Err(Error::OutOfMemory { .. }) => Ok(None),
            result => result,
        }
    }

    fn attempt(
        kernel: &'a dyn Tiles,
        rows: &Prepared,
        columns: &Prepared,
        demand: Demand,
    ) -> Result<Option<Self>> {
        let (same, rows, columns) = (std::ptr::eq(rows, columns), rows.points(), columns.points());
        let (job, sphere) = (Job { rows, columns, same, demand }, columns.sphere());
        let applies = [rows, columns].iter().all(|x| x.sphere() == sphere && !x.is_empty())
            && sphere.ambient_dim() <= 3
            && job.pays(CUT + SORT * job.points(), job.transforms(LEAST_DEGREE));
        let Some(function) = kernel.zonal().filter(|_| applies) else { return Ok(None) };
        let (rows, columns) = (&on_globe(rows)?, &on_globe(columns)?);
        let job = Job { rows, columns, ..job };
        if let Some(degree) = kernel.facts().degree.filter(|_| sphere == Sphere::S2) {
            let most = demand.budget.map_or(MOST_DEGREE, |bytes| job.most_degree(bytes as f64));
            if degree as f64 > most || !job.pays(0.0, job.transforms(degree)) {
                return Ok(None);
            }
            let Some(spectrum) = kernel.zonal_spectrum(Sphere::S2, degree) else { return Ok(None) };
            let factors = spectrum?.eigenvalues().iter().map(|mu| 4.0 * PI * mu).collect();
            return job.split(factors, None);
        }
        let cutter = Cutter { function, tolerance: SHARE * demand.tolerance.min(LOOSEST) };
        let cheap = |&degree: &usize| transform(0, degree) <= WHOLE * job.rows.len() as f64 / 2.0;
        match cutter.whole(job.degrees().take_while(cheap).last().unwrap_or(LEAST_DEGREE)) {
            Some(cut) => job.split(cut.factors, None),
            None => job.with_caps(&cutter),
        }
    }
}

/// Points of S² as they are, and those of the circle on its equator.
fn on_globe(points: &Points) -> Result<Points> {
    if points.sphere() == Sphere::S2 {
        return Ok(points.clone());
    }
    Points::filled(Sphere::S2, points.len(), |values| {
        let pairs = values.chunks_mut(3).zip(points.as_slice().chunks(2));
        pairs.for_each(|(to, from)| to[..2].copy_from_slice(from));
        Ok(())
    })
}

/// The time of one transform.
fn transform(points: usize, degree: usize) -> f64 {
    let orders = degree as f64 + 1.0;
    5e4 + POINT * points as f64 + orders * orders * (50.0 + 0.025 * orders)
}

struct Job<'p> {
    rows: &'p Points,
    columns: &'p Points,
    same: bool,
    demand: Demand,
}

impl Job<'_> {
    fn points(&self) -> f64 {
        (self.rows.len() + if self.same { 0 } else { self.columns.len() }) as f64
    }

    fn pays(&self, setup: f64, product: f64) -> bool {
        setup / self.demand.products + product < self.demand.rival
    }

    /// The time of the polynomial's share of a product.
    fn transforms(&self, degree: usize) -> f64 {
        let both = transform(self.rows.len(), degree) + transform(self.columns.len(), degree);
        self.demand.outputs as f64 * both
    }

    /// The highest degree whose transforms fit in `bytes` and the points' own share.
    fn most_degree(&self, bytes: f64) -> f64 {
        ((bytes + POINT_BYTES * self.points()) / HARMONIC_BYTES).sqrt().min(MOST_DEGREE)
    }

    /// The degrees to cut at, whose memory is in proportion to the points.
    fn degrees(&self) -> impl Iterator<Item = usize> {
        let budget =
            self.demand.budget.map_or(MODEST_BYTES, |bytes| MODEST_BYTES.min(bytes as f64));
        let most = self.most_degree(budget).max(LEAST_DEGREE as f64);
        let ladder = std::iter::successors(Some(LEAST_DEGREE as f64), |degree| Some(degree * STEP));
        ladder.take_while(move |&degree| degree <= most).map(|degree| degree as usize)
    }

    fn with_caps<'a>(&self, cutter: &Cutter<'a>) -> Result<Option<Split<'a>>> {
        let least = SPARSE * PAIR_NANOSECONDS * self.rows.len() as f64;
        if !self.pays(CUT + SORT * self.points(), self.transforms(LEAST_DEGREE) + least) {
            return Ok(None);
        }
        let rows = Tree::new(self.rows)?;
        let columns = (!self.same).then(|| Tree::new(self.columns)).transpose()?;
        // A cusp's own size, about the inverse of the degree, counts towards the accuracy.
        let near = |degree: usize| {
            let radius = (-(cutter.tolerance * degree as f64).ln() - 1.0).max(2.0) / degree as f64;
            let caps = [(1.0, radius), (-1.0, 0.4 * radius)];
            let pair = PAIR_NANOSECONDS + USE_NANOSECONDS * self.demand.outputs as f64;
            pair * pairs(&rows, columns.as_ref().unwrap_or(&rows), &caps)
        };
        // Small caps are the quickest to count, so the search starts from them.
        let (mut best, degrees) = ((self.demand.rival, None), Vec::from_iter(self.degrees()));
        for &degree in degrees.iter().rev() {
            if self.transforms(degree) < best.0 {
                let near = near(degree);
                if near > best.0 {
                    break;
                } else if near + self.transforms(degree) < best.0 {
                    best = (near + self.transforms(degree), Some(degree));
                }
            }
        }
        // A kernel with detail of its own between the caps needs a higher degree.
        let higher = self.degrees().filter(|&degree| best.1.is_some_and(|best| degree >= best));
        let mut hopeful =
            higher.step_by(4).take_while(|&degree| self.pays(0.0, self.transforms(degree)));
        let Some(Cut { factors, caps }) = hopeful.find_map(|degree| cutter.at(degree)) else {
            return Ok(None);
        };
        Near::new(caps, rows, columns).map_or(Ok(None), |near| self.split(factors, Some(near)))
    }

    fn split<'a>(&self, factors: Vec<f64>, near: Option<Near<'a>>) -> Result<Option<Split<'a>>> {
        let (degree, Demand { tolerance, outputs, .. }) = (factors.len() - 1, self.demand);
        let nanoseconds =
            self.transforms(degree) + near.as_ref().map_or(0.0, |near| near.nanoseconds(outputs));
        if !self.pays(0.0, nanoseconds) {
            return Ok(None);
        }
        let plan = |points| ScatteredTransform::new(points, degree, SHARE * tolerance.min(LOOSEST));
        let rows = plan(self.rows)?;
        let columns = if self.same { rows.clone() } else { plan(self.columns)? };
        let shape = [self.rows.len(), self.columns.len()];
        Ok(Some(Split { factors, rows, columns, near, shape, nanoseconds }))
    }
}

/// Roughly the pairs that caps of these signs and radii make the rows look at.
fn pairs(rows: &Tree, columns: &Tree, caps: &[(f64, f64)]) -> f64 {
    let leaves = rows.order().len().div_ceil(1 << LEAF);
    let count = (leaves / 32).clamp(SAMPLE / 8, SAMPLE).min(leaves);
    let of_leaf = |i: usize| {
        let index = ((i as f64 + scattered(i).abs()) * leaves as f64) as usize / count;
        let (centre, own) = Cell { height: LEAF, index: index.min(leaves - 1) }.ball(rows);
        let near = |&(sign, radius): &(f64, f64)| {
            Cell::root(columns).count_near(columns, centre.map(|x| sign * x), radius + own)
        };
        caps.iter().map(|cap| near(cap).min(CROWD)).sum::<f64>()
    };
    (0..count).map(of_leaf).sum::<f64>() / count as f64 * rows.order().len() as f64
}
