//! Claude Code.

mod live;
mod notes;
mod screen;
mod time;

use std::process::Command;

use serde_json::json;

use crate::rig::{self, Chat, Rig, pinned};
use crate::support::terminal::Terminal;

pub const READY: &str = "manual mode on";
const DIALOG: &str = "Do you want to proceed?";

/// Gets Claude Code past its first-run questions. Only a few commands need no approval.
pub fn prepare(rig: &Rig) {
    let project = rig.project.to_str().unwrap();
    let state = json!({
        "hasCompletedOnboarding": true,
        "projects": {project: {"hasTrustDialogAccepted": true}},
    });
    rig.write(".claude.json", state.to_string());
    let allowed =
        ["./slow.sh", "./test.sh", "./held.sh", "git *"].map(|rule| format!("Bash({rule})"));
    rig.write(".claude/settings.json", json!({"permissions": {"allow": allowed}}).to_string());
}

fn set_up(settings: &str) -> Rig {
    let rig = Rig::new(settings);
    prepare(&rig);
    rig.install("claude");
    rig
}

pub fn command(rig: &Rig) -> Command {
    let mut command = rig.program(pinned(".bin/claude"));
    command.args(["--permission-mode", "manual"]).envs([
        ("ANTHROPIC_BASE_URL", rig.mock.url.as_str()),
        ("ANTHROPIC_AUTH_TOKEN", "dummy"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false"),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ("DISABLE_AUTOUPDATER", "1"),
    ]);
    command
}

fn open(command: &Command) -> Terminal {
    rig::open(command, READY)
}

pub fn start(rig: &Rig) -> Terminal {
    open(&command(rig))
}

/// Leaves by `/exit`, and returns what stays on the screen.
pub fn exit(mut claude: Terminal) -> String {
    claude.enter("/exit");
    assert_eq!(claude.wait_for_exit(), 0);
    claude.text()
}
