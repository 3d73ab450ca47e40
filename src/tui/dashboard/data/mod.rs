//! Everything that reads files or takes long. None of it runs on the thread that draws.

pub mod commands;
pub mod demo;
pub mod occurrences;
mod remote;
mod store;
mod watcher;

pub use remote::{Remote, Status, Worker};
pub use store::{Opened, Store};
pub use watcher::Watcher;
