//! What the model is told.

use super::{command, open, open_and_trust, quit, set_up, start};
use crate::rig::hours_later;
use crate::scenarios::{self, EAGER};

#[test]
fn notes_reach_the_model_and_not_the_screen() {
    let rig = set_up(EAGER);
    // The sandbox keeps `.git` read-only, and the scenario commits.
    let codex = open_and_trust(command(&rig).args(["--sandbox", "danger-full-access"]));
    scenarios::notes_of_a_session(&rig, &codex);
    assert!(!codex.text().contains("Message sent"));
    quit(codex);
    scenarios::notes_of_the_next_session(&rig, &open(hours_later(&mut command(&rig))));
}

#[test]
fn a_compacted_and_a_resumed_conversation_are_told_their_past() {
    let rig = set_up("");
    let codex = start(&rig);
    // Codex tells of the compaction only once the next turn has begun.
    scenarios::note_after_compaction(&rig, &codex, "Context compacted", "2 turns");
    quit(codex);
    assert_eq!(rig.endings(), ["stop", "stop"]);

    rig.backdate(".codex/sessions");
    let codex = open(command(&rig).args(["resume", "--last"]));
    scenarios::note_of_a_resumed_session(&rig, &codex);
}
