//! What the user sees, and where the time is booked.

use serde_json::json;

use super::{command, open, open_and_trust, quit, set_up, start};
use crate::mock::Step;
use crate::rig::{Chat, lines_like};
use crate::scenarios;

const MARKER: &str = "Hook · [##:##:## +*s]";

#[test]
fn every_turn_gets_a_marker_and_the_next_start_a_summary() {
    let rig = set_up("");
    let codex = start(&rig);
    let wait_for_markers =
        |count| codex.wait_until(MARKER, |screen| lines_like(screen, MARKER).len() == count);
    rig.ask(&codex, [], "Finished.");
    wait_for_markers(1);
    rig.interrupt(&codex);
    wait_for_markers(2);

    rig.settings("IDLE_AFTER=1\n");
    std::thread::sleep(std::time::Duration::from_secs(1));
    rig.ask(&codex, [], "After the break.");
    codex.wait_for_line("-- *s later --");
    quit(codex);
    assert_eq!(rig.endings(), ["stop", "interrupted", "stop"]);

    let codex = open(&mut command(&rig));
    rig.ask(&codex, [], "A new session.");
    codex.wait_for_line("Last session lasted *s over 3 turns");
    quit(codex);

    // The rollout has the new turn before Codex says that the session was resumed.
    let codex = open(command(&rig).args(["resume", "--last"]));
    rig.ask(&codex, [], "The same session.");
    codex.wait_for_line("Last session lasted *s over 1 turn,");
    for text in ["\x1b[", " later --", "Last session lasted"] {
        rig.mock.assert_never_told(text);
    }
}

#[test]
fn a_dialog_is_approval_time() {
    let rig = set_up("");
    let codex = open_and_trust(command(&rig).args(["--ask-for-approval", "on-request"]));
    let input = json!({
        "cmd": "./deploy.sh", "sandbox_permissions": "require_escalated", "justification": "Deploy?",
    });
    let call = Step::Call { tool: "exec_command", input };
    scenarios::approval_is_measured(&rig, &codex, call, "Yes, proceed");
}

#[test]
fn an_api_error_ends_its_turn() {
    let rig = set_up("");
    let codex = start(&rig);
    rig.mock.script([Step::Fail(400)]);
    codex.enter("try this");
    codex.wait_for("Scripted failure");
    rig.ask(&codex, [], "Better.");
    assert_eq!(rig.endings(), ["error", "stop"]);
}
