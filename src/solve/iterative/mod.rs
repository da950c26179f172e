//! Preconditioned conjugate gradients.

mod nystrom;
