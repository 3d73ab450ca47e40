use std::fs;

use crossterm::event::{Event, MouseEventKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::Frame;
use tempfile::TempDir;

use super::SettingsTab;
use super::steps::Wizard;
use crate::settings::{Settings, Target};
use crate::system::Env;
use crate::tui::testing::{click, key, mouse, press, render, snapshot};
use crate::tui::{Flow, Screen};

const USER: &str = ".claude/claude-timestamp.conf";
const PROJECT: &str = "shop/.claude/claude-timestamp.conf";

struct Home {
    env: Env,
    _directory: TempDir,
}

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let home = directory.path().canonicalize().unwrap();
        for folder in [".claude", "shop/.claude"] {
            fs::create_dir_all(home.join(folder)).unwrap();
        }
        for (path, content) in files {
            fs::write(home.join(path), content).unwrap();
        }
        let variables = [("TZ", "UTC"), ("TIMESTAMPS_NOW", "1799077320000")];
        Self { env: Env::isolated(&home, &home.join("shop"), &variables), _directory: directory }
    }

    fn wizard(&self) -> Wizard {
        Wizard::new(&self.env, Target::User)
    }

    /// A file's settings, without its comments.
    fn read(&self, path: &str) -> Option<String> {
        let text = fs::read_to_string(self.env.home().unwrap().join(path)).ok()?;
        Some(text.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" "))
    }
}

struct Tab(SettingsTab);

impl Screen for Tab {
    fn draw(&mut self, frame: &mut Frame) {
        let area = frame.area().inner(ratatui::layout::Margin::new(1, 2));
        self.0.draw(frame, area);
    }

    fn handle(&mut self, event: &Event) -> Flow {
        if self.0.handle(event) { Flow::Continue } else { Flow::Quit }
    }
}

#[test]
#[cfg_attr(windows, ignore = "the snapshots show Unix paths")]
fn every_step() {
    let home =
        Home::with(&[(USER, "COLOR=cyan\nHISTORY_LIMIT=200\n"), (PROJECT, "SLOW_AFTER=120\n")]);
    let mut wizard = home.wizard();
    for (name, keys) in [
        ("preset", "↓ ↓ ↓"),
        ("zone", "enter e t o k y"),
        ("clock", "enter ↓ →"),
        ("template", "enter e ctrl-u % t i m e { space > space % e l a p s d }"),
        ("marker", "← ← e enter"),
        ("colours", "enter"),
        ("session", "enter ↓"),
        ("notes", "enter ↓ → →"),
        ("history", "enter pgdn"),
        ("review", "enter"),
        ("help", "3 ?"),
    ] {
        press(&mut wizard, keys);
        snapshot(&format!("wizard-{name}"), &mut wizard);
    }
    snapshot("wizard-tab", &mut Tab(SettingsTab::new(&home.env)));
}

#[test]
fn enter_walks_through_and_keeps_every_value() {
    let home = Home::with(&[(USER, "color = Grey\nHISTORY_LIMIT=200"), (PROJECT, "TZ=Asia/Tokyo")]);
    let mut wizard = home.wizard();
    assert_eq!(press(&mut wizard, &"enter ".repeat(7)), Flow::Continue);
    assert_eq!(press(&mut wizard, "enter"), Flow::Quit);
    assert_eq!(home.read(USER).unwrap(), "color = Grey HISTORY_LIMIT=200");
}

#[test]
fn only_what_differs_is_saved() {
    let home = Home::with(&[]);
    press(&mut home.wizard(), "↓ ↓ 4 → ← 3 ↓ ↓ e ctrl-u 9 0 s enter 8 enter");
    assert_eq!(home.read(USER).unwrap(), "DISPLAY_FORMAT=short ELAPSED=off SLOW_AFTER=90");
}

#[test]
fn esc_closes_an_editor_then_leaves_without_writing() {
    let home = Home::with(&[]);
    let mut wizard = home.wizard();
    assert_eq!(press(&mut wizard, "↓ ↓ 3 e q esc"), Flow::Continue);
    assert_eq!((press(&mut wizard, "esc"), home.read(USER)), (Flow::Quit, None));
}

#[test]
fn a_project_file_gets_only_what_it_may_hold() {
    let home = Home::with(&[(PROJECT, "HISTORY=off\n")]);
    let mut wizard = home.wizard();
    press(&mut wizard, "↓ ↓ ↓ p 7 → ↓ →");
    assert!(render(&mut wizard, 100, 24).contains("a project can switch PROJECTS off, but not on"));
    press(&mut wizard, "8");
    assert!(
        render(&mut wizard, 100, 24).contains("Left out: a project can switch TOOL_TIMING off")
    );
    press(&mut wizard, "enter");
    assert_eq!((home.read(USER), home.read(PROJECT)), (None, Some("SLOW_AFTER=30".into())));
}

#[test]
fn typing_the_plugins_limit_confirms_it_after_a_warning() {
    let home = Home::with(&[(USER, "HISTORY_LIMIT=200\n")]);
    let mut wizard = home.wizard();
    press(&mut wizard, "7 pgdn e enter 8");
    assert!(
        render(&mut wizard, 80, 24).contains("All but the newest 200 sessions will be deleted")
    );
    press(&mut wizard, "enter");
    assert_eq!(Settings::user(&home.env).history_limit(), Some(200));
}

#[test]
fn a_failed_save_keeps_the_wizard_open() {
    let home = Home::with(&[]);
    fs::create_dir(home.env.home().unwrap().join(USER)).unwrap();
    let mut wizard = home.wizard();
    assert_eq!(press(&mut wizard, "4 → 8 enter"), Flow::Continue);
    assert!(render(&mut wizard, 80, 24).contains("That did not work"));
}

#[test]
fn the_mouse_picks_steps_and_rows() {
    let home = Home::with(&[]);
    let mut wizard = home.wizard();
    for (column, row) in [(20, 6), (4, 5), (20, 6)] {
        render(&mut wizard, 80, 24);
        wizard.handle(&click(column, row));
    }
    press(&mut wizard, "→ 8 enter");
    assert_eq!(home.read(USER).unwrap(), "DISPLAY_FORMAT=short ELAPSED=off SLOW_COLOR=blue");
}

#[test]
fn the_tab_saves_at_once_and_an_arrow_never_loses_a_template() {
    let home = Home::with(&[(USER, "MARKER=<%time>\n")]);
    let mut tab = Tab(SettingsTab::new(&home.env));
    press(&mut tab, "↓ ↓ ↓ ↓ → →");
    assert_eq!((tab.0.take_saved(), home.read(USER).unwrap()), (true, "MARKER=%time".into()));
    press(&mut tab, "← ←");
    assert_eq!(home.read(USER).unwrap(), "MARKER=<%time>");
    assert_eq!(["q", "tab", "1", "?"].map(|name| press(&mut tab, name)), [Flow::Quit; 4]);
}

#[test]
fn the_demo_tab_touches_no_file() {
    let home = Home::with(&[(USER, "DISPLAY_FORMAT=iso")]);
    let mut tab = Tab(SettingsTab::demo(&home.env));
    press(&mut tab, "↓ →");
    assert!(render(&mut tab, 80, 24).contains("[15:42 +4s]"));
    assert_eq!(
        (tab.0.take_saved(), home.read(USER).unwrap()),
        (false, "DISPLAY_FORMAT=iso".into())
    );
}

fn any_event() -> impl Strategy<Value = Event> {
    let names = "↑ ↓ ↓ ← → → pgup pgdn enter enter esc tab shift-tab space backspace home ctrl-u ctrl-s e e d p ? / 1 2 3 4 5 6 7 8 % { } ' # 東 \u{301}";
    let names: Vec<_> = names.split(' ').collect();
    prop_oneof![
        12 => prop::sample::select(names).prop_map(key),
        1 => (0..90u16, 0..30u16).prop_map(|(column, row)| click(column, row)),
        1 => Just(mouse(MouseEventKind::ScrollDown, 20, 5)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_keys_at_any_size_leave_valid_files(
        steps in prop::collection::vec((any_event(), prop_oneof![58..64u16, 1..130u16], prop_oneof![15..20u16, 1..40u16]), 60),
    ) {
        let home = Home::with(&[]);
        let (mut wizard, mut tab) = (home.wizard(), Tab(SettingsTab::new(&home.env)));
        for (event, width, height) in steps {
            wizard.handle(&event);
            tab.handle(&event);
            render(&mut wizard, width, height);
            render(&mut tab, width, height);
        }
        press(&mut wizard, "esc esc 8 enter");
        prop_assert_eq!(Settings::user(&home.env).problems(), []);
    }
}
