//! A session while it runs: what hooks record of it, and what they say in return.

mod running;

pub use running::{Activity, Running};
