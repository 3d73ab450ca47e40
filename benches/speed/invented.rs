//! Claude Code transcripts of any shape, made up from nothing.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use jiff::Timestamp;
use rayon::prelude::*;
use serde_json::{Value, json};
use timestamps::id::Id;
use timestamps::{DAY, HOUR, Ms, SECOND};

const PROJECTS: u64 = 40;
const CALLS_PER_TURN: u64 = 8;
const TOOLS: [&str; 8] = ["Read", "Read", "Edit", "Grep", "Write", "Bash", "Bash", "Bash"];
const COMMANDS: [&str; 5] = ["cargo test", "npm run build", "git status", "make lint", "ls src"];

pub fn iso(at: Ms) -> String {
    format!("{:.3}", Timestamp::from_millisecond(at).unwrap())
}

pub fn now() -> Ms {
    Timestamp::now().as_millisecond()
}

/// A UUID that sorts as `number` does.
pub fn uuid(number: u64) -> String {
    format!("{number:08x}-0000-7000-8000-{number:012x}")
}

/// Makes the records of one session.
pub struct Records {
    pub session: String,
    pub cwd: String,
    pub at: Ms,
    pub count: u64,
}

impl Records {
    pub fn prompt(&mut self, id: &str) -> Value {
        let mut record = self.record("user", json!({"content": "Make the tests pass."}));
        record["turnPromptId"] = id.into();
        record
    }

    pub fn call(&mut self, id: &str, tool: &str, input: &Value) -> Value {
        self.reply("tool_use", &json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
    }

    pub fn result(&mut self, id: &str, output: &str, failed: bool) -> Value {
        let block = json!({
            "type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed,
        });
        self.record("user", json!({"content": [block]}))
    }

    pub fn answer(&mut self) -> Value {
        self.reply("end_turn", &json!({"type": "text", "text": "They pass."}))
    }

    fn reply(&mut self, stop: &str, block: &Value) -> Value {
        let id = format!("msg_{}", self.id());
        let message = json!({"id": id, "model": "opus", "stop_reason": stop, "content": [block]});
        self.record("assistant", message)
    }

    fn record(&mut self, kind: &str, message: Value) -> Value {
        self.count += 1;
        json!({
            "type": kind, "uuid": self.id(), "timestamp": iso(self.at),
            "sessionId": self.session, "cwd": self.cwd, "message": message,
        })
    }

    fn id(&self) -> Id {
        Id::of(&self.session).with_number(self.count as i64)
    }

    /// A number below `limit` that looks random, and is the same on every run.
    fn pick(&self, limit: usize) -> usize {
        self.id().with_number(limit as i64).0 as usize % limit
    }

    /// A whole turn whose calls each print `output`.
    fn write_turn(&mut self, calls: u64, output: &str, file: &mut impl Write) {
        let mut write = |record: Value| writeln!(file, "{record}").unwrap();
        write(self.prompt(&self.id().to_string()));
        for _ in 0..calls {
            let (id, tool) = (format!("toolu_{}", self.id()), TOOLS[self.pick(TOOLS.len())]);
            let (input, longest) = match tool {
                "Bash" => (json!({"command": COMMANDS[self.pick(COMMANDS.len())]}), 40_000),
                _ => (json!({"file_path": "src/main.rs"}), 300),
            };
            self.at += self.pick(9000) as Ms;
            write(self.call(&id, tool, &input));
            self.at += self.pick(longest) as Ms;
            write(self.result(&id, output, self.pick(25) == 0));
        }
        self.at += 3 * SECOND;
        write(self.answer());
        self.at += self.pick(300_000) as Ms;
    }
}

fn open(number: u64, start: Ms, to: &Path) -> (Records, BufWriter<File>) {
    let (session, project) = (uuid(number), format!("project{}", number % PROJECTS));
    let folder = to.join(format!("-home-dev-{project}"));
    fs::create_dir_all(&folder).unwrap();
    let file = File::create(folder.join(format!("{session}.jsonl"))).unwrap();
    let records = Records { session, cwd: format!("/home/dev/{project}"), at: start, count: 0 };
    (records, BufWriter::new(file))
}

/// Sessions spread over the last two years, a file each.
pub fn write_sessions(sessions: u64, calls: u64, to: &Path) {
    let (latest, step) = (now() - 3 * HOUR, 730 * DAY / sessions as Ms);
    (0..sessions).into_par_iter().for_each(|number| {
        let (mut records, mut file) = open(number, latest - number as Ms * step, to);
        for done in (0..calls).step_by(CALLS_PER_TURN as usize) {
            records.write_turn(CALLS_PER_TURN.min(calls - done), "ok", &mut file);
        }
        file.flush().unwrap();
    });
}

/// One session of about `bytes`, with one line of `longest` bytes in its middle.
pub fn write_giant(bytes: u64, longest: u64, to: &Path) {
    let text = |bytes: u64| "a line of \"output\" by a tool\n".repeat(bytes as usize / 32);
    let (usual, turns) = (text(16_000), bytes.saturating_sub(longest) / (CALLS_PER_TURN * 16_800));
    let (mut records, mut file) = open(0, now() - 90 * DAY, to);
    for turn in 0..=turns {
        if turn == turns / 2 {
            records.write_turn(1, &text(longest), &mut file);
        } else {
            records.write_turn(CALLS_PER_TURN, &usual, &mut file);
        }
    }
    file.flush().unwrap();
}
