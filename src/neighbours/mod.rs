//! Which points lie near which, in a dimension known at run time.

mod repeats;

pub(crate) use repeats::Repeats;
