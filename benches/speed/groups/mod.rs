//! One file for each group that can be asked for by name.

pub mod commands;
pub mod hard;
pub mod hooks;
pub mod reports;
pub mod screens;
