//! The names that a model carries for whoever uses it later.

use super::Model;

impl Model {
    /// Records the names of the columns that gave the points, for whoever reads new points later.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.with_columns(["lat", "lon"]).columns().unwrap(), ["lat", "lon"]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[must_use]
    pub fn with_columns(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// The names given to [`with_columns`](Self::with_columns), if any.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.columns(), None);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn columns(&self) -> Option<&[String]> {
        self.columns.as_deref()
    }

    /// Records the class that each output scores, for
    /// [`Classifier::from_model`](crate::Classifier::from_model).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.with_classes(["sea"]).classes().unwrap(), ["sea"]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[must_use]
    pub fn with_classes(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.classes = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// The names given to [`with_classes`](Self::with_classes), if any.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.classes(), None);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn classes(&self) -> Option<&[String]> {
        self.classes.as_deref()
    }

    /// Records the name of what is predicted.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.with_target("depth").target(), Some("depth"));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    #[must_use]
    pub fn with_target(mut self, name: impl Into<String>) -> Self {
        self.target = Some(name.into());
        self
    }

    /// The name given to [`with_target`](Self::with_target), if any.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// # let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);
    /// let model = MinNorm::new(kernel).fit(&x, &[1.0, 4.0, 9.0])?;
    /// assert_eq!(model.target(), None);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }
}
