//! What the model is told.

use super::{CURRENT, OLDEST, command, open, quit, set_up, start, version};
use crate::mock::Step;
use crate::rig::{assert_like, hours_later};
use crate::scenarios::{self, EAGER};

#[test]
fn notes_reach_the_model_without_changing_earlier_messages() {
    for script in [CURRENT, OLDEST] {
        let rig = set_up(EAGER);
        let pi = open(&version(&rig, script));
        scenarios::notes_of_a_session(&rig, &pi);
        let overrun = Step::Shell { command: "sleep 30".into(), limit: Some(1) };
        rig.ask(&pi, [overrun], "It was cut off.");
        assert_like(&rig.mock.latest(), "That bash call was stopped at its 1s limit.");
        assert!(!pi.text().contains("Message sent"));
        quit(pi);

        let requests = rig.mock.requests();
        assert_eq!(requests.len(), 10, "a note caused a request in {script}");
        let messages: Vec<_> = requests.iter().map(|r| r["messages"].as_array().unwrap()).collect();
        for pair in messages.windows(2) {
            assert_eq!(pair[0][..], pair[1][..pair[0].len()], "{script}");
        }
        scenarios::notes_of_the_next_session(&rig, &open(hours_later(&mut version(&rig, script))));
    }
}

#[test]
fn a_compacted_and_a_resumed_conversation_are_told_their_past() {
    let rig = set_up("");
    let pi = start(&rig);
    scenarios::note_after_compaction(&rig, &pi, "Compacted from", "1 turn");
    quit(pi);

    rig.backdate(".pi/agent/sessions");
    let pi = open(command(&rig).arg("--continue"));
    scenarios::note_of_a_resumed_session(&rig, &pi);
}
