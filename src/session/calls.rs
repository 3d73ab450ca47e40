//! Tool calls as hooks see them, and what each one teaches when it ends.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::{Live, errors, notes};
use crate::Ms;
use crate::commands::{self, Analysis, CommandStats, Run, RunOutcome};
use crate::id::Id;
use crate::settings::Key;
use crate::timeline::{Call, CallEvidence, Outcome, Tool, ToolKind, What};

const MOST_CHECKS: usize = 32;

/// What only a hook knows of a call.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Watched {
    /// A request for permission names no call, only its tool and input.
    name: Id,
    input: Id,
    checks: Vec<CompactString>,
    is_keyed: bool,
    publishes: Option<String>,
    under_timeout: bool,
    taught: Option<RunOutcome>,
    described: bool,
    /// For a subagent, the time that its calls have spent in dialogs.
    paused: Ms,
}

/// A call that is about to be run, or to be put to the user.
pub struct Issued<'a> {
    pub tool: Tool,
    /// A shell call's command, or else its whole input.
    pub input: &'a str,
    pub is_command: bool,
}

pub struct Ended {
    pub outcome: Outcome,
    /// When it began to run, if the client says.
    pub started: Option<Ms>,
}

impl Issued<'_> {
    fn name(&self) -> Id {
        Id::of(self.tool.name.as_deref().unwrap_or_default())
    }
}

/// What command memory may learn from a call. A length that may hide a dialog teaches nothing.
pub fn run_of(call: &Call) -> Option<Run> {
    let key = call.tool.key.clone().filter(|_| call.certain)?;
    let outcome = match run_outcome(call.outcome)? {
        RunOutcome::Ok | RunOutcome::Failed if call.tool.piped => RunOutcome::Unverified,
        outcome => outcome,
    };
    Some(Run { call: call.id, at: call.ran.to, ms: call.duration, outcome, key })
}

fn run_outcome(outcome: Outcome) -> Option<RunOutcome> {
    match outcome {
        Outcome::Ok => Some(RunOutcome::Ok),
        Outcome::Failed => Some(RunOutcome::Failed),
        Outcome::Stopped | Outcome::Overran => Some(RunOutcome::Limit),
        _ => None,
    }
}

impl Live<'_> {
    /// Records a call, unless a hook has already.
    pub fn issue(&mut self, call: Id, issued: Issued) {
        self.issue_within(call, issued, None);
    }

    /// The same, and returns a higher limit, up to `cap`, if the command is known to need one.
    pub fn issue_within(&mut self, call: Id, issued: Issued, cap: Option<Ms>) -> Option<Ms> {
        if self.state.watched.contains_key(&call) {
            return None;
        }
        let analysis = if issued.is_command {
            commands::analyse(issued.input, self.cwd)
        } else {
            Analysis::default()
        };
        let watched = Watched {
            name: issued.name(),
            input: Id::of(issued.input),
            checks: Some(analysis.checks)
                .filter(|_| self.settings.on(Key::CheckNote))
                .unwrap_or_default(),
            is_keyed: analysis.key.is_some(),
            publishes: analysis.publishes.map(str::to_owned),
            under_timeout: analysis.under_timeout,
            ..Watched::default()
        };
        let may_raise = self.settings.on(Key::RaiseLimit) && self.settings.on(Key::InjectContext);
        let raised = cap.zip(issued.tool.limit).filter(|_| may_raise && !analysis.under_timeout);
        let raised = raised.and_then(|(cap, limit)| {
            self.stats(analysis.key.as_deref()?, call)?.raised_limit(limit, cap)
        });
        let (raised, note) = raised.unzip();
        if !issued.tool.in_subagent || self.settings.on(Key::Subagents) {
            self.note(note);
        }
        let limit = raised.or(issued.tool.limit);
        let tool = Tool { key: analysis.key, piped: analysis.piped, limit, ..issued.tool };
        self.state.watched.insert(call, watched);
        self.record(What::CallIssued { call, tool });
        raised
    }

    /// A dialog opened for the open call with this input, or else the oldest with this name.
    pub fn ask(&mut self, about: &Issued) {
        let (name, input) = (about.name(), Id::of(about.input));
        let candidates = self.state.watched.iter().filter_map(|(&id, watched)| {
            let call = self.evidence(id).filter(|call| call.is_open() && !call.was_asked())?;
            let is_in_turn =
                call.tool()?.in_subagent || call.begin() >= self.state.timeline.last_start();
            (watched.name == name && is_in_turn).then_some((
                watched.input != input,
                call.begin(),
                id,
            ))
        });
        if let Some((.., call)) = candidates.min() {
            self.record(What::CallAsked { call });
        }
    }

    /// What is known of a call that a hook saw begin.
    pub fn evidence(&self, call: Id) -> Option<&CallEvidence> {
        self.state.timeline.calls.get(&call).filter(|_| self.state.watched.contains_key(&call))
    }

    pub fn runs_under_timeout(&self, call: Id) -> bool {
        self.state.watched.get(&call).is_some_and(|watched| watched.under_timeout)
    }

    pub fn end_call(&mut self, call: Id, Ended { outcome, started }: Ended) {
        if let Some(started) = started {
            self.record_at(started, What::CallStarted { call });
        }
        self.record(What::CallEnded { call, outcome, dialog: None });
        let Some(inner) = self.call(call).filter(|call| call.tool.in_subagent) else { return };
        for (id, watched) in &mut self.state.watched {
            let outer = self.state.timeline.calls.get(id).filter(|outer| outer.is_open());
            if outer.and_then(CallEvidence::tool).is_some_and(|tool| tool.kind == ToolKind::Agent) {
                watched.paused += inner.dialog.length();
            }
        }
    }

    pub fn call(&self, id: Id) -> Option<Call> {
        let cut = (self.now, Outcome::Running);
        let call = self.evidence(id)?.resolve(id, cut, &self.state.timeline.sleeps())?;
        Some(Call {
            duration: (call.duration - self.state.watched.get(&id)?.paused).max(0),
            ..call
        })
    }

    pub(super) fn stats(&self, key: &str, except: Id) -> Option<CommandStats> {
        let (memory, scope) = self.memory()?;
        memory.stats(scope, key, self.now, Some(except))
    }

    /// Tells the model, once, of a call that was slow, reached its limit or published something.
    pub fn describe_call(&mut self, id: Id, name: &str) {
        let Some((call, watched)) = self.call(id).zip(self.state.watched.get_mut(&id)) else {
            return;
        };
        let is_heard = !call.tool.in_subagent || self.settings.on(Key::Subagents);
        if std::mem::replace(&mut watched.described, true) || !is_heard {
            return;
        }
        if call.outcome == Outcome::Ok && self.settings.on(Key::InjectContext) {
            self.state.publishing = watched.publishes.take().or(self.state.publishing.take());
        }
        if let Some(threshold) = self.settings.threshold(Key::SlowToolAfter) {
            let stats = || self.stats(call.tool.key.as_deref()?, id);
            self.note(notes::about_call(name, &call, threshold, stats));
        }
    }

    /// Learns from every call that has ended during this hook, whichever source said so.
    pub(super) fn review_calls(&mut self) {
        let ends = self.events.iter().filter_map(|event| match event.what {
            What::CallEnded { call, .. } | What::CallFinished { call, .. } => Some(call),
            _ => None,
        });
        let calls: Vec<_> = ends.filter_map(|call| self.call(call)).collect();
        let mut runs = Vec::new();
        for call in calls {
            let outcome = run_outcome(call.outcome);
            let watched =
                self.state.watched.get_mut(&call.id).filter(|watched| watched.taught != outcome);
            let Some((watched, outcome)) = watched.zip(outcome) else { continue };
            watched.taught = Some(outcome);
            runs.extend(run_of(&call));
            let key = watched.is_keyed.then(CompactString::default);
            let analysis = Analysis {
                key,
                piped: call.tool.piped,
                checks: watched.checks.clone(),
                ..Analysis::default()
            };
            for check in analysis.checks_after(outcome, call.ran.to) {
                self.state.checks.retain(|older| older.key != check.key);
                self.state.checks.insert(0, check);
            }
        }
        self.state.checks.truncate(MOST_CHECKS);
        let project =
            self.state.timeline.header.project.as_ref().filter(|_| self.settings.on(Key::Projects));
        let name = project.and_then(|project| project.name.as_deref());
        if let Some(Err(error)) =
            self.memory().map(|(memory, scope)| memory.learn(scope, name, &runs, self.now))
        {
            errors::log(self.env, &format!("cannot update command memory: {error}"));
        }
    }
}
