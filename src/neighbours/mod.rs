//! Which points lie near which, in a dimension known at run time.

mod cut;
mod dimension;
mod nearest;
mod probes;
mod repeats;
mod spread;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use dimension::intrinsic_dimension;
pub(crate) use probes::PROBES;
pub(crate) use repeats::Repeats;
pub(crate) use tree::{LEAF, Tree, folded};
