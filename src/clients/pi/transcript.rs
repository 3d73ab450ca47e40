//! Finds the runs and calls in a Pi session file of any version.

use serde::{Deserialize, Serialize};

use super::tools;
use crate::id::Id;
use crate::timeline::{Ending, Outcome, SpanKind, ToolKind, What};
use crate::transcript::json::{self, Instant, Millis, Raw, Word};
use crate::transcript::{Damaged, Origin, Reader, Sink};
use crate::{MINUTE, Ms, SECOND};

/// The longest pause before a request that still belongs to the run: after an error, and otherwise.
const LONGEST_BACKOFF: Ms = 5 * MINUTE;
const CONTINUATION: Ms = 2 * SECOND;
/// Results written this close together were written at the end of their batch.
const TOGETHER: Ms = 100;
const ABORTED: &str = "This operation was aborted";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    r#type: Word<'a>,
    timestamp: Option<Instant>,
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Word<'a>,
    timestamp: Option<Millis>,
    content: Option<Raw<'a>>,
    model: Option<Word<'a>>,
    stop_reason: Word<'a>,
    error_message: Option<Raw<'a>>,
    duration_ms: Option<Millis>,
    tool_call_id: Word<'a>,
    is_error: bool,
    nested_calls: Option<Nested<'a>>,
}

#[derive(Deserialize)]
struct Nested<'a> {
    #[serde(borrow)]
    calls: Vec<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Word<'a>,
    id: Word<'a>,
    name: Word<'a>,
    arguments: Option<Raw<'a>>,
    status: Word<'a>,
    duration_ms: Option<Millis>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    /// Entries older than the file were copied into it by a fork.
    created: Option<Ms>,
    turn: Option<Id>,
    ended: Option<Ending>,
    /// The last reply, result or compaction.
    last_at: Ms,
    /// The last reply, when it was written, and its calls.
    reply: Id,
    replied: Ms,
    batch: Vec<Pending>,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    id: Id,
    /// `None` for a wrapper.
    kind: Option<ToolKind>,
    result: Option<(Ms, Option<Ms>, Outcome)>,
}

pub fn origin(line: &[u8]) -> Option<Origin> {
    #[derive(Deserialize)]
    struct Head {
        r#type: String,
        id: String,
        cwd: std::path::PathBuf,
    }
    let head: Head = json::parse(line).ok()?;
    (head.r#type == "session").then_some(Origin { session: head.id, cwd: head.cwd })
}

impl Reader for Transcript {
    fn read(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), Damaged> {
        let Some(entry) = json::record::<Entry>(line, &["session", "message"])? else {
            return Ok(());
        };
        let Some(at) = entry.timestamp.map(|instant| instant.0) else { return Ok(()) };
        let message = &entry.message;
        let began = message.timestamp.map_or(at, |ms| ms.0);
        match (&*entry.r#type, &*message.role) {
            ("session", _) => self.created = Some(at),
            ("message", "user") => {
                self.settle_batch(sink);
                // A prompt typed during a run is delivered into it.
                if self.turn.is_none() || began >= self.last_at {
                    self.begin(began, sink);
                }
                (self.ended, self.last_at) = (None, self.last_at.max(began));
            }
            ("message", "assistant") => self.assistant(message, began, at, sink),
            ("message", "toolResult") => self.result(message, at, sink),
            ("compaction", _) => self.compaction(at, sink),
            // An error is edited out before a retry, which Esc may cancel without a trace.
            ("context_edit", _) if self.ended == Some(Ending::Error) => self.doubt(at, sink),
            _ => {}
        }
        Ok(())
    }

    fn skipped(&mut self) {
        *self = Self { created: self.created, ..Self::default() };
    }

    fn save(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }
}

impl Transcript {
    fn begin(&mut self, at: Ms, sink: &mut Sink) -> Id {
        let turn = *self.turn.insert(tools::message_id(at));
        sink.emit(at, What::Prompt { turn });
        if self.created.is_some_and(|created| created <= at) {
            sink.emit(at, What::Original { turn });
        }
        turn
    }

    fn assistant(&mut self, message: &Message, requested: Ms, at: Ms, sink: &mut Sink) {
        self.settle_batch(sink);
        let pause = requested - self.last_at;
        let turn = match (self.turn, self.ended) {
            (Some(turn), Some(Ending::Error)) if pause < LONGEST_BACKOFF => {
                sink.span(SpanKind::Retry, self.last_at, requested);
                turn
            }
            (Some(turn), ended) if ended.is_none() || pause < CONTINUATION => turn,
            _ => self.begin(requested, sink),
        };
        if let Some(name) = message.model.as_deref() {
            sink.emit(at, What::Model { turn, name: name.into() });
        }
        (self.reply, self.replied, self.last_at) = (tools::message_id(requested), at, at);
        let was_aborted =
            message.error_message.is_some_and(|text| text.head(64).starts_with(ABORTED));
        self.ended = tools::ending(&message.stop_reason, was_aborted);
        if let Some(how) = self.ended {
            return sink.emit(at, What::TurnEnded { turn, how });
        }
        sink.emit(at, What::Working { turn });
        let blocks: Vec<Block> = message.content.and_then(Raw::parse).unwrap_or_default();
        for block in blocks.iter().filter(|block| &*block.r#type == "toolCall") {
            let kind = (&*block.name != tools::WRAPPER).then(|| self.issue(block, at, sink));
            self.batch.push(Pending {
                id: tools::call_id(self.reply, &block.id),
                kind,
                result: None,
            });
        }
    }

    fn issue(&self, block: &Block, at: Ms, sink: &mut Sink) -> ToolKind {
        let (tool, command) = tools::describe(&block.name, || block.arguments?.parse());
        let (kind, tool) = (tool.kind, sink.keyed(tool, || command));
        sink.emit(at, What::CallIssued { call: tools::call_id(self.reply, &block.id), tool });
        kind
    }

    fn result(&mut self, message: &Message, at: Ms, sink: &mut Sink) {
        let id = tools::call_id(self.reply, &message.tool_call_id);
        let Some(index) = self.batch.iter().position(|pending| pending.id == id) else { return };
        self.last_at = at;
        let last_words = message.content.map_or("", |content| content.tail(120));
        let outcome = match message.is_error {
            true if last_words.contains("Command aborted") => Outcome::Interrupted,
            true if last_words.contains("Command timed out") => Outcome::Stopped,
            failed => Outcome::of(failed),
        };
        let nested = message.nested_calls.iter().filter(|_| self.batch[index].kind.is_none());
        for block in nested.flat_map(|nested| &nested.calls) {
            // Only its length is recorded.
            let (call, start) = (
                tools::call_id(self.reply, &block.id),
                at - block.duration_ms.map_or(0, |ms| ms.0),
            );
            self.issue(block, start, sink);
            sink.emit(start, What::CallStarted { call });
            sink.emit(
                at,
                What::CallEnded {
                    call,
                    outcome: Outcome::of(&*block.status != "ok"),
                    dialog: None,
                },
            );
        }
        self.batch[index].result = Some((at, message.duration_ms.map(|ms| ms.0), outcome));
        if self.batch.iter().all(|pending| pending.result.is_some()) {
            self.settle_batch(sink);
        }
    }

    /// Calls that ran side by side all have their results stamped when the last one ends.
    fn settle_batch(&mut self, sink: &mut Sink) {
        let batch = std::mem::take(&mut self.batch);
        let done: Vec<_> =
            batch.iter().filter_map(|call| Some((call.id, call.kind, call.result?))).collect();
        let mut ready = self.replied;
        for group in done.chunk_by(|a, b| b.2.0 - a.2.0 < TOGETHER) {
            let longest = group.iter().filter_map(|call| call.2.1).max();
            let has_slow_tool = group.iter().any(|call| call.1 != Some(ToolKind::Local));
            for &(call, kind, (at, duration, outcome)) in group {
                let Some(kind) = kind else {
                    sink.span(SpanKind::Waiting, ready, at);
                    continue;
                };
                if ready > self.replied {
                    sink.emit(ready, What::CallReady { call });
                }
                let end = match (longest, duration) {
                    (Some(longest), duration) => {
                        sink.emit(at - longest, What::CallStarted { call });
                        at - longest + duration.unwrap_or(0)
                    }
                    (None, _) if kind == ToolKind::Local && has_slow_tool => ready,
                    (None, _) => at,
                };
                sink.emit(end, What::CallEnded { call, outcome, dialog: None });
            }
            ready = group[group.len() - 1].2.0;
        }
    }

    /// Its start is not recorded. After a finished reply it may be the run's own, or the user's.
    fn compaction(&mut self, at: Ms, sink: &mut Sink) {
        if at - self.last_at >= LONGEST_BACKOFF {
            return;
        }
        if matches!(self.ended, None | Some(Ending::Error)) {
            sink.span(SpanKind::Compaction, self.last_at, at);
            self.last_at = at;
        } else {
            self.doubt(at, sink);
        }
    }

    fn doubt(&self, at: Ms, sink: &mut Sink) {
        if let Some(turn) = self.turn {
            sink.emit(at, What::Unsure { turn });
        }
    }
}
