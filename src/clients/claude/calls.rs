//! Pairs the tool calls in a Claude Code transcript with their results.

use serde::{Deserialize, Serialize};

use super::records::{Block, HEAD, Record};
use super::tools::{self, Response};
use crate::Ms;
use crate::id::Id;
use crate::timeline::{Outcome, ToolKind, What};
use crate::transcript::Sink;
use crate::transcript::json::Raw;

/// More than any one reply holds. It bounds the state when results go missing.
const MOST_PENDING: usize = 128;

#[derive(Default, Serialize, Deserialize)]
pub struct Calls {
    /// In the order that they were issued.
    pending: Vec<Pending>,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    id: Id,
    kind: ToolKind,
    concurrent: bool,
    in_subagent: bool,
    /// When the last call ahead of it ended.
    ready: Option<Ms>,
}

impl Calls {
    pub fn issue(&mut self, block: &Block, at: Ms, in_subagent: bool, sink: &mut Sink) {
        let Some((id, name)) = block.id.as_ref().zip(block.name.as_deref()) else { return };
        let (tool, shell) = tools::describe(name, block.input, in_subagent, tools::DEFAULT_LIMIT);
        if self.pending.len() >= MOST_PENDING {
            self.pending.remove(0);
        }
        let (call, concurrent) = (id.id(), tools::is_concurrent(name));
        self.pending.push(Pending {
            id: call,
            kind: tool.kind,
            concurrent,
            in_subagent,
            ready: None,
        });
        let tool = sink.keyed(tool, || shell.command);
        sink.emit(at, What::CallIssued { call, tool });
    }

    pub fn end(&mut self, record: &Record, block: &Block, at: Ms, sink: &mut Sink) {
        let Some(call) = block.id.as_ref().map(|id| id.id()) else { return };
        let pending = self.take(call, at);
        if let Some(ready) = pending.as_ref().and_then(|pending| pending.ready) {
            sink.emit(ready, What::CallReady { call });
        }
        // The results of file tools are the bulk of a transcript, and say nothing of time.
        let is_local = pending.is_some_and(|pending| pending.kind == ToolKind::Local);
        let response = record.tool_use_result.filter(|_| !is_local);
        let response: Response = response.and_then(Raw::parse).unwrap_or_default();
        let outcome = if record.tool_call_ended.as_deref() == Some("stopped_during_run") {
            Outcome::Interrupted
        } else if record.tool_denial_kind.as_deref() == Some("user-rejected") {
            Outcome::Refused
        } else if block.is_error == Some(true) {
            tools::failure(block.content.map_or("", |text| text.head(HEAD)))
        } else {
            response.outcome()
        };
        if let Some(duration) = response.duration_ms {
            sink.emit(at - duration.0, What::CallStarted { call });
        }
        let decided_by = record.permission_decision.as_ref().and_then(|by| by.source.as_deref());
        let dialog = decided_by.map(|source| source.starts_with("user_"));
        sink.emit(at, What::CallEnded { call, outcome, dialog });
    }

    /// Removes a call that ended at `at`, which frees those queued behind it.
    fn take(&mut self, call: Id, at: Ms) -> Option<Pending> {
        let index = self.pending.iter().rposition(|pending| pending.id == call)?;
        let ended = self.pending.remove(index);
        for behind in &mut self.pending[index..] {
            if behind.in_subagent == ended.in_subagent && !(behind.concurrent && ended.concurrent) {
                behind.ready = Some(at);
            }
        }
        Some(ended)
    }

    pub fn clear(&mut self) {
        self.pending.clear();
    }
}
