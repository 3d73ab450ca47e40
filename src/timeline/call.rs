//! One tool call: the evidence for it, and how that divides into dialog and running time.

use serde::{Deserialize, Serialize};

use super::fold::{Mark, keep_greatest, keep_least};
use super::{Interval, Outcome, Source, Tool, ToolKind, What};
use crate::id::Id;
use crate::{HOUR, MINUTE, Ms, SECOND};

/// The longest that a local file tool takes.
const LOCAL_TOOL_TIME: Ms = 3 * SECOND;
/// A client needs a moment to kill a call that reaches its limit.
const KILL_TIME: Ms = 3 * SECOND;
/// A hook may have raised a call's limit this far, unseen by the transcript.
const RAISED_LIMIT: Ms = 10 * MINUTE;
/// A shorter wait before a call starts is the client's own overhead: nobody answers that fast.
const SHORTEST_DIALOG: Ms = SECOND;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallEvidence {
    tool: Option<Tool>,
    issued: Option<Mark>,
    ready: Option<Mark>,
    asked: Option<Mark>,
    started: Option<Mark>,
    ended: Option<Mark>,
    outcome: Option<Outcome>,
    dialog: Option<bool>,
    finished: Option<(Ms, Outcome)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: Id,
    pub tool: Tool,
    /// How it ended in the end, even if it went to the background first.
    pub outcome: Outcome,
    /// How it stood when the agent stopped waiting.
    pub released: Outcome,
    pub dialog: Interval,
    /// The time that counts as `tools`.
    pub waited: Interval,
    /// Later stretches in which the agent waited for it through another call, by polling.
    pub polled: Vec<Interval>,
    /// From its true start to its true end, or to the last that is known of it.
    pub ran: Interval,
    /// The length of `ran`, less any time that the machine slept.
    pub duration: Ms,
    /// The division into dialog and running time is a guess.
    pub estimated: bool,
    /// No dialog or queue can be hiding in `duration`.
    pub certain: bool,
}

impl CallEvidence {
    pub(super) fn apply(&mut self, mark: Mark, what: What) {
        match what {
            What::CallIssued { tool, .. } => {
                keep_least(&mut self.issued, mark);
                let known = self.tool.get_or_insert_default();
                known.kind = known.kind.max(tool.kind);
                known.piped |= tool.piped;
                known.in_subagent |= tool.in_subagent;
                keep_greatest(&mut known.limit, tool.limit);
                keep_greatest(&mut known.name, tool.name);
                keep_greatest(&mut known.key, tool.key);
            }
            What::CallReady { .. } => keep_least(&mut self.ready, mark),
            What::CallAsked { .. } => keep_least(&mut self.asked, mark),
            What::CallStarted { .. } => keep_least(&mut self.started, mark),
            What::CallEnded { outcome, dialog, .. } => {
                keep_least(&mut self.ended, mark);
                keep_greatest(&mut self.outcome, Some(outcome));
                keep_greatest(&mut self.dialog, dialog);
            }
            What::CallFinished { outcome, .. } => {
                keep_least(&mut self.finished, (mark.at, outcome))
            }
            _ => {}
        }
    }

    pub(super) fn facts(&self, call: Id) -> impl Iterator<Item = (Mark, What)> {
        let dialog = self.dialog;
        let finished = |(at, outcome)| {
            (Mark { source: Source::Transcript, at }, What::CallFinished { call, outcome })
        };
        [
            self.issued.zip(self.tool.clone().map(|tool| What::CallIssued { call, tool })),
            self.ready.zip(Some(What::CallReady { call })),
            self.asked.zip(Some(What::CallAsked { call })),
            self.started.zip(Some(What::CallStarted { call })),
            self.ended.zip(self.outcome.map(|outcome| What::CallEnded { call, outcome, dialog })),
            self.finished.map(finished),
        ]
        .into_iter()
        .flatten()
    }

    pub fn tool(&self) -> Option<&Tool> {
        self.tool.as_ref()
    }

    pub(super) fn tool_mut(&mut self) -> Option<&mut Tool> {
        self.tool.as_mut()
    }

    pub fn is_open(&self) -> bool {
        self.issued.is_some() && self.ended.is_none()
    }

    pub fn was_asked(&self) -> bool {
        self.asked.is_some()
    }

    /// Open, or running on in the background.
    pub fn is_unfinished(&self) -> bool {
        self.is_open()
            || (self.outcome.is_some_and(Outcome::is_background) && self.finished.is_none())
    }

    pub fn begin(&self) -> Option<Ms> {
        let issued = self.issued?;
        let ready = self.ready.filter(|_| issued.source == Source::Transcript);
        let begin = ready.map_or(issued.at, |ready| ready.at.max(issued.at));
        // A hook that reports a whole call at its end is issued after the call started.
        let later = [self.asked, self.started, self.ended].into_iter().flatten();
        Some(later.filter(|mark| mark.source == issued.source).fold(begin, |a, b| a.min(b.at)))
    }

    /// The last moment at which the agent is known to have been busy with it.
    pub(super) fn last_sign(&self) -> Option<Ms> {
        [self.issued, self.asked, self.started, self.ended]
            .into_iter()
            .flatten()
            .map(|m| m.at)
            .max()
    }

    pub(super) fn last_instant(&self) -> Option<Ms> {
        self.last_sign().max(self.finished.map(|(at, _)| at))
    }

    /// `cut` says when and how the call ends if no event ended it.
    pub fn resolve(&self, id: Id, cut: (Ms, Outcome), sleeps: &[Interval]) -> Option<Call> {
        let (tool, begin) = self.tool.clone().zip(self.begin())?;
        let (end, released) = self.ended.map(|mark| mark.at).zip(self.outcome).unwrap_or(cut);
        let whole = Interval::new(begin, end);
        let split = self.split(&tool, whole, released);
        let dialog = split.dialog.within(whole);
        let mut waited = Interval::new(if dialog.is_empty() { begin } else { dialog.to }, whole.to);
        let mut ran = Interval::new(split.start.clamp(whole.from, whole.to), whole.to);
        let mut outcome = released;
        let outlived = released.is_background() || released == Outcome::Interrupted;
        if let Some((at, last)) = self.finished.filter(|_| outlived) {
            outcome = last;
            // Work that died with its client is reported when the session is resumed.
            if last != Outcome::Interrupted {
                ran.to = at.max(ran.to);
            }
            if tool.kind == ToolKind::Agent {
                waited.to = ran.to;
            }
        }
        let asleep: Ms = sleeps.iter().map(|sleep| sleep.within(ran).length()).sum();
        Some(Call {
            id,
            tool,
            outcome,
            released,
            dialog,
            waited,
            polled: Vec::new(),
            ran,
            duration: (ran.length() - asleep).max(0),
            estimated: split.estimated,
            certain: split.certain && self.ended.is_some(),
        })
    }

    fn split(&self, tool: &Tool, whole: Interval, outcome: Outcome) -> Split {
        let watched = self.issued.is_some_and(|mark| mark.source == Source::Hook);
        let asked = self.asked.map(|mark| mark.at);
        let asked = asked.or((self.dialog == Some(true)).then_some(whole.from));
        let no_dialog = asked.is_none() && (watched || self.dialog == Some(false));
        let dialog_until = |start| Split {
            dialog: Interval::new(asked.unwrap_or(whole.from), start),
            start,
            estimated: false,
            certain: false,
        };
        let runs_from = |start, certain| Split {
            dialog: Interval::default(),
            start,
            estimated: false,
            certain,
        };

        if tool.kind == ToolKind::Question || (outcome == Outcome::Refused && !no_dialog) {
            return dialog_until(whole.to);
        }
        // The environment may have raised the limit, so only a sleeping machine explains an hour.
        let ran = whole.to - self.started.map_or(whole.from, |mark| mark.at);
        let is_timed = watched && self.ended.is_none_or(|mark| mark.source == Source::Hook);
        let limit = tool.limit.or((tool.kind == ToolKind::Local).then_some(LOCAL_TOOL_TIME));
        let outran =
            |least: Ms| limit.filter(|limit| !is_timed && ran - KILL_TIME > least.max(*limit));
        if let Some(limit) = outran(HOUR) {
            return Split { estimated: true, ..dialog_until(whole.to - limit) };
        }
        let is_within_limit = outran(RAISED_LIMIT).is_none();
        if let Some(Mark { at: start, .. }) = self.started {
            let hidden = !no_dialog && start - whole.from >= SHORTEST_DIALOG;
            let split = if asked.is_some() || hidden {
                dialog_until(start)
            } else {
                runs_from(start, true)
            };
            return Split { certain: is_within_limit, ..split };
        }
        if asked.is_some() {
            // Nothing says when the user answered, and a dialog must never pass for a call's time.
            return Split { estimated: outcome != Outcome::Running, ..dialog_until(whole.to) };
        }
        let longest = limit.filter(|_| !is_timed && (!no_dialog || tool.kind == ToolKind::Local));
        let grace = if tool.kind == ToolKind::Local { 0 } else { KILL_TIME };
        match longest.filter(|longest| whole.length() > longest.saturating_add(grace)) {
            Some(longest) => Split { estimated: true, ..dialog_until(whole.to - longest) },
            None => runs_from(
                whole.from,
                no_dialog && is_within_limit && (watched || self.ready.is_none()),
            ),
        }
    }
}

struct Split {
    dialog: Interval,
    start: Ms,
    estimated: bool,
    certain: bool,
}

impl Call {
    pub fn begin(&self) -> Ms {
        if self.dialog.is_empty() { self.waited.from } else { self.dialog.from }
    }

    /// Every stretch in which the agent waited for it to run.
    pub fn waits(&self) -> impl Iterator<Item = Interval> {
        [self.waited.within(self.ran)].into_iter().chain(self.polled.iter().copied())
    }

    /// The command key if it has one, else the tool's name.
    pub fn label(&self) -> Option<&str> {
        self.tool.key.as_deref().or(self.tool.name.as_deref())
    }
}
