//! The time model, free of clients, files and clocks.
//!
//! [`Event`]s fold into a [`Timeline`] of evidence, which resolves into a [`Session`] of turns and
//! calls, which [`account`] cuts into buckets.

mod account;
mod call;
mod event;
mod fold;
mod interval;
mod session;

pub use account::{Bucket, Segment, Time, account};
pub use call::{Call, CallEvidence};
pub use event::{
    Ending, Event, Header, Outcome, PluginRow, Source, SpanKind, Tool, ToolKind, ToolTotal, What,
};
pub use fold::{Claim, Timeline};
pub use interval::{Interval, union_length};
pub use session::{Session, Span, Turn};

#[cfg(test)]
mod tests;
