//! From evidence to turns: where each one ends, and which calls and spans are its own.

use compact_str::CompactString;

use super::fold::TurnEvidence;
use super::{Call, CallEvidence, Ending, Header, Interval, Outcome, PluginRow, SpanKind};
use super::{Source, Timeline, ToolKind, union_length};
use crate::id::Id;
use crate::{MINUTE, Ms, SECOND};

/// Hooks race: a message's hook may start this long after the hook that ended its turn.
const RACE: Ms = 2 * SECOND;
/// Two ids that begin this close together are one turn, seen by two sources or sent in two parts.
const SAME_START: Ms = SECOND;
/// A client's own count of a turn may differ from its records by this much without any dialog.
const CLOCKS_AGREE: Ms = 2 * SECOND;
/// A running session that is silent for longer, with no call open, was most likely interrupted.
const LONGEST_QUIET: Ms = 10 * MINUTE;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    pub header: Header,
    /// From the first turn's start to the end of the last work.
    pub span: Interval,
    pub turns: Vec<Turn>,
    pub spans: Vec<Span>,
    pub unattended: bool,
    /// Set for a session from the plugin's history, which has no turns.
    pub imported: Option<PluginRow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub id: Id,
    pub span: Interval,
    pub how: Ending,
    pub estimated: bool,
    pub model: Option<CompactString>,
    pub heartbeats: u32,
    /// In order of their beginning, with those of subagents that ran on until the next turn.
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub kind: SpanKind,
    pub interval: Interval,
}

type Calls<'a> = [(Ms, Id, &'a CallEvidence)];

impl Timeline {
    /// `now` is given for a session that is still running. `is_copy` names the turns that count in
    /// another session; they are left out with all that happened in them.
    pub fn resolve(&self, now: Option<Ms>, is_copy: impl Fn(Id) -> bool) -> Session {
        let mut session = Session { header: self.header.clone(), ..Session::default() };
        if let Some((end, row)) = &self.imported {
            session.span = Interval::new(end - row.length, *end);
            session.imported = Some(row.clone());
            return session;
        }
        let mut calls: Vec<_> =
            self.calls.iter().filter_map(|(&id, call)| Some((call.begin()?, id, call))).collect();
        calls.sort_unstable_by_key(|&(begin, id, _)| (begin, id));
        let mut spans: Vec<_> =
            self.spans.iter().map(|(&(kind, from), &end)| (from, kind, end)).collect();
        spans.sort_unstable();
        let sleeps = self.sleeps();

        let turns = self.distinct_turns();
        session.unattended = !turns.is_empty();
        for (index, (start, id, evidence)) in turns.iter().enumerate() {
            if !evidence.original && is_copy(*id) {
                continue;
            }
            let next = turns.get(index + 1).map(|(start, ..)| *start);
            let window = Interval::new(*start, next.unwrap_or(Ms::MAX));
            let calls = beginning_in(&calls, window, |call| call.0);
            // In a timeline that was trimmed, a subagent may be older than the first turn.
            let older = spans
                .iter()
                .take_while(|span| index == 0 && span.0 < *start)
                .filter(|span| span.1 == SpanKind::Subagent);
            let spans: Vec<_> =
                older.chain(beginning_in(&spans, window, |span| span.0)).copied().collect();
            let subagents = spans.iter().filter(|span| span.1 == SpanKind::Subagent);
            let subagent_seen = subagents.map(|(.., (to, _))| *to).max();
            let now = now.filter(|_| next.is_none());
            let mut turn =
                close(*id, evidence, window, last_life(calls, subagent_seen), calls, now);
            attach(&mut turn, calls, &sleeps);
            let own_spans = session.spans.len();
            session.spans.extend(spans.iter().map(|&(from, kind, (to, closed))| Span {
                kind,
                interval: extent_of(kind, Interval::new(from, to), closed, &turn),
            }));
            attribute_polls(&mut turn, &session.spans[own_spans..]);
            uncover_dialogs(&mut turn, evidence.paused);
            session.unattended &= evidence.unattended;
            session.turns.push(turn);
        }
        session.take_dialogs_from_agents();
        session.span =
            Interval::new(session.turns.first().map_or(0, |t| t.span.from), session.last_work());
        session
    }

    pub fn sleeps(&self) -> Vec<Interval> {
        let sleeps = self.spans.range((SpanKind::Asleep, Ms::MIN)..(SpanKind::Asleep, Ms::MAX));
        sleeps.map(|(&(_, from), &(to, _))| Interval::new(from, to)).collect()
    }

    fn distinct_turns(&self) -> Vec<(Ms, Id, TurnEvidence)> {
        let mut turns: Vec<_> = self
            .turns
            .iter()
            .filter_map(|(&id, turn)| Some((turn.start()?, id, turn.clone())))
            .collect();
        turns.sort_unstable_by_key(|&(start, id, _)| (start, id));
        turns.dedup_by(|(start, _, later), (first_start, _, first)| {
            let same =
                *start - *first_start < SAME_START && first.end.is_none_or(|(end, _)| end > *start);
            if same {
                first.prompt = first.prompt.or(later.prompt);
                first.last_seen = first.last_seen.max(later.last_seen);
                first.replied = first.replied.max(later.replied);
                first.end = first.end.max(later.end);
                first.paused = first.paused.max(later.paused);
                first.original |= later.original;
                first.unattended |= later.unattended;
                first.model = first.model.take().max(later.model.take());
                first.heartbeats = first.heartbeats.max(later.heartbeats);
            }
            same
        });
        turns
    }
}

fn beginning_in<T>(sorted: &[T], window: Interval, begin: impl Fn(&T) -> Ms) -> &[T] {
    let first = sorted.partition_point(|item| begin(item) < window.from);
    &sorted[first..sorted.partition_point(|item| begin(item) < window.to)]
}

/// A subagent's work shows that its turn is alive only while the turn has a call open.
fn last_life(calls: &Calls, subagent_seen: Option<Ms>) -> Option<Ms> {
    let is_own = |call: &CallEvidence| call.tool().is_some_and(|tool| !tool.in_subagent);
    let waiting = calls.iter().any(|(.., call)| is_own(call) && call.is_open());
    let signs = calls.iter().filter(|(.., call)| waiting || is_own(call));
    signs.filter_map(|(.., call)| call.last_sign()).max().max(subagent_seen.filter(|_| waiting))
}

fn close(
    id: Id,
    evidence: &TurnEvidence,
    window: Interval,
    last_call: Option<Ms>,
    calls: &Calls,
    now: Option<Ms>,
) -> Turn {
    let last = evidence.last_seen.max(last_call).unwrap_or(window.from);
    // Work after an end means that another hook blocked the stop, and the turn went on.
    let ended = evidence.end.filter(|(end, _)| evidence.last_seen <= Some(end + RACE));
    let busy =
        |now: &Ms| now - last < LONGEST_QUIET || calls.iter().any(|(.., call)| call.is_open());
    let (end, how, guessed) = match (ended, now.filter(busy)) {
        (Some((end, how)), _) => (end, how, false),
        (None, Some(now)) => (now.max(last), Ending::Open, false),
        (None, None) if evidence.replied == Some(last) => (last, Ending::Stop, false),
        (None, None) => (last, Ending::Interrupted, true),
    };
    let watched = evidence.first_seen.is_some_and(|mark| mark.source == Source::Hook);
    let unsure = !watched && evidence.unsure >= Some(end);
    Turn {
        id,
        span: Interval::new(window.from, end.min(window.to)),
        how,
        estimated: guessed || unsure || evidence.prompt.is_none(),
        model: evidence.model.clone(),
        heartbeats: evidence.heartbeats,
        calls: Vec::with_capacity(calls.len()),
    }
}

fn attach(turn: &mut Turn, calls: &Calls, sleeps: &[Interval]) {
    for &(begin, id, evidence) in calls {
        let in_subagent = evidence.tool().is_some_and(|tool| tool.in_subagent);
        // A turn cannot stop with its own call open, so that call's end was lost, and not at the stop.
        let lost = evidence.is_open() && !in_subagent && turn.how == Ending::Stop;
        let cut = match turn.how {
            Ending::Open => (turn.span.to, Outcome::Running),
            _ if lost => (evidence.last_sign().unwrap_or(begin), Outcome::Interrupted),
            _ => (turn.span.to, Outcome::Interrupted),
        };
        let Some(mut call) = evidence.resolve(id, cut, sleeps) else { continue };
        let outlives_turn = call.tool.kind == ToolKind::Agent && call.released.is_background();
        if !in_subagent && !outlives_turn {
            call.waited = call.waited.within(turn.span);
            call.dialog = call.dialog.within(turn.span);
        }
        call.estimated |= lost;
        turn.estimated |= call.estimated;
        turn.calls.push(call);
    }
}

fn attribute_polls(turn: &mut Turn, spans: &[Span]) {
    for call in turn.calls.iter_mut().filter(|call| call.released.is_background()) {
        let later = Interval::new(call.waited.to, call.ran.to);
        let polls = spans.iter().filter(|span| span.kind == SpanKind::Waiting);
        let polls = polls.map(|span| span.interval.within(later));
        call.polled = polls.filter(|poll| !poll.is_empty()).collect();
    }
}

/// The client counted more dialog time than the calls show. It is taken from the calls that can
/// hide it, longest first.
fn uncover_dialogs(turn: &mut Turn, paused: Ms) {
    if paused < CLOCKS_AGREE {
        return;
    }
    let mut dialogs: Vec<_> = turn.calls.iter().map(|call| call.dialog).collect();
    let mut hidden = paused - union_length(&mut dialogs);
    let may_hide = |call: &&mut Call| !call.certain && call.tool.kind != ToolKind::Agent;
    let mut suspects: Vec<_> = turn.calls.iter_mut().filter(may_hide).collect();
    suspects.sort_by_key(|call| -call.waited.length());
    for call in suspects {
        let part = hidden.min(call.waited.length());
        if hidden < CLOCKS_AGREE || part < SECOND {
            break;
        }
        call.dialog = Interval::new(call.begin(), call.waited.from + part);
        (call.waited.from, call.ran.from) = (call.dialog.to, call.dialog.to.min(call.ran.to));
        call.duration = call.duration.min(call.ran.length());
        (call.estimated, turn.estimated) = (true, true);
        hidden -= part;
    }
}

fn extent_of(kind: SpanKind, seen: Interval, closed: bool, turn: &Turn) -> Interval {
    let in_turn = seen.from <= turn.span.to;
    match kind {
        SpanKind::Asleep | SpanKind::Silence => seen,
        SpanKind::Subagent if closed || turn.how != Ending::Open => seen,
        _ if !in_turn => seen,
        _ if closed && kind == SpanKind::Compaction => seen,
        _ if closed => seen.within(turn.span),
        _ => Interval::new(seen.from, turn.span.to),
    }
}

impl Session {
    pub fn key(&self) -> Id {
        self.header.key()
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty() && self.imported.is_none()
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.turns.iter().flat_map(|turn| &turn.calls)
    }

    pub fn project_name(&self) -> Option<&str> {
        let own = self.header.project.as_ref().and_then(|project| project.name.as_deref());
        own.or(self.imported.as_ref().and_then(|row| row.project.as_deref()))
    }

    pub fn open_turn(&self) -> Option<&Turn> {
        self.turns.last().filter(|turn| turn.how == Ending::Open)
    }

    /// A dialog inside a subagent is no part of the call that runs it.
    fn take_dialogs_from_agents(&mut self) {
        let inner = self.calls().filter(|call| call.tool.in_subagent && !call.dialog.is_empty());
        let dialogs: Vec<_> = inner.map(|call| call.dialog).collect();
        let calls = self.turns.iter_mut().flat_map(|turn| &mut turn.calls);
        for call in calls.filter(|call| !dialogs.is_empty() && call.tool.kind == ToolKind::Agent) {
            let mut inside: Vec<_> = dialogs.iter().map(|dialog| dialog.within(call.ran)).collect();
            call.duration = (call.duration - union_length(&mut inside)).max(0);
        }
    }

    pub fn last_work(&self) -> Ms {
        let turns = self.turns.iter().map(|turn| turn.span);
        let calls = self.calls().flat_map(|call| [call.waited, call.dialog]);
        let is_work = |span: &&Span| !matches!(span.kind, SpanKind::Asleep | SpanKind::Silence);
        let spans = self.spans.iter().filter(is_work).map(|span| span.interval);
        let work = calls.chain(spans).filter(|interval| !interval.is_empty());
        turns.chain(work).map(|interval| interval.to).max().unwrap_or(0)
    }
}
