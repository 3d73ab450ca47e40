//! Pi.

mod bridge;
mod lines;
mod notes;
mod telemetry;

use std::process::Command;

use serde_json::json;

use crate::rig::{self, Rig};
use crate::support::terminal::{CTRL_D, Terminal};

const CURRENT: &str = "@earendil-works/pi-coding-agent/dist/bundle/cli.js";
/// The first version that the extension supports.
const OLDEST: &str = "pi-oldest/dist/bundle/cli.js";

pub fn prepare(rig: &Rig) {
    let provider = json!({
        "baseUrl": format!("{}/v1", rig.mock.url), "api": "openai-completions", "apiKey": "dummy",
        "models": [{"id": "m1"}, {"id": "m2"}],
    });
    rig.write(".pi/agent/models.json", json!({"providers": {"mock": provider}}).to_string());
    let settings = json!({
        "defaultProvider": "mock", "defaultModel": "m1", "enableInstallTelemetry": false,
        "compaction": {"keepRecentTokens": 1},
    });
    rig.write(".pi/agent/settings.json", settings.to_string());
}

fn set_up(settings: &str) -> Rig {
    let rig = Rig::new(settings);
    prepare(&rig);
    rig.install("pi");
    rig
}

fn version(rig: &Rig, script: &str) -> Command {
    let mut command = rig.node(script);
    command.env("PI_OFFLINE", "1");
    command
}

fn command(rig: &Rig) -> Command {
    version(rig, CURRENT)
}

fn open(command: &Command) -> Terminal {
    rig::open(command, "(auto)")
}

pub fn start(rig: &Rig) -> Terminal {
    open(&command(rig))
}

/// Leaves by Ctrl+D, and returns what stays on the screen.
pub fn quit(mut pi: Terminal) -> String {
    pi.send(CTRL_D);
    assert_eq!(pi.wait_for_exit(), 0);
    pi.text()
}

/// Adds an extension that asks before every tool call.
fn guard_tools(rig: &Rig) {
    let source = r#"export default (pi) => pi.on("tool_call", async (_, ctx) => {
        if (!(await ctx.ui.confirm("Allow this call?", ""))) return { block: true };
    });"#;
    rig.write(".pi/agent/extensions/guard.js", source);
}
