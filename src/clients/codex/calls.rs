//! Times the tool calls in a Codex rollout: from its items where it has them, else from each call
//! and its output.

use serde::{Deserialize, Serialize};

use super::records::Payload;
use super::tools;
use crate::Ms;
use crate::id::Id;
use crate::timeline::{Outcome, SpanKind, ToolKind, What};
use crate::transcript::Sink;
use crate::transcript::json::{Millis, Raw, Word, between};

/// Bounds each list when records go missing.
const MOST_KEPT: usize = 64;
/// An item's span exceeds its duration by less than this unless the user was asked.
const OVERHEAD: Ms = 500;
/// A poll that returns sooner found the command over already, and cannot say since when.
const SHORTEST_POLL: Ms = 50;

#[derive(Default, Serialize, Deserialize)]
pub struct Calls {
    pub in_subagent: bool,
    /// Calls that await their output.
    pending: Vec<Pending>,
    /// Calls made by a script, which only hooks see begin.
    scripted: Vec<(Id, ToolKind)>,
    /// Commands that the agent left running, with their process numbers.
    left_running: Vec<(Id, Option<u64>)>,
    last_output: Ms,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    id: Id,
    issued: Ms,
    role: Role,
    /// Outputs of calls made together are written together, so theirs say nothing of each end.
    in_batch: bool,
}

#[derive(Serialize, Deserialize)]
enum Role {
    Call,
    /// An item has told all.
    Done,
    Wrapper {
        polls: Option<u64>,
    },
}

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "cmd")]
    command: Option<serde_json::Value>,
    session_id: Option<u64>,
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() >= MOST_KEPT {
        list.remove(0);
    }
    list.push(item);
}

fn ended(call: Id, outcome: Outcome) -> What {
    What::CallEnded { call, outcome, dialog: None }
}

impl Calls {
    pub fn watch_scripted(&mut self, call: Id, kind: ToolKind) {
        push_bounded(&mut self.scripted, (call, kind));
    }

    pub fn issue(&mut self, payload: &Payload, at: Ms, sink: &mut Sink) {
        let Some((call, name)) =
            payload.call_id.as_ref().map(Word::id).zip(payload.name.as_deref())
        else {
            return;
        };
        let arguments =
            || serde_json::from_str::<Arguments>(&payload.arguments?.parse::<Word>()?).ok();
        let role = match payload.namespace.as_deref().filter(|space| space.starts_with("mcp__")) {
            None if tools::is_wrapper(name) => {
                sink.open_span(SpanKind::Waiting, at, at);
                Role::Wrapper { polls: arguments().and_then(|arguments| arguments.session_id) }
            }
            server => {
                let full = server.map(|server| format!("{}__{name}", server.trim_end_matches('_')));
                let tool = tools::describe(full.as_deref().unwrap_or(name), self.in_subagent);
                let tool = sink.keyed(tool, || tools::script(arguments()?.command?));
                sink.emit(at, What::CallIssued { call, tool });
                Role::Call
            }
        };
        let in_batch = !self.pending.is_empty();
        self.pending.iter_mut().for_each(|other| other.in_batch = true);
        push_bounded(&mut self.pending, Pending { id: call, issued: at, role, in_batch });
    }

    pub fn output(&mut self, payload: &Payload, at: Ms, sink: &mut Sink) {
        let id = payload.call_id.as_ref().map(Word::id);
        let Some(index) = self.pending.iter().position(|pending| Some(pending.id) == id) else {
            return;
        };
        let Pending { id: call, issued, role, in_batch } = self.pending.remove(index);
        self.last_output = at;
        let report = Report::read(payload.output);
        match role {
            Role::Done => {}
            Role::Wrapper { polls } => {
                sink.span(SpanKind::Waiting, issued, at);
                self.release_scripted(at, sink);
                let polled = self
                    .left_running
                    .iter()
                    .find(|(_, process)| polls.is_some() && *process == polls);
                let saw_exit = report.exited && report.wall_time >= Some(SHORTEST_POLL);
                if let Some(&(call, _)) = polled.filter(|_| saw_exit) {
                    sink.emit(at, What::CallFinished { call, outcome: report.outcome });
                }
            }
            Role::Call => {
                let mut end = at;
                // An aborted call's time includes any dialog.
                if let Some(ran) =
                    report.wall_time.filter(|_| report.outcome != Outcome::Interrupted)
                {
                    end = if in_batch { at.min(issued + ran) } else { at };
                    sink.emit(end - ran, What::CallStarted { call });
                }
                if matches!(report.outcome, Outcome::Background | Outcome::Interrupted) {
                    push_bounded(&mut self.left_running, (call, report.process));
                }
                sink.emit(end, ended(call, report.outcome));
            }
        }
    }

    /// The script has returned. A patch that left no item failed, and anything else runs on.
    fn release_scripted(&mut self, at: Ms, sink: &mut Sink) {
        for (call, kind) in std::mem::take(&mut self.scripted) {
            let outcome =
                if kind == ToolKind::Local { Outcome::Failed } else { Outcome::Background };
            sink.emit(at, ended(call, outcome));
            push_bounded(&mut self.left_running, (call, None));
        }
    }

    /// A finished call, which may be recorded long after its turn. `began` is before any dialog.
    pub fn item(&mut self, name: &str, item: &Payload, began: Option<Ms>, at: Ms, sink: &mut Sink) {
        let Some(call) = item.id.as_ref().or(item.call_id.as_ref()).map(Word::id) else { return };
        if item.source_is("user_shell") {
            return;
        }
        self.scripted.retain(|&(scripted, _)| scripted != call);
        let pending = self.pending.iter_mut().find(|pending| pending.id == call);
        let was_pending = pending.map(|pending| pending.role = Role::Done).is_some();
        let was_left = self.left_running.iter().any(|&(left, _)| left == call);
        let started = item.duration.map(|duration| at - duration.ms());
        let first = began.or(started).unwrap_or(at);
        if !was_pending && !was_left {
            let tool = tools::describe(name, self.in_subagent);
            let tool = sink.keyed(tool, || tools::script(item.command?.parse()?));
            sink.emit(first, What::CallIssued { call, tool });
        }
        let declined = item.status.as_deref() == Some("declined");
        if declined || started.is_some_and(|started| started - first > OVERHEAD) {
            sink.emit(first, What::CallAsked { call });
        }
        if declined {
            return sink.emit(at, ended(call, Outcome::Refused));
        }
        if let Some(started) = started {
            sink.emit(started, What::CallStarted { call });
        }
        let failed = item.status.as_deref() == Some("failed")
            || item.exit_code.is_some_and(|code| code != 0);
        let outcome = Outcome::of(failed);
        let outlived_script = !was_pending && !was_left && self.last_output > first;
        if outlived_script {
            // The script's own span holds the time that the agent waited.
            sink.emit(started.unwrap_or(first), ended(call, Outcome::Background));
        }
        let over = if was_left || outlived_script {
            What::CallFinished { call, outcome }
        } else {
            ended(call, outcome)
        };
        sink.emit(at, over);
    }

    pub fn turn_over(&mut self) {
        self.pending.clear();
    }
}

/// What the first lines of a call's output say.
struct Report {
    outcome: Outcome,
    exited: bool,
    wall_time: Option<Ms>,
    process: Option<u64>,
}

impl Report {
    fn read(output: Option<Raw>) -> Self {
        let (head, tail) = output.map_or(("", ""), |output| (output.head(240), output.tail(100)));
        let head = head.split("Output:").next().unwrap_or(head);
        // The oldest shell tool answers in JSON, with its figures last.
        let metadata = if head.starts_with("{\\\"output") { tail } else { "" };
        let field = |label| between(head, label, "\\n");
        let code = field("Process exited with code ").or(field("Exit code: "));
        let code = code.or(between(metadata, "exit_code\\\":", ","));
        let seconds =
            between(head, "Wall time: ", " ").or(between(metadata, "duration_seconds\\\":", "}"));
        let process = field("Process running with session ID ");
        let outcome = match code {
            Some(code) => Outcome::of(code != "0"),
            None if process.is_some() => Outcome::Background,
            None if head.contains("aborted") => Outcome::Interrupted,
            None if head.contains("rejected by user") => Outcome::Refused,
            None => Outcome::of(head.starts_with("failed") || head.contains("verification failed")),
        };
        Self {
            outcome,
            exited: code.is_some(),
            wall_time: seconds.and_then(|text| text.parse().ok()).map(|s| Millis::of_seconds(s).0),
            process: process.and_then(|number| number.parse().ok()),
        }
    }
}
