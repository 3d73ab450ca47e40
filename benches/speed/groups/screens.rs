//! The dashboard and the wizard in a real terminal, from a start or a key to the changed screen.

use std::time::{Duration, Instant};

use crate::measure::Samples;
use crate::support::terminal::{ENTER, ESC, Terminal};
use crate::table::{self, time};
use crate::workbench::{CALLS_PER_SESSION, FULL_HISTORY, Home, NAMES_KEPT, Workbench};

/// A screen that stays the same this long, and says none of [`BUSY`], is complete.
const QUIET: Duration = Duration::from_millis(400);
const BUSY: [&str; 4] =
    ["updating…", "Looking…", "Adding up your time…", "Reading your transcripts"];

const DASHBOARD: &[(&str, &str)] = &[
    ("Open the periods", "p"),
    ("Go to a month", "G"),
    ("Choose the month", ENTER),
    ("Open the periods again", "p"),
    ("Go to all time", "g"),
    ("Choose all time", ENTER),
    ("Tools", "3"),
    ("Sessions", "4"),
    ("Next session", "j"),
    ("Sort the sessions", "s"),
    ("Last session", "G"),
    ("Open a session", ENTER),
    ("Open a turn", ENTER),
    ("Back to the session", ESC),
    ("Back to the sessions", ESC),
    ("Open the filter", "/"),
    ("Type a letter", "p"),
    ("Drop the filter", ESC),
    ("Commands", "5"),
    ("Now", "6"),
    ("Settings", "7"),
    ("Doctor", "8"),
    ("Overview", "1"),
    ("Projects", "2"),
    ("Open a project", ENTER),
    ("Help", "?"),
];

const WIZARD: &[(&str, &str)] = &[
    ("Clock step", "2"),
    ("Open the zone search", " "),
    ("Type a letter", "b"),
    ("Type another", "e"),
    ("Take the zone", ENTER),
];

pub fn run(bench: &Workbench) {
    let sessions = bench.scaled(FULL_HISTORY);
    let calls = sessions * CALLS_PER_SESSION;
    for (settings, remark) in [("", "default settings"), (NAMES_KEPT, "names kept")] {
        let home = bench.home_with_history(settings, sessions);
        let title = format!("The dashboard on {sessions} sessions and {calls} calls, {remark}");
        time_keys(bench, &title, &home, "stats", DASHBOARD);
    }
    time_keys(bench, "The wizard", &bench.home(""), "configure", WIZARD);
}

fn time_keys(bench: &Workbench, title: &str, home: &Home, command: &str, keys: &[(&str, &str)]) {
    let (mut first, mut complete) = (Samples::default(), Samples::default());
    for _ in 0..bench.rounds(7) {
        let mut watch = |name: &str, terminal: &Terminal, before: String, since: Instant| {
            let (changed, settled) = changes(name, terminal, before);
            first.add(name, changed - since);
            complete.add(name, settled - since);
        };
        let started = Instant::now();
        let terminal = Terminal::spawn(&home.timestamps(&[command]), 120, 40);
        watch("Start", &terminal, String::new(), started);
        for (name, key) in keys {
            let (before, pressed) = (terminal.text(), Instant::now());
            terminal.send(key);
            watch(name, &terminal, before, pressed);
        }
    }
    let row = |name: &str| {
        let times = [first.median(name), first.slowest(name), complete.median(name)];
        [name.into()].into_iter().chain(times.map(time)).collect()
    };
    let heads = ["Step", "First frame, median", "First frame, slowest", "Complete, median"];
    table::print(title, &heads, first.names().map(row));
}

/// When the screen first changed, and when it last did.
fn changes(name: &str, terminal: &Terminal, mut seen: String) -> (Instant, Instant) {
    let mut times = Vec::new();
    terminal.wait_until(&format!("a response to: {name}"), |screen| {
        if screen != seen {
            times.push(Instant::now());
            screen.clone_into(&mut seen);
        }
        let is_busy = BUSY.iter().any(|text| screen.contains(text));
        !is_busy && times.last().is_some_and(|last| last.elapsed() > QUIET)
    });
    (times[0], times[times.len() - 1])
}
