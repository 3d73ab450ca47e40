//! The lines and summaries that the user sees.

use super::{CURRENT, OLDEST, command, guard_tools, open, quit, set_up, start, version};
use crate::mock::{Step, say, shell};
use crate::rig::{Chat, assert_like, lines_like};
use crate::scenarios;
use crate::support::Outcome;
use crate::support::terminal::ESC;

/// The first word of each of our lines, in order.
fn verbs(screen: &str) -> Vec<&str> {
    let words =
        lines_like(screen, " ##:##:##").into_iter().flat_map(|l| l.split_whitespace().next());
    words.filter(|word| ["Sent", "Done", "Stopped", "Failed"].contains(word)).collect()
}

#[test]
fn each_run_gets_its_lines_and_they_survive_a_resume() {
    const VERBS: [&str; 6] = ["Sent", "Done", "Sent", "Stopped", "Sent", "Failed"];
    for script in [CURRENT, OLDEST] {
        let rig = set_up("");
        let pi = open(&version(&rig, script));
        rig.ask(&pi, [Step::Fail(503)], "After a retry.");
        pi.wait_for_line("Done at ##:##:## · *s");
        rig.interrupt(&pi);
        pi.wait_for_line("Stopped at ##:##:## · *s");
        rig.mock.script([Step::Fail(400)]);
        pi.enter("try this");
        pi.wait_for_line("Failed at ##:##:## · *s");
        assert_eq!(verbs(&pi.text()), VERBS, "{script}");
        quit(pi);
        assert_eq!(rig.endings(), ["stop", "interrupted", "error"], "{script}");
        assert!(rig.session()["time"]["stalled_ms"].as_u64().unwrap() >= 1500, "{script}");

        let pi = open(version(&rig, script).arg("--continue"));
        pi.wait_until("the same lines", |screen| verbs(screen) == VERBS);
        rig.ask(&pi, [], "Resumed.");
        assert!(!pi.text().contains("Last session"), "{}", pi.text());
        for text in ["Done at", "Stopped at", "Failed at"] {
            rig.mock.assert_never_told(text);
        }
    }
}

#[test]
fn esc_in_a_tool_is_a_stop_and_not_a_failure() {
    for script in [CURRENT, OLDEST] {
        let rig = set_up("");
        let pi = open(&version(&rig, script));
        rig.mock.script([shell("echo $((6 * 7)) began; sleep 100")]);
        pi.enter("wait");
        pi.wait_for("42 began");
        pi.send(ESC);
        pi.wait_for_line("Stopped at ##:##:## · *s");
        quit(pi);
        assert_eq!(rig.endings(), ["interrupted"], "{script}");
        let from_transcript = rig.json(&["turns", "--json", "--transcripts"]);
        assert_eq!(from_transcript["turns"][0]["how"], "interrupted", "{script}");
    }
}

#[test]
fn a_ui_prompt_is_waiting_time() {
    for script in [CURRENT, OLDEST] {
        let rig = set_up("DISPLAY_FORMAT=12h\n");
        guard_tools(&rig);
        let pi = open(&version(&rig, script));
        scenarios::approval_is_measured(&rig, &pi, shell("./deploy.sh"), "Allow this call?");
        pi.wait_for_line("Done at *#:## *M · total *s · active *s · waiting *s");
    }
}

#[test]
fn every_switch_gets_a_summary_and_the_exit_lists_each_session() {
    const SWITCHED: &str = "Previous session complete · ##:##:##–##:##:## · *s";
    for script in [CURRENT, OLDEST] {
        let rig = set_up("");
        let pi = open(&version(&rig, script));
        rig.ask(&pi, [], "In the first.");
        pi.enter("/new");
        pi.wait_until(SWITCHED, |s| {
            !s.contains("In the first.") && !lines_like(s, SWITCHED).is_empty()
        });
        rig.ask(&pi, [], "In the second.");
        pi.enter("/reload");
        pi.wait_until("a reload", |screen| {
            screen.contains("Reloaded") && !screen.contains("Previous")
        });
        pi.enter("/resume");
        pi.accept("Resume Session");
        pi.wait_for_line(SWITCHED);

        let left = quit(pi);
        for line in ["Pi runtime complete", "Started: ####-##-## ##:##:##", "Ended: ", "Total: *s"]
        {
            assert_like(&left, line);
        }
        assert_eq!(lines_like(&left, "#. ##:##:##–##:##:## · *s").len(), 3, "{left}");
        let stats = rig.json(&["stats", "--json"]);
        assert_eq!([&stats["sessions"], &stats["turns"]], [2, 2]);
    }
}

#[test]
fn print_mode_is_untouched() {
    let rig = set_up("");
    let print = |arguments: &[&str]| {
        rig.mock.script([say("Only this.")]);
        let outcome = Outcome::of(command(&rig).args(arguments));
        assert_eq!(outcome.stderr, "");
        outcome.success()
    };
    assert_eq!(print(&["-p", "hello"]), "Only this.\n");
    let events = print(&["--mode", "json", "hello"]);
    assert!(events.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
    assert!(!events.contains("Done at"), "{events}");

    let stats = rig.json(&["stats", "--json"]);
    assert_eq!([&stats["sessions"], &stats["clock_ms"]], [2, 0]);
}

#[test]
fn the_footer_ticks() {
    let rig = set_up("");
    scenarios::footer_ticks_during_a_turn(&rig, &start(&rig));
}
