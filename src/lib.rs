//! The code behind the `timestamps` binary. It is a library only so that tests and benchmarks can
//! reach it; the public interface is the command line. `docs/architecture.md` has the map.

pub mod cli;
pub mod clients;
pub mod commands;
pub mod doctor;
pub mod format;
pub mod history;
pub mod id;
pub mod install;
pub mod library;
pub mod marker;
pub mod palette;
pub mod project;
pub mod report;
pub mod session;
pub mod settings;
pub mod system;
pub mod timeline;
pub mod transcript;
pub mod tui;

/// An instant in UTC milliseconds since 1970, or a length of time in milliseconds.
pub type Ms = i64;

pub const SECOND: Ms = 1000;
pub const MINUTE: Ms = 60 * SECOND;
pub const HOUR: Ms = 60 * MINUTE;
pub const DAY: Ms = 24 * HOUR;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
