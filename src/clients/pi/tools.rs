//! What Pi's tools are, and how its turns and calls get the same ids from events and from files.

use serde::Deserialize;

use crate::Ms;
use crate::id::Id;
use crate::timeline::{Ending, Tool, ToolKind};
use crate::transcript::json::Millis;

/// A tool that only runs other tools, which are counted in its place.
pub const WRAPPER: &str = "codemode";

#[derive(Default, Deserialize)]
pub struct Arguments {
    pub command: Option<String>,
    /// In seconds.
    timeout: Option<f64>,
}

pub fn describe(
    name: &str,
    arguments: impl FnOnce() -> Option<Arguments>,
) -> (Tool, Option<String>) {
    let kind = match name {
        "bash" | "powershell" => ToolKind::Shell,
        "read" | "write" | "edit" | "ls" | "grep" | "find" => ToolKind::Local,
        _ => ToolKind::Other,
    };
    let arguments = (kind == ToolKind::Shell).then(arguments).flatten().unwrap_or_default();
    let limit = arguments.timeout.map(|seconds| Millis::of_seconds(seconds).0).filter(|&ms| ms > 0);
    (Tool { kind, name: Some(name.into()), limit, ..Tool::default() }, arguments.command)
}

/// A message's own timestamp is the one id that both events and files carry.
pub fn message_id(timestamp: Ms) -> Id {
    Id::of("pi").with_number(timestamp)
}

/// Some providers number the calls of every reply from zero, so an id is scoped by its reply.
pub fn call_id(reply: Id, id: &str) -> Id {
    reply.with(id)
}

/// How a run ends if this reply is its last.
/// Older versions report Esc in a tool as an error of the next request.
pub fn ending(stop_reason: &str, was_aborted: bool) -> Option<Ending> {
    match stop_reason {
        "error" if was_aborted => Some(Ending::Interrupted),
        "toolUse" => None,
        "aborted" => Some(Ending::Interrupted),
        "error" => Some(Ending::Error),
        _ => Some(Ending::Stop),
    }
}
