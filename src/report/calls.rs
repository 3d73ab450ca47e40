//! Counts and durations of calls, by tool and by command key.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::Serialize;

use super::{Merge, Tally, largest_first};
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
}

#[derive(Default)]
pub(super) struct CallTable(BTreeMap<CompactString, Samples>);

#[derive(Default)]
struct Samples {
    sums: CallStats,
    /// Four bytes a call, which reach 49 days.
    durations: Vec<u32>,
    commands: BTreeMap<CompactString, Tally>,
}

impl Merge for Samples {
    fn absorb(&mut self, mut other: Self) {
        self.sums.calls += other.sums.calls;
        self.sums.failed += other.sums.failed;
        self.sums.total += other.sums.total;
        self.sums.waited += other.sums.waited;
        self.commands.absorb(other.commands);
        if other.durations.len() > self.durations.len() {
            std::mem::swap(&mut self.durations, &mut other.durations);
        }
        self.durations.extend(other.durations);
    }
}

impl Merge for CallTable {
    fn absorb(&mut self, other: Self) {
        self.0.absorb(other.0);
    }
}

impl CallTable {
    pub(super) fn add(&mut self, name: &CompactString, call: &Call, bounds: Interval) {
        let Samples { sums, durations, commands } = self.0.entry(name.clone()).or_default();
        sums.calls += 1;
        sums.failed += u64::from(call.outcome.is_failure());
        sums.total += call.duration;
        sums.waited += call.waited.within(bounds).length().min(call.duration);
        if let Some(key) = call.tool.key.as_ref().filter(|&key| key != name) {
            let run = Tally { count: 1, total: call.duration };
            commands.entry(key.clone()).or_default().absorb(run);
        }
        // These have no duration to learn from: they never ran, or have not been seen to end.
        let unmeasured = matches!(call.outcome, Outcome::Refused | Outcome::Running);
        if !unmeasured {
            durations.push(u32::try_from(call.duration).unwrap_or(u32::MAX));
        }
    }

    pub(super) fn add_imported(&mut self, tool: &ToolTotal) {
        let sums = &mut self.0.entry(tool.name.clone()).or_default().sums;
        sums.calls += tool.calls;
        sums.total += tool.total;
        sums.waited += tool.total;
    }

    pub(super) fn close(self) -> Vec<CallStats> {
        let rows = self.0.into_iter().map(|(name, Samples { sums, mut durations, commands })| {
            durations.sort_unstable();
            let below = |edge: &Ms| durations.partition_point(|&ms| Ms::from(ms) < *edge);
            let end_of = |column: usize| HISTOGRAM_EDGES.get(column).map_or(durations.len(), below);
            let histogram = std::array::from_fn(|column| {
                (end_of(column) - column.checked_sub(1).map_or(0, end_of)) as u64
            });
            let [p95, max] = [95, 100].map(|rank| percentile(&durations, rank));
            let commands = largest_first(commands, |(_, tally)| tally.total);
            CallStats { name, p50: median(&durations), p95, max, histogram, commands, ..sums }
        });
        largest_first(rows, |row| row.total)
    }
}

/// The least of the values that `rank` percent of them do not exceed.
pub(super) fn percentile<T: Copy + Into<Ms>>(sorted: &[T], rank: usize) -> Option<Ms> {
    Some(sorted[(sorted.len() * rank).div_ceil(100).checked_sub(1)?].into())
}

pub(super) fn median<T: Copy + Into<Ms>>(sorted: &[T]) -> Option<Ms> {
    Some(percentile(sorted, 50)?.midpoint(sorted[sorted.len() / 2].into()))
}
