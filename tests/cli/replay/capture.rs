//! Plays a captured session through `hook`, with its transcripts growing beside it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, fixture};

/// What the Pi extension forwards.
const PI_EVENTS: &str = "session_start session_shutdown before_agent_start agent_start agent_end \
    agent_settled turn_start turn_end message_end tool_execution_start tool_execution_end \
    ui_prompt_start ui_prompt_end session_before_compact session_compact model_select";

pub struct Capture {
    pub sandbox: Sandbox,
    client: &'static str,
    hooks: Vec<(i64, Value)>,
    transcripts: Vec<Transcript>,
}

struct Transcript {
    path: PathBuf,
    /// Each line, with the time by which it and all before it were written.
    lines: Vec<(i64, String)>,
    written: usize,
}

pub fn instant(text: &str) -> i64 {
    text.parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

impl Capture {
    pub fn new(client: &'static str, scenario: &str) -> Self {
        let sandbox = Sandbox::new();
        let folder = fixture(&format!("{client}/{scenario}"));
        let home = json!(sandbox.home).to_string();
        let read = |path: &Path| {
            fs::read_to_string(path).unwrap().replace("/home/dev", home.trim_matches('"'))
        };
        let (mut hooks, mut transcripts) = (Vec::new(), Vec::new());
        for entry in walkdir::WalkDir::new(&folder).into_iter().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_str().unwrap());
            let under = path.strip_prefix(&folder).unwrap();
            let place = match (client, name) {
                (_, "hooks.jsonl" | "events.jsonl") => {
                    hooks = payloads(&read(path), client);
                    continue;
                }
                _ if !name.ends_with(".jsonl") => continue,
                ("claude", _) if under.starts_with("projects") => {
                    sandbox.path(".claude").join(under)
                }
                ("codex", _) => sandbox.path(".codex/sessions/2027/01/04").join(name),
                ("pi", _) if under.starts_with("sessions") => {
                    let named = |(_, hook): &(i64, Value)| {
                        hook["ctx"]["sessionFile"]
                            .as_str()
                            .filter(|file| file.ends_with(name))
                            .map(PathBuf::from)
                    };
                    let events = payloads(&read(&folder.join("events.jsonl")), client);
                    events.iter().find_map(named).unwrap()
                }
                _ => continue,
            };
            transcripts.push(Transcript::of(place, &read(path)));
        }
        Self { sandbox, client, hooks, transcripts }
    }

    /// Returns each payload with its reply.
    pub fn play(&mut self) -> Vec<(Value, Value)> {
        let unattended = self
            .transcripts
            .iter()
            .flat_map(|file| &file.lines)
            .any(|line| line.1.contains("sdk-cli"));
        let mut replies = Vec::new();
        for (at, payload) in &self.hooks {
            self.transcripts.iter_mut().for_each(|file| file.grow_to(*at));
            let mut command = self.sandbox.command(&["hook", "--client", self.client]);
            command.env("TIMESTAMPS_NOW", at.to_string()).env("NO_COLOR", "1");
            command.env("CLAUDE_CODE_ENTRYPOINT", if unattended { "sdk-cli" } else { "cli" });
            let outcome = Outcome::fed(&mut command, payload.to_string());
            assert_eq!(outcome.stderr, "");
            let reply = outcome.success();
            replies.push((
                payload.clone(),
                if reply.is_empty() { Value::Null } else { serde_json::from_str(&reply).unwrap() },
            ));
        }
        assert_eq!(
            fs::read_to_string(self.sandbox.path(".local/share/timestamps/errors.log"))
                .unwrap_or_default(),
            ""
        );
        replies
    }

    pub fn finish_transcripts(&mut self) {
        self.transcripts.iter_mut().for_each(|file| file.grow_to(i64::MAX));
    }
}

fn payloads(text: &str, client: &str) -> Vec<(i64, Value)> {
    let mut context = Value::Null;
    let payload = |line: &str| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        let at = record["at_ms"].as_i64().unwrap();
        if client != "pi" {
            return Some((at, record["payload"].take()));
        }
        if record["ctx"].is_object() {
            context = record["ctx"].take();
        }
        let is_forwarded = PI_EVENTS.split_whitespace().any(|kind| record["event"]["type"] == kind);
        is_forwarded.then(|| {
            (
                at,
                json!({"event": record["event"], "ctx": context, "runtime": {"version": "1.12.0"}}),
            )
        })
    };
    text.lines().filter_map(payload).collect()
}

impl Transcript {
    fn of(path: PathBuf, text: &str) -> Self {
        let stamp = |line: &str| {
            serde_json::from_str::<Value>(line).unwrap()["timestamp"].as_str().map(instant)
        };
        let mut latest = text.lines().find_map(stamp).unwrap_or(0);
        let timed = |line: &str| {
            latest = latest.max(stamp(line).unwrap_or(0));
            (latest, format!("{line}\n"))
        };
        Self { path, lines: text.lines().map(timed).collect(), written: 0 }
    }

    fn grow_to(&mut self, now: i64) {
        let due = self.lines.partition_point(|line| line.0 <= now);
        if std::mem::replace(&mut self.written, due) < due {
            fs::create_dir_all(self.path.parent().unwrap()).unwrap();
            fs::write(
                &self.path,
                self.lines[..due].iter().map(|line| &*line.1).collect::<String>(),
            )
            .unwrap();
        }
    }
}
