//! `timestamps stats` as text, JSON and CSV.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::{Outcome, Sandbox, fixture, snapshot};

/// Monday 4 January 2027, 20:00 UTC.
const NOW: &str = "1799092800000";
const TABLES: [&str; 8] = ["project", "tool", "day", "week", "month", "client", "model", "session"];
const PLUGIN_HISTORY: &str = ".claude/claude-timestamp-history.tsv";

fn sandbox() -> Sandbox {
    Sandbox::new().with_env("TIMESTAMPS_NOW", NOW)
}

fn with_plugin_history(name: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write(PLUGIN_HISTORY, fs::read(fixture("plugin").join(name)).unwrap());
    sandbox
}

/// A Pi session in `~/project` whose turns each have a start and an end.
fn pi_session(sandbox: &Sandbox, project: &str, id: &str, turns: &[(&str, &str)]) {
    let cwd = sandbox.path(project);
    let head =
        json!({"type": "session", "version": 3, "id": id, "timestamp": turns[0].0, "cwd": cwd});
    let mut lines = format!("{head}\n");
    for (start, end) in turns {
        for (role, at) in [("user", start), ("assistant", end)] {
            let ms = at.parse::<jiff::Timestamp>().unwrap().as_millisecond();
            let content = json!([{"type": "text", "text": "x"}]);
            let message =
                json!({"role": role, "content": content, "stopReason": "stop", "timestamp": ms});
            let record = json!({"type": "message", "id": format!("{id}{ms}"), "timestamp": at, "message": message});
            lines += &format!("{record}\n");
        }
    }
    sandbox.write(&format!(".pi/agent/sessions/any/{id}.jsonl"), lines);
}

/// Sessions, seconds in all, turns, seconds waiting, seconds away and failed calls.
fn totals(report: &Value) -> [i64; 6] {
    let number = |pointer| report.pointer(pointer).unwrap().as_i64().unwrap();
    let [span, waiting, away] =
        ["/span_ms", "/waiting_ms", "/time/away_ms"].map(|key| number(key) / 1000);
    [number("/sessions"), span, number("/turns"), waiting, away, number("/failed_calls")]
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_demo_fills_every_table_and_touches_no_file() {
    let sandbox = sandbox();
    snapshot("stats_overview", &sandbox.stdout(&["stats", "--demo", "--since=2w"]));
    let tables = |format| {
        let table = |by| sandbox.stdout(&["stats", "--demo", "--since=4d", "--by", by, format]);
        TABLES.map(table).join("\n")
    };
    snapshot("stats_tables", &tables("--plain"));
    snapshot("stats_csv", &tables("--csv"));
    let json = ["stats", "--demo", "--since=2h", "--client=Pi", "--by=session", "--json"];
    snapshot("stats_json", &sandbox.stdout(&json));
    assert!(sandbox.files("").is_empty());
}

#[test]
fn the_plugins_history_gives_the_plugins_totals() {
    let sandbox = with_plugin_history("history.tsv");
    for (filter, expected) in [
        (&[][..], [11, 80637, 154, 24106, 25485, 11]),
        (&["--since=2026-12-01"], [3, 9244, 21, 2900, 0, 1]),
        (&["--project=orchard"], [3, 37705, 63, 11294, 14460, 5]),
        (&["--project=tide tables"], [2, 12644, 27, 4201, 3720, 1]),
        (&["--client=plugin", "--until=2026-08-20"], [1, 5412, 12, 1458, 0, 0]),
        (&["--project=-"], [6, 30288, 64, 8611, 7305, 5]),
        (&["--project=orchard", "--since=2026-10-01"], [2, 34995, 57, 10449, 14460, 5]),
    ] {
        assert_eq!(
            totals(&sandbox.json(&[&["stats", "--json"], filter].concat())),
            expected,
            "{filter:?}"
        );
    }
    let report = sandbox.json(&["stats", "--json"]);
    let tools = report["by_tool"].as_array().unwrap().iter();
    let tools: Value =
        tools.map(|tool| json!([tool["name"], tool["total_ms"], tool["calls"]])).collect();
    let expected = json!([
        ["Bash", 8_716_000, 195],
        ["Agent", 1_488_000, 3],
        ["mcp__tracker__search_issues", 212_000, 9],
        ["WebFetch", 137_000, 6],
        ["Edit", 11_000, 57],
        ["Read", 9000, 201],
        ["Grep", 0, 12],
    ]);
    assert_eq!(tools, expected);
    snapshot("stats_plugin_history", &sandbox.stdout(&[]));
}

#[test]
fn damaged_plugin_rows_are_counted() {
    let sandbox = with_plugin_history("history-damaged.tsv");
    let report = sandbox.json(&["stats", "--json"]);
    assert_eq!(totals(&report), [2, 1800, 8, 600, 0, 1]);
    assert_eq!(report["damaged_plugin_rows"], 6);
    let text = sandbox.stdout(&["stats"]);
    assert!(text.contains("6 unreadable rows"));
    assert_eq!(["history.tsv", "\n  line "].map(|part| text.matches(part).count()), [1, 6]);
}

#[test]
fn the_plugins_rows_claim_neither_transcripts_nor_turns() {
    let sandbox = with_plugin_history("history-damaged.tsv");
    assert!(!sandbox.stdout(&["stats", "--by=project"]).contains("transcripts"));
    let report = sandbox.json(&["stats", "--by=session", "--json"]);
    let id = report["by_session"][0]["id"].as_str().unwrap();
    for command in ["session", "turns"] {
        assert!(sandbox.stdout(&[command, id, "--plain"]).contains("no turns to list"));
    }
}

#[test]
fn an_emptied_history_says_that_it_was_forgotten() {
    let sandbox = sandbox();
    pi_session(&sandbox, "shop", "a", &[("2027-01-04T10:00:00Z", "2027-01-04T10:05:00Z")]);
    sandbox.stdout(&["forget", "--all", "--yes"]);
    let said = sandbox.stdout(&["stats"]);
    assert!(said.contains("were forgotten") && said.contains("stats --transcripts"), "{said}");
}

#[test]
fn minutes_need_their_unit() {
    let refused = sandbox().run(&["stats", "--idle-after=15"]);
    assert!(refused.code == Some(2) && refused.stderr.contains("15m"), "{refused:?}");
    let said = sandbox().stdout(&["stats", "--demo", "--idle-after=0", "--since=30m"]);
    assert!(said.contains("Since Mon 4 Jan 2027 19:30"), "{said}");
}

#[test]
fn a_timesheet_has_clock_hours_beside_active_hours_in_the_users_zone() {
    let sandbox = sandbox();
    sandbox.settings("TZ=Asia/Kathmandu\n");
    let evening = ("2027-01-02T17:45:00Z", "2027-01-02T18:30:00Z");
    pi_session(&sandbox, "shop", "a", &[evening, ("2027-01-02T19:15:00Z", "2027-01-02T19:30:00Z")]);
    pi_session(&sandbox, "shop", "b", &[evening]);
    pi_session(&sandbox, "other", "c", &[evening]);
    let sheet = |idle| {
        let sheet =
            sandbox.stdout(&["stats", "--by=day", "--project=shop", "--idle-after", idle, "--csv"]);
        sheet
            .lines()
            .map(|row| row.split(',').take(3).collect::<Vec<_>>().join(","))
            .collect::<Vec<_>>()
    };
    let billed =
        ["date,active_hours,clock_hours", "2027-01-02,1.0000,0.5000", "2027-01-03,0.7500,0.5000"];
    assert_eq!(sheet("15m"), billed);
    assert_eq!(sheet("0")[2], "2027-01-03,1.5000,1.2500");
}

#[test]
fn calls_rank_among_the_time_sinks_even_when_their_names_are_not_kept() {
    let sandbox =
        sandbox().with_env("CLAUDE_CONFIG_DIR", fixture("claude/permission").to_str().unwrap());
    snapshot("stats_without_names", &sandbox.stdout(&["stats"]));
    let named = sandbox.json(&["stats", "--by=tool", "--json"]);
    assert_eq!([&named["by_tool"][0]["name"], &named["by_project"][0]["name"]], ["Bash", "shop"]);
}

#[test]
fn names_stay_text_and_keep_to_their_columns() {
    let sandbox = sandbox();
    let long = "日本語のとても長いプロジェクトの名前".repeat(3);
    let names = ["=SUM(A1,B1)", "a\u{1b}[2Jb\u{202e}", &long];
    let rows = names.map(|name| {
        format!("2026-12-14T16:09:48\t4380\t9\t1322\t0\t0\t{name}\t{}:9:2\n", "mcp__x".repeat(15))
    });
    sandbox.write(PLUGIN_HISTORY, rows.concat());
    for by in TABLES {
        let text = sandbox.stdout(&["stats", "--by", by]);
        assert!(
            !text.contains(['\u{1b}', '\u{202e}']) && text.lines().all(|line| line.width() <= 80),
            "{text}"
        );
    }
    let text = sandbox.stdout(&["stats", "--by=project"]);
    let rows: Vec<_> =
        text.lines().filter(|line| line.ends_with(" 9")).map(|line| line.width()).collect();
    assert_eq!(rows, [80; 3], "{text}");
    assert!(sandbox.stdout(&["stats", "--by=project", "--csv"]).contains("\n\"'=SUM(A1,B1)\","));
}

#[test]
fn an_empty_report_says_why_and_what_to_do() {
    let says = |sandbox: &Sandbox, flag, words| {
        let text = unwrapped(&sandbox.stdout(&["stats", flag]));
        assert!(text.contains(words), "{text}");
        assert_eq!(
            sandbox.json(
                &["stats", "--json"]
                    .into_iter()
                    .chain((flag != "--plain").then_some(flag))
                    .collect::<Vec<_>>()
            )["sessions"],
            0
        );
    };
    let new = sandbox();
    says(&new, "--plain", "Run `timestamps install`");
    says(&new, "--transcripts", "have no transcripts here");
    new.settings("HISTORY=off\n");
    says(&new, "--plain", "timestamps configure --history=on");

    let used = with_plugin_history("history.tsv");
    says(&used, "--since=today", "There are some from 2026-08-20 to 2026-12-29");
    says(&used, "--project=orchad", "Did you mean orchard? Known projects: orchard, tide tables.");
    says(&used, "--client=pi", "Leave out --project or --client");
}

#[test]
fn a_wrong_call_names_its_flag_and_exits_2() {
    let sandbox = sandbox();
    for flags in [
        &["--since=last tuesday"][..],
        &["--until=2027-02-30"],
        &["--since=today", "--until=3d"],
        &["--idle-after=soon"],
        &["--project="],
        &["--client=vim"],
        &["--by=year"],
        &["--json", "--csv"],
        &["--demo", "--transcripts"],
    ] {
        let outcome = sandbox.run(&[&["stats"], flags].concat());
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{flags:?}");
        assert!(outcome.stderr.contains(flags[0].split('=').next().unwrap()), "{}", outcome.stderr);
    }
}

#[test]
fn colour_is_for_terminals_unless_it_is_forced() {
    let colored =
        |sandbox: Sandbox| sandbox.stdout(&["stats", "--demo", "--since=today"]).contains('\u{1b}');
    assert!(!colored(sandbox()));
    assert!(colored(sandbox().with_env("FORCE_COLOR", "1")));
    assert!(!colored(sandbox().with_env("FORCE_COLOR", "1").with_env("NO_COLOR", "1")));
}

#[test]
fn a_closed_pipe_is_no_error() {
    for format in ["--plain", "--json", "--csv"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let sandbox = with_plugin_history("history.tsv");
        sandbox.settings("PROJECTS=on\nTOOL_TIMING=on\n");
        let outcome = Outcome::of(sandbox.command(&["stats", format]).stdout(Stdio::from(writer)));
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""), "{format}");
    }
}
