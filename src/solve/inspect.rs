//! What a model was fitted with.

use std::sync::Arc;

use super::Model;
use super::options::example;
use crate::kernel::Kernel;
use crate::sphere::Sphere;

impl Model {
    /// The sphere on which the model predicts.
    ///
    #[doc = example!("MinNorm::new(kernel)",
        "assert_eq!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.sphere(), Sphere::S2);")]
    pub fn sphere(&self) -> Sphere {
        self.centres().sphere()
    }

    /// The kernel, whether it was given, tuned or loaded. It can [describe](Kernel::describe)
    /// itself, and any estimator takes it.
    ///
    #[doc = example!("Ridge::tuned(kernel)",
        "let model = estimator.fit(&x, &[1.0, 4.0, 9.0])?;",
        "assert_eq!(model.kernel().describe().unwrap().to_string(), \"three-layer\");",
        "let again = Ridge::new(model.kernel(), model.report().lambda).intercept(true);",
        "assert_eq!(again.fit(&x, &[1.0, 4.0, 9.0])?.coefficients(), model.coefficients());")]
    pub fn kernel(&self) -> Arc<dyn Kernel> {
        Arc::clone(&self.body.kernel)
    }
}
