//! The linalg module.
