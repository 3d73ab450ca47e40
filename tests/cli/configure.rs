//! `configure` and `preview`, and the manual page that follows from the schema.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;
use timestamps::settings::{Group, Key, NAMED_MARKERS, PRESETS, Trust};

use crate::replay::capture::Capture;
use crate::support::terminal::{DOWN, ENTER, ESC, RIGHT, Terminal};
use crate::support::{Outcome, Sandbox, fixture, snapshot};

const USER: &str = ".claude/claude-timestamp.conf";
const PROJECT: &str = "shop/.claude/claude-timestamp.conf";

fn sandbox() -> Sandbox {
    Sandbox::new().with_env("TIMESTAMPS_NOW", "1799077320000")
}

/// `value (origin)`, as `--show --json` has it.
fn shown(sandbox: &Sandbox, key: &str) -> String {
    let all = sandbox.json(&["configure", "--show", "--json"]);
    let entry =
        all["settings"].as_array().unwrap().iter().find(|entry| entry["key"] == key).unwrap();
    let text = |field: &Value| field.as_str().unwrap().to_owned();
    format!("{} ({})", text(&entry["value"]), text(&entry["origin"]))
}

#[test]
fn a_write_changes_only_the_lines_asked_for() {
    let sandbox = sandbox();
    let before = fs::read_to_string(fixture("plugin/user-hand-edited.conf")).unwrap();
    sandbox.settings(&before);
    sandbox.write(PROJECT, "SLOW_AFTER=5\nLIVE=off\n");
    let said = sandbox.stdout(&[
        "configure",
        "--tz=tokyo",
        "--slow-after",
        "2m",
        "--reset=color",
        "--projects=yes",
    ]);
    let after = before
        .replace("\"America/Denver\"  ", "Asia/Tokyo")
        .replace("=30 #", "=120 #")
        .replace("COLOR=red\r\nCOLOR=off\r\n", "");
    assert_eq!(sandbox.read(USER), after + "\r\nPROJECTS=on\r\n");
    let listing = sandbox.stdout(&["configure", "--show"]);
    snapshot("configure", &format!("{said}\n{listing}").replace('\\', "/"));
}

#[test]
fn one_bad_value_saves_nothing_and_all_are_named() {
    let sandbox = sandbox();
    let refused = sandbox.run(&["configure", "--live=off", "--tz=Europe/Berln", "--marker=%tim"]);
    assert_eq!(refused.code, Some(2));
    assert!(refused.stderr.contains("did you mean Europe/Berlin?"), "{}", refused.stderr);
    assert!(refused.stderr.contains("did you mean %time?"));
    assert!(sandbox.files("").is_empty());
}

#[test]
fn flags_apply_on_top_of_a_preset() {
    let sandbox = sandbox();
    sandbox.stdout(&["configure", "--display=12h", "--preset=quieter"]);
    assert_eq!(sandbox.stdout(&["preview"]), "[3:42 PM]\n");
    sandbox.stdout(&["configure", "--reset=all"]);
    assert_eq!(shown(&sandbox, "ELAPSED"), "on (default)");
}

#[test]
fn a_project_is_refused_what_would_be_ignored() {
    let sandbox = sandbox();
    for flag in
        ["--history=on", "--history-limit=5", "--backfill=off", "--context=%H", "--preset=detailed"]
    {
        let refused = sandbox.run(&["configure", "--project", flag]);
        assert_eq!(refused.code, Some(2), "{flag}");
        assert!(refused.stderr.contains("would be ignored: "), "{}", refused.stderr);
    }
    sandbox.stdout(&["configure", "--project", "--reset=TZ"]);
    assert!(sandbox.files("").is_empty());

    sandbox.stdout(&["configure", "--project", "--preset=off"]);
    assert_eq!(shown(&sandbox, "ENABLED"), "off (project)");
    sandbox.stdout(&["configure", "--project", "--preset=quieter"]);
    assert_eq!(shown(&sandbox, "ENABLED"), "on (default)");
}

#[test]
fn a_project_write_never_hides_what_was_in_effect() {
    let mut sandbox = sandbox();
    sandbox.write("work/.claude/claude-timestamp.conf", "HISTORY=off\n");
    sandbox.write("work/app/.git/HEAD", "");
    sandbox.write("work/app/src/main.rs", "");
    for (directory, flag) in [("work/app", "--color=red"), ("work/app/src", "--live=off")] {
        sandbox.project = sandbox.path(directory);
        sandbox.stdout(&["configure", "--project", flag]);
    }
    assert_eq!(sandbox.read("work/.claude/claude-timestamp.conf"), "HISTORY=off\n");
    assert_eq!(
        sandbox.read("work/app/.claude/claude-timestamp.conf"),
        "HISTORY=off\nCOLOR=red\nLIVE=off\n"
    );
}

#[cfg(unix)]
#[test]
fn a_write_goes_through_a_symlink() {
    let sandbox = sandbox();
    let real = sandbox.write("dotfiles/timestamps.conf", "LIVE=off\n");
    fs::create_dir(sandbox.path(".claude")).unwrap();
    std::os::unix::fs::symlink(real, sandbox.path(USER)).unwrap();
    sandbox.stdout(&["configure", "--color=red"]);
    assert_eq!(sandbox.read("dotfiles/timestamps.conf"), "LIVE=off\nCOLOR=red\n");
}

#[test]
fn a_file_that_cannot_be_read_is_not_replaced() {
    let (sandbox, huge) = (sandbox(), "# a long story\n".repeat(5000));
    sandbox.settings(&huge);
    let refused = sandbox.run(&["configure", "--color=red"]);
    assert!(refused.stderr.contains("limit of 64 KiB"), "{}", refused.stderr);
    assert_eq!((refused.code, sandbox.read(USER)), (Some(1), huge));
}

#[cfg(unix)]
#[test]
fn racing_writes_all_land() {
    let sandbox = sandbox();
    let keys = [
        "live",
        "summary",
        "elapsed",
        "subagents",
        "history",
        "backfill",
        "check-note",
        "resume-note",
    ];
    let start = |key| {
        sandbox.command(&["configure", &format!("--{key}=off")]).stdout(Stdio::null()).spawn()
    };
    for writer in keys.map(start) {
        assert!(writer.unwrap().wait().unwrap().success());
    }
    assert_eq!(sandbox.read(USER).matches("=off\n").count(), keys.len());
}

#[test]
fn a_killed_write_leaves_the_old_file_or_the_new() {
    let sandbox = sandbox();
    let file = |value| format!("{}LIVE={value}\nSUMMARY={value}\n", "# mine\n".repeat(2000));
    let mut write = sandbox.command(&["configure", "--live=off", "--summary=off"]);
    sandbox.settings(&file("on"));
    let began = Instant::now();
    assert!(write.stdout(Stdio::null()).status().unwrap().success());
    let step = (began.elapsed() / 30).min(Duration::from_millis(5));
    for moment in 0..40 {
        sandbox.settings(&file("on"));
        let mut writer = write.spawn().unwrap();
        std::thread::sleep(step * moment);
        writer.kill().unwrap();
        let acknowledged = writer.wait().unwrap().success();
        let found = sandbox.read(USER);
        assert!(found == file("off") || (found == file("on") && !acknowledged));
    }
    assert!(write.status().unwrap().success());
}

#[test]
fn preview_takes_samples_and_saves_nothing() {
    let sandbox = sandbox();
    let preview = |flags: &[&str]| sandbox.stdout(&[&["preview"], flags].concat());
    assert_eq!(preview(&["--tz=tokyo", "--preset=detailed"]), "[00:42:00 +2m14s · Bash 1m58s]\n");
    let samples =
        ["--sample-time=T", "--sample-date=D", "--sample-elapsed=", "--sample-tool=%time"];
    assert_eq!(preview(&samples), "[D T · %time]\n");
    assert_eq!(sandbox.run(&["preview", "--marker={"]).code, Some(2));
    assert!(sandbox.files("").is_empty());
}

#[test]
fn preview_obeys_the_colour_variables() {
    let forced = sandbox().with_env("FORCE_COLOR", "1");
    let elapsed =
        |sandbox: &Sandbox, sample| sandbox.stdout(&["preview", "--marker=%elapsed", sample]);
    assert_eq!(elapsed(&forced, "--sample-elapsed=+59s"), "\x1b[2m+59s\x1b[0m\n");
    assert_eq!(elapsed(&forced, "--sample-elapsed=+1m00s"), "\x1b[33m+1m00s\x1b[0m\n");
    assert_eq!(elapsed(&forced.with_env("NO_COLOR", "1"), "--sample-elapsed=+1s"), "+1s\n");
    assert_eq!(elapsed(&sandbox().with_env("FORCE_COLOR", "0"), "--sample-elapsed=+1s"), "+1s\n");
}

#[test]
fn the_wizard_needs_a_terminal() {
    let refused = sandbox().run(&["configure"]);
    assert_eq!(refused.code, Some(2));
    assert!(refused.stderr.contains("needs a terminal"));
}

#[test]
fn the_wizard_saves_from_a_real_terminal_and_esc_does_not() {
    let sandbox = sandbox();
    let mut terminal = Terminal::spawn(&sandbox.command(&["configure"]), 80, 24);
    terminal.wait_for("A slow one.");
    terminal.send(&format!("{ENTER}/tokyo"));
    terminal.wait_for("Tue 00:42");
    terminal.send(&format!("{ENTER}{DOWN}{RIGHT}8"));
    terminal.wait_for("Save 2 changes?");
    terminal.send(ENTER);
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(!terminal.screen().alternate_screen());
    assert!(terminal.text().contains("Preview: [00:42 +2m14s]"), "{}", terminal.text());
    let saved = sandbox.read(USER);
    assert!(saved.ends_with("\nTZ=Asia/Tokyo\nDISPLAY_FORMAT=short\n"));

    let mut terminal = Terminal::spawn(&sandbox.command(&["configure"]), 80, 24);
    terminal.wait_for("A slow one.");
    terminal.send(&format!("{DOWN}8"));
    terminal.wait_for("Save 1 change?");
    terminal.send(ESC);
    assert_eq!((terminal.wait_for_exit(), sandbox.read(USER)), (0, saved));
}

#[test]
fn the_manual_follows_the_schema() {
    let manual = include_str!("../../docs/settings.md");
    let row = |key: Key| {
        let setting = key.setting();
        let project = match setting.project {
            Trust::Any => "yes",
            Trust::OffOnly => "off only",
            Trust::NamedOnly => "named only",
            Trust::Never => "no",
        };
        let (flag, default) = (setting.flag, setting.describe(setting.default));
        format!("| `{key}` | `--{flag}` | `{default}` | {project} | {} |\n", setting.description)
    };
    let table = |group: Group| {
        let head = "| Key | Flag | Default | In a project | Meaning |\n|---|---|---|---|---|";
        format!("### {}\n\n{head}\n{}\n", group.title(), group.keys().map(row).collect::<String>())
    };
    let presets = PRESETS.iter().map(|preset| {
        let sets: Vec<_> =
            preset.sets.iter().map(|(key, value)| format!("`{key}={value}`")).collect();
        format!("| `{}` | {} |\n", preset.name, sets.join(" "))
    });
    let markers = NAMED_MARKERS
        .iter()
        .map(|marker| format!("| `{}` | `{}` |\n", marker.name, marker.template));
    for part in [Group::ALL.map(table).concat(), presets.collect(), markers.collect()] {
        assert!(manual.contains(&part), "docs/settings.md should hold:\n{part}");
    }
}

#[test]
fn an_empty_value_is_stored_where_the_key_allows_it() {
    let sandbox = sandbox();
    sandbox.settings("TZ=UTC\nTIME_COLOR=red\n");
    sandbox.stdout(&["--tz="]);
    assert_eq!(shown(&sandbox, "TZ"), "UTC (user)");
    sandbox.stdout(&["configure", "--tz=", "--time-color=", "--color=red"]);
    for (flag, fix) in
        [("--color=", "use none"), ("--live=", "use on"), ("--marker=quite", "did you mean quiet?")]
    {
        let refused = sandbox.run(&["configure", flag]);
        assert!(refused.code == Some(2) && refused.stderr.contains(fix), "{refused:?}");
    }
    assert_eq!(sandbox.read(USER), "TZ=\nTIME_COLOR=\nCOLOR=red\n");
}

#[test]
fn a_line_that_misses_its_aim_is_named() {
    let sandbox = sandbox();
    for (line, said) in [
        ("MARKER=quite", "did you mean quiet?"),
        ("MARKER=\"[%time]", "never closed"),
        ("CLAUDE_TIMESTAMP_ENABLED=off", "did you mean ENABLED?"),
        ("MY_TIME_COLOR=red", "did you mean TIME_COLOR?"),
    ] {
        sandbox.settings(line);
        let doctor = sandbox.run(&["doctor"]);
        assert!(doctor.code == Some(1) && doctor.stdout.contains(said), "{doctor:?}");
    }
    sandbox.settings("set HISTORY=off\n");
    assert_eq!(shown(&sandbox, "HISTORY"), "off (user)");
    sandbox.stdout(&["configure", "--marker=\"%time"]);
    assert_eq!(shown(&sandbox, "MARKER"), "\"%time (user)");
}

#[test]
fn every_command_takes_another_file() {
    let sandbox = sandbox();
    sandbox.stdout(&["configure", "--config=x", "--marker=x%time", "--history=off"]);
    for line in
        [&["preview", "--config=x"][..], &["--config=x", "preview"], &["--config", "x", "preview"]]
    {
        assert_eq!(sandbox.stdout(line), "x15:42:00\n");
    }
    assert!(sandbox.stdout(&["stats", "--config=x"]).contains("HISTORY is off"));
    assert!(sandbox.run(&["doctor", "--config=x"]).stdout.contains("HISTORY=off"));
    assert_eq!(sandbox.run(&["stats", "--config=typo"]).code, Some(2));
}

#[test]
fn a_file_that_cannot_be_read_is_named_by_reports_and_at_session_start() {
    let sandbox = sandbox();
    fs::create_dir_all(sandbox.path(USER)).unwrap();
    let start = serde_json::json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": sandbox.project});
    let hook =
        Outcome::fed(&mut sandbox.command(&["hook", "--client", "claude"]), start.to_string());
    for said in [hook.success(), sandbox.stdout(&["stats"]), sandbox.stdout(&["commands"])] {
        assert!(said.contains("claude-timestamp.conf: cannot read it"), "{said}");
    }
}

#[test]
fn nothing_is_recorded_while_a_file_cannot_be_read_and_nothing_is_lost() {
    for file in [USER, PROJECT] {
        let mut capture = Capture::new("claude", "basic");
        fs::create_dir_all(capture.sandbox.path(file)).unwrap();
        capture.play();
        capture.finish_transcripts();
        let sandbox = capture.sandbox;
        assert_eq!(sandbox.json(&["stats", "--json"])["turns"], 0, "{file}");
        assert_eq!(sandbox.json(&["commands", "--json"])["commands"], serde_json::json!([]));
        let doctor = sandbox.run(&["doctor"]).stdout;
        assert!(!doctor.contains("--reset=HISTORY") && !doctor.contains("✓ from"), "{doctor}");

        fs::remove_dir(sandbox.path(file)).unwrap();
        assert_eq!(sandbox.json(&["stats", "--json"])["turns"], 2, "{file}");
    }
}

#[test]
fn a_history_limit_says_what_it_will_remove() {
    let said = sandbox().stdout(&["configure", "--history-limit=3"]);
    assert!(said.contains("removes all but the newest 3 sessions for good"), "{said}");
}
