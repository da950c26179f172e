//! Turns points into kernel blocks: tiles, threads and vector code.
//!
//! A kernel [prepares](Tiles::prepare) each point set once and gives a [`Block`] for two of them.
//! [`matrix`] and [`product`] cut the block into cache-sized tiles, so a kernel is reached through
//! a dynamic call once per tile and the heavy code is compiled once.

mod cap;
mod cosines;
mod fit;
mod matrix;
mod octaves;
mod panels;
mod polynomial;
mod product;
mod profile;
mod series;
mod table;
mod triangle;
mod zonal;

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use ndarray::{Array2, ArrayView2};

use crate::error::Result;
use crate::expansion::Spectrum;
use crate::sphere::{Angle, Points, Sphere};
pub(crate) use cosines::angle;
use panels::Panels;
pub(crate) use panels::{Aligned, PANEL};
pub(crate) use product::{MOST_SYMMETRIC_OUTPUTS, PURPOSE as PRODUCT, SHALLOW};
pub(crate) use profile::{Profile, finite};
pub(crate) use triangle::Triangle;
pub(crate) use zonal::ZonalBlock;

/// A zonal kernel as a function of the angle.
pub(crate) type SharedFunction<'a> = Arc<dyn Fn(Angle) -> f64 + Send + Sync + 'a>;

/// What estimators need of a kernel; the private half of [`Kernel`](crate::Kernel).
pub trait Tiles: Send + Sync {
    /// Checks that the kernel is defined on `points`, and does the work that they need alone.
    fn prepare(&self, points: &Points) -> Result<Prepared>;

    /// The kernel between two sets that it has prepared.
    fn block<'a>(
        &'a self,
        rows: &'a Prepared,
        columns: &'a Prepared,
    ) -> Result<Box<dyn Block + 'a>>;

    /// The kernel between each point and itself.
    fn diagonal(&self, points: &Prepared) -> Result<Vec<f64>>;

    /// What theory says of its Gram matrices.
    fn facts(&self) -> Facts;

    /// The eigenvalues on `sphere` up to `degree`; `None` unless the kernel is zonal.
    fn zonal_spectrum(&self, _sphere: Sphere, _degree: usize) -> Option<Result<Spectrum>> {
        None
    }

    /// Its function of the angle, if it has one that polynomials may stand in for.
    fn zonal(&self) -> Option<SharedFunction<'_>> {
        None
    }

    /// Some of a prepared set, without doing its work again where that is dear.
    fn select(&self, points: &Prepared, indices: &[usize]) -> Result<Prepared> {
        let chosen = self.prepare(&points.points.select(indices)?)?;
        Ok(Prepared { profile: points.profile.clone(), ..chosen })
    }

    /// Roughly the memory that preparing adds for each point.
    fn point_bytes(&self) -> usize {
        0
    }

    /// `K(rows, columns) v`, if the kernel has a cheaper way to it than its tiles.
    fn shortcut(
        &self,
        _: &Prepared,
        _: &Prepared,
        _: ArrayView2<f64>,
    ) -> Option<Result<Array2<f64>>> {
        None
    }

    /// The weights on the features that make `Σ aᵢ K(zᵢ, ·)`; `None` unless there are finitely many.
    fn weight_change(&self, _z: &Prepared, _a: ArrayView2<f64>) -> Option<Result<Array2<f64>>> {
        None
    }
}

/// Implements [`Tiles`] for a wrapper by handing every call to what it wraps.
macro_rules! forward_tiles {
    ($wrapper:ty, $this:ident => $inner:expr) => {
        const _: () = {
            use ndarray::{Array2, ArrayView2};
            use $crate::error::Result;
            use $crate::expansion::Spectrum;
            use $crate::gram::{Block, Facts, Prepared, Tiles};
            use $crate::sphere::{Points, Sphere};

            fn inner($this: &$wrapper) -> &(impl Tiles + ?Sized) {
                &$inner
            }

            impl Tiles for $wrapper {
                fn prepare(&self, points: &Points) -> Result<Prepared> {
                    inner(self).prepare(points)
                }

                fn block<'a>(
                    &'a self,
                    rows: &'a Prepared,
                    columns: &'a Prepared,
                ) -> Result<Box<dyn Block + 'a>> {
                    inner(self).block(rows, columns)
                }

                fn diagonal(&self, points: &Prepared) -> Result<Vec<f64>> {
                    inner(self).diagonal(points)
                }

                fn facts(&self) -> Facts {
                    inner(self).facts()
                }

                fn zonal_spectrum(&self, on: Sphere, degree: usize) -> Option<Result<Spectrum>> {
                    inner(self).zonal_spectrum(on, degree)
                }

                fn zonal(&self) -> Option<$crate::gram::SharedFunction<'_>> {
                    inner(self).zonal()
                }

                fn select(&self, points: &Prepared, indices: &[usize]) -> Result<Prepared> {
                    inner(self).select(points, indices)
                }

                fn point_bytes(&self) -> usize {
                    inner(self).point_bytes()
                }

                fn shortcut(
                    &self,
                    rows: &Prepared,
                    columns: &Prepared,
                    v: ArrayView2<f64>,
                ) -> Option<Result<Array2<f64>>> {
                    inner(self).shortcut(rows, columns, v)
                }

                fn weight_change(
                    &self,
                    z: &Prepared,
                    a: ArrayView2<f64>,
                ) -> Option<Result<Array2<f64>>> {
                    inner(self).weight_change(z, a)
                }
            }
        };
    };
}
pub(crate) use forward_tiles;

/// What theory says of a kernel's Gram matrices. The default claims nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// A bound on the rank.
    pub rank: Option<usize>,
    /// Whether they are known to be positive semi-definite.
    pub definite: bool,
    /// The last degree with an eigenvalue other than zero, if the spectrum is known to end.
    pub degree: Option<usize>,
}

/// A kernel matrix that is computed a tile at a time.
pub trait Block: Sync {
    /// Writes a tile to the start of `out`, with rows [`stride`] apart. `columns` starts at a
    /// multiple of [`PANEL`], and `out` has room for a whole number of pairs of panels.
    /// A tile on the diagonal of a symmetric block is exactly symmetric.
    fn fill(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f64]) -> Result<()>;

    /// The length of the inner product behind an entry.
    fn depth(&self) -> usize;

    /// Roughly the time that an entry takes.
    fn nanoseconds(&self) -> f64;
}

/// A point set with what a kernel has computed from it.
#[derive(Clone, Debug)]
pub struct Prepared {
    points: Points,
    /// Only sets that serve as columns are packed.
    panels: OnceLock<Panels>,
    /// The vector form of a kernel that does not keep its own.
    profile: OnceLock<Profile>,
    /// What a kernel that is not zonal keeps.
    state: Option<Arc<dyn Any + Send + Sync>>,
    level: Level,
}

impl Prepared {
    pub(crate) fn new(points: &Points) -> Self {
        let (panels, profile) = Default::default();
        Self { points: points.clone(), panels, profile, state: None, level: Level::new() }
    }

    pub(crate) fn with_state(self, state: impl Any + Send + Sync) -> Self {
        Self { state: Some(Arc::new(state)), ..self }
    }

    pub(crate) fn state<T: Any>(&self) -> &T {
        let state = self.state.as_deref().and_then(|state| state.downcast_ref());
        state.expect("a kernel is given only the sets that it prepared")
    }

    #[cfg(test)]
    pub(crate) fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub(crate) fn points(&self) -> &Points {
        &self.points
    }

    fn panels(&self) -> Result<&Panels> {
        if let Some(panels) = self.panels.get() {
            return Ok(panels);
        }
        // Packing uses the pool, where waiting on the cell's lock could deadlock.
        let panels = Panels::pack(self.points.as_slice(), self.points.sphere().ambient_dim())?;
        Ok(self.panels.get_or_init(|| panels))
    }
}

/// `K(rows, columns)`, exactly symmetric if both are one `Prepared`.
pub(crate) fn matrix(
    kernel: &(impl Tiles + ?Sized),
    rows: &Prepared,
    columns: &Prepared,
) -> Result<Array2<f64>> {
    // Packing many long columns for a few rows would take longer than their inner products.
    let (few, many) = (rows.points.len(), columns.points.len());
    if (1..=4 * PANEL).contains(&few)
        && many > PANEL * few
        && columns.points.sphere().ambient_dim() >= SHALLOW
        && columns.panels.get().is_none()
        && kernel.zonal().is_some()
        && rows.points.sphere() == columns.points.sphere()
    {
        return Ok(matrix(kernel, columns, rows)?.t().as_standard_layout().into_owned());
    }
    let block = kernel.block(rows, columns)?;
    matrix::fill(&Layout::new(&*block, rows, columns))
}

/// `K(rows, columns) v`, without storing `K`. `v` has a row for each of `columns`.
pub(crate) fn product(
    kernel: &(impl Tiles + ?Sized),
    rows: &Prepared,
    columns: &Prepared,
    v: ArrayView2<f64>,
) -> Result<Array2<f64>> {
    if let Some(product) = kernel.shortcut(rows, columns, v) {
        return product;
    }
    let block = kernel.block(rows, columns)?;
    product::apply(&Layout::new(&*block, rows, columns), v)
}

/// `K v` for a symmetric `block` of `sites`, from the tiles on and above its diagonal. `v` has at
/// most [`MOST_SYMMETRIC_OUTPUTS`] columns.
pub(crate) fn triangle_product(
    block: &dyn Block,
    sites: &Prepared,
    v: ArrayView2<f64>,
) -> Result<Array2<f64>> {
    product::apply(&Layout::new(block, sites, sites), v)
}

/// The distance between the rows of a tile of `columns` columns.
pub(crate) fn stride(columns: usize) -> usize {
    columns.next_multiple_of(PANEL)
}

/// `range` in pieces of `size`.
pub(crate) fn cut(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// A block cut into square tiles.
struct Layout<'a> {
    block: &'a dyn Block,
    rows: usize,
    columns: usize,
    side: usize,
    symmetric: bool,
    level: Level,
}

impl<'a> Layout<'a> {
    fn new(block: &'a dyn Block, rows: &Prepared, columns: &Prepared) -> Self {
        let (symmetric, level) = (std::ptr::eq(rows, columns), columns.level);
        let (rows, columns) = (rows.points.len(), columns.points.len());
        // Small tiles share out better and waste less along the diagonal; long inner products
        // need large ones to reuse what they load. Each side is whole panels and row groups.
        let side = match (rows.max(columns), block.depth()) {
            (..600, _) => 48,
            (..1500, _) | (_, ..100) => 96,
            _ => 192,
        };
        Self { block, rows, columns, side, symmetric, level }
    }

    fn nanoseconds(&self, per_entry: f64) -> f64 {
        let share = if self.symmetric { 0.5 } else { 1.0 };
        share * self.rows as f64 * self.columns as f64 * (self.block.nanoseconds() + per_entry)
    }
}
