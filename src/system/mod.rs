//! What the program takes from the machine: its environment, clocks and files.

mod env;
pub mod files;
pub mod platform;

pub use env::{Env, Reading};
