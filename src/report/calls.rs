//! Counts and durations of calls, by tool and by command key.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::Serialize;

use super::distribution::Distribution;
use super::{Merge, Tally, largest_first};
use crate::id::Id;
use crate::timeline::{Call, Interval, Outcome, ToolTotal};
use crate::{MINUTE, Ms, SECOND};

/// Where one column of a histogram ends and the next begins.
pub const HISTOGRAM_EDGES: [Ms; 8] =
    [100, 300, SECOND, 3 * SECOND, 10 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE];

/// The plugin kept only totals, so its calls have no part in failures, percentiles or histogram.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CallStats {
    pub name: CompactString,
    pub calls: u64,
    pub failed: u64,
    /// The sum of the calls' own durations, with any time in the background.
    #[serde(rename = "total_ms")]
    pub total: Ms,
    /// The part of `total` for which the agent waited.
    #[serde(rename = "waited_ms")]
    pub waited: Ms,
    #[serde(rename = "p50_ms")]
    pub p50: Option<Ms>,
    #[serde(rename = "p95_ms")]
    pub p95: Option<Ms>,
    #[serde(rename = "max_ms")]
    pub max: Option<Ms>,
    #[serde(skip)]
    pub histogram: [u64; HISTOGRAM_EDGES.len() + 1],
    /// For a tool, the command keys that it ran.
    #[serde(skip)]
    pub commands: Vec<(CompactString, Tally)>,
    /// The calls that have no command key, such as chains, and the wait for them.
    #[serde(skip)]
    pub unkeyed: Tally,
}

#[derive(Default)]
pub(super) struct CallTable(BTreeMap<CompactString, Samples>);

#[derive(Default)]
struct Samples {
    sums: CallStats,
    durations: Distribution,
    commands: BTreeMap<CompactString, Tally>,
    /// The session and stretch of the latest waits, so that calls side by side count once.
    covered: (Id, Interval),
}

impl Merge for Samples {
    fn absorb(&mut self, other: Self) {
        self.sums.calls += other.sums.calls;
        self.sums.failed += other.sums.failed;
        self.sums.total += other.sums.total;
        self.sums.waited += other.sums.waited;
        self.sums.unkeyed.absorb(other.sums.unkeyed);
        self.commands.absorb(other.commands);
        self.durations.absorb(other.durations);
    }
}

impl Merge for CallTable {
    fn absorb(&mut self, other: Self) {
        self.0.absorb(other.0);
    }
}

impl CallTable {
    pub(super) fn add(&mut self, name: &CompactString, session: Id, call: &Call, bounds: Interval) {
        let Samples { sums, durations, commands, covered } =
            self.0.entry(name.clone()).or_default();
        sums.calls += 1;
        sums.failed += u64::from(call.outcome.is_failure());
        sums.total += call.duration;
        let mut waited = 0;
        for wait in call.waits().map(|wait| wait.within(bounds)) {
            let shared = if covered.0 == session { wait.within(covered.1).length() } else { 0 };
            let hull = Interval::new(wait.from.min(covered.1.from), wait.to.max(covered.1.to));
            if shared > 0 || covered.0 != session || wait.to > covered.1.to {
                *covered = (session, if shared > 0 { hull } else { wait });
            }
            waited += wait.length() - shared;
        }
        waited = waited.min(call.duration);
        sums.waited += waited;
        if call.tool.key.is_none() {
            sums.unkeyed.absorb(Tally { count: 1, total: waited });
        }
        if let Some(key) = call.tool.key.as_ref().filter(|&key| key != name) {
            let run = Tally { count: 1, total: call.duration };
            commands.entry(key.clone()).or_default().absorb(run);
        }
        // These have no duration to learn from: they never ran, or have not been seen to end.
        let unmeasured = matches!(call.outcome, Outcome::Refused | Outcome::Running);
        if !unmeasured {
            durations.add(call.duration);
        }
    }

    pub(super) fn add_imported(&mut self, tool: &ToolTotal) {
        let sums = &mut self.0.entry(tool.name.clone()).or_default().sums;
        sums.calls += tool.calls;
        sums.total += tool.total;
        sums.waited += tool.total;
        sums.unkeyed.absorb(Tally { count: tool.calls, total: tool.total });
    }

    pub(super) fn close(self) -> Vec<CallStats> {
        let rows = self.0.into_iter().map(|(name, Samples { sums, durations, commands, .. })| {
            let durations = durations.sorted();
            let end_of =
                |column: usize| durations.below(*HISTOGRAM_EDGES.get(column).unwrap_or(&Ms::MAX));
            let histogram = std::array::from_fn(|column| {
                end_of(column) - column.checked_sub(1).map_or(0, end_of)
            });
            let [p95, max] = [95, 100].map(|percent| durations.percentile(percent));
            let commands = largest_first(commands, |(_, tally)| tally.total);
            CallStats { name, p50: durations.median(), p95, max, histogram, commands, ..sums }
        });
        largest_first(rows, |row| row.total)
    }
}
