//! Every public type is `Clone`, `Debug`, `Send` and `Sync`, and has the other traits that suit it.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::sync::Arc;

use spherical_kernels::Error;
use spherical_kernels::prelude::*;

use crate::{code, words};

/// Compiles only if each type has the common traits and `$more`. Gives the types' names.
macro_rules! having {
    ([$($more:path),*] $($name:ty),+) => {{
        fn check<T: Clone + Debug + Send + Sync + 'static $(+ $more)*>() {}
        $(check::<$name>();)+
        stringify!($($name)+)
    }};
}

#[test]
fn every_public_type_has_the_common_traits() {
    fn shared<T: Clone + Send + Sync>() {}
    shared::<(Arc<dyn Kernel>, Arc<dyn Zonal>)>();
    let checked = [
        "Kernel Zonal",
        having!([std::error::Error, PartialEq] Error),
        having!([Copy, Eq, Hash, Display, Default] Method, Preconditioner),
        having!([Copy, Eq, Hash, Display] Smoothness, Sphere, Stage),
        having!([Copy, PartialEq, Display, Default, std::str::FromStr] Bias),
        having!([PartialEq, Display] Description),
        having!([Eq, Hash] Classes<String>, Condition1, Validation),
        having!([Copy, PartialEq] Angle, BoundTerms, NeedletRate, Progress, RandomFeature, Theorem3,
            ThreeLayer, TwoLayer, Uniform),
        having!([PartialEq] AbelPoisson, Candidate, Cap, Coefficients, Cubature, Deep, Deviations,
            GaussGrid, GaussRule, Gaussian, Gegenbauer, LearnableSet, LearningCurve, Matern,
            MixedFeatures, Needlet, Points, Polynomial, ReluFeatures, Report, RidgePolynomial,
            Spectral, Spectrum, Taylor, ThreeLayerFeatures, Tuning, TwoLayerFeatures, VonMisesFisher),
        // These hold a user's code, or a plan.
        having!([] Bridge, Classifier<String>, Combined, Custom, GradientFlow, Lasso, MinNorm, Model,
            Ridge, ScatteredTransform, Tuned),
    ]
    .join(" ");

    let library = code("src/lib.rs").remove(0).1;
    let public = library.split("pub use crate::").skip(1).filter_map(|rest| words(rest).next());
    for (file, text) in public.flat_map(|module| code(&format!("src/{module}/mod.rs"))) {
        let exported = text
            .split("\npub use ")
            .skip(1)
            .flat_map(|rest| words(rest.split_once(';').unwrap().0));
        let defined = text.split("\npub struct ").skip(1).filter_map(|rest| words(rest).next());
        for name in exported.chain(defined).filter(|name| name.starts_with(char::is_uppercase)) {
            assert!(words(&checked).any(|word| word == name), "{name} of {file} is not checked");
        }
    }
}
