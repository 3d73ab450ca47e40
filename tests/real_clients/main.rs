//! The real clients, in a terminal, against a scripted model API. Run with `tests/clients/run`.

mod claude;
mod codex;
mod mock;
mod pi;
mod rig;
mod scenarios;
mod shims;
#[path = "../support/mod.rs"]
mod support;
mod together;
