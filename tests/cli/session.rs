//! `timestamps session` and `timestamps turns`.

use jiff::tz::TimeZone;
use timestamps::report::{Detail, demo, text};
use unicode_width::UnicodeWidthStr;

use crate::support::{Sandbox, fixture, snapshot};

const PERMISSION: &str = "f166e5d7-529d-45db-bda8-0440e138463b";

/// A home that holds the transcript of five turns, each with a dialog.
fn with_dialogs() -> Sandbox {
    let sandbox = Sandbox::new().with_env("TIMESTAMPS_NOW", "1799200000000");
    let file = format!("projects/-home-dev-shop/{PERMISSION}.jsonl");
    let transcript = std::fs::read(fixture("claude/permission").join(&file)).unwrap();
    sandbox.write(&format!(".claude/{file}"), transcript);
    sandbox.settings("TZ=Asia/Tokyo\n");
    sandbox
}

#[test]
fn a_past_session_is_shown_by_the_start_of_its_id() {
    let sandbox = with_dialogs();
    snapshot("session_text", &sandbox.stdout(&["session", "f166"]));
    snapshot("turns_text", &sandbox.stdout(&["turns", "f166"]));
    snapshot("session_json", &sandbox.stdout(&["session", "f166", "--json"]));
}

#[test]
fn a_session_can_be_read_from_a_transcript_without_storing_it() {
    let (sandbox, folder) = (Sandbox::new(), fixture("claude/permission/projects"));
    let turns =
        sandbox.json(&["turns", "f166", "--json", "--transcripts", folder.to_str().unwrap()]);
    assert_eq!(turns["turns"].as_array().unwrap().len(), 5);
    assert!(sandbox.files("").is_empty());
}

#[test]
fn the_agents_own_session_needs_no_id() {
    let sandbox = with_dialogs().with_env("CLAUDE_CODE_SESSION_ID", PERMISSION);
    let (session, turns) =
        (sandbox.json(&["session", "--json"]), sandbox.json(&["turns", "--json"]));
    assert_eq!(session["turns"], turns["turns"]);
    let seconds = |bucket: &str| turns["turns"][0]["time"][bucket].as_f64().unwrap() / 1000.0;
    for (bucket, truth) in [("model_ms", 2.0), ("approval_ms", 8.0), ("tools_ms", 2.0)] {
        assert!((seconds(bucket) - truth).abs() < 0.5, "{bucket}: {}", seconds(bucket));
    }
    let finished = turns["turns"].as_array().unwrap().iter().filter(|turn| turn["how"] == "stop");
    let mut waits: Vec<_> = finished.map(|turn| turn["waiting_ms"].as_i64().unwrap()).collect();
    waits.sort_unstable();
    let usual = serde_json::json!({"count": 3, "median_ms": waits[1], "p90_ms": waits[2]});
    assert_eq!(session["project_turns"], usual);
}

#[test]
fn an_unknown_session_is_a_wrong_call() {
    for command in ["session", "turns"] {
        let outcome = with_dialogs().run(&[command, "0000"]);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""));
        assert!(outcome.stderr.contains("0000"), "{}", outcome.stderr);
    }
}

#[test]
fn the_text_of_any_session_fits_a_pane() {
    let sessions = demo::sessions(1_799_092_800_000, &TimeZone::UTC);
    let pane = |session, width| {
        text::session(&Detail::of(session, None, &TimeZone::UTC), width).render(false)
    };
    for session in &sessions {
        let text = pane(session, 80);
        assert!(text.lines().all(|line| line.width() <= 80 && !line.ends_with('…')), "{text}");
        for width in [20, 57] {
            assert!(pane(session, width).lines().all(|line| line.width() <= width));
        }
    }
    let running = sessions.iter().find(|s| s.open_turn().is_some()).unwrap();
    snapshot("session_running", &pane(running, 80));
    snapshot("session_in_a_narrow_pane", &pane(running, 57));
}
