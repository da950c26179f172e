//! Series, with no knowledge of any kernel.

pub(crate) mod gegenbauer;
