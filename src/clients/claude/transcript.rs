//! Finds the turns, retries and subagents in a Claude Code transcript of any version.

use serde::{Deserialize, Serialize};

use super::calls::Calls;
use super::records::{HEAD, KNOWN, Message, Record};
use super::tools;
use crate::id::Id;
use crate::timeline::{Ending, SpanKind, What};
use crate::transcript::json::{self, Word};
use crate::transcript::{Damaged, Origin, Reader, Sink};
use crate::{MINUTE, Ms, SECOND};

/// What the client writes as the user without starting a turn.
const NOT_PROMPTS: [&str; 4] =
    ["<command-name>", "<local-command-", "<bash-", "<user-memory-input>"];
/// Queries that the client makes for itself, and files as subagents.
const SIDE_QUERIES: [&str; 3] = ["aprompt_suggestion", "acompact", "aside_question"];
/// Work that follows a stop this closely goes on with the same turn.
const CONTINUATION: Ms = 5 * SECOND;
/// What follows a record this much later is no reaction to it.
const UNRELATED: Ms = 10 * MINUTE;

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    turn: Option<Turn>,
    calls: Calls,
    /// The last record that was work.
    last_at: Ms,
    last_was_result: bool,
    /// The last input that was no prompt. The agent may yet answer it.
    woken: Option<Ms>,
    /// The first attempt of a request that has no answer yet.
    attempt: Option<Ms>,
    /// When the subagent of this file last set to work.
    subagent_since: Option<Ms>,
    is_warm_up: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Turn {
    id: Id,
    ended: Option<(Ms, Ending)>,
    message: Option<Id>,
    named_model: bool,
    /// Its last record is a text, which in older versions is all that marks its end.
    replied: bool,
    /// Its start, until the client has said how long it counts the turn to be.
    uncounted_since: Option<Ms>,
}

pub fn origin(line: &[u8]) -> Option<Origin> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Head {
        session_id: String,
        cwd: Option<std::path::PathBuf>,
        message: serde::de::IgnoredAny,
        r#type: String,
    }
    let Head { session_id, cwd, r#type, message: _message } = json::parse(line).ok()?;
    matches!(&*r#type, "user" | "assistant")
        .then(|| Origin { session: session_id, cwd: cwd.unwrap_or_default() })
}

impl Reader for Transcript {
    fn read(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), Damaged> {
        if let Some(record) = json::record::<Record>(line, KNOWN)? {
            self.take(&record, sink);
        }
        Ok(())
    }

    fn skipped(&mut self) {
        *self = Self::default();
    }

    fn save(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }
}

impl Transcript {
    fn take(&mut self, record: &Record, sink: &mut Sink) {
        let Some(at) = record.timestamp.map(|instant| instant.0) else { return };
        // Written on resume, for a call that died with the client.
        if record.tool_call_ended.as_deref() == Some("end_unknown") {
            return;
        }
        let in_subagent = record.is_sidechain == Some(true);
        match (&*record.r#type, &record.message) {
            ("user" | "assistant", Some(message)) if in_subagent => {
                self.subagent(record, message, at, sink)
            }
            ("user", Some(message)) => self.user(record, message, at, sink),
            ("assistant", Some(message)) => self.assistant(record, message, at, sink),
            ("api-request", _) => self.request(record, at, sink),
            ("system", _) if !in_subagent => self.system(record, at, sink),
            ("progress", _) => self.progress(record, at, sink),
            ("queue-operation", _) => {
                notice(record.content.map_or("", |text| text.head(HEAD)), at, sink)
            }
            ("call-started", _) => {
                if let Some(call) = record.tool_use_id.as_ref().map(Word::id) {
                    sink.emit(at, What::CallStarted { call });
                }
            }
            _ => {}
        }
    }

    fn user(&mut self, record: &Record, message: &Message, at: Ms, sink: &mut Sink) {
        if self.pair_calls(record, message, at, false, sink) {
            (self.last_at, self.last_was_result, self.attempt) = (at, true, None);
            return;
        }
        let text = message.content.head();
        notice(text, at, sink);
        let is_aside = record.is_meta == Some(true)
            || record.is_compact_summary == Some(true)
            || NOT_PROMPTS.iter().any(|tag| text.starts_with(tag));
        let absorbed =
            self.running().is_some() && self.last_was_result && at - self.last_at < SECOND;
        if let Some(id) = &record.turn_prompt_id {
            self.begin(id.id(), record, at, sink);
        } else if text.starts_with("[Request interrupted by user") {
            if self.running().is_some() {
                self.end(Ending::Interrupted, at, sink);
            }
        } else if is_aside {
            if let Some(turn) =
                self.turn.as_mut().filter(|_| text.starts_with("Stop hook feedback"))
            {
                turn.ended = None;
            }
            self.woken = self.woken.max(Some(at));
        } else if !absorbed {
            self.begin(id_of(record, at), record, at, sink);
        }
    }

    fn assistant(&mut self, record: &Record, message: &Message, at: Ms, sink: &mut Sink) {
        if record.is_api_error_message == Some(true) {
            if self.running().is_some() {
                self.end(Ending::Error, at, sink);
            }
            return;
        }
        if message.model.as_deref() == Some("<synthetic>") {
            return;
        }
        let id = message.id.as_ref().map(Word::id);
        let Some(turn) = self.work(record, id, at, sink) else { return };
        turn.message = id;
        if let Some(name) = message.model.as_deref().filter(|_| !turn.named_model) {
            turn.named_model = true;
            sink.emit(at, What::Model { turn: turn.id, name: name.into() });
        }
        let turn = turn.id;
        self.attempt = None;
        self.pair_calls(record, message, at, false, sink);
        match message.stop_reason.as_deref() {
            _ if message.content.has("tool_use") => {}
            Some("end_turn" | "stop_sequence" | "refusal") => self.end(Ending::Stop, at, sink),
            None if message.content.has("text") => {
                self.turn.iter_mut().for_each(|turn| turn.replied = true);
                sink.emit(at, What::Replied { turn });
            }
            _ => {}
        }
    }

    /// Every attempt is recorded, and forks copy none.
    fn request(&mut self, record: &Record, at: Ms, sink: &mut Sink) {
        let source = record.query_source.as_deref().unwrap_or("sdk");
        if !(source.starts_with("repl_main_thread") || source == "sdk") {
            return;
        }
        let Some(turn) = self.work(record, None, at, sink).map(|turn| turn.id) else { return };
        match self.attempt {
            Some(first) => sink.span(SpanKind::Retry, first, at),
            None => {
                self.attempt = Some(at);
                sink.emit(at, What::Original { turn });
            }
        }
    }

    fn system(&mut self, record: &Record, at: Ms, sink: &mut Sink) {
        // The client's count leaves dialogs out, which gives away those that calls hide.
        let counted =
            record.duration_ms.filter(|_| record.subtype.as_deref() == Some("turn_duration"));
        if let Some((turn, counted)) = self.turn.as_mut().zip(counted)
            && let Some(length) = turn.uncounted_since.take().map(|start| at - start - counted.0)
            && length >= SECOND
        {
            sink.emit(at, What::Paused { turn: turn.id, length });
        }
        let stopped = self.turn.is_some_and(|turn| matches!(turn.ended, Some((_, Ending::Stop))));
        match (record.subtype.as_deref(), self.running()) {
            (Some("turn_duration" | "stop_hook_summary"), Some(_)) => {
                self.end(Ending::Stop, at, sink)
            }
            (Some("stop_hook_summary"), None) if stopped && self.woken.is_none() => {
                self.end(Ending::Stop, at, sink);
            }
            (Some("api_error"), Some(turn)) => {
                sink.emit(at, What::Working { turn });
                let pause = record.retry_in_ms.map_or(0, |ms| ms.0);
                sink.span(SpanKind::Retry, *self.attempt.get_or_insert(at), at + pause);
            }
            (Some("compact_boundary"), running) => {
                let measured = record.compact_metadata.as_ref().and_then(|about| about.duration_ms);
                let since_last_work = running
                    .and(self.turn)
                    .filter(|turn| !turn.replied)
                    .map(|_| self.last_at)
                    .filter(|last| at - last < UNRELATED);
                if let Some(from) = measured.map(|ms| at - ms.0).or(since_last_work) {
                    sink.span(SpanKind::Compaction, from, at);
                }
                self.attempt = None;
            }
            _ => {}
        }
    }

    /// Versions that do not record a call's start report on it while it runs.
    fn progress(&mut self, record: &Record, at: Ms, sink: &mut Sink) {
        let Some((data, call)) = record.data.as_ref().zip(record.parent_tool_use_id.as_ref())
        else {
            return;
        };
        let started = What::CallStarted { call: call.id() };
        match (&*data.r#type, data.elapsed_time_seconds, &data.message) {
            ("bash_progress", Some(seconds), _) => {
                sink.emit(at - json::Millis::of_seconds(seconds).0, started)
            }
            ("mcp_progress", ..) if data.status.as_deref() == Some("started") => {
                sink.emit(at, started)
            }
            ("agent_progress", _, Some(inner)) => {
                if let Some(message) = &inner.message {
                    self.pair_calls(
                        inner,
                        message,
                        inner.timestamp.map_or(at, |at| at.0),
                        true,
                        sink,
                    );
                }
            }
            _ => {}
        }
    }

    fn subagent(&mut self, record: &Record, message: &Message, at: Ms, sink: &mut Sink) {
        let is_user = &*record.r#type == "user";
        let is_prompt =
            is_user && !message.content.has("tool_result") && record.is_meta != Some(true);
        if is_prompt {
            self.is_warm_up = message.content.head().trim_end_matches('"') == "Warmup";
            self.subagent_since = None;
        }
        let agent = record.agent_id.as_deref().unwrap_or_default();
        if self.is_warm_up || SIDE_QUERIES.iter().any(|query| agent.starts_with(query)) {
            return;
        }
        self.pair_calls(record, message, at, true, sink);
        let from = *self.subagent_since.get_or_insert(at);
        let open = message.stop_reason.as_deref() != Some("end_turn");
        sink.emit(at, What::Span { kind: SpanKind::Subagent, from, open });
        if !open && message.content.has("text") {
            self.subagent_since = None;
        }
    }

    /// Whether the message held a result.
    fn pair_calls(
        &mut self,
        record: &Record,
        message: &Message,
        at: Ms,
        in_subagent: bool,
        sink: &mut Sink,
    ) -> bool {
        for block in &message.content.blocks {
            match &*block.r#type {
                "tool_use" => self.calls.issue(block, at, in_subagent, sink),
                "tool_result" => self.calls.end(record, block, at, sink),
                _ => {}
            }
        }
        message.content.has("tool_result")
    }

    fn running(&self) -> Option<Id> {
        self.turn.filter(|turn| turn.ended.is_none()).map(|turn| turn.id)
    }

    fn begin(&mut self, turn: Id, record: &Record, at: Ms, sink: &mut Sink) {
        let uncounted_since = Some(at);
        self.turn = Some(Turn {
            id: turn,
            ended: None,
            message: None,
            named_model: false,
            replied: false,
            uncounted_since,
        });
        (self.woken, self.attempt) = (None, None);
        self.calls.clear();
        (self.last_at, self.last_was_result) = (at, false);
        sink.emit(at, What::Prompt { turn });
        if record.entrypoint.as_deref().is_some_and(super::is_unattended) {
            sink.emit(at, What::Unattended { turn });
        }
    }

    /// The turn in which the model works at `at`. After a stop, as when a usage limit lifts, that
    /// is a new one, so that the pause is no part of either.
    fn work(
        &mut self,
        record: &Record,
        message: Option<Id>,
        at: Ms,
        sink: &mut Sink,
    ) -> Option<&mut Turn> {
        let woken = self.woken.take().filter(|&woken| (0..UNRELATED).contains(&(at - woken)));
        let goes_on = self.turn.is_some_and(|turn| match turn.ended {
            Some((end, _)) => {
                woken.unwrap_or(at) - end < CONTINUATION
                    || (message.is_some() && message == turn.message)
            }
            None => !turn.replied || woken.is_none_or(|woken| woken - self.last_at < CONTINUATION),
        });
        if !goes_on {
            // A fork may begin with copies of replies whose prompt it left behind.
            let start = woken.or(self.turn.map(|_| at))?;
            self.begin(id_of(record, at), record, start, sink);
        }
        (self.last_at, self.last_was_result) = (at, false);
        let turn = self.turn.as_mut()?;
        (turn.ended, turn.replied) = (None, false);
        sink.emit(at, What::Working { turn: turn.id });
        Some(turn)
    }

    fn end(&mut self, how: Ending, at: Ms, sink: &mut Sink) {
        if let Some(turn) = &mut self.turn {
            turn.ended = Some((at, how));
            (self.last_at, self.woken, self.attempt) = (at, None, None);
            sink.emit(at, What::TurnEnded { turn: turn.id, how });
        }
    }
}

fn id_of(record: &Record, at: Ms) -> Id {
    record.uuid.as_ref().map_or_else(|| Id::default().with_number(at), Word::id)
}

fn notice(text: &str, at: Ms, sink: &mut Sink) {
    if let Some(finished) = tools::finished_work(text) {
        sink.emit(at, finished);
    }
}
