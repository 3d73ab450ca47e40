//! Codex.

use std::process::Command;

use crate::rig::{self, Rig};
use crate::support::terminal::Terminal;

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

pub fn command(rig: &Rig) -> Command {
    let mut command = rig.node("@openai/codex/bin/codex.js");
    command.env("MOCK_KEY", "dummy").env("SHELL", "/bin/bash");
    command
}

/// Starts the terminal UI without the shared server, which would outlive the test.
pub fn open(command: &mut Command) -> Terminal {
    rig::open(command.arg("--no-daemon"), "GPT-6.3-Astra default")
}
