//! One session, turn by turn. The JSON keeps the plugin's keys, in which times are seconds.

use std::collections::{BTreeMap, BTreeSet};

use color_eyre::eyre::Result;
use compact_str::CompactString;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::calls::CallTable;
use super::distribution::Distribution;
use super::{CallStats, Merge, largest_first};
use crate::commands::checks::Check;
use crate::commands::{RunOutcome, is_check};
use crate::format::local;
use crate::library::Library;
use crate::timeline::{Bucket, account, union_length};
use crate::timeline::{Call, Ending, Header, Interval, Outcome, Segment, Session, Time, Turn};
use crate::{Ms, SECOND};

const SLOWEST_TOOLS: usize = 5;

pub struct Detail<'a> {
    pub session: &'a Session,
    pub zone: &'a TimeZone,
    pub time: Time,
    pub turns: Vec<TurnRow>,
    pub tools: Vec<CallStats>,
    /// The latest run of each test, lint or build, newest first.
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct TurnRow {
    pub n: usize,
    start: i64,
    end: Option<i64>,
    secs: i64,
    pub tools: usize,
    tool_secs: i64,
    pub slowest: Option<ToolTime>,
    heartbeats: u32,
    how: Ending,
    start_local: String,
    end_local: Option<String>,
    estimated: bool,
    model: Option<CompactString>,
    #[serde(flatten)]
    pub time: Time,
}

#[derive(Serialize)]
pub struct ToolTime {
    pub tool: CompactString,
    pub secs: i64,
}

/// How long a project's finished turns have kept you waiting.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct UsualTurn {
    pub count: u64,
    pub median_ms: Option<Ms>,
    pub p90_ms: Option<Ms>,
}

impl<'a> Detail<'a> {
    pub fn of(session: &'a Session, idle_after: Option<Ms>, zone: &'a TimeZone) -> Self {
        let segments = account(session, idle_after);
        let mut tools = CallTable::default();
        for call in session.calls() {
            call.tool
                .name
                .iter()
                .for_each(|name| tools.add(name, session.key(), call, Interval::ALWAYS));
        }
        session
            .imported
            .iter()
            .flat_map(|row| &row.tools)
            .for_each(|tool| tools.add_imported(tool));
        let mut tools = tools.close();
        tools.truncate(SLOWEST_TOOLS);
        let turns =
            session.turns.iter().zip(1..).map(|(turn, n)| TurnRow::of(turn, n, &segments, zone));
        Self {
            session,
            zone,
            time: Time::within(&segments, Interval::ALWAYS),
            turns: turns.collect(),
            tools,
            checks: latest(session.calls().filter_map(check)),
        }
    }

    /// Adds what hooks saw, which takes in the checks within a chain of commands.
    #[must_use]
    pub fn with_checks(self, seen: Vec<Check>) -> Self {
        Self { checks: latest(self.checks.into_iter().chain(seen)), ..self }
    }

    pub fn turn_count(&self) -> u64 {
        self.session.imported.as_ref().map_or(self.turns.len() as u64, |row| row.turns)
    }

    /// `changed` counts the files that changed after each check.
    pub fn json(
        &self,
        usual: &UsualTurn,
        changed: Option<&[usize]>,
        tool_timing: bool,
    ) -> serde_json::Value {
        let Session { header, span, .. } = self.session;
        let current = self.session.open_turn().map(|turn| {
            serde_json::json!({"start": turn.span.from / SECOND, "secs": turn.span.length() / SECOND})
        });
        let tools = self.tools.iter().map(|tool| {
            serde_json::json!({"tool": tool.name, "secs": tool.total / SECOND, "calls": tool.calls})
        });
        let checks = self.checks.iter().enumerate().map(|(index, Check { key, outcome, at })| {
            let changed = changed.and_then(|changed| changed.get(index));
            serde_json::json!({"key": key, "outcome": outcome, "at": at / SECOND, "changed": changed})
        });
        serde_json::json!({
            "id": header.id,
            "client": header.client,
            "project": self.session.project_name(),
            "started": span.from / SECOND,
            "started_local": stamp(span.from, self.zone),
            "elapsed": span.length() / SECOND,
            "turn_count": self.turn_count(),
            "waiting": self.time.waiting() / SECOND,
            "away": self.time[Bucket::Away] / SECOND,
            "span_ms": self.time.span(),
            "active_ms": self.time.active(),
            "waiting_ms": self.time.waiting(),
            "time": serde_json::json!(self.time)["time"],
            "unattended": self.session.unattended,
            "current_turn": current,
            "tool_timing": tool_timing,
            "slowest_tools": (tool_timing || !self.tools.is_empty()).then(|| tools.collect::<Vec<_>>()),
            "checks": checks.collect::<Vec<_>>(),
            "project_turns": usual,
            "turns": self.turns,
        })
    }
}

impl TurnRow {
    fn of(turn: &Turn, n: usize, segments: &[Segment], zone: &TimeZone) -> Self {
        let time = Time::within(segments, turn.span);
        let end = (turn.how != Ending::Open).then_some(turn.span.to);
        Self {
            n,
            start: turn.span.from / SECOND,
            end: end.map(|end| end / SECOND),
            secs: turn.span.length() / SECOND,
            tools: turn.calls.len(),
            tool_secs: time[Bucket::Tools] / SECOND,
            slowest: slowest(turn, &time),
            heartbeats: turn.heartbeats,
            how: turn.how,
            start_local: stamp(turn.span.from, zone),
            end_local: end.map(|end| stamp(end, zone)),
            estimated: turn.estimated,
            model: turn.model.clone(),
            time,
        }
    }
}

impl UsualTurn {
    /// From every session of the project that `header` names.
    pub fn in_project(library: &Library, header: &Header, idle_after: Option<Ms>) -> Result<Self> {
        let Some(place) = header.place else { return Ok(Self::default()) };
        let add = |waits: &mut Distribution, other: &Session| {
            let segments = account(other, idle_after);
            let finished = other.turns.iter().filter(|turn| turn.how == Ending::Stop);
            finished.for_each(|turn| waits.add(Time::within(&segments, turn.span).waiting()));
        };
        let waits = library
            .fold_in(Interval::ALWAYS, Some(place), Distribution::default, add, Merge::merged)?
            .sorted();
        Ok(Self { count: waits.count(), median_ms: waits.median(), p90_ms: waits.percentile(90) })
    }
}

fn stamp(at: Ms, zone: &TimeZone) -> String {
    local(at, zone).strftime("%Y-%m-%dT%H:%M:%S%z").to_string()
}

/// The tool that took at least half of the turn, with its parallel calls counted once.
fn slowest(turn: &Turn, time: &Time) -> Option<ToolTime> {
    let mut waits = BTreeMap::<_, Vec<_>>::new();
    for call in turn.calls.iter().filter(|call| !call.tool.in_subagent) {
        if let Some(name) = &call.tool.name {
            waits.entry(name).or_default().extend(call.waits().map(|wait| wait.within(turn.span)));
        }
    }
    let (length, tool) =
        waits.into_iter().map(|(tool, mut waits)| (union_length(&mut waits), tool)).max()?;
    let length = length.min(time[Bucket::Tools]);
    (length > 0 && length * 2 >= time.active())
        .then(|| ToolTime { tool: tool.clone(), secs: length / SECOND })
}

fn latest(checks: impl Iterator<Item = Check>) -> Vec<Check> {
    let mut checks = largest_first(checks, |check| check.at);
    let mut keys = BTreeSet::new();
    checks.retain(|check| keys.insert(check.key.clone()));
    checks
}

fn check(call: &Call) -> Option<Check> {
    let key = call.tool.key.clone().filter(|key| is_check(key))?;
    let outcome = match call.outcome {
        Outcome::Stopped | Outcome::Overran => RunOutcome::Limit,
        Outcome::Ok | Outcome::Failed if call.tool.piped => RunOutcome::Unverified,
        Outcome::Ok => RunOutcome::Ok,
        Outcome::Failed => RunOutcome::Failed,
        _ => return None,
    };
    Some(Check { key, outcome, at: call.ran.to })
}
