//! Finds the turns in a Codex rollout of any version that has times.

use serde::{Deserialize, Serialize};

use super::calls::Calls;
use super::records::{KNOWN, Payload, Record};
use crate::id::Id;
use crate::timeline::{Ending, SpanKind, What};
use crate::transcript::json::{self, Word, between};
use crate::transcript::{Damaged, Origin, Reader, Sink};
use crate::{Ms, SECOND};

#[derive(Default, Serialize, Deserialize)]
pub struct Rollout {
    thread: Option<Thread>,
    task: Option<Task>,
    /// The file marks where its tasks begin, as all but the oldest do.
    marks_tasks: bool,
    /// The records now passing were copied from a parent, and stamped anew.
    inherited: bool,
    pub calls: Calls,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Thread {
    opened: Ms,
    /// The time in the thread's id, if it was forked from another.
    forked: Option<Ms>,
    first_own_ordinal: u64,
    unattended: bool,
}

/// `/compact` and `!command` are tasks too. A task is a turn once it has a prompt.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Task {
    id: Id,
    start: Ms,
    is_turn: bool,
}

pub fn origin(line: &[u8]) -> Option<Origin> {
    let Record { r#type, payload: meta, .. } = json::parse(line).ok()?;
    let parent =
        meta.source.and_then(|source| between(source.json(), "\"parent_thread_id\":\"", "\""));
    let session = meta.session_id.as_deref().or(parent).or(meta.id.as_deref())?.to_owned();
    let cwd = meta.cwd.as_deref().unwrap_or_default().into();
    (&*r#type == "session_meta").then_some(Origin { session, cwd })
}

/// When a version 7 UUID was made.
fn minted(uuid: &str) -> Option<Ms> {
    let hex = format!("{}{}", uuid.get(..8)?, uuid.get(9..13)?);
    Ms::from_str_radix(&hex, 16).ok().filter(|_| uuid.get(14..15) == Some("7"))
}

impl Reader for Rollout {
    fn read(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), Damaged> {
        let Some(record) = json::record::<Record>(line, KNOWN)? else { return Ok(()) };
        let Some(at) = record.timestamp.map(|instant| instant.0) else { return Ok(()) };
        let first_own = self.thread.map_or(0, |thread| thread.first_own_ordinal);
        if &*record.r#type == "session_meta" {
            self.header(&record.payload, at);
        } else if record.ordinal.is_none_or(|ordinal| ordinal >= first_own) {
            self.take(
                record.payload.r#type.as_deref().unwrap_or(&record.r#type),
                &record.payload,
                at,
                sink,
            );
        }
        Ok(())
    }

    fn skipped(&mut self) {
        (self.task, self.inherited, self.marks_tasks) = (None, false, true);
        self.calls.turn_over();
    }

    fn save(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }
}

impl Rollout {
    pub fn is_unattended(&self) -> bool {
        self.thread.is_some_and(|thread| thread.unattended)
    }

    /// Only the first header is the file's own.
    fn header(&mut self, meta: &Payload, at: Ms) {
        if self.thread.is_some() {
            return;
        }
        self.calls.in_subagent =
            meta.source.is_some_and(|source| source.json().contains("\"subagent\""));
        let minted = meta.id.as_deref().and_then(minted);
        self.thread = Some(Thread {
            opened: at,
            forked: meta.forked_from_id.as_ref().map(|_| minted.unwrap_or(0)),
            first_own_ordinal: meta.subagent_history_start_ordinal.unwrap_or(0),
            unattended: meta.source_is("exec") || meta.originator.as_deref() == Some("codex_exec"),
        });
    }

    fn take(&mut self, kind: &str, payload: &Payload, at: Ms, sink: &mut Sink) {
        if kind == "task_started" || (kind == "user_message" && !self.marks_tasks) {
            self.marks_tasks |= kind == "task_started";
            self.begin_task(payload, at, sink);
        }
        if self.inherited {
            return;
        }
        match kind {
            "user_message" | "reasoning" => self.work(at, sink),
            "agent_message" if !self.marks_tasks => {
                self.tell(at, sink, |turn| What::Replied { turn });
            }
            "agent_message" => self.work(at, sink),
            "turn_context" => {
                if let Some(name) = payload.model.as_deref() {
                    let turn = self.task.map(|task| task.id).filter(|_| !self.calls.in_subagent);
                    turn.into_iter()
                        .for_each(|turn| sink.emit(at, What::Model { turn, name: name.into() }));
                }
            }
            "function_call" | "custom_tool_call" => {
                self.work(at, sink);
                self.calls.issue(payload, at, sink);
            }
            "function_call_output" | "custom_tool_call_output" => {
                self.calls.output(payload, at, sink);
                self.tell(at, sink, |turn| What::Working { turn });
            }
            "exec_command_end" => self.calls.item("Bash", payload, None, at, sink),
            "item_completed" => self.item(payload, at, sink),
            "task_complete" if payload.error.is_some() => {
                self.end_task(Ending::Error, payload, at, sink)
            }
            "task_complete" => self.end_task(Ending::Stop, payload, at, sink),
            "turn_aborted" => self.end_task(Ending::Interrupted, payload, at, sink),
            _ => {}
        }
    }

    fn item(&mut self, payload: &Payload, at: Ms, sink: &mut Sink) {
        let Some(item) = payload.item.as_deref() else { return };
        let kind = item.r#type.as_deref().unwrap_or_default();
        if matches!(kind, "UserMessage" | "AgentMessage") {
            return self.work(at, sink);
        }
        // A migrated rollout has items without times, and its calls and outputs say more.
        let Some(began) = payload.started_at_ms.map(|ms| ms.0) else { return };
        let end = payload.completed_at_ms.map_or(at, |ms| ms.0);
        let name = match (kind, item.server.as_deref().zip(item.tool.as_deref())) {
            ("CommandExecution", _) => "Bash",
            ("FileChange", _) => "apply_patch",
            ("WebSearch", _) => "web_search",
            ("McpToolCall", Some((server, tool))) => &format!("mcp__{server}__{tool}"),
            ("ContextCompaction", _) => return sink.span(SpanKind::Compaction, began, end),
            _ => return,
        };
        self.calls.item(name, item, Some(began), end, sink);
    }

    fn begin_task(&mut self, payload: &Payload, at: Ms, sink: &mut Sink) {
        self.inherited =
            self.thread.is_some_and(|thread| match (thread.forked, &payload.turn_id) {
                (None, _) => false,
                (Some(forked), Some(id)) => minted(id).is_some_and(|minted| minted < forked),
                (Some(_), None) => at - thread.opened < SECOND,
            });
        let id = payload.turn_id.as_ref().map_or_else(|| Id::default().with_number(at), Word::id);
        self.task = (!self.inherited).then_some(Task { id, start: at, is_turn: false });
        self.calls.turn_over();
        if payload.turn_attribution.as_ref().is_some_and(|why| why.turn_trigger.is_some()) {
            self.work(at, sink);
        }
    }

    fn work(&mut self, at: Ms, sink: &mut Sink) {
        let unattended = self.is_unattended();
        let Some(task) = &mut self.task else { return };
        if !std::mem::replace(&mut task.is_turn, true) && !self.calls.in_subagent {
            sink.emit(task.start, What::Prompt { turn: task.id });
            if unattended {
                sink.emit(task.start, What::Unattended { turn: task.id });
            }
        }
        self.tell(at, sink, |turn| What::Working { turn });
    }

    /// Says something of the running turn. A subagent's turn is a span of its root's session.
    fn tell(&self, at: Ms, sink: &mut Sink, what: impl FnOnce(Id) -> What) {
        let Some(task) = self.task.filter(|task| task.is_turn) else { return };
        match what(task.id) {
            What::TurnEnded { .. } if self.calls.in_subagent => {
                sink.span(SpanKind::Subagent, task.start, at)
            }
            _ if self.calls.in_subagent => sink.open_span(SpanKind::Subagent, task.start, at),
            what => sink.emit(at, what),
        }
    }

    fn end_task(&mut self, how: Ending, payload: &Payload, at: Ms, sink: &mut Sink) {
        let named = payload.turn_id.as_ref().map(Word::id);
        if self.task.is_some_and(|task| named.is_none_or(|id| id == task.id)) {
            self.tell(at, sink, |turn| What::TurnEnded { turn, how });
            self.task = None;
        }
    }
}
