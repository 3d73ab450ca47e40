//! A running session: what each client sends to its hooks, and writes to its transcript meanwhile.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use timestamps::clients::Client;

use crate::invented::{Records, iso, now, uuid};
use crate::measure::Run;
use crate::workbench::Home;

const COMMAND: &str = "cargo test --workspace 2>&1 | tail -20";

/// Above the numbers of the invented sessions.
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1 << 24);

fn fresh_id() -> String {
    uuid(NEXT_NUMBER.fetch_add(1, Ordering::Relaxed))
}

/// Takes each call of the binary, under the name of its event, and runs it.
pub type Runner<'a> = &'a mut dyn FnMut(&str, Run);

pub struct Live<'a> {
    home: &'a Home,
    client: &'static str,
    records: Records,
    pub transcript: PathBuf,
    /// What each call prints.
    pub output: String,
    turns: u64,
}

impl<'a> Live<'a> {
    pub fn new(home: &'a Home, client: &dyn Client) -> Self {
        let (session, cwd) = (fresh_id(), home.project.display().to_string());
        Self {
            home,
            client: client.name(),
            transcript: home.write(&format!("running/{session}.jsonl"), ""),
            records: Records { session, cwd, at: 0, count: 0 },
            output: "test result: ok\n".repeat(20),
            turns: 0,
        }
    }

    pub fn start(&mut self, run: Runner) {
        if self.client == "codex" {
            let meta = json!({"id": self.records.session, "cwd": self.records.cwd});
            self.append(&json!({"timestamp": iso(now()), "type": "session_meta", "payload": meta}));
        }
        match self.client {
            "pi" => self.pi_event(run, "session_start", json!({"reason": "startup"}), ""),
            _ => self.hook(run, "SessionStart", json!({"source": "startup"}), "time-awareness"),
        }
    }

    pub fn end(&mut self, run: Runner) {
        match self.client {
            "pi" => self.pi_event(run, "session_shutdown", json!({"reason": "quit"}), ""),
            _ => self.hook(run, "SessionEnd", json!({"reason": "other"}), ""),
        }
    }

    /// A prompt, a shell command and an answer.
    pub fn turn(&mut self, run: Runner) {
        self.turns += 1;
        let (turn, call) = (fresh_id(), format!("call_{}", fresh_id()));
        match self.client {
            "claude" => self.claude_turn(run, &turn, &call),
            "codex" => self.codex_turn(run, &turn, &call),
            _ => self.pi_turn(run, &call),
        }
    }

    /// Hooks keep silent about their own failures, so this proves that they did their work.
    pub fn assert_recorded(&self) {
        let report = self.home.report(&["session", &self.records.session, "--json"]);
        assert_eq!(report["turn_count"], self.turns, "turns of a {} session", self.client);
    }

    fn claude_turn(&mut self, run: Runner, turn: &str, call: &str) {
        let input = json!({"command": COMMAND, "description": "Run the tests"});
        let tool = json!({
            "prompt_id": turn, "tool_name": "Bash", "tool_input": input, "tool_use_id": call,
        });
        let prompt = json!({"prompt_id": turn, "prompt": "Make the tests pass."});
        self.hook(run, "UserPromptSubmit", prompt, "Message sent at");
        self.write(|records| records.prompt(turn));
        self.write(|records| records.call(call, "Bash", &input));
        self.hook(run, "PreToolUse", tool.clone(), "");
        self.hook(run, "ModuleTick", json!({}), "footer");
        let status = json!({"session_id": self.records.session, "cwd": self.records.cwd});
        run("statusline", self.call(&["statusline"], &status).expecting("session"));

        let output = self.output.clone();
        let done = with(tool, json!({"tool_response": {"stdout": output}, "duration_ms": 1}));
        self.hook(run, "PostToolUse", done.clone(), "");
        self.write(|records| records.result(call, &output, false));
        self.hook(run, "PostToolBatch", json!({"prompt_id": turn, "tool_calls": [done]}), "");
        let text = json!({
            "prompt_id": turn, "message_id": call, "index": 0, "final": true, "delta": "They pass.",
        });
        self.hook(run, "MessageDisplay", text, "displayContent");
        self.write(Records::answer);
        self.hook(run, "Stop", json!({"prompt_id": turn, "stop_hook_active": false}), "");
    }

    fn codex_turn(&mut self, run: Runner, turn: &str, call: &str) {
        let write = |kind: &str, fields: Value| {
            let payload = with(json!({"type": kind, "turn_id": turn}), fields);
            self.append(&json!({"timestamp": iso(now()), "type": "event_msg", "payload": payload}));
        };
        let tool = json!({
            "turn_id": turn, "tool_name": "Bash", "tool_input": {"command": COMMAND},
            "tool_use_id": call,
        });
        write("task_started", json!({"turn_attribution": {"turn_trigger": "user"}}));
        let prompt = json!({"turn_id": turn, "prompt": "Make the tests pass."});
        self.hook(run, "UserPromptSubmit", prompt, "Message sent at");
        self.hook(run, "PreToolUse", tool.clone(), "");
        let item = json!({
            "type": "CommandExecution", "id": call, "command": ["/bin/bash", "-lc", COMMAND],
            "status": "completed", "aggregated_output": self.output, "exit_code": 0,
            "duration": {"secs": 0, "nanos": 1_000_000},
        });
        let times = json!({"started_at_ms": now() - 1, "completed_at_ms": now()});
        write("item_completed", with(json!({"item": item}), times));
        self.hook(run, "PostToolUse", with(tool, json!({"tool_response": self.output})), "");
        self.hook(run, "Stop", json!({"turn_id": turn}), "systemMessage");
        write("task_complete", json!({}));
    }

    fn pi_turn(&self, run: Runner, call: &str) {
        let tool = json!({"toolCallId": call, "toolName": "bash"});
        let reply = json!({"provider": "mock", "model": "m1", "stopReason": "stop"});
        let ended = json!({"turnIndex": 0, "message": reply, "toolResults": [{"isError": false}]});
        for (event, fields, expected) in [
            ("before_agent_start", json!({}), "Message sent at"),
            ("agent_start", json!({}), ""),
            ("turn_start", json!({}), ""),
            ("message_end", json!({"message": {"role": "user", "timestamp": now()}}), "Sent"),
            ("tool_execution_start", with(tool.clone(), json!({"args": {"command": COMMAND}})), ""),
            ("tick", json!({}), "footer"),
            ("tool_execution_end", with(tool, json!({"isError": false, "durationMs": 1})), ""),
            ("turn_end", with(ended, json!({"outcome": "completed"})), ""),
            ("agent_end", json!({}), ""),
            ("agent_settled", json!({"aborted": false}), "Done at"),
        ] {
            self.pi_event(run, event, fields, expected);
        }
    }

    fn hook(&self, run: Runner, event: &str, fields: Value, expected: &'static str) {
        let common = json!({
            "session_id": self.records.session, "transcript_path": self.transcript,
            "cwd": self.records.cwd, "hook_event_name": event,
        });
        self.send(run, event, &with(common, fields), expected);
    }

    fn pi_event(&self, run: Runner, event: &str, fields: Value, expected: &'static str) {
        let context = json!({
            "mode": "tui", "cwd": self.records.cwd, "sessionId": self.records.session,
            "sessionFile": self.transcript, "model": "mock/m1",
        });
        let runtime = json!({"pid": std::process::id(), "startedAt": 1, "version": "1.12.0"});
        let fields = with(json!({"type": event}), fields);
        let payload = json!({"event": fields, "ctx": context, "runtime": runtime});
        self.send(run, event, &payload, expected);
    }

    fn send(&self, run: Runner, event: &str, payload: &Value, expected: &'static str) {
        run(event, self.call(&["hook", "--client", self.client], payload).expecting(expected));
    }

    fn call(&self, args: &[&str], payload: &Value) -> Run {
        let mut command = self.home.timestamps(args);
        if self.client == "claude" {
            command.env("CLAUDE_CODE_ENTRYPOINT", "cli");
            command.env("CLAUDE_PROJECT_DIR", &self.records.cwd);
            command.env("CLAUDE_PID", std::process::id().to_string());
        }
        Run::new(command).fed(&payload.to_string())
    }

    fn write(&mut self, record: impl FnOnce(&mut Records) -> Value) {
        self.records.at = now();
        let record = record(&mut self.records);
        self.append(&record);
    }

    fn append(&self, record: &Value) {
        let mut file = File::options().append(true).open(&self.transcript).unwrap();
        file.write_all(format!("{record}\n").as_bytes()).unwrap();
    }
}

fn with(mut object: Value, more: Value) -> Value {
    let Value::Object(more) = more else { unreachable!() };
    object.as_object_mut().unwrap().extend(more);
    object
}
