//! Every captured scenario gives its documented account from hooks, from transcripts and from both.

pub mod capture;
mod replies;

use serde_json::Value;

use self::capture::Capture;
use crate::support::Sandbox;

const TOLERANCE_MS: i64 = 500;
/// Long after every capture, so that no session counts as running.
const LATER: &str = "1799500000000";

/// Every turn of every session, in order.
pub fn turns(sandbox: &Sandbox) -> Vec<Value> {
    let json = |args: &[&str]| {
        crate::support::Outcome::of(sandbox.command(args).env("TIMESTAMPS_NOW", LATER)).json()
    };
    let report = json(&["stats", "--by=session", "--json"]);
    let of_session = |session: &Value| {
        json(&["turns", session["id"].as_str().unwrap(), "--json"])["turns"]
            .as_array()
            .unwrap()
            .clone()
    };
    let mut turns: Vec<_> =
        report["by_session"].as_array().unwrap().iter().rev().flat_map(of_session).collect();
    turns.sort_by_key(|turn| turn["start"].as_i64());
    turns
}

/// `truth` lists turns as `ending model tools approval stalled`, in seconds. A `~` says that no
/// source holds the turn's end, so that it counts to its last sign of life, and a `?`
/// that only hooks can tell it. Such a turn is `estimated`.
fn check(client: &'static str, scenario: &str, truth: &str) {
    let mut faults = Vec::new();
    for source in ["hooks", "transcripts", "both"] {
        let mut capture = Capture::new(client, scenario);
        if source != "transcripts" && capture.play().is_empty() {
            continue;
        }
        capture.finish_transcripts();
        capture.sandbox.settings(if source == "hooks" { "BACKFILL=off" } else { "" });
        let turns = turns(&capture.sandbox);
        let expected: Vec<_> = truth.split(',').collect();
        let is_right = |(turn, expected): (&Value, &&str)| {
            let untold = expected.contains('?') && source == "transcripts";
            let mut words = expected.split_whitespace();
            let ends_right = turn["how"] == words.next().unwrap();
            let buckets = ["model_ms", "tools_ms", "approval_ms", "stalled_ms"]
                .map(|bucket| turn["time"][bucket].as_i64().unwrap());
            let seconds = words.filter_map(|word| word.parse::<f64>().ok()).chain([0.0; 4]);
            let is_close = buckets
                .iter()
                .zip(seconds)
                .all(|(ms, seconds)| (ms - (seconds * 1000.0) as i64).abs() <= TOLERANCE_MS);
            turn["estimated"] == (untold || expected.contains('~'))
                && (untold || (ends_right && is_close))
        };
        if turns.len() != expected.len() || !turns.iter().zip(&expected).all(is_right) {
            let show = |turn: &Value| {
                format!("\n  {} {} estimated={}", turn["how"], turn["time"], turn["estimated"])
            };
            faults.push(format!("from {source}:{}", turns.iter().map(show).collect::<String>()));
        }
    }
    assert!(faults.is_empty(), "expected {truth}\n{}", faults.join("\n"));
}

macro_rules! scenarios {
    ($($test:ident: $client:literal $scenario:literal $truth:literal;)*) => {
        $(#[test] fn $test() { check($client, $scenario, $truth) })*
    };
}

scenarios! {
    claude_basic: "claude" "basic" "stop 2.8, stop 2 2";
    claude_tools: "claude" "tools" "stop 2 4, stop 1 1, stop 0 4, stop 0, stop 0, stop 1, stop 1, stop 2 4, stop 4, stop 1";
    claude_parallel: "claude" "parallel" "stop 2 3, stop 2 0 5 ?, stop 3 3";
    claude_permission: "claude" "permission" "stop 2 2 8, interrupted 1 0 3, stop 2 3 7, stop 2 0 4, interrupted 1 0 2";
    claude_interrupt: "claude" "interrupt" "interrupted 3, interrupted 1 3, interrupted 0 ~, stop 1";
    claude_errors: "claude" "errors" "stop 1 0 0 1.7, error 1 0 0 3.7, error 0, stop 1";
    claude_subagent: "claude" "subagent" "stop 1 1, stop 1";
    claude_foreground: "claude" "foreground" "stop 2 5, stop 2 2";
    claude_lifecycle: "claude" "lifecycle" "stop 1, stop 0, stop 0, stop 1, stop 1, stop 1, stop 1";
    claude_killed: "claude" "killed" "interrupted 1 ~, stop 1, interrupted 1 2 ~";
    claude_headless: "claude" "headless" "stop 2 2";

    codex_tools: "codex" "tools" "stop 2.2 9";
    codex_code_mode: "codex" "code-mode" "stop 2.3 5.3, stop 1.3 4.2, stop 1.1 1.1";
    codex_interrupts: "codex" "interrupts" "stop 1.1 2 4.9, interrupted 0 0 2.9, interrupted 3, interrupted 0 3, error 1, error 1, stop 1.1 4, stop 1";
    codex_polling: "codex" "polling" "stop 1.2 8, stop 5.2 1, stop 1.2 1, stop 1";
    codex_auto_compact: "codex" "auto-compact" "stop 1.3 1 0 1";
    codex_subagent: "codex" "subagent" "stop 1.2 3.2";
    codex_subagent_v1: "codex" "subagent-v1" "stop 1.2 2.3";
    codex_resume_fork: "codex" "resume-fork" "stop 1.3 1, stop 1.1, stop 1";
    codex_rewind: "codex" "rewind" "stop 1, stop 1, stop 1, stop 1.1 0 3.4";
    codex_0_130: "codex" "older/0.130.0" "stop 2.2 5.1, stop 1";
    codex_0_130_migrated: "codex" "older/0.130.0-migrated" "stop 1";
    codex_0_77: "codex" "older/0.77.0" "stop 2 3";

    pi_basic: "pi" "basic" "stop 1, stop 1 2, stop 0.6";
    pi_dialog: "pi" "dialog" "stop 0.6 1 2";
    pi_abort: "pi" "abort" "interrupted 1.5, interrupted 0.2 1.5, interrupted 0.2 0 0 1 ?, interrupted 0.2 1";
    pi_retry: "pi" "retry" "stop 0.8 0 0 2, error 0.3";
    pi_queue: "pi" "queue" "stop 1.6 3";
    pi_compact: "pi" "compact" "stop 0.2, stop 0.3 0 0 1.4 ?, stop 0.2 ?, stop 0.2, stop 0.3 0 0 1.4";
    pi_lifecycle: "pi" "lifecycle" "stop 0.3, stop 0.5 1, stop 0.4, stop 0.5, stop 0.6";
    pi_notes: "pi" "notes" "stop 0.5 1, stop 0.5, stop 0.5 1.5";
    pi_nested: "pi" "nested" "stop 0.4 1";
    pi_kill: "pi" "kill" "interrupted 0.2 ~";
    pi_print: "pi" "print" "stop 0.6 1, stop 0.6 1";
    pi_telemetry: "pi" "telemetry" "stop 0.5 1, error 0.3, stop 0.5 0.5 2, stop 0.5";
}
