//! `doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::install::home_with_clients;
use crate::support::{BINARY, Outcome, Sandbox, fixture, snapshot};

/// Monday 2027-01-04, 12:00 UTC.
const NOW: &str = "1799064000000";

/// Each finding of this level, as `message → fix`. The exit code must agree with the findings.
#[track_caller]
fn found(sandbox: &Sandbox, level: &str) -> Vec<String> {
    let outcome = sandbox.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let findings = report["findings"].as_array().unwrap();
    let is_ok = findings.iter().all(|finding| finding["level"] != "problem");
    assert_eq!((outcome.code, &report["ok"]), (Some(i32::from(!is_ok)), &Value::from(is_ok)));
    let text = |value: &Value| value.as_str().unwrap_or_default().replace('\\', "/");
    let chosen = findings.iter().filter(|finding| finding["level"] == level);
    chosen
        .map(|finding| format!("{} → {}", text(&finding["message"]), text(&finding["fix"])))
        .collect()
}

#[track_caller]
fn assert_one(findings: &[String], words: &[&str]) {
    assert!(
        findings.len() == 1 && words.iter().all(|word| findings[0].contains(word)),
        "{findings:#?}"
    );
}

#[test]
fn a_fresh_home_that_is_switched_off_has_no_problem_and_stays_untouched() {
    let sandbox = home_with_clients();
    sandbox.write("shop/.claude/claude-timestamp.conf", "ENABLED=off");
    let before = sandbox.files("");
    assert_eq!([found(&sandbox, "problem"), found(&sandbox, "warning")].concat(), [""; 0]);
    let notes = found(&sandbox, "note");
    assert_one(&notes[..1], &["ENABLED=off", "→ timestamps configure --project --reset=ENABLED"]);
    assert_eq!(notes.iter().filter(|note| note.starts_with("not set up")).count(), 3);
    assert_eq!(sandbox.files(""), before);
}

#[cfg(unix)]
#[test]
fn the_report_gives_each_finding_its_fix() {
    let sandbox = home_with_clients().with_env("TIMESTAMPS_NOW", NOW);
    sandbox.settings("TZ=Asia/Tokyo\nCOLOR=gren\nHISTORY_LIMIT=200\n");
    sandbox.write(".claude/settings.json", r#"{"enabledPlugins": {"timestamps@old": false}}"#);
    sandbox
        .write(".claude/plugins/installed_plugins.json", r#"{"plugins": {"timestamps@old": []}}"#);
    sandbox.write(".claude/claude-timestamp-commands-v2.tsv", "soon\tshop\tmake\t5\tok\n");
    sandbox.write(
        ".claude/claude-timestamp-history.tsv",
        fs::read(fixture("plugin/history-damaged.tsv")).unwrap(),
    );
    sandbox.stdout(&["install", "claude", "codex"]);
    let outcome = sandbox.run(&["doctor"]);
    assert_eq!(outcome.code, Some(1));
    let (_, report) = outcome.stdout.split_once("\n\n").unwrap();
    snapshot("doctor", &report.replace(BINARY, "/bin/timestamps"));
}

#[cfg(unix)]
#[test]
fn install_mends_a_moved_binary() {
    let sandbox = home_with_clients();
    let old = crate::install::copy_of_binary(&sandbox, "old/timestamps");
    Outcome::of(sandbox.program(&old).args(["install", "claude"])).success();
    assert_one(&found(&sandbox, "warning"), &["another copy", "~/old/timestamps"]);
    fs::remove_file(old).unwrap();
    assert_one(&found(&sandbox, "problem"), &["which is gone → timestamps install claude"]);
    sandbox.stdout(&["install", "claude"]);
    assert_eq!([found(&sandbox, "problem"), found(&sandbox, "warning")].concat(), [""; 0]);
}

#[test]
fn install_mends_stale_and_missing_files() {
    let sandbox = home_with_clients();
    let extension = ".pi/agent/extensions/timestamps.ts";
    sandbox.stdout(&["install", "pi"]);
    sandbox.write(extension, sandbox.read(extension) + "// As an older version wrote it.\n");
    assert_one(&found(&sandbox, "problem"), &["out of date", extension, "→ timestamps install pi"]);
    fs::remove_file(sandbox.path(extension)).unwrap();
    assert_one(&found(&sandbox, "problem"), &["only in part"]);
    sandbox.stdout(&["install", "pi"]);
    assert_eq!(found(&sandbox, "problem"), [""; 0]);
}

#[test]
fn settings_that_silence_claude_code_are_problems_until_a_nearer_file_undoes_them() {
    let sandbox = home_with_clients();
    sandbox.stdout(&["install", "claude"]);
    let silenced =
        r#"{"disableAllHooks": true, "enabledPlugins": {"timestamps@skills-dir": false}}"#;
    sandbox.write(".claude/settings.json", silenced);
    assert_eq!(found(&sandbox, "problem").len(), 2);
    sandbox.write("shop/.claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert_one(&found(&sandbox, "problem"), &["claude plugin enable"]);
}

#[test]
fn codex_hooks_count_once_they_are_trusted_and_readable() {
    let sandbox = home_with_clients();
    sandbox.stdout(&["install", "codex"]);
    assert_one(&found(&sandbox, "problem"), &["12 hooks not trusted"]);

    let file = sandbox.home.join(".codex").join("hooks.json");
    let events = "session_start session_end user_prompt_submit pre_tool_use permission_request \
                  post_tool_use stop interrupt subagent_start subagent_stop pre_compact post_compact";
    let trust = |event| {
        format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n", file.display())
    };
    let config: String = events.split(' ').map(trust).collect();
    sandbox.write(".codex/config.toml", &config);
    assert_one(&found(&sandbox, "warning"), &["12 hooks changed"]);
    sandbox.write(".codex/config.toml", format!("{config}enabled = false\n"));
    assert_one(&found(&sandbox, "problem"), &["1 hook switched off"]);

    sandbox.write(".codex/config.toml", config);
    sandbox.write(".codex/hooks.json", format!("\u{feff}{}", sandbox.read(".codex/hooks.json")));
    assert_one(&found(&sandbox, "problem"), &["hooks.json → timestamps install codex"]);
    sandbox.stdout(&["install", "codex"]);
    assert_eq!(found(&sandbox, "problem"), [""; 0]);
}

#[test]
fn a_data_directory_that_cannot_be_made_is_a_problem() {
    let sandbox = Sandbox::new();
    sandbox.write(".local/share", "a file");
    assert_one(
        &found(&sandbox, "problem")[..1],
        &["cannot write to ~/.local/share/timestamps", "TIMESTAMPS_DATA_DIR"],
    );
}

#[test]
fn the_last_hook_the_last_marker_and_recent_errors_are_told() {
    let sandbox = home_with_clients().with_env("CLAUDE_CODE_ENTRYPOINT", "cli");
    sandbox.stdout(&["install", "claude"]);
    let send = |payload: &str| {
        let mut hook = sandbox.command(&["hook", "--client", "claude"]);
        Outcome::fed(hook.env("TIMESTAMPS_NOW", NOW), payload).success();
    };
    for event in ["SessionStart", "UserPromptSubmit", "MessageDisplay", "Stop"] {
        let payload = json!({"hook_event_name": event, "session_id": "s", "prompt_id": "p",
                             "cwd": sandbox.project, "index": 0, "delta": "Done."});
        send(&payload.to_string());
    }
    ["{", "{"].into_iter().for_each(send);
    let sandbox = sandbox.with_env("TIMESTAMPS_NOW", "1799064300000");
    assert!(
        found(&sandbox, "ok")
            .contains(&"a hook was seen 5m ago, and a marker was sent 5m ago → ".into())
    );
    assert_one(&found(&sandbox, "warning"), &["(2 times, last 5m ago)"]);
}
