//! A session while it runs: what hooks record of it, and what they say in return. A client's hook
//! opens a [`Live`], tells it what happened, and turns what it [`Said`] into a reply.

mod calls;
mod clock;
pub mod errors;
pub mod facts;
mod footer;
pub mod journal;
mod lines;
mod live;
mod notes;
mod recent;
mod running;
mod start;
mod state;
mod tails;
mod tally;
mod turns;

pub use calls::{Ended, Issued, run_of};
pub use footer::status_line;
pub use live::{Caller, Live, Said};
pub use recent::{LastSeen, forget_recent, last_seen};
pub use running::{Activity, Presence, Running, Snapshot, running, snapshot, snapshots};
pub use start::{Start, newest_sibling};
pub use state::{StateFile, is_known, sweep};
pub use tails::Tails;
