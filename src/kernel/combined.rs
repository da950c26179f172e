//! Sums, products and multiples of zonal kernels.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::zonal::Known;
use super::{Description, Kernel, Zonal};
use crate::error::{Result, count_in, in_range, representable};
use crate::expansion::chebyshev::Nodes;
use crate::expansion::wide::Wide;
use crate::expansion::{Spectrum, Taylor};
use crate::gram::{Facts, Profile, Tiles};
use crate::sphere::{Angle, Sphere};

/// A sum, product or multiple of zonal kernels, from [`Zonal::plus`], [`Zonal::times`] and
/// [`Zonal::scaled`].
///
/// One set of polynomials is fitted to the whole, so an entry costs about as much as one of its
/// narrowest part. It has a [`Description`] if all its parts do.
///
/// # Accuracy
/// Taylor series, and the spectra of sums and multiples, come from those of the parts. A product's
/// spectrum is integrated, with the absolute [`errors`](Spectrum::errors) of a user's kernel.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let detail = Matern::new(Sphere::S2, Smoothness::Half, 0.1)?.scaled(0.25)?;
/// let kernel = Gaussian::new(Sphere::S2, 1.0)?.plus(detail)?;
/// assert_eq!(kernel.at_angle(0.0)?, 1.25);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct Combined {
    parts: Parts,
    domain: Option<Sphere>,
    operations: usize,
    direct: bool,
    profile: Arc<OnceLock<Profile>>,
}

#[derive(Clone)]
pub(super) enum Parts {
    Sum([Arc<dyn Zonal>; 2]),
    Product([Arc<dyn Zonal>; 2]),
    Scaled(Arc<dyn Zonal>, f64),
}

impl Parts {
    fn kernels(&self) -> &[Arc<dyn Zonal>] {
        match self {
            Self::Sum(pair) | Self::Product(pair) => pair,
            Self::Scaled(kernel, _) => std::slice::from_ref(kernel),
        }
    }
}

impl Combined {
    /// The most sums, products and multiples in one kernel.
    pub const MAX_OPERATIONS: usize = 100;

    pub(super) fn check_operations(count: usize) -> Result<usize> {
        count_in("the number of sums, products and multiples", count, 0, Self::MAX_OPERATIONS)
    }

    pub(super) fn new(parts: Parts) -> Result<Self> {
        if let Parts::Scaled(_, factor) = parts {
            in_range("the factor", factor, factor > 0.0 && factor.is_finite(), "(0, ∞)")?;
        }
        let (mut domain, mut operations, mut direct) = (None::<Sphere>, 1, false);
        for part in parts.kernels() {
            part.at_angle(0.0)?;
            if let Some(sphere) = part.domain() {
                domain.get_or_insert(sphere).expect(sphere)?;
            }
            operations += part.known().map_or(0, Known::operations);
            direct |= part.known().is_some_and(Known::is_direct);
        }
        let operations = Self::check_operations(operations)?;
        let kernel = Self { parts, domain, operations, direct, profile: Arc::default() };
        // Sums of a long series reach the peak times the degree squared.
        let reach = 1e9 * kernel.value(Angle::ZERO);
        representable("the kernel's peak", [&reach], "scale the parts down")?;
        Ok(kernel)
    }

    /// The Chebyshev series of a polynomial kernel, from its values at `degree + 1` nodes.
    fn interpolated(&self, degree: usize) -> Profile {
        let nodes = Nodes::new(degree.max(1));
        let at = |fall: f64, rise: f64| self.value(Angle::from_halves(fall.sqrt(), rise.sqrt()));
        let ends = [Angle::ZERO, Angle::STRAIGHT].map(|angle| self.value(angle));
        Profile::chebyshev(&nodes.terms(&nodes.sample(at))[..=degree], ends)
    }

    /// `factor` times the sum of the parts' spectra; `None` if one of them was integrated.
    fn added(&self, sphere: Sphere, degree: usize, factor: f64) -> Result<Option<Spectrum>> {
        let mut masses = vec![Wide::from(0.0); degree + 1];
        for part in self.parts.kernels() {
            let spectrum = part.spectrum_on(sphere, degree)?;
            if spectrum.errors().is_some() {
                return Ok(None);
            }
            let logarithms = spectrum.ln_eigenvalues().iter().zip(spectrum.ln_multiplicities());
            let own = spectrum.masses().iter().zip(logarithms);
            for (sum, (&mass, (mu, count))) in masses.iter_mut().zip(own) {
                let mass = if mass == 0.0 { Wide::from_ln(mu + count) } else { mass.into() };
                *sum = *sum + mass * factor;
            }
        }
        Spectrum::from_wide_masses(sphere, masses)?.with_total(self.value(Angle::ZERO)).map(Some)
    }
}

impl Zonal for Combined {
    fn value(&self, angle: Angle) -> f64 {
        match &self.parts {
            Parts::Sum([a, b]) => a.value(angle) + b.value(angle),
            Parts::Product([a, b]) => a.value(angle) * b.value(angle),
            Parts::Scaled(kernel, factor) => factor * kernel.value(angle),
        }
    }

    fn domain(&self) -> Option<Sphere> {
        self.domain
    }

    fn known(&self) -> Option<&dyn Known> {
        Some(self)
    }
}

impl Known for Combined {
    fn profile(&self) -> Profile {
        match self.known_facts().degree {
            Some(degree) => self.profile.get_or_init(|| self.interpolated(degree)).clone(),
            None if self.direct => Profile::DIRECT,
            None => Profile::cached(&self.profile, &|angle| self.value(angle)),
        }
    }

    fn known_facts(&self) -> Facts {
        type Rule = fn(usize, usize) -> Option<usize>;
        let (pair, rank, degree): (_, Rule, Rule) = match &self.parts {
            Parts::Sum(pair) => (pair, usize::checked_add, |a, b| Some(a.max(b))),
            Parts::Product(pair) => (pair, usize::checked_mul, usize::checked_add),
            Parts::Scaled(kernel, _) => return kernel.facts(),
        };
        let [a, b] = pair.each_ref().map(Tiles::facts);
        let degree = a.degree.zip(b.degree).and_then(|(a, b)| degree(a, b));
        let degree = degree.filter(|&degree| degree <= Spectrum::MAX_DEGREE);
        let space = || self.domain?.polynomial_count(degree?).ok()?.try_into().ok();
        let rank = a.rank.zip(b.rank).and_then(|(a, b)| rank(a, b));
        let rank = rank.into_iter().chain(space()).min();
        Facts { rank, definite: a.definite && b.definite, degree }
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        Some(match &self.parts {
            Parts::Sum([a, b]) => a.taylor(order).and_then(|a| a.sum(&b.taylor(order)?)),
            Parts::Product([a, b]) => a.taylor(order).and_then(|a| a.product(&b.taylor(order)?)),
            Parts::Scaled(kernel, factor) => kernel.taylor(order).and_then(|a| a.scaled(*factor)),
        })
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        match self.parts {
            Parts::Sum(_) => self.added(self.domain?, degree, 1.0).transpose(),
            Parts::Product(_) => None,
            Parts::Scaled(_, factor) => self.added(self.domain?, degree, factor).transpose(),
        }
    }

    fn description(&self) -> Option<Description> {
        let boxed = |part: &Arc<dyn Zonal>| part.describe().map(Box::new);
        Some(match &self.parts {
            Parts::Sum([a, b]) => Description::Sum { left: boxed(a)?, right: boxed(b)? },
            Parts::Product([a, b]) => Description::Product { left: boxed(a)?, right: boxed(b)? },
            Parts::Scaled(a, factor) => Description::Scaled { kernel: boxed(a)?, factor: *factor },
        })
    }

    fn operations(&self) -> usize {
        self.operations
    }

    fn is_direct(&self) -> bool {
        self.direct
    }
}

impl fmt::Debug for Combined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.description().map(|description| description.to_string());
        let mut fields = f.debug_struct("Combined");
        fields.field("domain", &self.domain).field("description", &name).finish_non_exhaustive()
    }
}
