//! The dashboard on the demo's data, driven without a terminal.

use std::sync::mpsc::channel;

use crossterm::event::{Event, MouseEventKind};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use ratatui::style::Color;
use tempfile::TempDir;

use super::Source;
use super::app::Dashboard;
use super::context::Context;
use crate::library::Library;
use crate::report::{Filter, Period, Report, demo};
use crate::session::{Activity, Running};
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::timeline::{Interval, Session, Span, SpanKind};
use crate::tui::testing::{self, click, key, mouse};
use crate::tui::{Inbox, Screen};
use crate::{HOUR, MINUTE, Ms, format};

/// Monday 4 January 2027, 15:42 UTC.
const NOW: Ms = 1_799_077_320_000;

struct Driver {
    dashboard: Dashboard,
    home: TempDir,
}

impl Driver {
    fn demo() -> Self {
        Self::of(demo::sessions(NOW, &TimeZone::UTC))
    }

    fn of(sessions: Vec<Session>) -> Self {
        let mut driver = Self::unsettled();
        driver.dashboard.cx.worker.tell(|store| store.hold(Library::of_sessions(sessions)));
        while driver.dashboard.cx.running.is_empty() {
            std::thread::yield_now();
            driver.settle();
        }
        driver
    }

    fn unsettled() -> Self {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path(), home.path(), &[("TIMESTAMPS_NOW", &NOW.to_string())]);
        let (settings, waker) = (Settings::default(), Inbox::default().waker());
        let filter = Filter {
            period: Period::last_days(7, NOW, settings.zone()),
            idle_after: settings.threshold(Key::IdleAfter),
            ..Filter::default()
        };
        let context = Context::new(&env, settings, Source::Demo, filter, &waker);
        Self { dashboard: Dashboard::new(context, waker), home }
    }

    /// Lets the workers finish, and takes in what they found.
    fn settle(&mut self) {
        self.dashboard.sync();
        for worker in [&self.dashboard.cx.worker, &self.dashboard.cx.side_worker] {
            let (done, wait) = channel();
            worker.tell(move |_| done.send(()).unwrap());
            wait.recv().unwrap();
        }
        self.dashboard.sync();
    }

    fn send(&mut self, event: &Event) -> String {
        self.screen();
        self.dashboard.handle(event);
        self.screen()
    }

    fn press(&mut self, keys: &str) -> String {
        keys.split_whitespace().for_each(|name| _ = self.send(&key(name)));
        self.screen()
    }

    fn click_on(&mut self, words: &str) -> String {
        let screen = self.screen();
        let place = |(y, line): (usize, &str)| Some((line[..line.find(words)?].chars().count(), y));
        let (x, y) = screen.lines().enumerate().find_map(place).expect(words);
        self.send(&click(x as u16, y as u16))
    }

    fn screen(&mut self) -> String {
        self.settle();
        testing::render(&mut self.dashboard, 100, 30)
    }
}

/// The row under the cursor.
fn selected(screen: &str) -> &str {
    screen
        .lines()
        .find(|line| line.contains("│› "))
        .unwrap_or_else(|| panic!("no cursor:\n{screen}"))
}

fn renamed(names: &[&str]) -> Vec<Session> {
    let mut sessions = demo::sessions(NOW, &TimeZone::UTC);
    let mut sessions = sessions.split_off(sessions.len() - 12);
    for (session, name) in sessions.iter_mut().zip(names.iter().cycle()) {
        let project = session.header.project.as_mut().unwrap();
        (project.id, project.name) = (crate::id::Id::of(name), Some(name.to_string()));
        let calls = session.turns.iter_mut().flat_map(|turn| &mut turn.calls);
        calls.step_by(3).for_each(|call| call.tool.name = Some((*name).into()));
    }
    sessions
}

const AWKWARD_NAMES: [&str; 3] = [
    "日本語のプロジェクトの名前はとても長いことがありますよね",
    "esc\x1b[2Jape\n",
    "a-name-that-goes-on-and-on-and-on-and-on-and-on-and-on-and-on",
];

#[test]
fn every_page_looks_as_it_should() {
    let pages = [
        ("overview", ""),
        ("weeks", "p home enter b"),
        ("approvals", "l / A p p r enter enter"),
        ("sink", "l / c a r g o space t enter enter"),
        ("retries", "l / r e t r enter enter"),
        ("projects", "2"),
        ("tools", "3"),
        ("tool", "3 enter"),
        ("sessions", "4"),
        ("turns", "4 j j j j enter"),
        ("waterfall", "4 j j j j enter enter end"),
        ("commands", "5"),
        ("now", "6"),
        ("settings", "7"),
        ("doctor", "8"),
        ("period", "p"),
        ("help", "4 ?"),
    ];
    for (name, keys) in pages {
        let mut driver = Driver::demo();
        driver.press(keys);
        testing::snapshot(&format!("dashboard-{name}"), &mut driver.dashboard);
        assert_eq!(driver.home.path().read_dir().unwrap().count(), 0, "the demo wrote a file");
    }
}

#[test]
fn the_smallest_window_is_usable_and_a_smaller_one_says_so() {
    let mut driver = Driver::demo();
    let mut smallest = |keys| {
        driver.press(keys);
        testing::render(&mut driver.dashboard, 60, 16)
    };
    let screens = ["", "l", "2", "3", "4", "enter", "enter", "5", "6", "8", "?"].map(&mut smallest);
    testing::snapshot_text("dashboard-smallest", &screens.join("\n\n"));
    assert!(testing::render(&mut driver.dashboard, 59, 16).contains("at least 60×16"));
}

#[test]
fn wide_long_and_hostile_names_keep_to_their_columns() {
    let mut driver = Driver::of(renamed(&AWKWARD_NAMES));
    for keys in ["1", "2", "3", "4", "enter", "enter", "5", "2 enter", "P"] {
        let screen = driver.press(keys);
        assert!(!screen.contains('\x1b'), "{screen}");
        for line in screen.lines().filter(|line| line.starts_with('│')) {
            assert!(
                line.ends_with(['│', '┃', '╯', '╮']) && crate::tui::text::width(line) == 100,
                "{screen}"
            );
        }
    }
}

#[test]
fn a_project_and_a_day_narrow_every_tab_and_esc_undoes_each() {
    let mut driver = Driver::demo();
    let before = driver.press("2 / k i t e enter");
    driver.press("enter");
    let one_day = driver.press("j j j enter");
    assert!(one_day.contains("p Fri 1 Jan 2027  P kite"), "{one_day}");

    let library = Library::of_sessions(demo::sessions(NOW, &TimeZone::UTC));
    let report = Report::compute(&library, &driver.dashboard.cx.filter, &TimeZone::UTC).unwrap();
    assert!(one_day.contains(&format!("│ {}", format::duration(report.total.time.active()))));
    for tab in ["4", "5", "6"] {
        let screen = driver.press(tab);
        assert!(selected(&screen).contains("kite") && !screen.contains("shop"), "{screen}");
    }
    assert!(selected(&driver.press("esc")).contains("Fri  1 Jan"));
    assert_eq!(driver.press("esc"), before);
}

#[test]
fn the_client_filter_reaches_commands_and_running_sessions() {
    let mut driver = Driver::demo();
    let everyone = driver.press("5");
    assert_ne!(selected(&driver.press("c / p i enter")), selected(&everyone));
    let now = driver.press("6");
    assert!(
        now.contains("1 running session ") && selected(&now).contains("done, your move"),
        "{now}"
    );
}

#[test]
fn brackets_step_through_periods_and_stop_at_today() {
    let mut driver = Driver::demo();
    assert!(driver.press("[").contains("Tue 22 Dec 2026 to Mon 28 Dec 2026"));
    assert!(driver.press("] ]").contains("Last 7 days"));
    assert!(driver.press("p home enter [").contains("Choose a period with p first."));
}

#[test]
fn a_sink_leads_to_its_longest_run_within_its_turn() {
    let mut driver = Driver::demo();
    let runs = driver.press("l / p y t e s t enter enter");
    let took = selected(&runs)
        .split_whitespace()
        .find(|word| word.ends_with('s') && word.starts_with(char::is_numeric));
    let turn = driver.press("enter");
    assert!(
        selected(&turn).contains("pytest") && selected(&turn).contains(took.unwrap()),
        "{runs}\n{turn}"
    );
}

#[test]
fn a_night_at_a_dialog_takes_no_room_in_the_waterfall() {
    let mut session = renamed(&["shop"]).swap_remove(0);
    session.turns.truncate(1);
    session.spans.clear();
    let (turn, start) = (&mut session.turns[0], NOW - 20 * HOUR);
    turn.calls.clear();
    turn.span = Interval::new(start, start + 9 * HOUR + 2 * MINUTE);
    session.span = turn.span;
    let night = Interval::new(start + MINUTE, start + MINUTE + 9 * HOUR);
    session.spans.push(Span { kind: SpanKind::Dialog, interval: night });
    let screen = Driver::of(vec![session]).press("4 enter enter");
    assert!(screen.contains("2m00s · 0 calls") && screen.contains("9h away"), "{screen}");
    assert!(selected(&screen).contains(&"█".repeat(70)) && screen.contains("╷1m"), "{screen}");
}

#[test]
fn every_dialog_that_is_counted_is_listed() {
    let mut session = renamed(&["shop"]).swap_remove(0);
    session.turns.truncate(1);
    let (turn, start) = (&mut session.turns[0], NOW - 20 * HOUR);
    turn.calls.clear();
    turn.span = Interval::new(start, start + 10 * HOUR);
    session.span = turn.span;
    let dialog = |from, to| Span {
        kind: SpanKind::Dialog,
        interval: Interval::new(start + from, start + to),
    };
    session.spans = vec![dialog(MINUTE, 3 * MINUTE), dialog(5 * MINUTE, 9 * HOUR)];
    let screen = Driver::of(vec![session]).press("l / A p p r enter enter");
    assert!(screen.contains("2 dialogs") && screen.matches("shop").count() == 2, "{screen}");
}

#[test]
fn the_last_seven_days_move_on_at_midnight() {
    let mut driver = Driver::demo();
    assert!(driver.screen().contains("Tue 29 Dec"));
    let (home, later) = (driver.home.path(), (NOW + 9 * HOUR).to_string());
    driver.dashboard.cx.env = Env::isolated(home, home, &[("TIMESTAMPS_NOW", &later)]);
    let screen = driver.screen();
    assert!(selected(&screen).contains("Tue  5 Jan") && !screen.contains("Tue 29 Dec"), "{screen}");
}

#[test]
fn a_walk_along_the_tabs_changes_no_setting() {
    let mut driver = Driver::demo();
    let before = driver.press("7 j");
    assert!(driver.press("6 → →").contains("1 problem"));
    assert_eq!(driver.press("7"), before);
    assert_ne!(driver.press("8 ← j k →"), before);
}

#[test]
fn sorting_cycles_through_the_columns_and_reverses() {
    let mut driver = Driver::demo();
    let by_name = driver.press("2 s s s s s s s");
    assert!(by_name.contains("Project▴") && selected(&by_name).contains("handbook"), "{by_name}");
    assert!(selected(&driver.press("S")).contains("shop"));
}

#[test]
fn a_query_takes_every_key_as_text_until_it_ends() {
    let mut driver = Driver::demo();
    assert!(driver.press("4 / q 1 ?").contains("Nothing matches"));
    assert!(selected(&driver.press("esc / H A N D enter")).contains("handbook"));
    assert!(driver.press("esc").contains("ledger"));
}

#[test]
fn the_mouse_picks_tabs_columns_and_rows_and_scrolls() {
    let mut driver = Driver::demo();
    driver.click_on("Projects");
    driver.click_on("Project  ");
    assert!(selected(&driver.click_on("kite")).contains("kite"));
    assert!(selected(&driver.send(&mouse(MouseEventKind::ScrollDown, 10, 10))).contains("ledger"));
    assert!(driver.click_on("ledger").contains("P ledger"));
    driver.click_on("All clients");
    assert!(driver.click_on("codex").contains("c codex"));
}

#[test]
fn sessions_that_need_the_user_come_first() {
    let mut driver = Driver::demo();
    let activities = [
        Activity::Thinking,
        Activity::Done,
        Activity::Approval { confirmed: false },
        Activity::Approval { confirmed: true },
    ];
    let running = |(activity, key)| Running {
        key: crate::id::Id(key),
        client: "codex".into(),
        project: None,
        activity,
        since: NOW,
    };
    driver.dashboard.cx.running = activities.into_iter().zip(0..).map(running).collect();
    let screen = driver.press("6");
    let order = [
        "waiting for your approval",
        "approval asked, may be running",
        "done, your move",
        "thinking",
    ];
    assert!(order.map(|words| screen.find(words).unwrap()).is_sorted(), "{screen}");
}

#[test]
fn keys_work_while_the_transcripts_are_read() {
    let mut driver = Driver::unsettled();
    let (release, held) = channel::<()>();
    driver.dashboard.cx.worker.tell(move |_| _ = held.recv());
    driver.dashboard.cx.progress.set_length(350_000_000);
    driver.dashboard.cx.progress.set_position(140_000_000);
    assert!(testing::render(&mut driver.dashboard, 80, 24).contains("140 of 350 MB"));
    testing::press(&mut driver.dashboard, "p j enter 7");
    assert!(testing::render(&mut driver.dashboard, 80, 24).contains("Time zone"));
    drop(release);
    assert!(driver.press("1").contains("in the 14 days before"));
}

#[test]
fn an_idle_dashboard_asks_for_no_frames() {
    let mut driver = Driver::demo();
    for tab in ["1", "2", "3", "4", "5", "7", "8"] {
        driver.press(tab);
        assert_eq!(driver.dashboard.next_frame(), None);
    }
    driver.press("6");
    assert_eq!(driver.dashboard.next_frame(), Some(std::time::Duration::from_secs(1)));
}

#[test]
fn without_colour_nothing_is_coloured() {
    let buffer = testing::buffer(&mut Driver::demo().dashboard, 80, 24, false);
    assert!(buffer.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
}

fn any_event() -> impl Strategy<Value = Event> {
    let names = "↑ ↓ ← → h j k l enter enter enter enter esc tab shift-tab pgup pgdn home end space backspace \
        1 2 3 4 5 6 7 8 / s S b p P c [ ] ? r K d e é 語";
    let kinds = [MouseEventKind::ScrollUp, MouseEventKind::ScrollDown];
    prop_oneof![
        8 => prop::sample::select(names.split(' ').collect::<Vec<_>>()).prop_map(key),
        2 => (0..150u16, 0..45u16).prop_map(|(x, y)| click(x, y)),
        1 => (prop::sample::select(kinds.to_vec()), 0..150u16, 0..45u16).prop_map(|(kind, x, y)| mouse(kind, x, y)),
    ]
}

fn any_size() -> impl Strategy<Value = (u16, u16)> {
    prop_oneof![4 => (60..82u16, 16..26u16), 2 => (60..220u16, 16..60u16), 1 => (0..62u16, 0..18u16)]
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_keys_at_any_size_never_panic(
        kept in 0..=12usize,
        steps in prop::collection::vec((any_event(), any_size(), prop::bool::weighted(0.8)), 40..80),
    ) {
        let mut driver = Driver::of(renamed(&AWKWARD_NAMES).split_off(12 - kept));
        for (event, (width, height), waits) in steps {
            driver.dashboard.handle(&event);
            if waits {
                driver.settle();
            }
            testing::buffer(&mut driver.dashboard, width, height, true);
        }
    }
}
