//! The hooks module: the footer and the pane.

use super::{READY, command, set_up, start};
use crate::rig::Chat;
use crate::scenarios;
use crate::support::terminal::Terminal;

#[test]
fn the_footer_ticks() {
    let rig = set_up("");
    scenarios::footer_ticks_during_a_turn(&rig, &start(&rig));
}

#[test]
fn the_pane_opens_and_closes_without_the_model() {
    const REPORT: &str = "· elapsed ";
    let rig = set_up("");
    // Here the pane is narrower than the report is in a terminal.
    let claude = Terminal::spawn(&command(&rig), 130, 50);
    claude.wait_for(READY);
    rig.ask(&claude, [], "First.");
    claude.enter("/timestamps");
    claude.wait_for(REPORT);
    claude.wait_for_line("Turn  started * took  how");
    claude.enter("/timestamps");
    claude.wait_until("no pane", |screen| !screen.contains(REPORT));
    assert_eq!(rig.mock.requests().len(), 1);

    rig.ask(&claude, [], "Second.");
    rig.mock.assert_never_told(REPORT);
    rig.mock.assert_never_told("<command-name>/timestamps");
}
