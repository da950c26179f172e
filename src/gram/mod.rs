//! The gram module.
