//! What the Pi extension sends, and what it draws.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::tools::Arguments;
use crate::Ms;
use crate::transcript::json::Millis;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub event: Event,
    pub ctx: Context,
    pub runtime: Process,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    pub r#type: String,
    pub reason: String,
    pub aborted: Option<bool>,
    pub outcome: String,
    pub turn_index: u64,
    pub message: Message,
    pub tool_results: Vec<Event>,
    pub model: Model,
    pub source: String,

    pub tool_call_id: String,
    pub tool_name: String,
    /// A tool's arguments, or the text after `/telemetry`.
    pub args: serde_json::Value,
    pub is_error: bool,
    pub duration_ms: Option<Millis>,
    pub timed_out: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub role: String,
    pub timestamp: Option<Millis>,
    pub provider: String,
    pub model: String,
    pub stop_reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Model {
    pub id: String,
    pub provider: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Context {
    pub mode: String,
    pub cwd: Option<PathBuf>,
    pub session_id: String,
    pub session_file: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Process {
    pub pid: Option<u32>,
    started_at: Option<Millis>,
    pub version: String,
}

#[derive(Default, Serialize)]
pub struct Reply {
    /// A lasting entry in the conversation.
    pub line: Option<String>,
    /// A passing one, in the accent colour.
    pub notice: Option<String>,
    pub message: Option<String>,
    pub error: Option<String>,
    /// For the model.
    pub note: Option<String>,
    pub footer: Option<String>,
    /// For the terminal, once Pi has given it back.
    pub exit: Option<String>,
}

impl Event {
    pub fn arguments(&self) -> Option<Arguments> {
        Arguments::deserialize(&self.args).ok()
    }
}

impl Context {
    pub fn is_unattended(&self) -> bool {
        matches!(&*self.mode, "print" | "json")
    }
}

impl Process {
    pub fn started_at(&self) -> Option<Ms> {
        self.started_at.map(|at| at.0)
    }

    pub fn name(&self) -> String {
        format!("{}-{}", self.pid.unwrap_or(0), self.started_at().unwrap_or(0))
    }
}

impl Reply {
    pub fn into_json(self) -> Option<serde_json::Value> {
        let mut reply = serde_json::to_value(self).ok()?;
        let fields = reply.as_object_mut()?;
        fields.retain(|_, value| !value.is_null());
        (!fields.is_empty()).then_some(reply)
    }
}
