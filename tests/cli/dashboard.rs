//! The dashboard in a real terminal.

use serde_json::json;
use timestamps::system::Env;
use timestamps::tui;

use crate::support::terminal::{CTRL_C, DOWN, ENTER, ESC, Terminal};
use crate::support::{Outcome, Sandbox, fixture};

const PERMISSION: &str =
    "claude/permission/projects/-home-dev-shop/f166e5d7-529d-45db-bda8-0440e138463b.jsonl";

fn sandbox() -> Sandbox {
    Sandbox::new().with_env("TIMESTAMPS_NOW", "1799100000000")
}

fn open(sandbox: &Sandbox, args: &[&str]) -> Terminal {
    Terminal::spawn(&sandbox.command(args), 100, 30)
}

/// Presses a key, and waits for what it should bring.
#[track_caller]
fn step(terminal: &Terminal, keys: &str, expected: &str) -> String {
    terminal.send(keys);
    terminal.wait_for(expected)
}

#[track_caller]
fn assert_restored(terminal: &Terminal) {
    let screen = terminal.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn the_demo_fills_every_tab_and_touches_no_file() {
    let sandbox = sandbox();
    let mut terminal = open(&sandbox, &["stats", "--demo"]);
    assert!(terminal.wait_for("Biggest time sinks").contains(" demo"));
    let tabs = [
        "Top tools",
        "calls by duration",
        "Started▾",
        "recent runs",
        "waiting for your approval",
        "Time zone",
    ];
    for (number, expected) in (2..).zip(tabs) {
        step(&terminal, &number.to_string(), expected);
    }
    step(&terminal, &format!("{DOWN}{DOWN}{DOWN} 8"), "--color=cyan");
    terminal.send("q");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_restored(&terminal);
    assert_eq!(sandbox.files(""), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_transcript_opens_down_to_the_dialog_in_its_turn() {
    let (sandbox, transcript) = (sandbox(), fixture(PERMISSION));
    let mut terminal = open(&sandbox, &["stats", "--transcripts", transcript.to_str().unwrap()]);
    terminal.wait_for("Biggest time sinks");
    step(&terminal, "4", "Started▾");
    step(&terminal, ENTER, "Sessions › shop");
    terminal.wait_for("Turn▴");
    step(&terminal, ENTER, "Turn 1 of");
    terminal.wait_for("The model was thinking");
    step(&terminal, ESC, "Turn▴");
    terminal.send(CTRL_C);
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_restored(&terminal);
    assert_eq!(sandbox.files(""), [] as [std::path::PathBuf; 0]);
}

#[test]
fn the_filters_start_from_the_command_line_and_follow_the_mouse() {
    let sandbox = sandbox();
    let terminal =
        open(&sandbox, &["stats", "--demo", "--since=today", "--project=shop", "--client=claude"]);
    terminal.wait_for("p Today  P shop  c claude");
    step(&terminal, "\x1b[<0;5;2M", "Last 30 days");
    step(&terminal, "\x1b[<0;5;7M", "p Last 7 days  P shop");
}

#[test]
fn a_new_user_is_told_what_fills_each_tab_and_sees_it_arrive() {
    let sandbox = sandbox();
    let terminal = open(&sandbox, &[]);
    terminal.wait_for("No sessions yet");
    for (key, expected) in [
        ("2", "No projects yet"),
        ("3", "No tool calls yet"),
        ("5", "No commands yet"),
        ("6", "No session is running"),
    ] {
        step(&terminal, key, expected);
    }
    sandbox.write(
        ".claude/projects/-home-dev-shop/f166e5d7-529d-45db-bda8-0440e138463b.jsonl",
        std::fs::read(fixture(PERMISSION)).unwrap(),
    );
    assert!(step(&terminal, "2r", "names are not being kept").contains("K keeps them"));
    terminal.wait_for("› shop");

    step(&terminal, "K", "names are kept from now on");
    terminal.wait_until("no offer", |screen| !screen.contains("K keeps them"));
    let saved = sandbox.read(".claude/claude-timestamp.conf");
    assert!(saved.contains("PROJECTS=on") && saved.contains("TOOL_TIMING=on"), "{saved}");
}

#[test]
fn a_setting_reaches_the_history_only_once_its_tab_is_left() {
    let sandbox = sandbox();
    sandbox.write(
        ".claude/claude-timestamp-history.tsv",
        std::fs::read(fixture("plugin/history.tsv")).unwrap(),
    );
    let all = sandbox.json(&["stats", "--json"])["sessions"].clone();
    let terminal = open(&sandbox, &[]);
    terminal.wait_for(&format!("{all} sessions"));
    step(&terminal, &format!("7{}", "j".repeat(40)), "HISTORY_LIMIT");
    step(&terminal, "e\x151\r", "Saved to");
    assert!(sandbox.read(".claude/claude-timestamp.conf").contains("HISTORY_LIMIT=1"));
    step(&terminal, "d8", "All is well");
    assert!(step(&terminal, "4", "Started▾").contains(&format!("╭ {all} sessions")));
    assert_eq!(sandbox.json(&["stats", "--json"])["sessions"], all);
}

#[test]
fn now_follows_a_session_from_its_prompt_to_its_end() {
    let sandbox = Sandbox::new();
    let hook = |event: &str| {
        let payload = json!({
            "hook_event_name": event, "session_id": "live", "turn_id": "first", "cwd": sandbox.project,
            "tool_name": "Bash", "tool_input": {"command": "cargo test"}, "tool_use_id": "call",
        });
        Outcome::fed(&mut sandbox.command(&["hook", "--client", "codex"]), payload.to_string())
            .success();
    };
    sandbox.settings("PROJECTS=on\n");
    let terminal = open(&sandbox, &[]);
    terminal.wait_for("No sessions yet");
    step(&terminal, "6", "No session is running");
    let course = [
        ("UserPromptSubmit", "thinking"),
        ("PreToolUse", "▓ cargo test"),
        ("PermissionRequest", "approval asked, may be running"),
        ("PostToolUse", "thinking"),
        ("Stop", "done, your move"),
    ];
    for (event, expected) in course {
        hook(event);
        assert!(terminal.wait_for(expected).contains("› shop"));
    }
    step(&terminal, ENTER, "╭ 1 turn ");
    hook("SessionEnd");
    step(&terminal, ESC, "No session is running");
}

#[cfg(unix)]
#[test]
fn sigterm_gives_the_terminal_back() {
    let sandbox = sandbox();
    let mut terminal = open(&sandbox, &["stats", "--demo"]);
    terminal.wait_for("Biggest time sinks");
    let process = rustix::process::Pid::from_raw(terminal.process_id() as i32).unwrap();
    rustix::process::kill_process(process, rustix::process::Signal::TERM).unwrap();
    assert_ne!(terminal.wait_for_exit(), 0);
    assert_restored(&terminal);
}

#[cfg(unix)]
#[test]
fn ctrl_z_returns_to_the_shell_and_fg_comes_back() {
    let sandbox = sandbox().with_env("PS1", "ready> ").with_env("T", crate::support::BINARY);
    let terminal = Terminal::spawn(sandbox.program("bash").args(["--norc", "-i"]), 100, 30);
    terminal.wait_for("ready>");
    step(&terminal, "\"$T\" stats --demo\r", "Biggest time sinks");
    step(&terminal, "\x1a", "Stopped");
    assert_restored(&terminal);
    step(&terminal, "fg\r", "Biggest time sinks");
    step(&terminal, "3", "calls by duration");
}

/// The binary has no way to panic on demand, so this test runs itself in a terminal.
#[test]
fn a_panic_gives_the_terminal_back_before_it_is_reported() {
    struct Faulty;
    impl tui::Screen for Faulty {
        fn draw(&mut self, frame: &mut ratatui::Frame) {
            frame.render_widget("press a key", frame.area());
        }

        fn handle(&mut self, _: &crossterm::event::Event) -> tui::Flow {
            panic!("on purpose");
        }
    }
    if std::env::var_os("BE_FAULTY").is_some() {
        return tui::run(&mut Faulty, &Env::of_process(), tui::Inbox::default()).unwrap();
    }
    let sandbox = Sandbox::new().with_env("BE_FAULTY", "1");
    let mut itself = sandbox.program(std::env::current_exe().unwrap());
    let mut terminal = Terminal::spawn(itself.args(["dashboard::a_panic", "--nocapture"]), 80, 24);
    terminal.wait_for("press a key");
    step(&terminal, "x", "on purpose");
    assert_eq!(terminal.wait_for_exit(), 101);
    assert_restored(&terminal);
}
