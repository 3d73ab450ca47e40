//! What must go the same way in every client.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::mock::{Step, say, shell};
use crate::rig::{Chat, Rig, assert_like, assert_spent, lines_like};
use crate::support::terminal::{ENTER, Terminal};

/// Thresholds that a test can reach.
pub const EAGER: &str = "SLOW_TOOL_AFTER=2\nHEARTBEAT_AFTER=2\nTZ=Asia/Tokyo\n";

/// Two turns that cause every note of a running session. Needs [`EAGER`].
pub fn notes_of_a_session(rig: &Rig, client: &Terminal) {
    rig.write_script("shop/test.sh", "true");
    rig.write_script("shop/slow.sh", "sleep 2.5; echo new > edited.txt");
    let steps = ["./test.sh", "./slow.sh", "git commit --allow-empty -m Work"].map(shell);
    rig.ask(client, steps, "Committed.");
    let told = rig.mock.latest();
    assert_like(&told, "time-awareness skill explains them");
    assert_like(&told, "Message sent at local time ##:##:## JST");
    assert_like(&told, "That * call took *s.");
    assert_like(&told, "Turn running *s (prompt sent ##:##:##); now ##:##:## JST.");
    assert_like(&told, "Before this commit: *test.sh passed *s ago, 1 file changed since");

    rig.settings(&format!("{EAGER}IDLE_AFTER=1\n"));
    sleep(Duration::from_secs(2));
    rig.ask(client, [shell("./slow.sh"), shell("./slow.sh"), shell("./slow.sh")], "Ran it again.");
    let told = rig.mock.latest();
    assert_like(&told, "Message sent at local time ##:##:## JST, after a *s break");
    assert_like(&told, "That * call took *s (usually *s).");
}

/// The first turn of a new session, hours after [`notes_of_a_session`].
pub fn notes_of_the_next_session(rig: &Rig, client: &Terminal) {
    rig.mock.script([say("Hello again.")]);
    client.enter("hello");
    client.wait_for("Hello again.");
    let told = rig.mock.latest();
    assert_like(&told, "Previous session in this project ended 2h ago (* ##:##:##).");
    assert_like(&told, "Usually slow in this project: *slow.sh ~*s (4 runs)");
}

/// A turn, `/compact`, and another turn. The client shows `done` when it has compacted.
pub fn note_after_compaction(rig: &Rig, client: &Terminal, done: &str, turns: &str) {
    rig.ask(client, [], "Noted.");
    client.enter("/compact");
    client.wait_for(done);
    rig.ask(client, [], "Still here.");
    let note = format!("Conversation compacted. Session started *, {turns} so far");
    assert_like(&rig.mock.latest(), &note);
}

/// The first turn of a session that is resumed hours later.
pub fn note_of_a_resumed_session(rig: &Rig, client: &Terminal) {
    rig.mock.script([say("Welcome back.")]);
    client.enter("hello");
    client.wait_for("Welcome back.");
    let told = rig.mock.latest();
    assert_like(&told, "Resuming this conversation; last activity 2h ago");
    assert_like(&told, "Message sent at local time *, after a 2h break");
}

/// A call of one second, whose dialog is left open for three and then accepted.
pub fn approval_is_measured(rig: &Rig, client: &Terminal, call: Step, dialog: &str) {
    rig.write_script("shop/deploy.sh", "sleep 1");
    rig.mock.script([call, say("Deployed.")]);
    let began = Instant::now();
    client.enter("deploy");
    client.wait_for(dialog);
    sleep(Duration::from_secs(3));
    let accepted = Instant::now();
    client.send(ENTER);
    client.wait_for("Deployed.");
    rig.wait_for_turn_end();
    for report in [rig.session(), rig.json(&["stats", "--json"])] {
        assert_spent(&report, "approval_ms", 2500, began);
        // Codex reports a command about 0.1 s short.
        assert_spent(&report, "tools_ms", 700, accepted);
    }
}

pub fn footer_ticks_during_a_turn(rig: &Rig, client: &Terminal) {
    const FOOTER: &str = "⏱ *s · session *s";
    let release = rig.hold();
    rig.mock.script([shell("./held.sh"), say("Released.")]);
    client.enter("hold on");
    let first = client.wait_for_line(FOOTER);
    client.wait_until("a later footer", |screen| {
        lines_like(screen, FOOTER).first().is_some_and(|line| *line != first)
    });
    release();
    client.wait_until("no footer", |screen| screen.contains("Released.") && !screen.contains('⏱'));
    rig.mock.assert_never_told("⏱");
}
