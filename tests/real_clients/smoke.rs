//! Each pinned client, on its own, runs a command and answers.

use crate::mock::{say, shell};
use crate::rig::{self, Chat, Rig};
use crate::support::terminal::Terminal;
use crate::{claude, codex, pi};

fn converse(rig: &Rig, client: &Terminal) {
    rig.write_script("shop/slow.sh", "echo the script ran");
    rig.mock.script([shell("./slow.sh"), say("All finished.")]);
    client.enter("run it");
    println!("{}", client.wait_for("All finished."));
    rig.mock.told("the script ran");
}

#[test]
fn claude_code_runs_against_the_mock() {
    let rig = Rig::new("");
    claude::prepare(&rig);
    converse(&rig, &claude::open(&claude::command(&rig)));
}

#[test]
fn codex_runs_against_the_mock() {
    let rig = Rig::new("");
    codex::prepare(&rig);
    converse(&rig, &codex::open(&mut codex::command(&rig)));
}

#[test]
fn pi_runs_against_the_mock() {
    let rig = Rig::new("");
    pi::prepare(&rig);
    converse(&rig, &rig::open(&pi::command(&rig), "m1"));
}
