//! What Claude Code's tools are, and what their inputs and results say about time. Hooks and
//! transcripts carry the same objects.

use serde::Deserialize;

use crate::id::Id;
use crate::timeline::{Outcome, Tool, ToolKind, What};
use crate::transcript::json::{Millis, Raw, between};
use crate::{MINUTE, Ms};

pub const DEFAULT_LIMIT: Ms = 2 * MINUTE;
pub const GREATEST_LIMIT: Ms = 10 * MINUTE;
/// For web and MCP tools, whose own limit no record gives.
const OTHER_LIMIT: Ms = 30 * MINUTE;

#[derive(Default, Deserialize)]
pub struct ShellInput {
    pub command: Option<String>,
    timeout: Option<Millis>,
    pub run_in_background: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Response<'a> {
    #[serde(borrow)]
    background_task_id: Option<Raw<'a>>,
    timed_out_after_ms: Option<Millis>,
    is_async: Option<bool>,
    interrupted: Option<bool>,
    #[serde(alias = "totalDurationMs")]
    pub duration_ms: Option<Millis>,
}

/// The tool, and its input if it is a shell.
pub fn describe(
    name: &str,
    input: Option<Raw>,
    in_subagent: bool,
    default_limit: Ms,
) -> (Tool, ShellInput) {
    let kind = match name {
        "Bash" | "PowerShell" => ToolKind::Shell,
        "Agent" | "Task" => ToolKind::Agent,
        "AskUserQuestion" | "ExitPlanMode" | "exit_plan_mode" => ToolKind::Question,
        "Read" | "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "NotebookRead" | "Glob"
        | "Grep" | "LS" | "TodoWrite" | "TodoRead" | "TaskCreate" | "TaskUpdate" | "TaskList"
        | "TaskGet" | "EnterPlanMode" | "ToolSearch" => ToolKind::Local,
        _ => ToolKind::Other,
    };
    let input = input.filter(|_| kind == ToolKind::Shell);
    let shell: ShellInput = input.and_then(Raw::parse).unwrap_or_default();
    let limit = match kind {
        ToolKind::Shell => {
            Some(shell.timeout.map(|ms| ms.0).filter(|&ms| ms > 0).unwrap_or(default_limit))
        }
        ToolKind::Other => Some(OTHER_LIMIT),
        _ => None,
    };
    (Tool { kind, name: Some(name.into()), limit, in_subagent, ..Tool::default() }, shell)
}

/// Whether the tool runs beside others of its sort, instead of queueing behind them.
pub fn is_concurrent(name: &str) -> bool {
    matches!(name, "Read" | "Glob" | "Grep" | "LS" | "Agent" | "Task" | "WebFetch" | "WebSearch")
}

impl Response<'_> {
    pub fn outcome(&self) -> Outcome {
        if self.timed_out_after_ms.is_some() {
            Outcome::Overran
        } else if self.background_task_id.is_some() || self.is_async == Some(true) {
            Outcome::Background
        } else if self.interrupted == Some(true) {
            Outcome::Interrupted
        } else {
            Outcome::Ok
        }
    }
}

/// What kind of failure an error text, from its start, describes.
pub fn failure(error: &str) -> Outcome {
    if error.starts_with("The user doesn't want to") {
        Outcome::Refused
    } else if error.contains("[Request interrupted by user") {
        Outcome::Interrupted
    } else if error.contains("Command timed out after") {
        Outcome::Stopped
    } else {
        Outcome::Failed
    }
}

pub const NOTIFICATION: &str = "<task-notification>";

/// The end of background work, if `text` announces one.
pub fn finished_work(text: &str) -> Option<What> {
    let text = text.strip_prefix(NOTIFICATION)?;
    let call = Id::of(between(text, "<tool-use-id>", "<")?);
    let outcome = match between(text, "<status>", "<")? {
        "completed" => Outcome::Ok,
        "failed" => Outcome::Failed,
        "killed" | "stopped" => Outcome::Interrupted,
        _ => return None,
    };
    Some(What::CallFinished { call, outcome })
}
