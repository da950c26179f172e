//! The crate's one error type.

mod checks;

pub(crate) use checks::{count_in, in_range, representable, same_length};

/// A result whose error is this crate's [`Error`].
///
/// ```
/// use spherical_kernels::{Result, Sphere};
///
/// let sphere: Result<Sphere> = Sphere::in_ambient(3);
/// assert_eq!(sphere, Ok(Sphere::S2));
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Rows are counted from 0.
///
/// ```
/// use spherical_kernels::{Error, Points, ndarray::array};
///
/// let error = Points::normalized(&array![[1.0, 0.0], [0.0, 0.0]]).unwrap_err();
/// assert_eq!(error, Error::ZeroRow { row: 1 });
/// assert!(error.to_string().starts_with("row 1: "));
/// ```
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter lies outside its range, or is NaN.
    #[error("{name} must lie in {range}, but is {value:?}")]
    OutOfRange {
        /// The parameter.
        name: &'static str,
        /// What was given.
        value: f64,
        /// What is accepted.
        range: &'static str,
    },
    /// A count is smaller than the job needs.
    #[error("{name} must be at least {least}, but is {value}")]
    TooSmall {
        /// What was counted.
        name: &'static str,
        /// What was given.
        value: usize,
        /// The least that is accepted.
        least: usize,
    },
    /// A size, order or degree is past its documented limit.
    #[error("{name} must be at most {most}, but is {value}")]
    TooLarge {
        /// What was counted.
        name: &'static str,
        /// What was given.
        value: usize,
        /// The most that is accepted.
        most: usize,
    },
    /// Text does not spell the value that was asked for.
    #[error("{text:?} is not {expected}")]
    Parse {
        /// What was given.
        text: String,
        /// What is accepted.
        expected: &'static str,
    },
    /// Two inputs that go together differ in length.
    #[error("expected {expected} {what}, but found {found}")]
    LengthMismatch {
        /// What was counted.
        what: &'static str,
        /// The length that the other input calls for.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// Points lie on another sphere than the kernel, the model or the other points.
    #[error("expected points with {expected} coordinates, but they have {found}")]
    DimensionMismatch {
        /// The ambient dimension called for.
        expected: usize,
        /// The ambient dimension given.
        found: usize,
    },
    /// A row holds NaN or an infinity.
    #[error("row {row}: the {what} is {value}, not a finite number")]
    NotFinite {
        /// The row.
        row: usize,
        /// The role of the number: a coordinate, a target and so on.
        what: &'static str,
        /// What was given.
        value: f64,
    },
    /// A row's weight is below 0.
    #[error("row {row}: the weight is {value:?}, but must not be negative")]
    NegativeWeight {
        /// The row.
        row: usize,
        /// What was given.
        value: f64,
    },
    /// A row of zeros has no direction.
    #[error("row {row}: every coordinate is 0, so there is no direction to scale to unit length")]
    ZeroRow {
        /// The row.
        row: usize,
    },
    /// A row that should have unit length does not.
    #[error("row {row}: the length is {norm:?}, not 1; `Points::normalized` scales rows")]
    NotUnit {
        /// The row.
        row: usize,
        /// Its Euclidean length.
        norm: f64,
    },
    /// A latitude lies beyond a pole.
    #[error("row {row}: latitude {lat:?} is outside [-90, 90]{}", swap_hint(*.lon))]
    Latitude {
        /// The row.
        row: usize,
        /// The latitude in degrees.
        lat: f64,
        /// The longitude beside it.
        lon: f64,
    },
    /// A result does not fit the type that would hold it.
    #[error("{what} is beyond the range of numbers; {remedy}")]
    Overflow {
        /// The result.
        what: &'static str,
        /// The way out.
        remedy: &'static str,
    },
    /// A user's kernel or window returned NaN or an infinity.
    #[error("the {what} is {value} at {at:?}, not a finite number")]
    FunctionNotFinite {
        /// The function.
        what: &'static str,
        /// Its argument: for a kernel, the angle in radians.
        at: f64,
        /// What it returned.
        value: f64,
    },
    /// A user's needlet window breaks the paper's conditions.
    #[error("the window must be {expected} at {at}, but is {value:?}")]
    Window {
        /// The window's argument.
        at: f64,
        /// What it returned.
        value: f64,
        /// What an admissible window gives there.
        expected: &'static str,
    },
    /// The kernel's Gram matrix has a negative eigenvalue beyond rounding.
    #[error(
        "the kernel is not positive definite on these points: \
         factoring its Gram matrix leaves a remainder of {remainder:.1e} times the diagonal"
    )]
    NotPositiveDefinite {
        /// The largest entry that no positive factor explains, relative to the diagonal.
        remainder: f64,
    },
    /// The exact fit depends on digits that rounding has taken.
    #[error(
        "the fit is too ill-conditioned to compute, with a condition number of at least \
         {condition:.1e}; raise lambda or lower the frequency"
    )]
    IllConditioned {
        /// A lower estimate of the condition number.
        condition: f64,
    },
    /// The job needs more memory than the budget or the machine gives.
    #[error("{what} needs {}, but {}; {remedy}", bytes(*.needed), shortage(*.available))]
    OutOfMemory {
        /// What would be stored.
        what: &'static str,
        /// Its size in bytes.
        needed: u128,
        /// The bytes available, or `None` if the allocator refused.
        available: Option<u64>,
        /// The way out.
        remedy: &'static str,
    },
    /// An iteration or a series stopped short of its tolerance.
    #[error("{what} did not converge in {steps} steps: it reached {reached:.1e}, not {wanted:.1e}")]
    NotConverged {
        /// What was being computed, and by which measure.
        what: &'static str,
        /// The steps or terms spent.
        steps: usize,
        /// The measure at the last step.
        reached: f64,
        /// The tolerance.
        wanted: f64,
    },
    /// A product cubature rule has more points than its limit.
    #[error(
        "the product rule has {} points, but the limit is {most}; \
         lower the degree, or weigh random sites with `Cubature::min_norm`",
        power_of_ten(*.log10_points)
    )]
    RuleTooLarge {
        /// The common logarithm of the number of points, which can itself be beyond `f64`.
        log10_points: f64,
        /// The most that is accepted.
        most: usize,
    },
    /// No weights on the given sites integrate every polynomial of a degree.
    #[error(
        "these {sites} sites are too few or too uneven to integrate every polynomial of degree \
         {degree}; lower the degree, or add sites where there are none"
    )]
    CannotIntegrate {
        /// The number of sites.
        sites: usize,
        /// The degree asked for.
        degree: usize,
    },
    /// A function lies outside a kernel's learnable set.
    #[error(
        "the function has parts in the degrees {degrees:?}, where the kernel's eigenvalues vanish; \
         `LearnableSet::projection` removes them"
    )]
    Unlearnable {
        /// The degrees at fault, in rising order.
        degrees: Vec<usize>,
    },
    /// The system could not read or write a file.
    #[error("cannot {action} {}: {cause}", .path.display())]
    Io {
        /// What was tried: "read" or "write".
        action: &'static str,
        /// The file.
        path: std::path::PathBuf,
        /// The kind of failure.
        kind: std::io::ErrorKind,
        /// The system's message.
        cause: String,
    },
    /// A model file is cut short, damaged, or no model file at all.
    #[error("not a valid model file: {cause}")]
    InvalidModel {
        /// The check that failed.
        cause: String,
    },
    /// A model file comes from a later release.
    #[error(
        "the model file has format {found}, but this release reads formats up to {supported}; \
         update spherical-kernels"
    )]
    NewerFormat {
        /// The file's format.
        found: u64,
        /// The latest format that this release reads.
        supported: u64,
    },
    /// The caller's progress callback stopped a fit.
    #[error("the fit was cancelled")]
    Cancelled,
    /// The request does not apply to this kernel, model or sphere.
    #[error("{what}; {remedy}")]
    Unsupported {
        /// What cannot be done.
        what: &'static str,
        /// The way out.
        remedy: &'static str,
    },
}

impl Error {
    /// The input row at fault, for errors that have one.
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// let error = Points::from_lat_lon_degrees(&[0.0, 200.0], &[0.0, -90.0]).unwrap_err();
    /// assert_eq!(error.row(), Some(1));
    /// ```
    pub fn row(&self) -> Option<usize> {
        match *self {
            Self::NotFinite { row, .. }
            | Self::NegativeWeight { row, .. }
            | Self::ZeroRow { row }
            | Self::NotUnit { row, .. }
            | Self::Latitude { row, .. } => Some(row),
            _ => None,
        }
    }

    /// The message without its row, for callers who name the place themselves (a file's line).
    ///
    /// ```
    /// use spherical_kernels::Points;
    ///
    /// let error = Points::from_lat_lon_degrees(&[200.0], &[-90.0]).unwrap_err();
    /// assert!(error.without_row().starts_with("latitude 200"));
    /// ```
    pub fn without_row(&self) -> String {
        let message = self.to_string();
        match (self.row(), message.split_once(": ")) {
            (Some(_), Some((_, cause))) => cause.to_owned(),
            _ => message,
        }
    }
}

fn swap_hint(lon: f64) -> &'static str {
    if lon.abs() <= 90.0 { "; are latitude and longitude swapped?" } else { "" }
}

fn power_of_ten(exponent: f64) -> String {
    // From 9.95 on, the leading digits round up to the next power.
    let whole = (exponent - 0.995_f64.log10()).floor();
    format!("{:.1}e{whole}", 10_f64.powf(exponent - whole))
}

fn shortage(available: Option<u64>) -> String {
    match available {
        Some(count) => format!("only {} is available", bytes(count.into())),
        None => "the system refused that much".to_owned(),
    }
}

fn bytes(count: u128) -> String {
    let count = count as f64;
    [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")]
        .into_iter()
        .find(|&(size, _)| count >= size)
        .map_or(format!("{count} B"), |(size, unit)| format!("{:.1} {unit}", count / size))
}
