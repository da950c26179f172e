//! The options that choose a kernel.

use std::fmt;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use spherical_kernels::prelude::*;

use super::Result;

const DEPTH: usize = 3;
const NU: f64 = 1.5;
const OFFSET: f64 = 1.0;

const SMOOTHNESSES: [(f64, Smoothness); 3] =
    [(0.5, Smoothness::Half), (1.5, Smoothness::ThreeHalves), (2.5, Smoothness::FiveHalves)];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Family {
    /// ReLU random features
    RandomFeature,
    /// The two-layer ReLU neural tangent kernel
    TwoLayer,
    /// The three-layer ReLU neural tangent kernel
    ThreeLayer,
    /// The needlet kernel, a polynomial of degree 2N - 1; needs --frequency N
    Needlet,
    /// The ReLU neural tangent kernel of any --depth, with all layers trained
    Deep,
    /// The same network's Gaussian process
    Nngp,
    /// Matern on the chord, with --nu and --range
    Matern,
    /// Gaussian on the chord, with --range
    Gaussian,
    /// (cosine + offset)^degree; needs --degree
    Polynomial,
    /// Eigenvalues that fall as H^l; needs --decay H
    AbelPoisson,
    /// The heat kernel; needs --time
    Heat,
    /// Matern defined by its spectrum, with any --nu; needs --range
    SpectralMatern,
    /// In fit: the family and parameters that validate best
    Auto,
}

impl Family {
    /// The options that the family takes.
    fn takes(self) -> &'static [&'static str] {
        match self {
            Self::RandomFeature | Self::TwoLayer | Self::ThreeLayer => &["bias"],
            Self::Needlet => &["frequency"],
            Self::Deep | Self::Nngp => &["depth"],
            Self::Matern | Self::SpectralMatern => &["nu", "range"],
            Self::Gaussian => &["range"],
            Self::Polynomial => &["degree", "offset"],
            Self::AbelPoisson => &["decay"],
            Self::Heat => &["time"],
            Self::Auto => &[],
        }
    }
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Kernel")]
pub struct KernelOptions {
    /// The kernel's family
    #[arg(long = "kernel", value_name = "KERNEL", default_value = "three-layer")]
    pub family: Family,
    /// The bias of the first three: the paper's b in [0, 1), or a named choice [default: none]
    #[arg(long, value_name = "B|normal|balanced", allow_negative_numbers = true)]
    bias: Option<Bias>,
    /// The needlet kernel's frequency
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    frequency: Option<usize>,
    /// The hidden layers of deep and nngp [default: 3]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    depth: Option<usize>,
    /// Matern smoothness: 0.5, 1.5 or 2.5, or any for spectral-matern [default: 1.5]
    #[arg(long, value_name = "NU", allow_negative_numbers = true)]
    nu: Option<f64>,
    /// The length scale, in radii of the sphere [default in fit: tuned]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    range: Option<f64>,
    /// The polynomial's degree
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    degree: Option<usize>,
    /// The polynomial's offset [default: 1]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    offset: Option<f64>,
    /// The ratio of the Abel-Poisson kernel's eigenvalues, in (0, 1)
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    decay: Option<f64>,
    /// The heat kernel's time
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    time: Option<f64>,
}

impl KernelOptions {
    /// The family as `--kernel` spells it.
    pub fn name(&self) -> String {
        option_name(&self.family)
    }

    /// The names and values of the options beside `--kernel`.
    fn given(&self) -> impl Iterator<Item = (&str, String)> {
        fn text(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        let options = [
            ("bias", text(self.bias)),
            ("frequency", text(self.frequency)),
            ("depth", text(self.depth)),
            ("nu", text(self.nu)),
            ("range", text(self.range)),
            ("degree", text(self.degree)),
            ("offset", text(self.offset)),
            ("decay", text(self.decay)),
            ("time", text(self.time)),
        ];
        options.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// Refuses options that the family does not take.
    pub fn check(&self) -> Result<()> {
        match self.given().find(|(name, _)| !self.family.takes().contains(name)) {
            Some((name, _)) => {
                Err(format!("--kernel {} does not take --{name}", self.name()).into())
            }
            None => Ok(()),
        }
    }

    /// Whether the family or the range is left to be tuned.
    pub fn is_open(&self) -> bool {
        let lacks_range =
            matches!(self.family, Family::Matern | Family::Gaussian) && self.range.is_none();
        lacks_range || self.family == Family::Auto
    }

    /// These options, with what was open settled as in `chosen`.
    pub fn settled(self, chosen: &Candidate, sphere: Sphere) -> Self {
        let ranged = Self { range: chosen.parameter.or(self.range), ..self };
        if self.family != Family::Auto {
            return ranged;
        }
        let materns =
            SMOOTHNESSES.map(|(nu, _)| Self { family: Family::Matern, nu: Some(nu), ..ranged });
        let others = [Family::ThreeLayer, Family::Gaussian].map(|family| Self { family, ..ranged });
        let is_chosen =
            |options: &Self| options.describe(sphere).is_some_and(|words| words == chosen.kernel);
        materns.into_iter().chain(others).find(is_chosen).unwrap_or(self)
    }

    /// The kernel in the library's words.
    pub fn describe(&self, sphere: Sphere) -> Option<String> {
        Some(self.build(sphere).ok()?.describe()?.to_string())
    }

    /// The Matern or Gaussian kernel on `sphere` at any range.
    pub fn by_range(
        &self,
        sphere: Sphere,
    ) -> Result<impl Fn(f64) -> spherical_kernels::Result<Arc<dyn Zonal>> + Send + Sync + use<>>
    {
        let found = SMOOTHNESSES.iter().find(|pair| pair.0 == self.nu.unwrap_or(NU));
        let found = found.ok_or("--nu must be 0.5, 1.5 or 2.5; spectral-matern takes others")?;
        let smoothness = (self.family == Family::Matern).then_some(found.1);
        Ok(move |range| -> spherical_kernels::Result<Arc<dyn Zonal>> {
            Ok(match smoothness {
                Some(smoothness) => Arc::new(Matern::new(sphere, smoothness, range)?),
                None => Arc::new(Gaussian::new(sphere, range)?),
            })
        })
    }

    /// The chosen kernel on `sphere`.
    pub fn build(&self, sphere: Sphere) -> Result<Arc<dyn Zonal>> {
        self.check()?;
        let needs = |option| format!("--kernel {} needs --{option}", self.name());
        let (bias, depth) = (self.bias.unwrap_or(Bias::NONE), self.depth.unwrap_or(DEPTH));
        let range = self.range.ok_or(needs("range"));
        Ok(match self.family {
            Family::RandomFeature => Arc::new(RandomFeature::new(sphere).with_bias(bias)),
            Family::TwoLayer => Arc::new(TwoLayer::new(sphere).with_bias(bias)),
            Family::ThreeLayer => Arc::new(ThreeLayer::new(sphere).with_bias(bias)),
            Family::Needlet => {
                Arc::new(Needlet::new(sphere, self.frequency.ok_or(needs("frequency"))?)?)
            }
            Family::Deep => Arc::new(Deep::ntk(sphere, depth)?),
            Family::Nngp => Arc::new(Deep::nngp(sphere, depth)?),
            Family::Matern | Family::Gaussian => self.by_range(sphere)?(range?)?,
            Family::Polynomial => {
                let degree = self.degree.ok_or(needs("degree"))?;
                Arc::new(Polynomial::new(sphere, degree, self.offset.unwrap_or(OFFSET))?)
            }
            Family::AbelPoisson => {
                Arc::new(AbelPoisson::new(sphere, self.decay.ok_or(needs("decay"))?)?)
            }
            Family::Heat => Arc::new(Spectral::heat(sphere, self.time.ok_or(needs("time"))?)?),
            Family::SpectralMatern => {
                Arc::new(Spectral::matern(sphere, self.nu.unwrap_or(NU), range?)?)
            }
            Family::Auto => return Err("--kernel auto needs data to choose by; use fit".into()),
        })
    }
}

/// As on the command line, with digits that read back exactly.
impl fmt::Display for KernelOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--kernel {}", self.name())?;
        self.given().try_for_each(|(name, value)| write!(f, " --{name} {value}"))
    }
}

/// A choice as the command line spells it.
pub fn option_name(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is hidden").get_name().to_owned()
}
