//! Where the time is booked.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{DIALOG, exit, set_up, start};
use crate::mock::{Step, shell};
use crate::rig::{Chat, assert_spent};
use crate::scenarios;
use crate::support::terminal::ESC;

#[test]
fn a_dialog_is_approval_time() {
    let rig = set_up("");
    scenarios::approval_is_measured(&rig, &start(&rig), shell("./deploy.sh"), DIALOG);
}

#[test]
fn esc_ends_the_turn_at_once_and_the_pause_is_yours() {
    let rig = set_up("");
    let claude = start(&rig);
    let began = Instant::now();
    rig.interrupt(&claude);
    rig.wait_for_turn_end();
    assert_eq!(rig.endings(), ["interrupted"]);
    assert_spent(&rig.session(), "model_ms", 900, began);

    sleep(Duration::from_secs(2));
    rig.ask(&claude, [], "Carrying on.");
    exit(claude);
    assert_eq!(rig.endings(), ["interrupted", "stop"]);
    assert_spent(&rig.json(&["stats", "--json"]), "you_ms", 2000, began);
}

#[test]
fn a_refusal_and_an_api_error_end_their_turns() {
    let rig = set_up("");
    let claude = start(&rig);
    let began = Instant::now();
    rig.mock.script([shell("./deploy.sh")]);
    claude.enter("deploy");
    claude.wait_for(DIALOG);
    sleep(Duration::from_secs(2));
    claude.send(ESC);
    rig.wait_for_turn_end();

    rig.mock.script(vec![Step::Fail(400); 5]);
    claude.enter("try this");
    claude.wait_for("Scripted failure");
    exit(claude);
    assert_eq!(rig.endings(), ["interrupted", "error"]);
    assert_spent(&rig.session(), "approval_ms", 1500, began);
}
