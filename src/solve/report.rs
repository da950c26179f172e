//! How a fit is found, and how well.

use std::fmt;

/// A way to solve for a fit. All but [`Nystrom`](Self::Nystrom) give the same function, as far as
/// the conditioning allows.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(100)?;
/// let model = MinNorm::new(Needlet::new(Sphere::S2, 2)?).fit(&x, &x.view().column(2))?;
/// assert_eq!(model.report().method, Method::LowRank);
/// assert_eq!(Method::LowRank.to_string(), "low-rank");
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Takes the method that should be fastest, from the kernel, the sites, the number of outputs
    /// and the memory budget. It stops iterating if factoring would finish sooner. A report names
    /// the choice, never this.
    #[default]
    Auto,
    /// Cholesky factorisation of the whole Gram matrix, in `8 n²` bytes for `n` sites. If the
    /// matrix proves singular, it is freed and [`LowRank`](Self::LowRank) takes over.
    Dense,
    /// Pivoted Cholesky factorisation up to the numerical rank `r`, then least squares on the
    /// factor, in `8 n r` bytes. The model keeps `r` centres. A user's kernel has no known rank
    /// and must be checked for definiteness, so it still takes `8 n²` bytes.
    LowRank,
    /// On S², for a kernel whose spectrum ends at degree `L`: solves for the `(L + 1)²` harmonic
    /// coefficients, which the model keeps in place of centres. The data are read twice, and
    /// conjugate gradients then run on a Gauss grid, in memory linear in sites plus coefficients.
    ///
    /// Where holes between the sites make that slow or inexact, the normal matrix is factored, in
    /// `8 (L + 1)⁴` bytes, and QR takes over where that matrix is beyond `f64`. Neither is tried
    /// if it would take more than about a minute. If the sites leave some harmonics undetermined,
    /// [`Dense`](Self::Dense) or [`LowRank`](Self::LowRank) finds the fit of least norm.
    Harmonic,
    /// Preconditioned conjugate gradients, to a true relative residual of 2 · 10⁻¹¹ or to what rounding
    /// allows. The outputs share each pass over the Gram matrix. Its triangle takes `2 n²` bytes;
    /// what the budget can't hold is recomputed, so memory need only be linear in the sites.
    ///
    /// Without a ridge, near repeats and antipodes that make the matrix singular are first reduced
    /// to their least-squares fit. If iteration stalls, it goes on to a stronger [`Preconditioner`],
    /// and then [`Dense`](Self::Dense) or [`LowRank`](Self::LowRank) takes over; if neither has room,
    /// the fit is [`NotConverged`](crate::Error::NotConverged). A user's kernel is
    /// checked for definiteness on up to 1,500 of the sites, and with its ridge on all of them.
    Iterative,
    /// [`Iterative`](Self::Iterative) on S² or the circle, with the near-linear product of
    /// [`Kernel::apply`](crate::Kernel::apply) in place of the Gram matrix. It needs a
    /// [`Zonal`](crate::Zonal) kernel that is smooth away from `t = ±1`, and about 1.5 kB a site.
    /// The reported residual is checked by direct sums on a sample of the sites.
    /// A lasso or a bridge reports it when it uses this product.
    Split,
    /// Least squares in the span of `m` chosen [centres](super::Ridge::centres), which is
    /// approximate and never chosen unasked. It takes `n m²` to `2 n m²` operations, and `24 m²`
    /// bytes and a band of rows. The report's rank and condition number are those of the centres.
    Nystrom,
}

/// What [`Method::Iterative`] approximates the inverse with. It changes the time and not the fit.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(500)?;
/// let estimator = MinNorm::new(ThreeLayer::new(Sphere::S2)).method(Method::Iterative);
/// let [sparse, low_rank] = [Preconditioner::Vecchia, Preconditioner::Nystrom]
///     .map(|choice| estimator.clone().preconditioner(choice).fit(&x, &x.view().column(2)));
/// assert!(sparse?.report().iterations < low_rank?.report().iterations);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preconditioner {
    /// Chooses from the dimension that the sites fill, which can be far below the sphere's.
    #[default]
    Auto,
    /// A sparse inverse Cholesky factor on each site's nearest neighbours, for few dimensions.
    Vecchia,
    /// A randomly pivoted Cholesky factor of low rank, for many dimensions.
    Nystrom,
    /// The low-rank factor, and the sparse one on what it leaves, for the dimensions between.
    Combined,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Dense => "dense",
            Self::LowRank => "low-rank",
            Self::Harmonic => "harmonic",
            Self::Iterative => "iterative",
            Self::Split => "split",
            Self::Nystrom => "nystrom",
        })
    }
}

impl fmt::Display for Preconditioner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Vecchia => "vecchia",
            Self::Nystrom => "nystrom",
            Self::Combined => "combined",
        })
    }
}

/// The diagnostics of a fit.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(50)?;
/// let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&x, &x.view().column(2))?;
/// let report = model.report();
/// assert_eq!((report.method, report.sites, report.rank), (Method::Dense, 50, Some(50)));
/// assert!(report.residual < 1e-13);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The method that gave the fit.
    pub method: Method,
    /// The numerical rank of the Gram matrix, or `None` where a ridge or iteration hides it.
    /// A pivot counts as 0 below about `10⁻¹⁵ n` of the diagonal, `n` being the number of sites or the kernel's own
    /// rank if that is less.
    pub rank: Option<usize>,
    /// The penalty λ; 0 for a minimum-norm fit.
    pub lambda: f64,
    /// The relative residual of `(A + m λ I) a = y` after repeats are merged, for the worst output.
    /// It comes from the kernel's values and not from a factor. It is of rounding size unless a
    /// singular matrix can't reach the targets: then it is the least-squares misfit. A low-rank
    /// ridge fit, a harmonic and a Nyström fit give the residual of their normal equations. A lasso or a
    /// bridge gives its stationarity: the relative error in the first-order conditions.
    pub residual: f64,
    /// The largest diagonal entry over the least eigenvalue or pivot that the fit uses, ridge
    /// included. This estimates the condition number from below: the largest eigenvalue can be
    /// as many times the diagonal as there are sites. A harmonic fit estimates the condition number
    /// of its normal matrix, scaled to a diagonal near 1: it is large where the sites leave holes.
    pub condition: Option<f64>,
    /// The number of distinct sites. The harmonic method merges no repeats, and counts every row.
    pub sites: usize,
    /// The steps of an iterative method; `None` for a direct one.
    pub iterations: Option<usize>,
    /// The duality gap over the objective, for the worst output of a lasso or of a bridge with
    /// `q ≥ 1`. The objective is within this share of its minimum.
    pub duality_gap: Option<f64>,
    /// Whether the minimum may be only local, as for a bridge with `q < 1`.
    pub local_minimum: bool,
    /// Whether the fit was restricted to chosen centres, and so only approximates the full one.
    pub approximate: bool,
    /// The search behind a [`Tuned`](super::Tuned) fit.
    pub tuning: Option<super::Tuning>,
}
