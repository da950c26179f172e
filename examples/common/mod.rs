//! What the example programs share: options, tables, files and pictures.
#![allow(dead_code, reason = "each program uses its own part")]

pub mod columns;
pub mod kernel;
pub mod map;
pub mod output;
pub mod picture;
pub mod predictions;
pub mod table;
pub mod terminal;

/// A result whose error is a message for the user.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
