//! One typed result, [`Report`], which text, JSON, CSV and the dashboard only present.

mod calls;
pub mod csv;
pub mod demo;
mod detail;
mod distribution;
mod filter;
mod ledger;
pub mod notes;
mod period;
mod projects;
mod sinks;
#[cfg(test)]
mod tests;
pub mod text;
mod view;
pub mod wording;

use std::cmp::Reverse;

use color_eyre::eyre::Result;
use compact_str::CompactString;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

pub use calls::{CallStats, HISTOGRAM_EDGES};
pub use detail::{Detail, UsualTurn};
pub use filter::{Filter, Selection, UNNAMED};
pub use period::{Period, day_of, days};
pub use projects::Projects;
pub use sinks::{Approvals, Cause, Sink, Tally};
pub use view::By;

use crate::Ms;
use crate::id::Id;
use crate::library::Library;
use crate::timeline::{Session, Time};

/// Dated rows are in order of time; the others come largest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub total: Figures,
    pub by_project: Vec<ProjectRow>,
    pub by_client: Vec<Named>,
    /// The time between two turns goes to the model of the first.
    pub by_model: Vec<Named>,
    /// Has no row for a day on which no session was open.
    pub by_day: Vec<Dated>,
    /// Dated by their Mondays.
    pub by_week: Vec<Dated>,
    /// Dated by their first days.
    pub by_month: Vec<Dated>,
    /// Newest first.
    #[serde(skip)]
    pub by_session: Vec<SessionRow>,
    pub by_tool: Vec<CallStats>,
    pub by_command: Vec<CallStats>,
    /// Adds up to the `approval` bucket.
    pub approvals: Vec<Approvals>,
    pub retries: Tally,
    pub compactions: Tally,
    #[serde(skip)]
    pub sinks: Vec<Sink>,
}

/// What any group of work adds up to. Turns and calls count where they begin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    pub sessions: u64,
    pub turns: u64,
    pub estimated_turns: u64,
    pub calls: u64,
    pub failed_calls: u64,
    /// Attended active time, with overlaps counted once.
    #[serde(rename = "clock_ms")]
    pub clock: Ms,
    #[serde(flatten)]
    pub time: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Named {
    pub name: Option<CompactString>,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dated {
    pub date: Date,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ProjectRow {
    pub name: Option<CompactString>,
    #[serde(flatten)]
    pub figures: Figures,
    /// Active time on each day that had any.
    #[serde(skip)]
    pub trend: Vec<(Date, Ms)>,
    #[serde(skip)]
    pub tools: Vec<(CompactString, Tally)>,
}

/// The part of one session that lies in the period.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SessionRow {
    /// For [`Library::session`].
    #[serde(skip)]
    pub key: Id,
    pub id: String,
    pub client: CompactString,
    pub project: Option<CompactString>,
    #[serde(rename = "start_ms")]
    pub start: Ms,
    #[serde(rename = "end_ms")]
    pub end: Ms,
    pub running: bool,
    pub unattended: bool,
    /// From the plugin's history, so it has no turns to open.
    pub imported: bool,
    #[serde(flatten)]
    pub figures: Figures,
}

impl Report {
    pub fn compute(library: &Library, filter: &Filter, zone: &TimeZone) -> Result<Self> {
        let selection = filter.select(library)?;
        let add = |ledger: &mut ledger::Ledger, session: &Session| {
            if selection.admits(session) {
                ledger.add(session, filter, zone);
            }
        };
        let bounds = filter.period.bounds;
        Ok(library.fold(bounds, ledger::Ledger::default, add, ledger::Ledger::merged)?.close())
    }

    pub fn is_empty(&self) -> bool {
        self.by_session.is_empty()
    }
}

/// Keeps the order of equals, so that rows which arrive sorted by name come out the same each time.
fn largest_first<T>(rows: impl IntoIterator<Item = T>, size: impl Fn(&T) -> Ms) -> Vec<T> {
    let mut rows: Vec<T> = rows.into_iter().collect();
    rows.sort_by_key(|row| Reverse(size(row)));
    rows
}

/// An accumulator of which two halves, filled on different threads, make one.
trait Merge {
    fn absorb(&mut self, other: Self);

    fn merged(mut self, other: Self) -> Self
    where
        Self: Sized,
    {
        self.absorb(other);
        self
    }
}

impl<K: Ord, V: Merge + Default> Merge for std::collections::BTreeMap<K, V> {
    fn absorb(&mut self, other: Self) {
        for (key, value) in other {
            self.entry(key).or_default().absorb(value);
        }
    }
}
