//! Classification by least squares on indicators.

use std::cmp::Ordering;
use std::fmt::Display;

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::Model;
use crate::error::{Error, Result, count_in, same_length};
use crate::memory::Purpose;
use crate::sphere::Points;

const INDICATORS: Purpose =
    Purpose { what: "the table of class indicators", remedy: "use fewer classes or rows" };

const MOST_CLASSES: usize = 100_000;

/// The distinct labels in rising order. Class `k` is output `k` of a fit.
///
/// ```
/// use spherical_kernels::{ndarray::array, prelude::*};
///
/// let (classes, indicators) = Classes::encode(&["sea", "land", "sea"])?;
/// assert_eq!(indicators, array![[0.0, 1.0], [1.0, 0.0], [0.0, 1.0]]);
/// assert_eq!(classes.decode(array![[0.7, 0.2]].view())?, ["land"]);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Classes<L>(Vec<L>);

impl<L: Clone> Classes<L> {
    /// The classes, and a row for each label that holds 1 in its class's column and 0 elsewhere.
    ///
    /// # Errors
    /// [`Error::NotFinite`] for a label that is NaN, or otherwise unordered; [`Error::TooSmall`]
    /// for no labels; [`Error::TooLarge`] past 100,000 classes; and [`Error::OutOfMemory`].
    ///
    /// # Examples
    /// ```
    /// let (_, indicators) = spherical_kernels::Classes::encode(&[7, -1, 7, 30])?;
    /// assert_eq!(indicators.dim(), (4, 3));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn encode<'a>(labels: impl IntoIterator<Item = &'a L>) -> Result<(Self, Array2<f64>)>
    where
        L: PartialOrd + 'a,
    {
        let labels: Vec<&L> = labels.into_iter().collect();
        count_in("the number of labels", labels.len(), 1, usize::MAX)?;
        let place = |classes: &[&L], row: usize| {
            let at = classes.partition_point(|&class| class < labels[row]);
            let order = classes.get(at).unwrap_or(&labels[row]).partial_cmp(&labels[row]);
            let order = order.ok_or(Error::NotFinite { row, what: "label", value: f64::NAN })?;
            Ok((at, at < classes.len() && order == Ordering::Equal))
        };
        let mut classes = Vec::new();
        for (row, &label) in labels.iter().enumerate() {
            if let (at, false) = place(&classes, row)? {
                count_in("the number of classes", classes.len() + 1, 1, MOST_CLASSES)?;
                classes.insert(at, label);
            }
        }
        let shape = (labels.len(), classes.len());
        let mut indicators = INDICATORS.array(shape.0, shape.1)?;
        for row in 0..shape.0 {
            indicators[[row, place(&classes, row)?.0.min(shape.1 - 1)]] = 1.0;
        }
        Ok((Self(classes.into_iter().cloned().collect()), indicators))
    }

    /// The class of the highest score in each row. A tie goes to the first.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless there is a column for each class, and
    /// [`Error::NotFinite`] for a score that is NaN or infinite.
    ///
    /// # Examples
    /// ```
    /// let (classes, indicators) = spherical_kernels::Classes::encode(&[7, -1, 7])?;
    /// assert_eq!(classes.decode(indicators.view())?, [7, -1, 7]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn decode(&self, scores: ArrayView2<'_, f64>) -> Result<Vec<L>> {
        same_length("scores in a row", self.0.len(), scores.ncols())?;
        let best = |(row, scores): (usize, ArrayView1<'_, f64>)| {
            if let Some(&value) = scores.iter().find(|score| !score.is_finite()) {
                return Err(Error::NotFinite { row, what: "score", value });
            }
            let better = |best: usize, k: usize| if scores[k] > scores[best] { k } else { best };
            Ok(self.0[(1..scores.len()).fold(0, better)].clone())
        };
        scores.outer_iter().enumerate().map(best).collect()
    }

    /// The label of each class.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Classes::encode(&[7, -1, 7])?.0.labels(), [-1, 7]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn labels(&self) -> &[L] {
        &self.0
    }
}

/// A doctest in which a `classifier` of three points `x` is at hand.
macro_rules! example {
    ($($line:literal),+) => {
        super::options::example!("MinNorm::new(kernel)",
            "let classifier = estimator.classify(&x, &[\"sea\", \"land\", \"sea\"])?;", $($line),+)
    };
}

/// A [`Model`] with an output for each class, fitted to the classes' indicators. It predicts the
/// class of the highest output. Every estimator's `classify` makes one.
///
#[doc = example!("assert_eq!(classifier.predict(&x)?, [\"sea\", \"land\", \"sea\"]);")]
#[derive(Clone, Debug)]
pub struct Classifier<L> {
    classes: Classes<L>,
    model: Model,
}

impl<L: Clone> Classifier<L> {
    /// Encodes the `labels` of the `points`, and has `fit` fit the indicators.
    pub(crate) fn fit<'a>(
        points: &Points,
        labels: impl IntoIterator<Item = &'a L>,
        fit: impl FnOnce(&Array2<f64>) -> Result<Model>,
    ) -> Result<Self>
    where
        L: PartialOrd + 'a,
    {
        let (classes, indicators) = Classes::encode(labels)?;
        same_length("labels", points.len(), indicators.nrows())?;
        Ok(Self { classes, model: fit(&indicators)? })
    }

    /// The label at each point.
    ///
    /// # Errors
    /// Those of [`Model::predict_many`].
    ///
    /// # Examples
    #[doc = example!("assert_eq!(classifier.predict(&x)?[1], \"land\");")]
    pub fn predict(&self, points: &Points) -> Result<Vec<L>> {
        self.classes.decode(self.scores(points)?.view())
    }

    /// The fitted indicators, with a row for each point and a column for each class. They estimate
    /// the classes' probabilities, but can lie outside `[0, 1]`.
    ///
    /// # Errors
    /// Those of [`Model::predict_many`].
    ///
    /// # Examples
    #[doc = example!("assert!(classifier.scores(&x)?[[1, 0]] > 0.99);")]
    pub fn scores(&self, points: &Points) -> Result<Array2<f64>> {
        self.model.predict_many(points)
    }

    /// The label of each column of the scores.
    ///
    #[doc = example!("assert_eq!(classifier.classes(), [\"land\", \"sea\"]);")]
    pub fn classes(&self) -> &[L] {
        self.classes.labels()
    }

    /// The fit behind the scores.
    ///
    #[doc = example!("assert_eq!(classifier.model().outputs(), 2);")]
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The fit with its [classes](Model::classes) named as they print, ready to be saved.
    ///
    #[doc = example!("assert_eq!(classifier.into_model().classes().unwrap(), [\"land\", \"sea\"]);")]
    pub fn into_model(self) -> Model
    where
        L: Display,
    {
        self.model.with_classes(self.classes.0.iter().map(L::to_string))
    }
}

impl Classifier<String> {
    /// The classifier of a model that names its [classes](Model::classes), as a loaded one may.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if it names none, and [`Error::LengthMismatch`] unless it names one
    /// for each output.
    ///
    /// # Examples
    #[doc = example!("assert_eq!(Classifier::from_model(classifier.into_model())?.predict(&x)?[0], \"sea\");")]
    pub fn from_model(model: Model) -> Result<Self> {
        let names = model.classes().ok_or(Error::Unsupported {
            what: "the model names no classes",
            remedy: "fit it with `classify`, or call `Model::with_classes`",
        })?;
        same_length("class names", model.outputs(), names.len())?;
        Ok(Self { classes: Classes(names.to_vec()), model })
    }
}
