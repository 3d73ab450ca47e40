//! What the waiting went on: dialogs, retries and compactions, ranked with commands and tools.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::Serialize;

use super::{CallStats, Merge, Report, largest_first};
use crate::format::{count, precise, printable};
use crate::timeline::{Bucket, Interval, Segment, Session, SpanKind, Time};
use crate::{Ms, SECOND};

const MOST_SINKS: usize = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub count: u64,
    #[serde(rename = "total_ms")]
    pub total: Ms,
}

/// The dialogs that one tool opened.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Approvals {
    pub tool: Option<CompactString>,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The row of `by_command` with the sink's name.
    Command,
    /// The row of `by_tool` with the sink's name.
    Tool,
    Approvals,
    Retries,
    Compactions,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sink {
    pub cause: Cause,
    pub name: CompactString,
    pub waited: Ms,
    /// `61 runs, usually 3m31s, 4 failed`.
    pub detail: String,
}

impl Cause {
    pub fn bucket(self) -> Bucket {
        match self {
            Self::Command | Self::Tool => Bucket::Tools,
            Self::Approvals => Bucket::Approval,
            Self::Retries | Self::Compactions => Bucket::Stalled,
        }
    }
}

impl Merge for Tally {
    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.total += other.total;
    }
}

#[derive(Default)]
pub(super) struct Waits {
    approvals: BTreeMap<Option<CompactString>, Tally>,
    /// Keyed by kind: retries and compactions.
    stalls: BTreeMap<SpanKind, Tally>,
}

impl Merge for Waits {
    fn absorb(&mut self, other: Self) {
        self.approvals.absorb(other.approvals);
        self.stalls.absorb(other.stalls);
    }
}

impl Waits {
    pub(super) fn add(&mut self, session: &Session, segments: &[Segment], bounds: Interval) {
        let spans = |kind| session.spans.iter().filter(move |span| span.kind == kind);
        let asked = session.calls().filter(|call| !call.dialog.is_empty());
        let asked = asked.map(|call| (call.dialog, call.tool.name.clone()));
        let dialogs = asked.chain(spans(SpanKind::Dialog).map(|span| (span.interval, None)));
        share_out(dialogs.collect(), Bucket::Approval, segments, bounds, &mut self.approvals);

        let stalls = spans(SpanKind::Retry).chain(spans(SpanKind::Compaction));
        let stalls = stalls.map(|span| (span.interval, span.kind)).collect();
        share_out(stalls, Bucket::Stalled, segments, bounds, &mut self.stalls);
    }

    pub(super) fn close(self, report: &mut Report) {
        let rows = self.approvals.into_iter().map(|(tool, tally)| Approvals { tool, tally });
        report.approvals = largest_first(rows, |row| row.tally.total);
        let stalled = |kind| self.stalls.get(&kind).copied().unwrap_or_default();
        report.retries = stalled(SpanKind::Retry);
        report.compactions = stalled(SpanKind::Compaction);
        report.sinks = rank(report);
    }
}

/// Divides a bucket's time among its causes. Where two overlap, the earlier one has the time.
fn share_out<K: Ord>(
    mut causes: Vec<(Interval, K)>,
    bucket: Bucket,
    segments: &[Segment],
    bounds: Interval,
    tallies: &mut BTreeMap<K, Tally>,
) {
    causes.sort_unstable();
    let mut free = bounds;
    for (interval, key) in causes {
        let total = Time::within(segments, interval.within(free))[bucket];
        free.from = free.from.max(interval.to);
        if total > 0 || bounds.contains(interval.from) {
            tallies.entry(key).or_default().absorb(Tally { count: 1, total });
        }
    }
}

fn rank(report: &Report) -> Vec<Sink> {
    let commands = report.by_command.iter().map(|row| of_calls(Cause::Command, row, "run"));
    let tools = report.by_tool.iter().map(|row| match row.commands[..] {
        [] => of_calls(Cause::Tool, row, "call"),
        // Its commands have rows of their own.
        _ => Sink {
            cause: Cause::Tool,
            name: row.name.clone(),
            waited: row.unkeyed.total,
            detail: count(row.unkeyed.count, "other call"),
        },
    });
    let stall = |cause, name: &str, tally: Tally| Sink {
        cause,
        name: name.into(),
        waited: tally.total,
        detail: count(tally.count, "time"),
    };
    let others = [
        of_approvals(report),
        stall(Cause::Retries, "API retries", report.retries),
        stall(Cause::Compactions, "Compactions", report.compactions),
    ];
    let felt = commands.chain(tools).chain(others).filter(|sink| sink.waited >= SECOND);
    let mut sinks = largest_first(felt, |sink| sink.waited);
    sinks.truncate(MOST_SINKS);
    sinks
}

fn of_calls(cause: Cause, row: &CallStats, noun: &str) -> Sink {
    let usual = row.p50.filter(|_| row.calls > 2).map(|ms| format!("usually {}", precise(ms)));
    let failed = (row.failed > 0).then(|| format!("{} failed", row.failed));
    let facts: Vec<_> =
        [Some(count(row.calls, noun)), usual, failed].into_iter().flatten().collect();
    Sink { cause, name: row.name.clone(), waited: row.waited, detail: facts.join(", ") }
}

fn of_approvals(report: &Report) -> Sink {
    let dialogs: u64 = report.approvals.iter().map(|row| row.tally.count).sum();
    let mut detail = count(dialogs, "dialog");
    let commonest = report.approvals.iter().max_by_key(|row| row.tally.count);
    if let Some(Approvals { tool: Some(tool), tally }) = commonest {
        let share =
            if tally.count == dialogs { String::new() } else { format!(", {}", tally.count) };
        detail += &format!("{share} for {}", printable(tool));
    }
    let waited = report.total.time[Bucket::Approval];
    Sink { cause: Cause::Approvals, name: "Approvals".into(), waited, detail }
}
