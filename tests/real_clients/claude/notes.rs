//! What the model is told, and what it may ask.

use serde_json::json;

use super::{DIALOG, command, exit, open, set_up, start};
use crate::mock::{Step, say, shell};
use crate::rig::{Chat, assert_like, hours_later};
use crate::scenarios::{self, EAGER};

#[test]
fn notes_reach_the_model_and_not_the_screen() {
    let rig = set_up(EAGER);
    let claude = start(&rig);
    scenarios::notes_of_a_session(&rig, &claude);
    assert!(!claude.text().contains("Message sent"));
    exit(claude);
    scenarios::notes_of_the_next_session(&rig, &open(hours_later(&mut command(&rig))));
}

#[test]
fn a_compacted_and_a_resumed_conversation_are_told_their_past() {
    let rig = set_up("");
    let claude = start(&rig);
    scenarios::note_after_compaction(&rig, &claude, "Compacted", "1 turn");
    exit(claude);

    rig.backdate(".claude/projects");
    let claude = open(command(&rig).arg("--continue"));
    scenarios::note_of_a_resumed_session(&rig, &claude);
}

#[test]
fn inject_context_off_silences_every_note() {
    let rig = set_up("INJECT_CONTEXT=false\nSLOW_TOOL_AFTER=1\nHEARTBEAT_AFTER=1\n");
    rig.write_script("shop/slow.sh", "sleep 1.5");
    rig.ask(&start(&rig), [shell("./slow.sh")], "Done quietly.");
    rig.mock.assert_never_told("hook additional context");
}

#[test]
fn a_raised_limit_reaches_the_call_without_approving_it() {
    let rig = set_up("");
    rig.write_script("shop/deploy.sh", "sleep 3; echo deployed in full");
    let mut command = command(&rig);
    // Otherwise a call at its limit goes on in the background.
    let claude = open(command.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"));
    for answer in ["It was cut off.", "It finished."] {
        rig.mock
            .script([Step::Shell { command: "./deploy.sh".into(), limit: Some(1) }, say(answer)]);
        claude.enter("deploy");
        claude.accept(DIALOG);
        claude.wait_for(answer);
        rig.wait_for_turn_end();
    }
    let told = rig.mock.latest();
    assert_like(&told, "That Bash call was stopped at its 1s limit.");
    assert_like(&told, "Timestamps raised this call's limit from 1s to 10s");
    assert_eq!(told.matches("deployed in full").count(), 1);
}

#[test]
fn a_call_that_goes_to_the_background_teaches_its_real_length() {
    let rig = set_up("");
    rig.write_script("shop/slow.sh", "sleep 5");
    let claude = start(&rig);
    let call = Step::Shell { command: "./slow.sh".into(), limit: Some(1) };
    rig.mock.script([call, say("It is still running."), say("Now it has ended.")]);
    claude.enter("run it");
    claude.wait_for("Now it has ended.");
    assert_like(&rig.mock.latest(), "That Bash call was moved to the background at its 1s limit.");
    let remembered = &rig.json(&["commands", "--json"])["commands"][0];
    assert_eq!(remembered["runs"], 1, "{remembered}");
    assert!(remembered["last_ms"].as_u64().unwrap() >= 4500, "{remembered}");
}

#[test]
fn the_skills_run_without_a_dialog() {
    let rig = set_up("");
    let claude = start(&rig);
    let skill = Step::Call { tool: "Skill", input: json!({"skill": "timestamps:time-awareness"}) };
    rig.ask(&claude, [skill, shell("timestamps session --json")], "Not long.");
    assert_like(&rig.mock.latest(), r#""turn_count":*1"#);

    rig.mock.script([shell("timestamps configure --tz=tokyo"), say("Tokyo it is.")]);
    claude.enter("/timestamps:configure tokyo");
    claude.wait_for("Tokyo it is.");
    assert_like(&rig.read(".claude/claude-timestamp.conf"), "TZ=Asia/Tokyo");
}
