//! A fitted function.

mod body;
mod names;

use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::fit::Settings;
use super::{Evidence, Report};
use crate::error::{Error, Result, representable};
use crate::gram::Prepared;
use crate::harmonics::Coefficients;
use crate::sphere::{Points, Sphere};
pub(crate) use body::Body;

/// A fitted function, `f(x) = c + Σ aᵢ K(zᵢ, x)` for each output, or the same function as a
/// sum of [harmonics](Self::harmonics). Clones share the coefficients.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(300)?;
/// let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&x, &x.view().column(2))?;
/// let guess = model.predict(&Points::from_lat_lon_degrees(&[30.0], &[45.0])?)?;
/// approx::assert_abs_diff_eq!(guess[0], 0.5, epsilon = 1e-3);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    pub(crate) body: Arc<Body>,
    pub(crate) intercept: Array1<f64>,
    pub(crate) clip: Option<f64>,
    pub(crate) columns: Option<Vec<String>>,
    pub(crate) classes: Option<Vec<String>>,
    pub(crate) target: Option<String>,
    pub(crate) report: Report,
    /// Kept by exact ridge and minimum-norm fits, for their deviations.
    pub(crate) evidence: Option<Arc<Evidence>>,
}

impl Model {
    pub(super) fn from_centres(
        settings: &Settings,
        centres: Prepared,
        coefficients: Array2<f64>,
        intercept: Array1<f64>,
        report: Report,
    ) -> Self {
        let body =
            Body { kernel: Arc::clone(&settings.kernel), centres, coefficients, series: None };
        Self::new(settings, body, intercept, report)
    }

    /// `harmonics` has a column for each output.
    pub(super) fn from_harmonics(
        settings: &Settings,
        harmonics: &Array2<f64>,
        intercept: Array1<f64>,
        report: Report,
    ) -> Result<Self> {
        let series =
            harmonics.columns().into_iter().map(|column| Coefficients::new(column.to_vec()));
        let body = Body {
            kernel: Arc::clone(&settings.kernel),
            centres: settings.kernel.prepare(&Points::new(&Array2::<f64>::zeros((0, 3)))?)?,
            coefficients: Array2::zeros((0, intercept.len())),
            series: Some(series.collect::<Result<_>>()?),
        };
        Ok(Self::new(settings, body, intercept, report))
    }

    fn new(settings: &Settings, body: Body, intercept: Array1<f64>, report: Report) -> Self {
        Self {
            body: Arc::new(body),
            intercept,
            clip: settings.clip,
            columns: None,
            classes: None,
            target: None,
            report,
            evidence: None,
        }
    }

    /// The prediction at each point, for a model of one output.
    ///
    /// # Accuracy
    /// On S², large batches take the near-linear product of [`apply`](crate::Kernel::apply), so the last digits at
    /// a point depend on its batch. A sample is checked by direct sums, which take over if it is off
    /// by 2e-8 of the largest prediction. After a [`Split`](super::Method::Split) fit, the error is instead of the
    /// size of the report's residual.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if there are several outputs, and those of
    /// [`predict_many`](Self::predict_many).
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// approx::assert_abs_diff_eq!(model.predict(&x)?[2], 9.0, epsilon = 1e-12);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn predict(&self, points: &Points) -> Result<Array1<f64>> {
        if self.outputs() > 1 {
            return Err(Error::Unsupported {
                what: "`predict` gives one output, but the model has several",
                remedy: "call `predict_many`",
            });
        }
        Ok(self.predict_many(points)?.index_axis_move(Axis(1), 0))
    }

    /// The predictions with a row for each point and a column for each output. Memory grows with
    /// the points plus the centres, never with their product.
    ///
    /// # Errors
    /// [`Error::DimensionMismatch`] for points on another sphere, [`Error::OutOfMemory`] if the
    /// result does not fit, and [`Error::Overflow`] if a prediction is beyond `f64`.
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &x.view())?;
    /// assert_eq!(model.predict_many(&Points::fibonacci(10)?)?.dim(), (10, 3));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn predict_many(&self, points: &Points) -> Result<Array2<f64>> {
        let mut values = self.body.evaluate(points, self.report.method)?;
        for (mut column, &level) in values.columns_mut().into_iter().zip(&self.intercept) {
            column += level;
        }
        representable("a prediction", &values, "scale the targets down")?;
        if let Some(bound) = self.clip {
            values.mapv_inplace(|value| value.clamp(-bound, bound));
        }
        Ok(values)
    }

    /// The centres `zᵢ`. A dense fit keeps the distinct sites, in order. A low-rank fit keeps as
    /// many as the rank; under a ridge, some may lie in holes between the sites. A harmonic fit
    /// has none: see [`harmonics`](Self::harmonics).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.centres().view(), x.view());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn centres(&self) -> &Points {
        self.body.centres.points()
    }

    /// The coefficients `aᵢ`, with a row for each centre and a column for each output.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// let sums = kernel.apply(&x, model.centres(), &model.coefficients())?;
    /// approx::assert_abs_diff_eq!(sums[[1, 0]], 4.0, epsilon = 1e-12);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn coefficients(&self) -> ArrayView2<'_, f64> {
        self.body.coefficients.view()
    }

    /// Each output as a harmonic series, intercept included and before any clipping. This serves
    /// every fit on S² with a kernel of finite spectrum, whatever its method.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for another sphere or kernel, and [`Error::Overflow`] if a
    /// coefficient is beyond `f64`.
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let x = Points::fibonacci(5000)?;
    /// let model = MinNorm::new(Needlet::new(Sphere::S2, 8)?).fit(&x, &x.view().column(2))?;
    /// let height = &model.harmonics()?[0]; // z = √(4π / 3) Y₁₀
    /// let wanted = (Sphere::S2.area() / 3.0).sqrt();
    /// approx::assert_abs_diff_eq!(height.get(1, 0).unwrap(), wanted, epsilon = 1e-9);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn harmonics(&self) -> Result<Vec<Coefficients>> {
        let with_level = |(series, level): (Coefficients, &f64)| {
            let mut values = series.as_slice().to_vec();
            values[0] += level * Sphere::S2.area().sqrt();
            Coefficients::new(values).or(Err(Error::Overflow {
                what: "a coefficient",
                remedy: "scale the targets down",
            }))
        };
        self.body.harmonics()?.into_iter().zip(&self.intercept).map(with_level).collect()
    }

    /// The trained change `ΔW` in the weights of a [finite network](crate::features), with a row
    /// for each column of its design matrix `H` and a column for each output. `H ΔW` is the
    /// prediction before the intercept and any clipping. For a minimum-norm fit, `ΔW = H⁺ y`:
    /// Eq. (3) of the NTK paper, to the [accuracy](crate::features#accuracy) that `H` allows.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the kernel has no design matrix, [`Error::OutOfMemory`] if the
    /// result does not fit, and [`Error::Overflow`] if a weight is beyond `f64`.
    ///
    /// # Examples
    /// ```
    /// # use spherical_kernels::{prelude::*, rand::{SeedableRng, rngs::ChaCha8Rng}};
    /// # let (mut rng, x) = (ChaCha8Rng::seed_from_u64(0), Points::fibonacci(3)?);
    /// let network = ThreeLayerFeatures::sample(Sphere::S2, 20, 30, &mut rng)?;
    /// let change = MinNorm::new(network.clone()).fit(&x, &[1.0, 4.0, 9.0])?.weight_change()?;
    /// approx::assert_abs_diff_eq!(network.design(&x)?.dot(&change)[[2, 0]], 9.0, epsilon = 1e-12);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn weight_change(&self) -> Result<Array2<f64>> {
        let change = self.body.kernel.weight_change(&self.body.centres, self.coefficients());
        let change = change.ok_or(Error::Unsupported {
            what: "only a network with a design matrix has a weight change",
            remedy: "read the model's `coefficients`",
        })??;
        representable("a weight", &change, "scale the targets down")?;
        Ok(change)
    }

    /// The constant `c` of each output: 0 unless an intercept was fitted.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.intercept()[0], 0.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn intercept(&self) -> ArrayView1<'_, f64> {
        self.intercept.view()
    }

    /// The number of outputs.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// assert_eq!(MinNorm::new(kernel).fit(&x, &x.view())?.outputs(), 3);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn outputs(&self) -> usize {
        self.intercept.len()
    }

    /// How the fit was found.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.report().rank, Some(3));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("centres", &self.centres().len())
            .field("intercept", &self.intercept.to_vec())
            .field("clip", &self.clip)
            .field("columns", &self.columns)
            .field("classes", &self.classes)
            .field("target", &self.target)
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}
