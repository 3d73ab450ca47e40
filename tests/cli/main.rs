//! Tests that run the binary. They are one crate, so that they link once.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod configure;
mod dashboard;
mod doctor;
mod install;
mod legacy;
mod replay;
mod session;
mod stats;
