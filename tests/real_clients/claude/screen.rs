//! What the user sees, and the model does not.

use super::{command, exit, open, set_up, start};
use crate::mock::{say, shell};
use crate::rig::{Chat, assert_like, lines_like};
use crate::support::Outcome;

#[test]
fn messages_get_a_marker_and_the_exit_a_summary() {
    let rig = set_up("");
    let claude = start(&rig);
    rig.ask(&claude, [], "A plain answer.");
    claude.wait_for_line("● [##:##:## +*s] A plain answer.");

    rig.mock.script([say("# The heading\n\nAnd its text.")]);
    claude.enter("write more");
    let screen = claude.wait_for("And its text.");
    assert_eq!(lines_like(&screen, "[##:##:## +*s]").len(), 2, "{screen}");
    // A heading that is drawn as one has lost its `#`.
    assert!(screen.lines().any(|line| line.trim() == "The heading"), "{screen}");
    rig.wait_for_turn_end();

    let left = exit(claude);
    assert_like(&left, "Session lasted *s over 2 turns, *s of it waiting.");
    assert_like(&left, "waiting: model *s");
    assert!(rig.mock.latest().contains("A plain answer."));
    rig.mock.assert_never_told("s] A plain answer.");
    rig.mock.assert_never_told("\x1b[");

    let claude = open(command(&rig).arg("--continue"));
    rig.ask(&claude, [], "Resumed.");
    assert!(!claude.text().contains("Last session"), "{}", claude.text());
    assert_like(&exit(claude), "Session lasted *s over 1 turn,");
}

#[test]
fn a_slow_turn_names_its_tool_and_ends_with_a_line() {
    let rig = set_up("SLOW_AFTER=2\nTOOL_TIMING=on\nSENT_LINE=on\n");
    rig.write_script("shop/slow.sh", "sleep 8");
    let claude = start(&rig);
    rig.ask(&claude, [shell("./slow.sh")], "That was slow.");
    claude.wait_for_line("Sent ##:##:##");
    claude.wait_for_line("[##:##:## +*s · Bash *s] That was slow.");
    claude.wait_for_line("Done at ##:##:## · *s");

    rig.ask(&claude, [], "Quick.");
    rig.mock.assert_never_told("Done at ");
    assert_like(&exit(claude), "slowest tools: Bash *s (1 call)");
}

#[test]
fn the_first_start_greets_and_a_bad_setting_is_named() {
    let rig = set_up("");
    std::fs::remove_file(rig.path(".claude/claude-timestamp.conf")).unwrap();
    start(&rig).wait_for("timestamps is on.");

    rig.settings("COLOR=cyna\n");
    start(&rig).wait_for_line("COLOR*cyan");
}

#[test]
fn print_mode_is_untouched() {
    let rig = set_up("SENT_LINE=on\nDONE_LINE=on\n");
    let print = |format| {
        rig.mock.script([say("Only this.")]);
        Outcome::of(command(&rig).args(["-p", "hello", "--output-format", format]))
    };
    assert_eq!(print("text").success(), "Only this.\n");
    assert_eq!(print("json").json()["result"], "Only this.");

    let stats = rig.json(&["stats", "--json"]);
    assert_eq!([&stats["sessions"], &stats["clock_ms"]], [2, 0]);
}
