//! A scripted Claude Code: hook calls at chosen instants, and transcripts of chosen turns.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

/// Monday 4 January 2027, 09:00 UTC.
pub const T0: i64 = 1_799_053_200_000;
pub const DATA: &str = ".local/share/timestamps";

pub struct Agent<'a> {
    pub sandbox: &'a Sandbox,
    pub session: &'a str,
}

/// `timestamps ARGS`, this many seconds after [`T0`].
pub fn at(sandbox: &Sandbox, seconds: i64, args: &[&str]) -> Command {
    let mut command = sandbox.command(args);
    command.env("TIMESTAMPS_NOW", (T0 + seconds * 1000).to_string()).env("NO_COLOR", "1");
    command
}

/// `stats --json` with these arguments, a week after [`T0`].
#[track_caller]
pub fn stats(sandbox: &Sandbox, args: &[&str]) -> Value {
    Outcome::of(at(sandbox, 7 * 86_400, &["stats", "--json"]).args(args)).json()
}

/// Whether any file that we wrote holds `text`.
pub fn is_stored(sandbox: &Sandbox, text: &str) -> bool {
    let holds =
        |path| memchr::memmem::find(&std::fs::read(path).unwrap(), text.as_bytes()).is_some();
    sandbox.files(DATA).into_iter().any(holds)
}

impl Agent<'_> {
    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.into();
        fields["cwd"] = json!(self.sandbox.project);
        fields.to_string()
    }

    /// The hook's reply, or null.
    #[track_caller]
    pub fn hook(&self, seconds: i64, event: &str, fields: Value) -> Value {
        let mut command = at(self.sandbox, seconds, &["hook", "--client", "claude"]);
        let reply = Outcome::fed(&mut command, self.payload(event, fields)).success();
        if reply.is_empty() { Value::Null } else { serde_json::from_str(&reply).unwrap() }
    }

    /// What the model hears in reply.
    pub fn note(&self, seconds: i64, event: &str, fields: Value) -> String {
        self.hook(seconds, event, fields)["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    pub fn prompt(&self, seconds: i64, turn: &str) -> String {
        self.note(seconds, "UserPromptSubmit", json!({"prompt_id": turn, "prompt": "go"}))
    }

    pub fn stop(&self, seconds: i64, turn: &str) -> Value {
        self.hook(seconds, "Stop", json!({"prompt_id": turn}))
    }

    pub fn message(&self, seconds: i64, turn: &str) -> String {
        let reply = self.hook(
            seconds,
            "MessageDisplay",
            json!({"prompt_id": turn, "index": 0, "delta": "Hi"}),
        );
        reply["hookSpecificOutput"]["displayContent"].as_str().unwrap_or_default().into()
    }

    /// Runs a command that succeeds, and returns the note that follows it.
    pub fn bash(&self, from: i64, to: i64, turn: &str, command: &str) -> String {
        let mut call = bash_call(turn, &format!("{}-{from}", self.session), command);
        self.hook(from, "PreToolUse", call.clone());
        call["duration_ms"] = ((to - from) * 1000).into();
        self.note(to, "PostToolUse", call)
    }

    /// The records of a turn: a second of the model, a command, and another second.
    pub fn records(&self, turn: &str, start: i64, command_seconds: i64) -> String {
        let call = format!("call-{turn}");
        let use_tool = json!([{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "cargo test", "timeout": 3_600_000}}]);
        let result = json!([{"type": "tool_result", "tool_use_id": call, "content": "ok"}]);
        let answer =
            json!({"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"});
        let end = start + 1 + command_seconds;
        let records = [
            (start, json!({"type": "user", "turnPromptId": turn, "message": {"content": "go"}})),
            (start + 1, json!({"type": "assistant", "message": {"content": use_tool}})),
            (start + 1, json!({"type": "call-started", "toolUseId": call})),
            (end, json!({"type": "user", "message": {"content": result}})),
            (end + 1, json!({"type": "assistant", "message": answer})),
        ];
        let line = |(seconds, mut record): (i64, Value)| {
            record["timestamp"] =
                json!(jiff::Timestamp::from_millisecond(T0 + seconds * 1000).unwrap());
            (record["sessionId"], record["cwd"]) =
                (self.session.into(), json!(self.sandbox.project));
            format!("{record}\n")
        };
        records.map(line).concat()
    }

    pub fn transcript(&self, records: impl AsRef<[u8]>) -> std::path::PathBuf {
        self.sandbox.write(&format!(".claude/projects/p/{}.jsonl", self.session), records)
    }
}

pub fn bash_call(turn: &str, id: &str, command: &str) -> Value {
    json!({"prompt_id": turn, "tool_name": "Bash", "tool_use_id": id, "tool_input": {"command": command}})
}
