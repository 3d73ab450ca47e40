//! The lasting record, and the ways in and out of it: journals, transcripts, the plugin's rows
//! and other machines' exports.

pub mod backfill;
mod file;
mod forgetting;
pub mod plugin;
mod scan;
mod store;
pub mod transfer;

pub use file::{Access, Damage, check, explain, mend, remove_damaged};
pub use forgetting::Reason;
pub use scan::{Names, TranscriptFile};
pub use store::{Entry, Store};
