//! The neighbours module.
