//! Tests that run the binary. They are one crate, so that they link once.

#[path = "../support/mod.rs"]
mod support;

mod agent;
mod commands;
mod configure;
mod dashboard;
mod doctor;
mod faults;
mod help;
mod history;
mod hooks;
mod install;
mod legacy;
mod privacy;
mod replay;
mod session;
mod stats;
