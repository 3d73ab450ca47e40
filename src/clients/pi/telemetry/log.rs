//! The five events, in one file for each UTC day.

use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{level_named, read};
use crate::Ms;
use crate::clients::pi::payload::Payload;
use crate::system::{Env, files};

pub struct Log<'a> {
    pub env: &'a Env,
    pub payload: &'a Payload,
}

fn hash(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}

/// A model can make up a tool's name, so only what looks like an identifier is written.
fn name(text: &str) -> &str {
    let is_plain =
        text.len() <= 96 && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/@".contains(c));
    if is_plain { text } else { "unknown" }
}

impl Log<'_> {
    pub fn session_start(&self) {
        let cwd = self.payload.ctx.cwd.as_deref().unwrap_or(&self.env.cwd).as_os_str();
        let version = name(&self.payload.runtime.version);
        self.write(
            "session_start",
            "INFO",
            json!({"agentVersion": version, "cwdHash": hash(cwd.as_encoded_bytes())}),
        );
    }

    pub fn session_end(&self, length: Ms) {
        self.write(
            "session_end",
            "INFO",
            json!({"reason": name(&self.payload.event.reason), "durationMs": length}),
        );
    }

    pub fn model_call(&self) {
        let event = &self.payload.event;
        let error = event.outcome == "error" || event.message.stop_reason == "error";
        let level = match (error, event.tool_results.iter().any(|result| result.is_error)) {
            (true, _) => "ERROR",
            (_, true) => "WARN",
            _ => "INFO",
        };
        let (provider, model) = (name(&event.message.provider), name(&event.message.model));
        let fields = json!({"provider": provider, "modelId": model, "turnIndex": event.turn_index, "error": error});
        self.write("model_call", level, fields);
    }

    pub fn tool_call(&self, length: Ms) {
        let event = &self.payload.event;
        let fields = json!({"toolName": name(&event.tool_name), "durationMs": length, "error": event.is_error});
        self.write("tool_call", if event.is_error { "ERROR" } else { "INFO" }, fields);
    }

    pub fn config_change(&self) {
        let event = &self.payload.event;
        let (provider, model, source) =
            (name(&event.model.provider), name(&event.model.id), name(&event.source));
        self.write(
            "config_change",
            "INFO",
            json!({"provider": provider, "modelId": model, "source": source}),
        );
    }

    /// Settings that cannot be read may say off, so they count as off.
    fn write(&self, kind: &str, level: &str, fields: Value) {
        let Ok((settings, _, choice)) = read(self.env) else { return };
        if !choice.on || level_named(level) < Some(choice.level) {
            return;
        }
        let now = format!("{:.3}", Timestamp::from_millisecond(self.env.now()).unwrap_or_default());
        let session =
            hash(format!("{} {}", self.payload.runtime.name(), self.payload.ctx.session_id));
        let parts = [
            json!({"type": kind, "level": level}),
            fields,
            json!({"ts": now, "sessionId": session}),
        ];
        let line: serde_json::Map<_, _> = parts
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(k, v)| (k.clone(), v.clone()))
            .collect();
        let path = settings.with_file_name("telemetry").join(format!("{now:.10}.jsonl"));
        if let Err(error) =
            files::append_private(&path, format!("{}\n", Value::from(line)).as_bytes())
        {
            crate::session::errors::log(self.env, &format!("cannot write Pi's telemetry: {error}"));
        }
    }
}
