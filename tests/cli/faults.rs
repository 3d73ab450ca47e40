//! Races, kills and broken surroundings lose nothing, and never reach the client.

use std::fs;
use std::io::{Seek, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::agent::{Agent, DATA, at, bash_call, stats};
use crate::support::{Outcome, Sandbox};

const HOOK: [&str; 3] = ["hook", "--client", "claude"];

fn spawn(command: &mut Command, input: &str) -> Child {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    command.stdin(file).stdout(Stdio::null()).spawn().unwrap()
}

/// Runs the command once to learn its length, then kills it at 25 points spread over that.
/// Returns the runs that were over before their kill.
fn kill_throughout(mut start: impl FnMut(u32) -> Child) -> Vec<u32> {
    let began = Instant::now();
    assert!(start(0).wait().unwrap().success());
    let length = began.elapsed().min(Duration::from_millis(400));
    let survives = |&run: &u32| {
        let mut child = start(run);
        std::thread::sleep(length * run / 20);
        child.kill().unwrap();
        child.wait().unwrap().success()
    };
    [0].into_iter().chain((1..=25).filter(survives)).collect()
}

fn many_transcripts(sandbox: &Sandbox, numbers: std::ops::Range<u32>) {
    for number in numbers {
        let agent = Agent { sandbox, session: &format!("old{number}") };
        agent.transcript(agent.records(
            &format!("old{number}"),
            -100 - 100 * i64::from(number),
            10,
        ));
    }
}

fn assert_intact(sandbox: &Sandbox) {
    let doctor = sandbox.run(&["doctor"]).stdout;
    assert!(doctor.contains("intact"), "{doctor}");
}

#[test]
fn racing_hooks_reports_and_backfill_count_every_event_once() {
    let sandbox = Sandbox::new();
    many_transcripts(&sandbox, 0..40);
    let post = |agent: &Agent, call: usize| {
        let mut fields = bash_call(agent.session, &format!("{}-{call}", agent.session), "ls");
        fields["duration_ms"] = 1000.into();
        spawn(&mut at(&sandbox, 5, &HOOK), &agent.payload("PostToolUse", fields))
    };
    std::thread::scope(|scope| {
        for number in 0..8 {
            let (sandbox, post) = (&sandbox, &post);
            scope.spawn(move || {
                let agent = Agent { sandbox, session: &format!("live{number}") };
                agent.prompt(0, agent.session);
                for round in 0..3 {
                    let width = if number == 0 { 32 } else { 2 };
                    let hooks: Vec<_> =
                        (0..width).map(|call| post(&agent, round * width + call)).collect();
                    hooks.into_iter().for_each(|mut hook| assert!(hook.wait().unwrap().success()));
                }
                agent.stop(9, agent.session);
                agent.hook(10, "SessionEnd", json!({}));
            });
        }
        (0..2).for_each(|_| _ = scope.spawn(|| (0..6).for_each(|_| _ = stats(&sandbox, &[]))));
    });
    let report = stats(&sandbox, &[]);
    assert_eq!((&report["turns"], &report["calls"]), (&json!(48), &json!(40 + 96 + 7 * 6)));
    assert_eq!(report["waiting_ms"], 40 * 12_000 + 8 * 9000);
    assert!(sandbox.files(&format!("{DATA}/journals")).is_empty());
}

#[test]
fn a_killed_hook_loses_nothing_that_it_acknowledged() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "one" };
    let prompt =
        |run: u32| agent.payload("UserPromptSubmit", json!({"prompt_id": format!("t{run}")}));
    let acknowledged =
        kill_throughout(|run| spawn(&mut at(&sandbox, i64::from(run) * 10, &HOOK), &prompt(run)));
    let turns = Outcome::of(&mut at(&sandbox, 900, &["turns", "one", "--json"])).json();
    let starts: Vec<_> = turns["turns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|turn| turn["start"].as_i64().unwrap())
        .collect();
    assert!(acknowledged.iter().all(|&run| starts.contains(&(starts[0] + i64::from(run) * 10))));
    agent.prompt(1000, "last");
    assert!(agent.message(1002, "last").ends_with("+2s] Hi"));
}

#[test]
fn a_killed_backfill_or_import_leaves_whole_data() {
    let (scanned, imported) = (Sandbox::new(), Sandbox::new());
    let agent = Agent { sandbox: &scanned, session: "live" };
    kill_throughout(|run| {
        many_transcripts(&scanned, run * 10..run * 10 + 10);
        agent.prompt(i64::from(run) * 10, &format!("t{run}"));
        spawn(&mut at(&scanned, 900, &["stats", "--json"]), "")
    });
    let report = stats(&scanned, &[]);
    assert_eq!(report["turns"], 260 + 26);
    assert_intact(&scanned);

    let export = scanned.stdout(&["export"]);
    let lines: Vec<_> = export.split_inclusive('\n').collect();
    let part = |run: u32| lines[run as usize * 10..][..10].concat();
    let acknowledged =
        kill_throughout(|run| spawn(&mut imported.command(&["import", "-"]), &part(run)));
    let sessions = stats(&imported, &[])["sessions"].as_u64().unwrap();
    assert!(sessions.is_multiple_of(10) && sessions >= 10 * acknowledged.len() as u64);
    Outcome::fed(&mut imported.command(&["import", "-"]), export).success();
    assert_eq!(stats(&imported, &[]), report);
    assert_intact(&imported);
}

#[test]
fn a_torn_journal_line_costs_only_itself_and_is_set_aside() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "one" };
    agent.prompt(0, "a");
    let journals = format!("{DATA}/journals");
    let mut journal = fs::File::options().append(true).open(&sandbox.files(&journals)[0]).unwrap();
    journal.write_all(b"{\"format\":1,\"sess").unwrap();
    drop(journal);
    fs::write(&sandbox.files(&format!("{DATA}/live"))[0], "torn").unwrap();
    agent.stop(9, "a");
    assert!(sandbox.stdout(&["stats"]).contains("1 damaged journal line"));
    assert_eq!(stats(&sandbox, &[])["waiting_ms"], 9000);
    assert!(sandbox.files(&journals)[0].to_str().unwrap().ends_with(".jsonl.damaged-1"));
}

#[test]
fn a_corrupt_history_is_set_aside_and_what_is_whole_is_saved() {
    let sandbox = Sandbox::new();
    many_transcripts(&sandbox, 0..3);
    stats(&sandbox, &[]);
    fs::remove_dir_all(sandbox.path(".claude/projects")).unwrap();
    let path = sandbox.path(&format!("{DATA}/history.db"));
    let spoil =
        "UPDATE timelines SET timeline = x'ff' WHERE key = (SELECT min(key) FROM timelines)";
    rusqlite::Connection::open(&path).unwrap().execute(spoil, []).unwrap();
    assert_eq!(sandbox.run(&["doctor"]).code, Some(1));
    assert!(sandbox.run(&["stats"]).stderr.contains("2 sessions could be saved"));
    assert_eq!(stats(&sandbox, &[])["sessions"], 2);

    fs::write(&path, "not a database at all").unwrap();
    assert!(sandbox.stdout(&["stats"]).contains("history.db.damaged-2"));
    assert_eq!(sandbox.read(&format!("{DATA}/history.db.damaged-2")), "not a database at all");
}

#[test]
fn a_newer_history_is_refused_untouched_and_a_locked_one_is_named() {
    let sandbox = Sandbox::new();
    stats(&sandbox, &[]);
    let agent = Agent { sandbox: &sandbox, session: "one" };
    let path = sandbox.path(&format!("{DATA}/history.db"));
    let database = rusqlite::Connection::open(&path).unwrap();
    database.execute_batch("BEGIN EXCLUSIVE; PRAGMA user_version = 99").unwrap();
    agent.prompt(0, "a");
    assert_eq!(agent.message(3, "a"), "[09:00:03 +3s] Hi");
    assert!(sandbox.run(&["stats"]).stderr.contains("close the program that holds it"));

    database.execute_batch("COMMIT").unwrap();
    let before = fs::read(&path).unwrap();
    for args in [&["stats"][..], &["export"], &["import", "-"], &["forget", "--all", "--yes"]] {
        let outcome = sandbox.run(args);
        assert!(
            outcome.code == Some(1) && outcome.stderr.contains("upgrade timestamps"),
            "{outcome:?}"
        );
    }
    assert_eq!(fs::read(&path).unwrap(), before);
    assert_eq!(sandbox.files(&format!("{DATA}/journals")).len(), 1);
}

#[test]
fn with_nowhere_to_store_hooks_still_draw() {
    let sandbox = Sandbox::new();
    sandbox.write(".local/share", "a file where a directory should be");
    let agent = Agent { sandbox: &sandbox, session: "one" };
    assert_eq!(agent.prompt(0, "a"), "Message sent at local time 09:00:00 UTC");
    assert_eq!(agent.message(3, "a"), "[09:00:03] Hi");
    let mut homeless = at(&sandbox, 3, &HOOK);
    let message = agent.payload("MessageDisplay", json!({"delta": "Hi"}));
    assert!(
        Outcome::fed(homeless.env("HOME", "relative"), message).success().contains("[09:00:03] Hi")
    );
    let outcome = sandbox.run(&["import", "-"]);
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains("TIMESTAMPS_DATA_DIR"),
        "{outcome:?}"
    );
}

/// A limit of zero on file sizes fails every write, as a full disk does, and needs no privilege.
#[cfg(unix)]
#[test]
fn on_a_full_disk_hooks_draw_and_reports_count_what_they_cannot_store() {
    let sandbox = Sandbox::new();
    many_transcripts(&sandbox, 0..1);
    stats(&sandbox, &[]);
    many_transcripts(&sandbox, 1..2);
    let agent = Agent { sandbox: &sandbox, session: "one" };
    agent.prompt(0, "a");
    let full = |args: &[&str], input: String| {
        let mut command = sandbox.program("/bin/sh");
        command
            .args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\"", crate::support::BINARY])
            .args(args);
        Outcome::fed(command.env("TIMESTAMPS_NOW", (crate::agent::T0 + 3000).to_string()), input)
    };
    let drawn =
        full(&HOOK, agent.payload("MessageDisplay", json!({"prompt_id": "a", "delta": "Hi"})));
    assert!(drawn.stderr.is_empty() && drawn.success().contains("+3s"));
    let report = full(&["stats"], String::new()).success();
    assert!(report.contains("3 sessions") && report.contains("not stored"), "{report}");
    assert_eq!(stats(&sandbox, &[])["sessions"], 3);
}

#[cfg(unix)]
#[test]
fn a_data_directory_of_someone_else_is_left_alone() {
    use std::os::unix::fs::{MetadataExt, chown};
    let sandbox = Sandbox::new();
    let mut theirs = sandbox.path("theirs");
    fs::create_dir(&theirs).unwrap();
    // Only root can give a directory away, and for anyone else root's own will do.
    if chown(&theirs, Some(theirs.metadata().unwrap().uid() + 1), None).is_err() {
        let own = theirs.metadata().unwrap().uid();
        theirs = "/usr".into();
        assert_ne!(theirs.metadata().unwrap().uid(), own, "found no directory of another user");
    }
    let before = theirs.read_dir().unwrap().count();
    let sandbox = sandbox.with_env("TIMESTAMPS_DATA_DIR", theirs.to_str().unwrap());
    assert_eq!(Agent { sandbox: &sandbox, session: "one" }.message(3, "a"), "[09:00:03] Hi");
    let outcome = sandbox.run(&["stats"]);
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains("belongs to another user"),
        "{outcome:?}"
    );
    assert_eq!(theirs.read_dir().unwrap().count(), before);
}

#[test]
fn any_input_gets_a_valid_reply_or_none_and_stays_in_our_directories() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "../../../../escape" };
    let pi = json!({"event": {"type": "session_start"}, "ctx": {"sessionId": agent.session}, "runtime": {"startedAt": 1e300}});
    let inputs = [
        Vec::new(),
        b"\xff\xfe\0".to_vec(),
        b"null".to_vec(),
        "[".repeat(100_000).into(),
        format!("{{\"tool_input\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000)).into(),
        br#"{"hook_event_name":"MessageDisplay","session_id":"s","delta":"\ud83d"}"#.to_vec(),
        agent
            .payload(
                "UserPromptSubmit",
                json!({"prompt_id": "a", "turn_id": "a", "transcript_path": "/dev/zero"}),
            )
            .into(),
        agent
            .payload(
                "PostToolUse",
                json!({"tool_use_id": "c", "duration_ms": 1e300, "tool_input": 7}),
            )
            .into(),
        agent
            .payload(
                "SessionStart",
                json!({"source": "resume", "seconds_since_last_response": -1e300}),
            )
            .into(),
        pi.to_string().into(),
    ];
    for client in ["--client=claude", "--client=codex", "--client=pi", "--client=other", "--junk"] {
        for input in &inputs {
            let outcome = Outcome::fed(&mut sandbox.command(&["hook", client]), input);
            assert_eq!(outcome.stderr, "");
            let reply = outcome.success();
            assert!(reply.is_empty() || serde_json::from_str::<Value>(&reply).unwrap().is_object());
        }
    }
    assert!(!sandbox.read(&format!("{DATA}/errors.log")).contains("crashed"));
    let ours = [DATA, ".claude/claude-timestamp.facts.json", ".pi/agent/telemetry"]
        .map(|place| sandbox.path(place));
    let strays: Vec<_> =
        sandbox.files("..").into_iter().map(|path| path.canonicalize().unwrap()).collect();
    assert!(
        strays
            .iter()
            .all(|path| ours.iter().any(|place| path.starts_with(place.canonicalize().unwrap()))),
        "{strays:?}"
    );
}

#[test]
fn a_payload_over_the_limit_is_ignored_and_logged() {
    let sandbox = Sandbox::new();
    assert_eq!(Outcome::fed(&mut sandbox.command(&HOOK), vec![b' '; 65 << 20]).success(), "");
    assert!(sandbox.read(&format!("{DATA}/errors.log")).contains("limit of 64 MiB"));
}

#[test]
fn a_clock_that_steps_back_makes_no_negative_time() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "one" };
    agent.prompt(100, "a");
    assert_eq!(agent.message(40, "a"), "[09:00:40] Hi");
    agent.stop(50, "a");
    assert_eq!(stats(&sandbox, &[])["span_ms"], 0);
}
