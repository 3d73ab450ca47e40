//! Running totals, which let a hook forget old turns and calls and still speak for all of them.

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::state::State;
use crate::Ms;
use crate::id::Id;
use crate::timeline::{Bucket, Ending, Interval, Session, Time, Turn, account, union_length};

/// Once the timeline holds more than the second number of something, it is cut to the first.
const TURNS: (usize, usize) = (2, 5);
const CALLS: (usize, usize) = (6, 20);
/// Calls that are still open or in the background are kept longer, up to this many.
const MOST_UNFINISHED: usize = 64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// All before this instant is in the figures.
    until: Ms,
    visit: Figures,
    /// The turn that was running at that instant.
    turn: (Id, Figures),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Figures {
    pub first: Option<Ms>,
    buckets: [Ms; Bucket::ALL.len()],
    pub turns: u64,
    pub failed: u64,
    pub tools: BTreeMap<CompactString, ToolFigures>,
    /// The two longest turns: length, start, and whether it still runs.
    pub longest: Vec<(Ms, Ms, bool)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct ToolFigures {
    pub calls: u64,
    pub total: Ms,
    /// The time that the agent waited on it, with overlaps counted once.
    pub busy: Ms,
}

impl Figures {
    pub fn time(&self) -> Time {
        let mut time = Time::default();
        Bucket::ALL.into_iter().for_each(|bucket| time[bucket] = self.buckets[bucket as usize]);
        time
    }

    fn plus(mut self, session: &Session, window: Interval, idle_after: Option<Ms>) -> Self {
        let begun = || session.turns.iter().filter(|turn| window.contains(turn.span.from));
        self.first = self.first.or(begun().next().map(|turn| turn.span.from));
        let window = window.within(Interval::new(self.first.unwrap_or(Ms::MAX), Ms::MAX));
        let time = Time::within(&account(session, idle_after), window);
        Bucket::ALL.into_iter().for_each(|bucket| self.buckets[bucket as usize] += time[bucket]);
        self.turns += begun().count() as u64;

        let over = session.turns.iter().filter(|turn| window.contains(turn.span.to));
        self.longest.extend(
            over.map(|turn| (turn.span.length(), turn.span.from, turn.how == Ending::Open)),
        );
        self.longest.sort_unstable_by(|a, b| b.cmp(a));
        self.longest.truncate(2);

        let mut waits: BTreeMap<_, Vec<Interval>> = BTreeMap::new();
        for call in session.calls() {
            let is_over = window.contains(call.waited.to);
            self.failed += u64::from(is_over && call.outcome.is_failure());
            let Some(name) = &call.tool.name else { continue };
            waits.entry(name).or_default().extend(call.waits().map(|wait| wait.within(window)));
            if is_over {
                let tool = self.tools.entry(name.clone()).or_default();
                (tool.calls, tool.total) = (tool.calls + 1, tool.total + call.duration);
            }
        }
        for (name, mut waits) in waits {
            self.tools.entry(name.clone()).or_default().busy += union_length(&mut waits);
        }
        self
    }
}

impl Tally {
    pub fn starting(at: Ms) -> Self {
        Self { until: at, ..Self::default() }
    }

    /// Everything since the session was started or resumed.
    pub fn visit(&self, session: &Session, idle_after: Option<Ms>) -> Figures {
        self.visit.clone().plus(session, Interval::new(self.until, Ms::MAX), idle_after)
    }

    /// In these figures a long dialog stays `approval`, and `away` is sleep.
    pub fn turn(&self, session: &Session, turn: &Turn) -> Figures {
        self.turn_until(session, turn, turn.span.to)
    }

    fn turn_until(&self, session: &Session, turn: &Turn, end: Ms) -> Figures {
        let (before, from) = match &self.turn {
            (id, figures) if *id == turn.id => (figures.clone(), self.until),
            _ => (Figures::default(), turn.span.from),
        };
        Figures { first: Some(turn.span.from), ..before }.plus(
            session,
            Interval::new(from, end),
            None,
        )
    }
}

impl State {
    /// Moves what is old from the timeline into the tally.
    pub fn trim(&mut self, now: Ms, idle_after: Option<Ms>) {
        let finished = self.timeline.calls.values().filter(|call| !call.is_unfinished()).count();
        let (turns, spans) = self.timeline.size();
        if turns <= TURNS.1
            && finished + spans <= CALLS.1
            && self.timeline.calls.len() <= CALLS.1 + MOST_UNFINISHED
        {
            return;
        }
        let session = self.session(now);
        let newest = |mut starts: Vec<Ms>, keep: usize| {
            starts.sort_unstable();
            starts.iter().rev().nth(keep - 1).copied()
        };
        let calls = session.calls().map(|call| call.begin());
        let starts = calls.chain(session.spans.iter().map(|span| span.interval.from)).collect();
        let turn_starts = session.turns.iter().map(|turn| turn.span.from).collect();
        let until = newest(starts, CALLS.0)
            .max(newest(turn_starts, TURNS.0))
            .unwrap_or(0)
            .max(self.tally.until);

        let running = session.turns.iter().rfind(|turn| turn.span.from <= until);
        let turn = running
            .map(|turn| (turn.id, self.tally.turn_until(&session, turn, until.min(turn.span.to))));
        let visit = self.tally.visit.clone().plus(
            &session,
            Interval::new(self.tally.until, until),
            idle_after,
        );
        self.tally = Tally { until, visit, turn: turn.unwrap_or_default() };
        self.timeline.keep_from(until, MOST_UNFINISHED);
        self.watched.retain(|id, _| self.timeline.calls.contains_key(id));
    }
}
