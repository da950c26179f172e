//! Seeded mixes of ordinary and hostile arguments.

use std::cell::RefCell;
use std::f64::consts::PI;
use std::fmt::Debug;

use spherical_kernels::Result;
use spherical_kernels::ndarray::{Array2, Axis, ShapeBuilder};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::{RngExt, rngs::ChaCha8Rng};

use crate::common::rng;

/// Sizes at the ends of `f64`, where squares leave it, and at the ends of documented ranges.
#[rustfmt::skip]
const HOSTILE: [f64; 24] = [
    f64::NAN, f64::INFINITY, 0.0, 5e-324, 1e-310, f64::MIN_POSITIVE, 1e-300, 1e-160, 1e-50, 1e-16,
    1e-6, 1.0 - f64::EPSILON / 2.0, 1.0, 1.0 + f64::EPSILON, 2.0, PI, 1e6, 1e16, 1e50, 1e160, 1e200,
    1e290, 1e300, f64::MAX,
];

/// Counts that no machine has the memory or the time for.
pub const HUGE: [usize; 4] = [usize::MAX >> 12, usize::MAX / 2 + 1, usize::MAX - 1, usize::MAX];

/// The source of one case's arguments, which notes what it gives.
pub struct Draw {
    rng: RefCell<ChaCha8Rng>,
    /// The chance that an argument is hostile.
    hostility: f64,
    notes: RefCell<String>,
    traced: bool,
}

impl Draw {
    pub fn new(seed: u64) -> Self {
        let (hostility, notes) = ([0.1, 0.25, 0.5][seed as usize % 3], RefCell::default());
        let traced = std::env::var_os("HOSTILE_TRACE").is_some();
        let draw = Self { rng: rng(seed).into(), hostility, notes, traced };
        draw.note("seed", &seed);
        draw
    }

    pub fn note(&self, name: &str, value: &dyn Debug) {
        let note = format!("{name} {value:?}; ");
        if self.traced {
            eprintln!("{note}");
        }
        self.notes.borrow_mut().push_str(&note);
    }

    pub fn notes(&self) -> String {
        self.notes.take()
    }

    pub fn rng(&self) -> ChaCha8Rng {
        rng(self.rng.borrow_mut().random())
    }

    pub fn below(&self, end: usize) -> usize {
        self.rng.borrow_mut().random_range(0..end)
    }

    fn fraction(&self) -> f64 {
        self.rng.borrow_mut().random()
    }

    pub fn is_hostile(&self) -> bool {
        self.fraction() < self.hostility
    }

    pub fn pick<T: Copy + Debug>(&self, name: &str, choices: &[T]) -> T {
        let choice = choices[self.below(choices.len())];
        self.note(name, &choice);
        choice
    }

    /// The first thing that `make` does not refuse, which can still be extreme.
    pub fn accepted<T>(&self, make: impl Fn() -> Result<T>) -> T {
        let start = self.notes.borrow().len();
        let attempt = |_| {
            self.notes.borrow_mut().truncate(start);
            make().ok()
        };
        (0..1000).find_map(attempt).expect("ordinary arguments are accepted")
    }

    pub fn hostile(&self) -> f64 {
        let any = 10_f64.powf(630.0 * self.fraction() - 322.0);
        let size = HOSTILE.get(self.below(HOSTILE.len() + 4)).copied().unwrap_or(any);
        if self.below(4) == 0 { -size } else { size }
    }

    /// A hostile number, or one from `low` to `high`: on a logarithmic scale if they are positive.
    pub fn number(&self, name: &str, low: f64, high: f64) -> f64 {
        let number = match self.is_hostile() {
            true => self.hostile(),
            false if low > 0.0 => low * (high / low).powf(self.fraction()),
            false => low + (high - low) * self.fraction(),
        };
        self.note(name, &number);
        number
    }

    /// 0, 1, 2, a huge count, or one up to `most`.
    pub fn count(&self, name: &str, most: usize) -> usize {
        if self.is_hostile() && self.below(2) == 0 {
            return self.pick(name, &HUGE);
        }
        self.length(name, most)
    }

    /// 0, 1, 2, or a count up to `most`.
    pub fn length(&self, name: &str, most: usize) -> usize {
        let length = if self.is_hostile() { self.below(3) } else { 1 + self.below(most) };
        self.note(name, &length);
        length
    }

    /// `length`, or now and then a wrong one.
    pub fn about(&self, length: usize) -> usize {
        if self.is_hostile() && self.below(4) == 0 {
            return self.pick("wrong length", &[0, length.saturating_sub(1), length + 1]);
        }
        length
    }

    /// Numbers in any layout: ordinary, or with a hostile entry, scale or constant, or all hostile.
    pub fn table(&self, rows: usize, columns: usize) -> Array2<f64> {
        let (kind, hostile) = (if self.is_hostile() { self.below(5) } else { 5 }, self.hostile());
        let name = ["one entry", "scale", "scale", "constant", "mixed", "ordinary"][kind];
        self.note(name, &(rows, columns, (kind < 4).then_some(hostile)));
        let place = (self.below(rows.max(1)), self.below(columns.max(1)));
        let entry = |at| match (kind, 2.0 * self.fraction() - 1.0) {
            (0, _) if at == place => hostile,
            (1 | 2, ordinary) => hostile * ordinary,
            (3, _) => hostile,
            (4, ordinary) => Some(self.hostile()).filter(|x| x.is_finite()).unwrap_or(ordinary),
            (_, ordinary) => ordinary,
        };
        let mut table = Array2::from_shape_fn((rows, columns).set_f(self.below(2) == 0), entry);
        if self.below(3) == 0 {
            table.invert_axis(Axis(self.below(2)));
        }
        table
    }

    pub fn list(&self, length: usize) -> Vec<f64> {
        self.table(length, 1).into_iter().collect()
    }

    /// A sphere whose points are cheap: most often S².
    pub fn sphere(&self) -> Sphere {
        Sphere::in_ambient(self.pick("ambient", &[2, 3, 3, 3, 3, 4, 7, 40])).unwrap()
    }

    /// A sphere of any dimension.
    pub fn any_sphere(&self) -> Sphere {
        if !self.is_hostile() {
            return self.sphere();
        }
        let large = [430, 1000, 100_000, Sphere::MAX_AMBIENT_DIM];
        Sphere::in_ambient(self.pick("ambient", &large)).unwrap()
    }

    /// `sphere`, or now and then another.
    pub fn near(&self, sphere: Sphere) -> Sphere {
        Sphere::in_ambient(self.about(sphere.ambient_dim())).unwrap_or(sphere)
    }

    /// Up to `most` points, or none.
    pub fn points(&self, sphere: Sphere, most: usize) -> Points {
        self.layout(sphere, self.length("points", most))
    }

    /// `n` points: uniform, or crowded, repeated, opposite, on the axes or on a circle.
    pub fn layout(&self, sphere: Sphere, n: usize) -> Points {
        let (d, mut rows) = (sphere.ambient_dim(), sphere.sample(n, &mut self.rng()).unwrap());
        let kinds = ["crowded", "crowded", "repeated", "opposite", "axes", "circle"];
        if self.is_hostile() {
            let kind = self.pick("layout", &kinds);
            let gap = self.pick("gap", &[0.0, 5e-324, 1e-160, 1e-15, 1e-12, 1e-8, 1e-3]);
            let (x, pole) = (rows.view(), self.below(d));
            let coordinate = |(i, k): (usize, usize)| match kind {
                "crowded" => f64::from(k == pole),
                "repeated" => x[[i / 3, k]],
                "opposite" => x[[i / 2, k]] * [1.0, -1.0][i % 2],
                "axes" => f64::from(k == i / 2 % d) * [1.0, -1.0][i % 2],
                _ => x[[i, k]] * f64::from(k < 2),
            } + gap * x[[i, k]];
            rows = Points::normalized(&Array2::from_shape_fn((n, d), coordinate)).unwrap();
        }
        rows
    }

    pub fn angle(&self) -> Angle {
        let angle = self.accepted(|| Angle::from_radians(self.number("angle", 0.0, PI)));
        if self.below(8) == 0 { Angle::STRAIGHT } else { angle }
    }
}
