//! Prompts, messages and the ends of turns.

use super::{Live, lines, notes};
use crate::format;
use crate::id::Id;
use crate::marker::Marker;
use crate::settings::Key;
use crate::timeline::{Bucket, Ending, Session, Turn, What};
use crate::{Ms, SECOND};

/// How often a ticking footer leaves a sign of life, in case the client is killed.
const PULSE: Ms = 15 * SECOND;

impl Live<'_> {
    /// A prompt, which begins `turn` at `at` unless that is running already.
    pub fn prompt(&mut self, turn: Id, at: Ms) {
        let is_queued = self.is_under_way(turn);
        self.state.prompted = Some(turn);
        self.record_at(at, if is_queued { What::Working { turn } } else { What::Prompt { turn } });
        (self.state.ended, self.state.summarised, self.is_milestone) = (false, false, true);
    }

    /// The transcript may show a turn's prompt a moment before its hook does.
    fn is_under_way(&self, turn: Id) -> bool {
        let began = self.state.timeline.prompt_of(turn);
        self.state.prompted == Some(turn)
            || began.is_some_and(|began| self.now - began > 5 * SECOND)
    }

    /// Tells the model the time of a person's message. Call it before [`prompt`](Self::prompt).
    pub fn note_message(&mut self, turn: Option<Id>) {
        if turn.is_some_and(|turn| self.is_under_way(turn)) || !self.is_remembered() {
            return self.note(notes::message_sent(self.settings, self.wall, None));
        }
        let mut before = self.state.timeline.resolve(None, |_| false);
        before.turns.retain(|earlier| Some(earlier.id) != turn);
        let last_work = Some(before.last_work()).filter(|&at| at > 0).max(self.state.earlier_work);
        let threshold = self.settings.threshold(Key::IdleAfter);
        let gap = last_work
            .map(|at| self.now - at)
            .filter(|&gap| threshold.is_some_and(|least| gap >= least));
        self.state.after_break = gap;
        self.note(notes::message_sent(self.settings, self.wall, gap));
    }

    pub fn working(&mut self, turn: Id) {
        self.record(What::Working { turn });
    }

    /// The client says that a turn is running, without naming it.
    pub fn pulse(&mut self) {
        let latest = self.state.timeline.claims().into_iter().max_by_key(|turn| turn.start);
        let quiet = latest.filter(|turn| self.now - turn.last >= PULSE).map(|turn| turn.turn);
        if let Some(turn) =
            quiet.filter(|&turn| self.session().open_turn().is_some_and(|open| open.id == turn))
        {
            self.working(turn);
        }
    }

    pub fn end_turn(&mut self, turn: Id, how: Ending) {
        self.record(What::TurnEnded { turn, how });
        self.is_milestone = true;
    }

    /// The marker for a message of `turn` that is shown now.
    pub fn marker(&mut self, turn: Option<Id>) -> Marker {
        let session = self.session();
        let prompted =
            turn.and_then(|turn| self.state.timeline.prompt_of(turn)).filter(|&at| at <= self.now);
        let elapsed = prompted.map(|at| self.state.elapsed(at, self.now));
        let is_slow = |elapsed: &Ms| {
            self.settings.threshold(Key::SlowAfter).is_some_and(|slow| *elapsed >= slow)
        };
        let culprit = elapsed.filter(is_slow).and_then(|elapsed| self.culprit(&session, elapsed));
        self.is_milestone = true;
        Marker {
            at: self.wall,
            elapsed,
            culprit,
            previous_at: self.state.last_marker.replace(self.wall).or(self.state.earlier_work),
            after_break: self.state.after_break.take(),
        }
    }

    /// What took at least half of the turn.
    fn culprit(&self, session: &Session, elapsed: Ms) -> Option<String> {
        let figures = self.state.tally.turn(session, session.turns.last()?);
        let tools = figures.tools.iter().map(|(name, tool)| (name.as_str(), tool.busy));
        let approval = ("approval", figures.time()[Bucket::Approval]);
        let most = tools.max_by_key(|&(_, busy)| busy);
        let (name, time) =
            [Some(approval), most].into_iter().flatten().find(|&(_, time)| time * 2 >= elapsed)?;
        Some(format!("{} {}", format::printable(name), format::duration(time.min(elapsed))))
    }

    /// `Sent 14:32:01`. `by_default` is what `auto` means for this client.
    pub fn sent_line(&self, at: Ms, by_default: bool) -> Option<String> {
        let line = || format!("Sent {}", self.settings.clock(Key::DisplayFormat, at));
        self.wants(Key::SentLine, by_default).then(line)
    }

    /// `Done at 14:32:05 · 3.2s` for the last turn. `auto` shows it from a length of `from` on.
    pub fn done_line(&self, from: Option<Ms>) -> Option<String> {
        let session = self.session();
        let turn: &Turn = session.turns.last()?;
        let time = self.state.tally.turn(&session, turn).time();
        let line =
            || lines::done(turn.how, &self.settings.clock(Key::DisplayFormat, self.wall), time);
        self.wants(Key::DoneLine, from.is_some_and(|from| time.active() >= from)).then(line)
    }

    fn wants(&self, line: Key, by_default: bool) -> bool {
        match self.settings.text(line) {
            "auto" => by_default,
            choice => choice == "on",
        }
    }

    /// Tells the model how long the turn has run, once in each interval.
    pub fn heartbeat(&mut self) {
        let Some(every) = self.settings.threshold(Key::HeartbeatAfter) else { return };
        let Some(turn) = self.state.timeline.claims().into_iter().max_by_key(|turn| turn.start)
        else {
            return;
        };
        let (id, elapsed) = (turn.turn, self.state.elapsed(turn.start, self.now));
        let (_, last, count) =
            Some(self.state.heartbeat).filter(|beat| beat.0 == id).unwrap_or_default();
        if elapsed / every > last && self.settings.on(Key::InjectContext) && self.is_remembered() {
            self.state.heartbeat = (id, elapsed / every, count + 1);
            self.record(What::Heartbeats { turn: id, count: count + 1 });
            self.note(notes::heartbeat(
                self.settings,
                elapsed,
                turn.start - self.state.clock.skew,
                self.wall,
            ));
        }
    }
}
