//! What the hooks say during the captured sessions.

use serde_json::Value;

use super::capture::Capture;
use crate::support::snapshot;

fn replies(client: &'static str, scenario: &str, settings: &str) -> (Capture, String) {
    let mut capture = Capture::new(client, scenario);
    capture.sandbox.settings(settings);
    let show = |(payload, reply): (Value, Value)| {
        let event = payload["hook_event_name"].as_str().or(payload["event"]["type"].as_str())?;
        (!reply.is_null()).then(|| format!("{event}: {reply}\n"))
    };
    let text = capture.play().into_iter().filter_map(show).collect();
    (capture, text)
}

const EAGER: &str = "SLOW_AFTER=4\nSLOW_TOOL_AFTER=2\nHEARTBEAT_AFTER=5\nTOOL_TIMING=on\n";

#[test]
fn claude_code_hears_of_calls_without_their_dialogs() {
    snapshot("replies_claude_permission", &replies("claude", "permission", EAGER).1);
}

#[test]
fn claude_code_hears_of_limits_and_not_of_notifications() {
    snapshot("replies_claude_tools", &replies("claude", "tools", EAGER).1);
}

#[test]
fn a_summary_that_could_not_be_shown_comes_at_the_next_start() {
    snapshot("replies_claude_lifecycle", &replies("claude", "lifecycle", "").1);
}

#[test]
fn print_mode_gets_notes_and_nothing_to_draw() {
    let (_, said) = replies("claude", "headless", "SENT_LINE=on\nDONE_LINE=on");
    assert!(
        said.contains("Message sent at")
            && !said.contains("displayContent")
            && !said.contains("systemMessage"),
        "{said}"
    );
    assert!(!replies("pi", "print", "").1.contains("\"line\""));
}

#[test]
fn without_context_the_model_hears_nothing() {
    let settings = format!("{EAGER}INJECT_CONTEXT=false");
    for (client, scenario) in [("claude", "tools"), ("codex", "interrupts"), ("pi", "compact")] {
        let (_, said) = replies(client, scenario, &settings);
        assert!(
            !said.is_empty() && !said.contains("additionalContext") && !said.contains("\"note\""),
            "{said}"
        );
    }
}

#[test]
fn codex_gets_a_marker_after_every_turn() {
    snapshot("replies_codex_interrupts", &replies("codex", "interrupts", EAGER).1);
    snapshot("replies_codex_polling", &replies("codex", "polling", EAGER).1);
}

#[test]
fn pi_gets_its_lines_and_summaries() {
    for scenario in ["dialog", "abort", "retry", "lifecycle"] {
        snapshot(&format!("replies_pi_{scenario}"), &replies("pi", scenario, EAGER).1);
    }
}

#[test]
fn telemetry_names_models_failures_and_reasons() {
    let (capture, _) = replies("pi", "telemetry", "");
    let file = capture.sandbox.read(".pi/agent/telemetry/2027-01-04.jsonl");
    let first: Value = serde_json::from_str(file.lines().next().unwrap()).unwrap();
    snapshot("pi_telemetry", &file.replace(first["cwdHash"].as_str().unwrap(), "(hash)"));
}

#[test]
fn a_call_in_the_background_teaches_its_real_length() {
    let (capture, _) = replies("claude", "tools", "BACKFILL=off");
    let mut command = capture.sandbox.command(&["commands", "--json"]);
    let commands = crate::support::Outcome::of(command.env("TIMESTAMPS_NOW", super::LATER)).json();
    let sleep = commands["commands"]
        .as_array()
        .unwrap()
        .iter()
        .find(|command| command["key"] == "sleep")
        .unwrap();
    assert_eq!(sleep["stopped"], 0, "{sleep}");
    assert!((5000..5300).contains(&sleep["max_ms"].as_i64().unwrap()), "{sleep}");
}
