//! The real clients, in a terminal, against a scripted model API. Run with `tests/clients/run`.

#![allow(dead_code)]

mod claude;
mod codex;
mod mock;
mod pi;
mod rig;
mod shims;
mod smoke;
#[path = "../support/mod.rs"]
mod support;
