//! Codex.

mod notes;
mod screen;
mod setup;

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::rig::{self, Chat, Rig};
use crate::support::terminal::{ENTER, Terminal};

const READY: &str = "GPT-6.3-Astra default";
const REVIEW: &str = "Hooks need review";

pub fn prepare(rig: &Rig) {
    let (url, project) = (&rig.mock.url, rig.project.display());
    let config = format!(
        r#"model = "gpt-6.3-astra"
model_provider = "mock"
check_for_update_on_startup = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[projects."{project}"]
trust_level = "trusted"
"#
    );
    rig.write(".codex/config.toml", config);
}

fn set_up(settings: &str) -> Rig {
    let rig = Rig::new(settings);
    prepare(&rig);
    rig.install("codex");
    rig
}

fn command(rig: &Rig) -> Command {
    let mut command = rig.node("@openai/codex/bin/codex.js");
    command.env("MOCK_KEY", "dummy").env("SHELL", "/bin/bash");
    command
}

/// Starts the terminal UI without the shared server, whose updater would outlive the test.
fn open(command: &mut Command) -> Terminal {
    rig::open(command.arg("--no-daemon"), READY)
}

/// The first start, at which the user trusts the hooks.
fn open_and_trust(command: &mut Command) -> Terminal {
    let codex = rig::open(command.arg("--no-daemon"), REVIEW);
    // The dialog ignores keys at first.
    codex.wait_until("the second choice", |screen| {
        codex.send("2");
        sleep(Duration::from_millis(200));
        screen.contains("› 2. Trust all")
    });
    codex.send(ENTER);
    codex.wait_until(READY, |screen| screen.contains(READY) && !screen.contains(REVIEW));
    codex
}

pub fn start(rig: &Rig) -> Terminal {
    open_and_trust(&mut command(rig))
}

pub fn quit(mut codex: Terminal) {
    codex.enter("/quit");
    assert_eq!(codex.wait_for_exit(), 0);
}
