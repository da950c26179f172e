//! The options that choose a kernel.

use std::fmt;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use spherical_kernels::prelude::*;

use super::Result;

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
}

#[derive(Args)]
#[command(next_help_heading = "Kernel")]
pub struct KernelOptions {
    /// The kernel's family
    #[arg(long = "kernel", value_name = "KERNEL", default_value = "three-layer")]
    family: Family,
    /// A network kernel's bias: the paper's b in [0, 1), or a named choice [default: none]
    #[arg(long, value_name = "B|normal|balanced", allow_negative_numbers = true)]
    bias: Option<Bias>,
    /// The needlet kernel's frequency
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    frequency: Option<usize>,
}

impl KernelOptions {
    /// The family as `--kernel` spells it.
    pub fn name(&self) -> String {
        option_name(&self.family)
    }

    /// Refuses options that the family does not take, and asks for those that it needs.
    pub fn check(&self) -> Result<()> {
        let problem = match (self.family == Family::Needlet, self.bias, self.frequency) {
            (true, Some(_), _) => "does not take --bias, which is for the network kernels",
            (true, _, None) => "needs --frequency N",
            (false, _, Some(_)) => "does not take --frequency, which is for --kernel needlet",
            _ => return Ok(()),
        };
        Err(format!("--kernel {} {problem}", self.name()).into())
    }

    /// The chosen kernel on `sphere`.
    pub fn build(&self, sphere: Sphere) -> Result<Arc<dyn Zonal>> {
        self.check()?;
        let bias = self.bias.unwrap_or(Bias::NONE);
        Ok(match self.family {
            Family::RandomFeature => Arc::new(RandomFeature::new(sphere).with_bias(bias)),
            Family::TwoLayer => Arc::new(TwoLayer::new(sphere).with_bias(bias)),
            Family::ThreeLayer => Arc::new(ThreeLayer::new(sphere).with_bias(bias)),
            Family::Needlet => Arc::new(Needlet::new(sphere, self.frequency.unwrap_or_default())?),
        })
    }
}

impl fmt::Display for KernelOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} kernel", self.name())?;
        match (self.bias, self.frequency) {
            (Some(bias), _) => write!(f, ", bias {bias}"),
            (_, Some(frequency)) => write!(f, ", frequency {frequency}"),
            _ => Ok(()),
        }
    }
}

/// A choice as the command line spells it.
pub fn option_name(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is hidden").get_name().to_owned()
}
