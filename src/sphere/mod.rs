//! The sphere module.
