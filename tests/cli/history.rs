//! Backfill, export, import and forget.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::agent::{Agent, DATA, at, is_stored, stats};
use crate::support::{Outcome, Sandbox, fixture};

fn one_turn<'a>(sandbox: &'a Sandbox, session: &'a str, start: i64) -> Agent<'a> {
    let agent = Agent { sandbox, session };
    agent.transcript(agent.records(&format!("{session}-turn"), start, 10));
    agent
}

fn run(sandbox: &Sandbox, args: &[&str]) -> String {
    Outcome::of(&mut at(sandbox, 86_400, args)).success()
}

#[test]
fn a_turn_that_is_one_long_command_counts_whole_and_outlives_its_transcript() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "one" };
    let path = agent.transcript(agent.records("a", 0, 1798));
    let report = stats(&sandbox, &[]);
    assert_eq!(
        (&report["active_ms"], &report["time"]["tools_ms"]),
        (&json!(1_800_000), &json!(1_798_000))
    );
    fs::remove_file(path).unwrap();
    assert_eq!(stats(&sandbox, &[]), report);
    let learnt = Outcome::of(&mut at(&sandbox, 9000, &["commands", "--json"])).json();
    assert_eq!(learnt["commands"][0]["median_ms"], 1_798_000);
}

#[test]
fn a_night_asleep_in_a_command_is_away_and_teaches_nothing() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "one" };
    agent.transcript(agent.records("a", 0, 9 * 3600).replace(",\"timeout\":3600000", ""));
    let report = stats(&sandbox, &[]);
    assert_eq!((&report["active_ms"], &report["estimated_turns"]), (&json!(122_000), &json!(1)));
    assert!(!is_stored(&sandbox, "cargo test"));
}

#[test]
fn a_project_is_forgotten_with_its_forks_though_its_name_was_never_kept() {
    let sandbox = Sandbox::new();
    one_turn(&sandbox, "one", 0);
    let fork = Agent { sandbox: &sandbox, session: "fork" };
    fork.transcript(fork.records("one-turn", 0, 10));
    stats(&sandbox, &[]);
    fs::remove_dir_all(sandbox.path(".claude/projects")).unwrap();
    let mut forget = at(&sandbox, 86_400, &["forget", "--project=shop", "--yes"]);
    assert!(
        Outcome::of(forget.current_dir(&sandbox.home)).success().starts_with("Removed 1 session")
    );
    assert_eq!(run(&sandbox, &["export"]), "");
}

#[test]
fn a_rewritten_or_truncated_transcript_is_read_again() {
    let sandbox = Sandbox::new();
    let agent = one_turn(&sandbox, "one", 0);
    stats(&sandbox, &[]);
    agent.transcript(agent.records("two-turn", 100, 10) + &agent.records("c", 200, 10));
    assert_eq!(stats(&sandbox, &[])["turns"], 3);
    agent.transcript(agent.records("d", 300, 10));
    assert_eq!(stats(&sandbox, &[])["turns"], 4);
}

#[test]
fn damage_costs_only_itself_and_is_counted() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "one" };
    let cut_off = &agent.records("c", 200, 10)[..40];
    agent.transcript(format!(
        "{}{{\"type\":\"us\0\n{}{cut_off}",
        agent.records("a", 0, 10),
        agent.records("b", 100, 10)
    ));
    sandbox.write(".claude/projects/p/junk.jsonl", b"\xff\xfe\x00junk\n");
    for _ in 0..2 {
        let text = run(&sandbox, &["stats"]);
        assert!(
            ["2 turns", "1 damaged line", "1 damaged file"].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn a_transcript_as_an_editor_saves_it_reads_the_same() {
    let (clean, saved) = (Sandbox::new(), Sandbox::new());
    one_turn(&clean, "one", 0);
    let agent = Agent { sandbox: &saved, session: "one" };
    agent.transcript(format!(
        "\u{feff}{}",
        agent.records("one-turn", 0, 10).replace('\n', " \r\n\r\n  ").trim_end()
    ));
    assert_eq!(stats(&saved, &[]), stats(&clean, &[]));
}

#[test]
fn compressed_and_archived_rollouts_count_once() {
    let sandbox = Sandbox::new();
    let rollout =
        fs::read(fixture("codex/older/0.77.0").read_dir().unwrap().next().unwrap().unwrap().path())
            .unwrap();
    sandbox.write(
        ".codex/archived_sessions/rollout.jsonl.zst",
        zstd::encode_all(&rollout[..], 0).unwrap(),
    );
    let report = stats(&sandbox, &[]);
    assert_eq!(report["turns"], 1);
    sandbox.write(".codex/sessions/rollout.jsonl", rollout);
    assert_eq!(stats(&sandbox, &[]), report);
}

#[test]
fn pis_own_choice_of_folder_is_read() {
    let sandbox = Sandbox::new();
    let session = fixture("pi/basic/sessions").read_dir().unwrap().next().unwrap().unwrap();
    sandbox.write("elsewhere/one.jsonl", fs::read(session.path()).unwrap());
    sandbox.write(".pi/agent/settings.json", r#"{"sessionDir": "~/elsewhere"}"#);
    assert_eq!(stats(&sandbox, &[])["turns"], 3);
}

#[test]
fn keeping_names_fills_in_the_past_and_transcripts_alone_store_nothing() {
    let sandbox = Sandbox::new();
    let path = one_turn(&sandbox, "one", 0)
        .transcript(Agent { sandbox: &sandbox, session: "one" }.records("a", 0, 10));
    assert_eq!(stats(&sandbox, &["--transcripts"])["by_tool"][0]["name"], "Bash");
    assert!(sandbox.files(".local").is_empty());
    assert_eq!(stats(&sandbox, &[])["by_project"][0]["name"], json!(null));
    sandbox.settings("PROJECTS=on\nTOOL_TIMING=on");
    stats(&sandbox, &[]);
    fs::remove_file(path).unwrap();
    let report = stats(&sandbox, &[]);
    assert_eq!(
        (&report["by_project"][0]["name"], &report["by_tool"][0]["total_ms"]),
        (&json!("shop"), &json!(10_000))
    );
}

#[test]
fn a_transcript_replaces_the_plugins_row_and_takes_its_name() {
    let sandbox = Sandbox::new();
    let row = "2027-01-04T09:00:15\t13\t1\t12\t0\t0\torchard\n";
    let path = sandbox.write(".claude/claude-timestamp-history.tsv", row);
    assert_eq!(stats(&sandbox, &[])["time"]["unsplit_ms"], 12_000);
    one_turn(&sandbox, "one", 0);
    let report = stats(&sandbox, &[]);
    assert_eq!((&report["sessions"], &report["time"]["unsplit_ms"]), (&json!(1), &json!(0)));
    assert_eq!(report["by_project"][0]["name"], "orchard");

    run(&sandbox, &["forget", "--project=orchard", "--yes"]);
    assert!(!is_stored(&sandbox, "orchard"));
    fs::write(&path, format!("{row}2027-01-06T10:00:00\t60\t1\t9\t0\t0\n")).unwrap();
    assert_eq!(stats(&sandbox, &[])["waiting_ms"], 9000);
}

#[test]
fn what_was_forgotten_stays_away_from_forks_rescans_and_imports() {
    let sandbox = Sandbox::new();
    let agent = Agent { sandbox: &sandbox, session: "one" };
    agent.transcript(agent.records("a", 0, 10) + &agent.records("b", 7200, 20));
    let export = sandbox.write("old.jsonl", run(&sandbox, &["export"]));
    assert_eq!(sandbox.run(&["forget", "--all"]).code, Some(2));
    let said = run(&sandbox, &["forget", "--before=2027-01-04T10:00", "--yes"]);
    assert!(said.starts_with("Removed 0 sessions, the beginning of 1 more, and"), "{said}");
    let fork = Agent { sandbox: &sandbox, session: "fork" };
    fork.transcript(fork.records("a", 0, 10));
    sandbox.settings("PROJECTS=on");
    run(&sandbox, &["import", export.to_str().unwrap()]);
    assert_eq!(stats(&sandbox, &[])["span_ms"], 22_000);

    run(&sandbox, &["forget", "--all", "--yes"]);
    sandbox.settings("TOOL_TIMING=on");
    assert!(run(&sandbox, &["import", export.to_str().unwrap()]).contains("--restore"));
    assert_eq!(stats(&sandbox, &[])["sessions"], 0);
    assert!(!is_stored(&sandbox, "cargo test") && !is_stored(&sandbox, "shop"));
    run(&sandbox, &["import", "--restore", export.to_str().unwrap()]);
    assert_eq!(stats(&sandbox, &[])["turns"], 2);
}

#[test]
fn a_limit_cuts_the_oldest_for_good_but_the_plugins_200_cuts_nothing() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (0..201).map(|number| format!("s{number}")).collect();
    names.iter().zip(0..).for_each(|(name, number)| _ = one_turn(&sandbox, name, number * 100));
    sandbox.settings("HISTORY_LIMIT=200");
    assert_eq!(stats(&sandbox, &[])["sessions"], 201);
    sandbox.settings("HISTORY_LIMIT=2");
    assert!(run(&sandbox, &["stats"]).contains("removed 199 older sessions"));
    sandbox.settings("PROJECTS=on");
    assert_eq!(stats(&sandbox, &["--by=session"])["by_session"][1]["id"], "s199");
    assert_eq!(stats(&sandbox, &[])["sessions"], 2);
}

#[test]
fn two_machines_merge_in_any_order_any_number_of_times() {
    let (laptop, desk) = (Sandbox::new(), Sandbox::new());
    for (sandbox, session, start) in [(&laptop, "one", 0), (&desk, "two", 5)] {
        sandbox.settings("PROJECTS=on\nTOOL_TIMING=on");
        sandbox
            .write("shop/.git/config", "[remote \"origin\"]\nurl = https://example.com/team/shop");
        one_turn(sandbox, session, start);
    }
    let send =
        |from, to| Outcome::fed(&mut at(to, 0, &["import", "-"]), run(from, &["export"])).success();
    assert_eq!(send(&laptop, &desk), "Read 1 session: 1 new or extended, 0 here already.\n");
    send(&desk, &laptop);
    assert_eq!(send(&laptop, &desk), "Read 2 sessions: 0 new or extended, 2 here already.\n");
    let report = stats(&laptop, &[]);
    assert_eq!(stats(&desk, &[]), report);
    assert_eq!(
        (&report["clock_ms"], &report["by_project"][0]["sessions"]),
        (&json!(17_000), &json!(2))
    );
}

#[test]
fn an_import_takes_what_powershell_saved_and_names_what_it_skips() {
    let (from, to) = (Sandbox::new(), Sandbox::new());
    one_turn(&from, "one", 0);
    let text = format!("\u{feff}{}not json\n", run(&from, &["export"])).replace('\n', "\r\n");
    let path =
        to.write("saved.jsonl", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let outcome = to.run(&["import", path.to_str().unwrap()]);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("from line 2"), "{outcome:?}");
    assert_eq!(stats(&to, &[])["waiting_ms"], 12_000);
}

/// `tests/fixtures/history/` keeps a data directory and an export of each released format.
#[test]
fn stored_histories_of_every_version_open_whole() {
    for version in fixture("history").read_dir().unwrap().flatten().map(|entry| entry.path()) {
        let expected: serde_json::Value =
            serde_json::from_slice(&fs::read(version.join("expected.json")).unwrap()).unwrap();
        let (stored, imported) = (Sandbox::new(), Sandbox::new());
        let data = version.join("data");
        for file in walkdir::WalkDir::new(&data)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let name = file.path().strip_prefix(&data).unwrap().display();
            stored.write(&format!("{DATA}/{name}"), fs::read(file.path()).unwrap());
        }
        imported.settings("PROJECTS=on\nTOOL_TIMING=on");
        run(&imported, &["import", version.join("export.jsonl").to_str().unwrap()]);
        for report in [stats(&stored, &[]), stats(&imported, &[])] {
            expected["stats"]
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(key, value)| assert_eq!(&report[key], value, "{key}"));
            let columns = |table: &str, keys: &[&str]| {
                let row = |row: &serde_json::Value| {
                    keys.iter().map(|&key| row[key].clone()).collect::<Vec<_>>()
                };
                json!(report[table].as_array().unwrap().iter().map(row).collect::<Vec<_>>())
            };
            assert_eq!(columns("by_tool", &["name", "calls", "total_ms"]), expected["tools"]);
            assert_eq!(columns("by_project", &["name", "span_ms"]), expected["projects"]);
        }
        let commands =
            Outcome::of(&mut at(&stored, 86_400, &["commands", "--project=all", "--json"])).json();
        assert_eq!(commands["commands"], expected["commands"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn scanning_as_files_grow_equals_scanning_once(mut cuts in prop::collection::vec(0.0..1.0f64, 5)) {
        let (grown, whole) = (Sandbox::new(), Sandbox::new());
        let is_transcript = |path: &std::path::Path| {
            let name = path.file_name().unwrap().to_str().unwrap();
            name.ends_with(".jsonl") && name.len() > 20
        };
        let entries = ["claude", "codex", "pi"].into_iter().flat_map(|client| walkdir::WalkDir::new(fixture(client))).flatten();
        let files: Vec<_> = entries.filter(|entry| is_transcript(entry.path())).map(|entry| fs::read(entry.path()).unwrap()).collect();
        cuts.sort_by(f64::total_cmp);
        let scan = |sandbox: &Sandbox, share: f64| {
            sandbox.settings("PROJECTS=on\nTOOL_TIMING=on");
            for (index, bytes) in files.iter().enumerate() {
                sandbox.write(&format!(".claude/projects/{index}.jsonl"), &bytes[..(bytes.len() as f64 * share) as usize]);
            }
            stats(sandbox, &["--by=session"])
        };
        cuts.iter().for_each(|&share| _ = scan(&grown, share));
        prop_assert_eq!(scan(&grown, 1.0), scan(&whole, 1.0));
    }
}
