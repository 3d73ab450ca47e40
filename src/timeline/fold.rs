//! The fold. Every step keeps a minimum or a maximum, so events may come in any order, any number
//! of times, and from any mix of sources, and the result is the same.

use std::collections::{BTreeMap, HashSet};

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::{CallEvidence, Ending, Event, Header, PluginRow, Source, SpanKind, What};
use crate::Ms;
use crate::id::Id;

/// All that is known of one session. This is what the history stores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub header: Header,
    pub(super) imported: Option<(Ms, PluginRow)>,
    pub(super) turns: BTreeMap<Id, TurnEvidence>,
    pub calls: BTreeMap<Id, CallEvidence>,
    /// By kind and start: the latest time seen, and whether the end was.
    pub(super) spans: BTreeMap<(SpanKind, Ms), (Ms, bool)>,
}

/// When something began. The least of two marks is a hook's, then the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Mark {
    pub source: Source,
    pub at: Ms,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct TurnEvidence {
    pub prompt: Option<Mark>,
    pub first_seen: Option<Mark>,
    pub last_seen: Option<Ms>,
    pub replied: Option<Ms>,
    pub end: Option<(Ms, Ending)>,
    pub unsure: Option<Ms>,
    pub paused: Ms,
    pub original: bool,
    pub unattended: bool,
    pub model: Option<CompactString>,
    pub heartbeats: u32,
}

/// A session's claim to a turn that forks may have copied into others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub turn: Id,
    pub start: Ms,
    pub last: Ms,
    pub original: bool,
}

pub(super) fn keep_least<T: Ord>(kept: &mut Option<T>, new: T) {
    if kept.as_ref().is_none_or(|kept| new < *kept) {
        *kept = Some(new);
    }
}

pub(super) fn keep_greatest<T: Ord>(kept: &mut Option<T>, new: Option<T>) {
    if new > *kept {
        *kept = new;
    }
}

/// From 2001 to 2200. Anything else is damage, and would stretch a report over millennia.
const PLAUSIBLE: std::ops::Range<Ms> = 978_307_200_000..7_258_118_400_000;

impl Timeline {
    pub fn of(header: Header) -> Self {
        Self { header, ..Self::default() }
    }

    pub fn apply(&mut self, Event { at, source, what }: Event) {
        let mark = Mark { source, at };
        match what {
            What::Original { turn } => self.turns.entry(turn).or_default().original = true,
            What::Unattended { turn } => self.turns.entry(turn).or_default().unattended = true,
            What::Model { turn, name } => {
                keep_greatest(&mut self.turns.entry(turn).or_default().model, Some(name));
            }
            What::Heartbeats { turn, count } => {
                let turn = self.turns.entry(turn).or_default();
                turn.heartbeats = turn.heartbeats.max(count);
            }
            What::Paused { turn, length } => {
                let turn = self.turns.entry(turn).or_default();
                turn.paused = turn.paused.max(length);
            }
            _ if !PLAUSIBLE.contains(&at) => {}
            What::Imported(row) => {
                let fits = (0..=at - PLAUSIBLE.start).contains(&row.length) && row.is_plausible();
                if fits && self.imported.as_ref().is_none_or(|(end, _)| at < *end) {
                    self.imported = Some((at, *row));
                }
            }
            What::Unsure { turn } => {
                keep_greatest(&mut self.turns.entry(turn).or_default().unsure, Some(at))
            }
            What::Prompt { turn } => keep_least(&mut self.seen(turn, mark).prompt, mark),
            What::Working { turn } => _ = self.seen(turn, mark),
            What::Replied { turn } => keep_greatest(&mut self.seen(turn, mark).replied, Some(at)),
            What::TurnEnded { turn, how } => {
                keep_greatest(&mut self.seen(turn, mark).end, Some((at, how)));
            }
            What::Span { kind, from, open } if (PLAUSIBLE.start..=at).contains(&from) => {
                let (to, closed) = self.spans.entry((kind, from)).or_default();
                (*to, *closed) = (at.max(*to), *closed || !open);
            }
            What::Span { .. } => {}
            What::CallIssued { call, .. }
            | What::CallReady { call }
            | What::CallAsked { call }
            | What::CallStarted { call }
            | What::CallEnded { call, .. }
            | What::CallFinished { call, .. } => {
                self.calls.entry(call).or_default().apply(mark, what)
            }
        }
    }

    fn seen(&mut self, turn: Id, mark: Mark) -> &mut TurnEvidence {
        let turn = self.turns.entry(turn).or_default();
        keep_least(&mut turn.first_seen, mark);
        keep_greatest(&mut turn.last_seen, Some(mark.at));
        turn.original |= mark.source == Source::Hook;
        turn
    }

    /// The first project seen stays, unless a later one is better grounded: a session that changes
    /// directory, or whose directory is gone by the time of a scan, does not change project.
    fn describe(&mut self, new: Header) {
        let basis = |header: &Header| header.project.as_ref().map(|project| project.basis);
        let old = &mut self.header;
        if basis(&new) > basis(old) {
            old.project = new.project;
        }
        old.place = old.place.or(new.place);
        (old.client, old.id) = (new.client, new.id);
    }

    /// Events that fold back into this timeline, but for its header.
    pub fn events(&self) -> Vec<Event> {
        let mut events = Vec::new();
        let mut push = |Mark { source, at }, what| events.push(Event { at, source, what });
        let unmarked = |at| Mark { source: Source::Transcript, at };
        if let Some((end, row)) = &self.imported {
            push(unmarked(*end), What::Imported(row.clone().into()));
        }
        for (&turn, evidence) in &self.turns {
            let (count, length) = (evidence.heartbeats, evidence.paused);
            let untimed = |what| (unmarked(0), what);
            let facts = [
                evidence.prompt.map(|mark| (mark, What::Prompt { turn })),
                evidence.first_seen.map(|mark| (mark, What::Working { turn })),
                evidence.last_seen.map(|at| (unmarked(at), What::Working { turn })),
                evidence.replied.map(|at| (unmarked(at), What::Replied { turn })),
                evidence.end.map(|(at, how)| (unmarked(at), What::TurnEnded { turn, how })),
                evidence.unsure.map(|at| (unmarked(at), What::Unsure { turn })),
                evidence.original.then(|| untimed(What::Original { turn })),
                evidence.unattended.then(|| untimed(What::Unattended { turn })),
                evidence.model.clone().map(|name| untimed(What::Model { turn, name })),
                (length > 0).then(|| untimed(What::Paused { turn, length })),
                (count > 0).then(|| untimed(What::Heartbeats { turn, count })),
            ];
            facts.into_iter().flatten().for_each(|(mark, what)| push(mark, what));
        }
        for (&call, evidence) in &self.calls {
            evidence.facts(call).for_each(|(mark, what)| push(mark, what));
        }
        for (&(kind, from), &(to, closed)) in &self.spans {
            push(unmarked(to), What::Span { kind, from, open: !closed });
        }
        events
    }

    pub fn merge(&mut self, other: Self) {
        if *self == Self::default() {
            *self = other;
        } else {
            self.extend(other.events());
            self.describe(other.header);
        }
    }

    /// Takes project and tool names from `named`, and nothing that would change a figure.
    pub fn adopt_names(&mut self, named: Self) {
        self.describe(named.header);
        for (id, call) in named.calls {
            if let Some((own, named)) =
                self.calls.get_mut(&id).and_then(|own| own.tool_mut()).zip(call.tool())
            {
                keep_greatest(&mut own.name, named.name.clone());
                keep_greatest(&mut own.key, named.key.clone());
            }
        }
    }

    /// Takes out tool names or command keys, unless they may stay.
    pub fn restrict_tools(&mut self, names: bool, keys: bool) {
        for tool in self.calls.values_mut().filter_map(CallEvidence::tool_mut) {
            tool.name.take_if(|_| !names);
            tool.key.take_if(|_| !keys);
        }
    }

    /// It holds nothing but its header.
    pub fn is_blank(&self) -> bool {
        self.imported.is_none()
            && self.turns.is_empty()
            && self.calls.is_empty()
            && self.spans.is_empty()
    }

    pub fn imported(&self) -> Option<&PluginRow> {
        self.imported.as_ref().map(|(_, row)| row)
    }

    /// Drops what began before `cut`.
    pub fn drop_before(&mut self, cut: Ms) {
        self.imported.take_if(|(end, _)| *end < cut);
        self.turns.retain(|_, turn| turn.start().is_some_and(|start| start >= cut));
        self.calls.retain(|_, call| call.begin().is_some_and(|begin| begin >= cut));
        self.spans.retain(|&(_, from), _| from >= cut);
    }

    /// Drops these turns, where they are copies, with all that happened in them.
    pub fn drop_copies(&mut self, turns: &HashSet<Id>) {
        if !self.turns.keys().any(|turn| turns.contains(turn)) {
            return;
        }
        let is_dropped = |id: &Id, turn: &TurnEvidence| !turn.original && turns.contains(id);
        let starts =
            self.turns.iter().filter_map(|(id, turn)| Some((turn.start()?, is_dropped(id, turn))));
        let starts: BTreeMap<Ms, bool> = starts.collect();
        let stays = |at: Ms| starts.range(..=at).next_back().is_none_or(|(_, dropped)| !dropped);
        self.calls.retain(|_, call| call.begin().is_none_or(stays));
        self.spans.retain(|&(_, from), _| stays(from));
        self.turns.retain(|id, turn| !is_dropped(id, turn));
    }

    /// Drops what was over before `cut`, but for the newest `unfinished` calls that may yet end.
    pub fn keep_from(&mut self, cut: Ms, unfinished: usize) {
        let starts = self.turns.values().filter_map(TurnEvidence::start);
        let running = starts.filter(|&start| start <= cut).max();
        self.turns.retain(|_, turn| turn.start().is_some() && turn.start() >= running);
        let lingering = self.calls.values().filter(|call| call.is_unfinished());
        let mut begins: Vec<_> = lingering.map(CallEvidence::begin).collect();
        begins.sort_unstable();
        let too_old = begins.into_iter().rev().nth(unfinished);
        self.calls.retain(|_, call| {
            call.last_instant() >= Some(cut)
                || (call.is_unfinished() && Some(call.begin()) > too_old)
        });
        self.spans.retain(|&(kind, from), &mut (to, closed)| {
            to >= cut || ((!closed || kind == SpanKind::Asleep) && Some(from) >= running)
        });
    }

    /// How many turns and spans it holds.
    pub fn size(&self) -> (usize, usize) {
        (self.turns.len(), self.spans.len())
    }

    pub fn prompt_of(&self, turn: Id) -> Option<Ms> {
        Some(self.turns.get(&turn)?.prompt?.at)
    }

    pub fn last_start(&self) -> Option<Ms> {
        self.turns.values().filter_map(TurnEvidence::start).max()
    }

    pub fn has_turn(&self, turn: Id) -> bool {
        self.turns.contains_key(&turn)
    }

    pub fn claims(&self) -> Vec<Claim> {
        let claim = |(&turn, evidence): (&Id, &TurnEvidence)| {
            let (start, last) = evidence.start().zip(evidence.last_seen)?;
            Some(Claim { turn, start, last, original: evidence.original })
        };
        self.turns.iter().filter_map(claim).collect()
    }

    /// The first and last instants of any work, or `None` if there was none.
    pub fn extent(&self) -> Option<(Ms, Ms)> {
        if let Some((end, row)) = &self.imported {
            return Some((end - row.length, *end));
        }
        let first = self.turns.values().filter_map(TurnEvidence::start).min()?;
        let turns = self.turns.values().filter_map(|turn| turn.last_seen);
        let calls = self.calls.values().filter_map(CallEvidence::last_instant);
        let spans = self.spans.values().map(|&(to, _)| to);
        Some((first, turns.chain(calls).chain(spans).max()?))
    }
}

impl TurnEvidence {
    pub fn start(&self) -> Option<Ms> {
        self.prompt.or(self.first_seen).map(|mark| mark.at)
    }
}

impl Extend<Event> for Timeline {
    fn extend<I: IntoIterator<Item = Event>>(&mut self, events: I) {
        events.into_iter().for_each(|event| self.apply(event));
    }
}

impl FromIterator<Event> for Timeline {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Self {
        let mut timeline = Self::default();
        timeline.extend(events);
        timeline
    }
}
