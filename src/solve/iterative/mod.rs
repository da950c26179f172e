//! Preconditioned conjugate gradients.

mod nystrom;
mod vecchia;
