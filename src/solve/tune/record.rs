//! What a search tried, and what it chose.

/// A kernel and a penalty that were validated.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(30)?;
/// let model = Ridge::tuned(ThreeLayer::new(Sphere::S2)).fit(&x, &x.view().column(2))?;
/// assert_eq!(model.report().tuning.as_ref().unwrap().curve[0].kernel, "three-layer");
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The kernel's [`Description`](crate::Description) in words, or `custom` and its place in the search.
    pub kernel: String,
    /// The value of the kernel's parameter, if that was searched.
    pub parameter: Option<f64>,
    /// The penalty λ.
    pub lambda: f64,
    /// The root of the weighted mean square of the validation residuals, over rows and outputs.
    pub error: f64,
    /// Whether it was passed over: its fit, or one at a nearby or larger λ, strayed or was beyond the
    /// solver. Candidates that validate worse than the chosen one are mostly not examined.
    pub rejected: bool,
}

/// The record of a [`Tuned`](super::Tuned) fit.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(30)?;
/// let model = Ridge::tuned(ThreeLayer::new(Sphere::S2)).fit(&x, &x.view().column(2))?;
/// let tuning = model.report().tuning.as_ref().unwrap();
/// assert!(tuning.exact && tuning.curve[tuning.chosen].lambda == model.report().lambda);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The validation curve: kernel by kernel, each with λ falling.
    pub curve: Vec<Candidate>,
    /// The place in the curve of the model's own candidate.
    pub chosen: usize,
    /// Whether all errors are those of the validation asked for, and none is an estimate.
    pub exact: bool,
    /// Whether the guard decided: a candidate of lower error was rejected.
    pub guarded: bool,
}
