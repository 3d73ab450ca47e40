//! A model API on loopback that answers from a script and keeps what it was asked.

mod wire;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use self::wire::Wire;
use crate::support::terminal::eventually;

/// What the model does with one request.
#[derive(Clone)]
pub enum Step {
    Say(String),
    /// Calls the client's shell tool, with a limit in seconds.
    Shell {
        command: String,
        limit: Option<u64>,
    },
    /// Calls any tool of the client.
    Call {
        tool: &'static str,
        input: Value,
    },
    /// Answers with an HTTP status and no reply.
    Fail(u16),
    /// Never answers.
    Hang,
}

pub fn say(text: &str) -> Step {
    Step::Say(text.into())
}

pub fn shell(command: &str) -> Step {
    Step::Shell { command: command.into(), limit: None }
}

#[derive(Default)]
struct State {
    script: VecDeque<Step>,
    conversation: Vec<Value>,
    everything: Vec<String>,
}

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        Self { url, state }
    }

    /// Replaces the script. Each request of the conversation takes the next step.
    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().script = steps.into_iter().collect();
    }

    /// Waits until the last step has been asked for.
    #[track_caller]
    pub fn wait_for_last_step(&self) {
        let reached = eventually(|| self.state.lock().unwrap().script.is_empty().then_some(()));
        assert!(reached.is_some(), "the client stopped asking before the script's end");
    }

    /// The requests of the conversation, without those for titles and summaries.
    pub fn requests(&self) -> Vec<Value> {
        self.state.lock().unwrap().conversation.clone()
    }

    /// Every string in the messages of the conversation's latest request, one after another.
    pub fn latest(&self) -> String {
        let request = self.requests().pop().expect("a request");
        strings(request.get("messages").unwrap_or(&request["input"])).join("\n")
    }

    #[track_caller]
    pub fn assert_never_told(&self, text: &str) {
        let everything = self.state.lock().unwrap().everything.clone();
        assert!(!everything.is_empty(), "the model was asked nothing");
        let line = everything.iter().flat_map(|body| body.lines()).find(|line| line.contains(text));
        assert_eq!(line, None, "{text:?} reached the model");
    }
}

pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn serve(stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let Some(wire) = head.first().and_then(|line| Wire::of(line)) else {
        return respond(stream, 404, "application/json", "{}");
    };

    let request: Value = serde_json::from_slice(&body)?;
    let (step, serial) = {
        let mut state = state.lock().unwrap();
        state.everything.push(strings(&request).join("\n"));
        let step = wire.side_answer(&request).unwrap_or_else(|| {
            state.conversation.push(request);
            state.script.pop_front().unwrap_or_else(|| say("Nothing is scripted."))
        });
        (step, state.everything.len())
    };
    match step {
        Step::Hang => {
            stream.set_read_timeout(Some(Duration::from_secs(300)))?;
            reader.read_to_end(&mut body).map(drop)
        }
        Step::Fail(status) => {
            let kind = if status < 500 { "invalid_request_error" } else { "api_error" };
            let error = json!({"error": {"type": kind, "message": "Scripted failure"}});
            respond(stream, status, "application/json", &error.to_string())
        }
        step => respond(stream, 200, "text/event-stream", &wire.events(step, serial)),
    }
}

fn respond(mut stream: &TcpStream, status: u16, kind: &str, body: &str) -> io::Result<()> {
    let length = body.len();
    let head = format!("content-type: {kind}\r\ncontent-length: {length}\r\nconnection: close");
    stream.write_all(format!("HTTP/1.1 {status} Scripted\r\n{head}\r\n\r\n{body}").as_bytes())
}
