//! A binary that is missing, fails or hangs means no timestamps, and nothing worse.

use std::fs;

use super::{quit, set_up, start};
use crate::mock::{say, shell};
use crate::rig::Chat;

fn pi_works_with(replacement: Option<&str>) {
    let rig = set_up("");
    fs::remove_file(&rig.binary).unwrap();
    replacement.inspect(|body| rig.write_script("my tools/timestamps", body));
    let pi = start(&rig);
    rig.mock.script([shell("sleep 1.5; echo $((6 * 7)) ran"), say("Finished.")]);
    pi.enter("go on");
    pi.wait_for("Finished.");
    assert!(rig.mock.latest().contains("42 ran"));
    pi.enter("/telemetry");
    let screen = pi.wait_for("timestamps did not answer");
    assert!(!screen.contains("Sent ") && !screen.contains("Done at"), "{screen}");
    quit(pi);
}

#[test]
fn a_missing_binary() {
    pi_works_with(None);
}

#[test]
fn a_binary_that_prints_nonsense() {
    pi_works_with(Some("echo nonsense; echo more >&2"));
}

#[test]
fn a_hung_binary() {
    pi_works_with(Some("exec sleep 600"));
}
