//! The three streaming formats.

use serde_json::{Value, json};

use super::{Step, say, strings};

#[derive(Clone, Copy)]
pub enum Wire {
    /// Claude Code's.
    Messages,
    /// Codex's.
    Responses,
    /// Pi's.
    Completions,
}

enum Output {
    Text(String),
    Call(&'static str, Value),
}

impl Wire {
    pub fn of(request_line: &str) -> Option<Self> {
        match request_line.strip_prefix("POST ")?.split([' ', '?']).next()? {
            "/v1/messages" => Some(Self::Messages),
            "/v1/responses" => Some(Self::Responses),
            "/v1/chat/completions" => Some(Self::Completions),
            _ => None,
        }
    }

    /// The answer to a request for a title or a summary, which takes no step of the script.
    pub fn side_answer(self, request: &Value) -> Option<Step> {
        let has_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        let compacts = || strings(request).iter().any(|s| s.contains("Respond with TEXT ONLY"));
        let title = || say(r#"{"title":"Shop"}"#);
        match self {
            Self::Messages if compacts() => Some(say("<summary>The work so far.</summary>")),
            Self::Messages => (!has_tools).then(title),
            Self::Responses => request["text"]["format"].is_object().then(title),
            Self::Completions => (!has_tools).then(|| say("The work so far.")),
        }
    }

    /// A whole reply as server-sent events. `serial` keeps its ids apart from earlier ones.
    pub fn events(self, step: Step, serial: usize) -> String {
        let output = match step {
            Step::Say(text) => Output::Text(text),
            Step::Call { tool, input } => Output::Call(tool, input),
            Step::Shell { command, limit } => self.shell_call(&command, limit),
            Step::Fail(_) | Step::Hang => unreachable!("these have no reply"),
        };
        let (events, end) = match self {
            Self::Messages => (messages(output, serial), ""),
            Self::Responses => (responses(output, serial), ""),
            Self::Completions => (completions(output, serial), "data: [DONE]\n\n"),
        };
        let framed = events.iter().map(|event| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        });
        framed.collect::<String>() + end
    }

    fn shell_call(self, command: &str, limit: Option<u64>) -> Output {
        let (tool, command_key, limit_key, per_second) = match self {
            Self::Messages => ("Bash", "command", "timeout", 1000),
            Self::Responses => ("exec_command", "cmd", "yield_time_ms", 1000),
            Self::Completions => ("bash", "command", "timeout", 1),
        };
        let mut input = json!({command_key: command});
        if let Some(seconds) = limit {
            input[limit_key] = json!(seconds * per_second);
        }
        Output::Call(tool, input)
    }
}

fn messages(output: Output, serial: usize) -> Vec<Value> {
    let (block, delta, stop) = match output {
        Output::Text(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Output::Call(tool, input) => (
            json!({"type": "tool_use", "id": format!("toolu_{serial}"), "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let usage = json!({"input_tokens": 10, "output_tokens": 5});
    let message = json!({
        "id": format!("msg_{serial}"), "type": "message", "role": "assistant",
        "model": "claude-mock", "content": [], "usage": usage,
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(output: Output, serial: usize) -> Vec<Value> {
    let item = match output {
        Output::Text(text) => json!({
            "type": "message", "role": "assistant", "id": format!("m{serial}"),
            "content": [{"type": "output_text", "text": text}],
        }),
        // Current models reach every tool through a script.
        Output::Call(tool, input) => json!({
            "type": "custom_tool_call", "call_id": format!("c{serial}"), "name": "exec",
            "input": format!("text((await tools.{tool}({input})).output)"),
        }),
    };
    let id = format!("r{serial}");
    let usage = json!({"input_tokens": 10, "output_tokens": 5, "total_tokens": 15});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}

fn completions(output: Output, serial: usize) -> Vec<Value> {
    let (delta, finish) = match output {
        Output::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Output::Call(tool, input) => {
            let call = json!({
                "index": 0, "id": format!("call_{serial}"), "type": "function",
                "function": {"name": tool, "arguments": input.to_string()},
            });
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
    };
    let id = format!("r{serial}");
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15});
    vec![
        json!({"id": id, "choices": [{"index": 0, "delta": delta}]}),
        json!({"id": id, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}),
    ]
}
