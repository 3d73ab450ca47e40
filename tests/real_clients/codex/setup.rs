//! Trust, and the sandbox.

use super::{command, open_and_trust, quit, set_up, start};
use crate::mock::shell;
use crate::rig::assert_like;
use crate::support::Outcome;

#[test]
fn doctor_reports_the_hooks_until_the_user_trusts_them() {
    let rig = set_up("");
    let doctor = || Outcome::of(rig.program(&rig.binary).arg("doctor"));
    let before = doctor();
    assert_eq!(before.code, Some(1));
    assert_like(&before.stdout, "not trusted yet");

    quit(start(&rig));
    rig.install("codex");
    let after = doctor().success();
    assert!(!after.contains("not trusted") && !after.contains("changed since"), "{after}");
}

#[test]
fn the_agent_reads_its_session_from_inside_the_sandbox() {
    let rig = set_up("");
    let codex = open_and_trust(command(&rig).args(["--sandbox", "workspace-write"]));
    rig.ask(&codex, [], "First.");
    // A stored history must open there too.
    rig.json(&["stats", "--json"]);

    let skill = rig.read(".codex/skills/time-awareness/SKILL.md");
    let advised = skill.split('`').find(|code| code.ends_with("session --json")).unwrap();
    rig.ask(&codex, [shell("touch ~/written"), shell(advised)], "Second.");
    assert!(!rig.path("written").exists());
    assert_like(&rig.mock.latest(), r#""turn_count":*2"#);
}
