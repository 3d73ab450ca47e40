//! What hooks say in sessions that no capture holds: long ones, and those with breaks.

use serde_json::json;

use crate::agent::{Agent, DATA, at, bash_call, is_stored, stats};
use crate::support::{Outcome, Sandbox};

fn agent(sandbox: &Sandbox) -> Agent<'_> {
    Agent { sandbox, session: "one" }
}

#[test]
fn a_break_is_told_once_to_each_side() {
    let sandbox = Sandbox::new();
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    assert_eq!(agent.message(4, "a"), "[09:00:04 +4s] Hi");
    agent.stop(5, "a");
    assert_eq!(
        agent.prompt(60_000, "b"),
        "Message sent at local time 01:40:00 UTC, after a 16h break"
    );
    assert_eq!(agent.message(60_006, "b"), "-- 16h later --\n[Jan 05 01:40:06 +6s] Hi");
    assert_eq!(agent.message(60_007, "b"), "[01:40:07 +7s] Hi");
    assert_eq!(agent.prompt(64_000, "b"), "Message sent at local time 02:46:40 UTC");
}

#[test]
fn a_start_tells_of_the_last_session_and_of_slow_commands() {
    let sandbox = Sandbox::new();
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    for start in [0, 100, 200] {
        assert_eq!(agent.bash(start, start + 90, "a", "cargo test"), "That Bash call took 1m30s.");
    }
    assert_eq!(
        agent.bash(300, 410, "a", "cd . && cargo test"),
        "That Bash call took 1m50s (usually 1m30s)."
    );
    agent.stop(420, "a");
    agent.hook(430, "SessionEnd", json!({}));

    let next = Agent { sandbox: &sandbox, session: "two" }.note(
        8000,
        "SessionStart",
        json!({"source": "startup"}),
    );
    let told = "Previous session in this project ended 2h ago (Mon 09:07:00). Usually slow in this project: cargo test ~1m30s (4 runs).";
    assert!(next.starts_with(told), "{next}");
    let resumed = agent.note(
        9000,
        "SessionStart",
        json!({"source": "resume", "seconds_since_last_response": 8580}),
    );
    assert!(
        resumed.starts_with("Resuming this conversation; last activity 2h ago (Mon 09:07:00)."),
        "{resumed}"
    );
}

#[test]
fn the_live_line_flags_a_call_past_its_usual_time() {
    let sandbox = Sandbox::new();
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    (0..3).for_each(|run| _ = agent.bash(run * 20, run * 20 + 20, "a", "make check"));
    agent.stop(60, "a");
    let status = |seconds| Outcome::of(&mut at(&sandbox, seconds, &["statusline"])).success();
    assert_eq!(status(70), "⏱ session 1m10s\n");
    agent.prompt(100, "b");
    agent.hook(100, "PreToolUse", bash_call("b", "slow", "make check"));
    assert_eq!(agent.hook(125, "ModuleTick", json!({}))["footer"], "⏱ 25s · session 2m05s");
    assert_eq!(status(135), "⏱ 35s · session 2m15s · make check 35s · usually ~20s\n");
    agent.hook(140, "ModuleTurnAborted", json!({}));
    assert_eq!(stats(&sandbox, &[])["waiting_ms"], 100_000);
}

#[test]
fn a_long_session_keeps_true_totals_in_a_small_state() {
    let sandbox = Sandbox::new();
    sandbox.settings("TOOL_TIMING=on\nHEARTBEAT_AFTER=0");
    let agent = agent(&sandbox);
    for turn in 0..8 {
        let (id, start) = (format!("t{turn}"), turn * 1000 + turn / 7 * 4000);
        agent.prompt(start, &id);
        (0..30).for_each(|call| {
            _ = agent.bash(start + call * 10 + 2, start + call * 10 + 10, &id, "ls")
        });
        assert!(agent.message(start + 301, &id).ends_with("+5m01s · Bash 4m00s] Hi"));
        agent.stop(start + 302, &id);
    }
    let states = sandbox.files(&format!("{DATA}/live"));
    assert!(states[0].metadata().unwrap().len() < 4096);
    agent.hook(11_400, "SessionEnd", json!({}));
    let summary = agent.hook(11_500, "SessionStart", json!({"source": "resume"}));
    let expected = "Last session lasted 3h08m over 8 turns, 40m16s of it waiting, 1h18m away.\n\
                    waiting: model 8m16s, tools 32m00s\nslowest tools: Bash 1920.0s (240 calls)";
    assert_eq!(summary["systemMessage"], expected);
    assert_eq!(stats(&sandbox, &[])["waiting_ms"], 2_416_000);
}

#[test]
fn a_bad_setting_is_named_at_the_start_and_a_first_run_only_once() {
    let sandbox = Sandbox::new();
    let start = || agent(&sandbox).hook(0, "SessionStart", json!({}))["systemMessage"].to_string();
    assert!(start().contains("timestamps configure"));
    assert_eq!(start(), "null");
    sandbox.settings("COLOR=gren");
    assert!(start().contains("green"), "{}", start());
    let facts: serde_json::Value =
        serde_json::from_str(&sandbox.read(".claude/claude-timestamp.facts.json")).unwrap();
    assert_eq!(
        (&facts["facts_version"], &facts["clients"]["cli"]["state_dir_writable"]),
        (&json!(2), &json!(true))
    );
}

#[test]
fn by_default_no_name_of_a_project_or_tool_is_stored() {
    let sandbox = Sandbox::new();
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    agent.bash(1, 99, "a", "ls");
    agent.transcript(agent.records("b", 200, 5));
    assert!(!is_stored(&sandbox, "Bash") && !is_stored(&sandbox, "shop"));
    let report = stats(&sandbox, &["--by=tool"]);
    assert_eq!(
        (&report["by_tool"][0]["name"], &report["by_project"][0]["name"]),
        (&json!("Bash"), &json!("shop"))
    );
    assert!(!is_stored(&sandbox, "Bash") && !is_stored(&sandbox, "shop"));
}

#[test]
fn a_session_without_history_leaves_none_but_can_be_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.settings("HISTORY=off");
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    agent.stop(7, "a");
    agent.transcript(agent.records("a", 0, 5));
    let own =
        Outcome::of(at(&sandbox, 9, &["session", "--json"]).env("CLAUDE_CODE_SESSION_ID", "one"))
            .json();
    assert_eq!(own["time"]["tools_ms"], 5000);
    assert!(sandbox.files(&format!("{DATA}/journals")).is_empty());

    sandbox.settings("");
    let fork = Agent { sandbox: &sandbox, session: "fork" };
    fork.transcript(fork.records("a", 0, 5));
    assert_eq!(sandbox.stdout(&["export"]), "");
}

#[test]
fn switched_off_it_says_and_records_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/.claude/claude-timestamp.conf", "ENABLED=off");
    let agent = agent(&sandbox);
    assert_eq!(agent.prompt(0, "a") + &agent.message(1, "a"), "");
    agent.transcript(agent.records("a", 0, 5));
    assert_eq!(stats(&sandbox, &[])["sessions"], 0);
}

#[test]
fn telemetry_is_saved_beside_pis_other_settings_and_off_means_off() {
    let sandbox = Sandbox::new();
    sandbox.write(".pi/agent/settings.json", "{\n    \"theme\": \"dark\"\n}\n");
    assert_eq!(sandbox.stdout(&["telemetry"]), "Telemetry: mode=on, level=INFO\n");
    assert_eq!(sandbox.run(&["telemetry", "off", "junk"]).code, Some(2));
    assert_eq!(
        sandbox.stdout(&["telemetry", "debug", "OFF"]),
        "Telemetry updated: mode=off, level=DEBUG\n"
    );
    assert!(sandbox.read(".pi/agent/settings.json").starts_with("{\n    \"theme\": \"dark\","));
    let start = json!({"event": {"type": "session_start"}, "ctx": {"sessionId": "s"}}).to_string();
    let files_after_a_start = || {
        Outcome::fed(&mut sandbox.command(&["hook", "--client", "pi"]), &start).success();
        sandbox.files(".pi/agent/telemetry").len()
    };
    assert_eq!(files_after_a_start(), 0);
    sandbox.stdout(&["telemetry", "on"]);
    sandbox.settings("ENABLED=off");
    assert_eq!(files_after_a_start(), 0);
    sandbox.settings("");
    assert_eq!(files_after_a_start(), 1);
}

#[test]
fn a_span_that_lost_its_end_is_not_taken_up_again() {
    let sandbox = Sandbox::new();
    let agent = agent(&sandbox);
    for (start, turn) in [(0, "a"), (9000, "b")] {
        agent.prompt(start, turn);
        agent.hook(start + 2, "SubagentStart", json!({"agent_id": "helper"}));
        agent.stop(start + 3, turn);
    }
    agent.hook(9010, "SubagentStop", json!({"agent_id": "helper"}));
    assert_eq!(stats(&sandbox, &[])["time"]["tools_ms"], 8000);
}

#[test]
fn an_agent_that_died_with_its_client_does_not_run_until_the_resume() {
    let sandbox = Sandbox::new();
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    let launch = json!({"tool_name": "Agent", "tool_use_id": "c", "duration_ms": 1000, "tool_response": {"isAsync": true}});
    agent.hook(2, "PostToolUse", launch);
    agent.stop(3, "a");
    let news = "<task-notification><tool-use-id>c</tool-use-id><status>stopped</status>";
    agent.hook(50_000, "UserPromptSubmit", json!({"prompt_id": "b", "prompt": news}));
    agent.stop(50_001, "b");
    assert_eq!(stats(&sandbox, &[])["waiting_ms"], 4000);
}

#[test]
fn a_dialog_in_a_subagent_is_no_part_of_the_agents_call() {
    let sandbox = Sandbox::new();
    sandbox.settings("TOOL_TIMING=on");
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    let mut outer = json!({"prompt_id": "a", "tool_name": "Agent", "tool_use_id": "outer"});
    let mut inner = bash_call("a", "inner", "ls");
    inner["agent_id"] = "helper".into();
    agent.hook(0, "PreToolUse", outer.clone());
    agent.hook(1, "PreToolUse", inner.clone());
    agent.hook(1, "PermissionRequest", inner.clone());
    (inner["duration_ms"], outer["duration_ms"]) = (1000.into(), 700_000.into());
    agent.hook(602, "PostToolUse", inner);
    assert_eq!(agent.note(700, "PostToolUse", outer), "That Agent call took 1m40s.");
    assert_eq!(stats(&sandbox, &[])["by_tool"][0]["total_ms"], 100_000);
}

#[test]
fn a_projects_rules_follow_the_agent_out_of_its_directory() {
    let sandbox = Sandbox::new();
    sandbox.write("private/.claude/claude-timestamp.conf", "HISTORY=off\nCOMMAND_MEMORY=off");
    let project = sandbox.path("private");
    let sandbox = sandbox.with_env("CLAUDE_PROJECT_DIR", project.to_str().unwrap());
    agent(&sandbox).prompt(0, "a");
    agent(&sandbox).bash(1, 9, "a", "cargo doc");
    assert!(stats(&sandbox, &[])["sessions"] == 0 && !is_stored(&sandbox, "cargo doc"));
}

#[test]
fn a_queued_prompt_neither_repeats_a_break_nor_hides_it() {
    let sandbox = Sandbox::new();
    let agent = agent(&sandbox);
    agent.prompt(0, "a");
    agent.stop(0, "a");
    assert!(
        agent.prompt(7200, "b").contains("break") && !agent.prompt(7203, "b").contains("break")
    );
    assert!(agent.message(7204, "b").starts_with("-- 2h later --"));
}

#[test]
fn the_status_line_learns_of_esc_from_the_client() {
    let sandbox = Sandbox::new().with_env("CLAUDE_PID", &std::process::id().to_string());
    agent(&sandbox).prompt(0, "a");
    agent(&sandbox).hook(1, "PreToolUse", bash_call("a", "c", "cargo test"));
    let status =
        json!({"sessionId": "one", "status": "idle", "statusUpdatedAt": crate::agent::T0 + 5000});
    sandbox.write(&format!(".claude/sessions/{}.json", std::process::id()), status.to_string());
    assert_eq!(
        Outcome::of(&mut at(&sandbox, 600, &["statusline"])).success(),
        "⏱ session 10m00s\n"
    );
}

#[test]
fn a_codex_check_whose_exit_code_was_not_seen_has_not_passed() {
    let sandbox = Sandbox::new();
    for (seconds, event) in [(0, "UserPromptSubmit"), (1, "PreToolUse"), (9, "PostToolUse")] {
        let mut fields = bash_call("a", "c", "cargo test");
        fields["turn_id"] = "a".into();
        let mut hook = at(&sandbox, seconds, &["hook", "--client", "codex"]);
        Outcome::fed(&mut hook, agent(&sandbox).payload(event, fields)).success();
    }
    let session = Outcome::of(&mut at(&sandbox, 10, &["session", "--json"])).json();
    assert_eq!(session["checks"][0]["outcome"], "unverified");
}
