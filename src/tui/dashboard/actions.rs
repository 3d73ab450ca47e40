//! What the user can do, and the keys for it.

use super::pages::TABS;
use super::pages::picker::Facet;
use super::widgets::Motion;
use crate::tui::keys;

pub type Binding = keys::Binding<Action>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Move(Motion),
    Open,
    Back,
    /// To the pane, turn or tab on that side.
    Sideways(isize),
    NextTab(isize),
    Tab(usize),
    Search,
    KeepSearch,
    Sort,
    Reverse,
    Regroup,
    Pick(Facet),
    ShiftPeriod(i64),
    Reload,
    KeepNames,
    Help,
    Quit,
}

pub const MOVING: [Binding; 6] = [
    Binding::new("↑ k", Action::Move(Motion::Rows(-1)), "Move"),
    Binding::new("↓ j", Action::Move(Motion::Rows(1)), "Move"),
    Binding::new("pgup", Action::Move(Motion::Pages(-1)), "By a page"),
    Binding::new("pgdn", Action::Move(Motion::Pages(1)), "By a page"),
    Binding::new("home g", Action::Move(Motion::First), "First, last"),
    Binding::new("end G", Action::Move(Motion::Last), "First, last"),
];

pub const BACK: Binding = Binding::new("esc backspace", Action::Back, "Go back");

pub const SEARCH: Binding = Binding::new("/", Action::Search, "Filter the rows").hint("filter");

pub const SORTING: [Binding; 2] = [
    Binding::new("s", Action::Sort, "Sort, reverse").hint("sort"),
    Binding::new("S", Action::Reverse, "Sort, reverse"),
];

/// While the query is being typed, every other key is text.
pub const SEARCHING: [Binding; 4] = [
    Binding::new("↑", Action::Move(Motion::Rows(-1)), "Move").hint("move"),
    Binding::new("↓", Action::Move(Motion::Rows(1)), "Move").hint("move"),
    Binding::new("enter", Action::KeepSearch, "Keep the filter").hint("done"),
    Binding::new("esc", Action::Back, "Drop the filter").hint("clear"),
];

pub const FILTERS: [Binding; 5] = [
    Binding::new(Facet::Period.key(), Action::Pick(Facet::Period), "Pick a period"),
    Binding::new("[", Action::ShiftPeriod(-1), "Earlier, later"),
    Binding::new("]", Action::ShiftPeriod(1), "Earlier, later"),
    Binding::new(Facet::Project.key(), Action::Pick(Facet::Project), "Pick a project"),
    Binding::new(Facet::Client.key(), Action::Pick(Facet::Client), "Pick a client"),
];

pub const BEGIN_EDITING: Binding =
    Binding::new("↓", Action::Move(Motion::Rows(1)), "Edit the settings").hint("edit");

pub const KEEP_NAMES: Binding = Binding::new("K", Action::KeepNames, "Keep the names");

pub const ALWAYS: [Binding; 3] = [
    Binding::new("r", Action::Reload, "Read again"),
    Binding::new("?", Action::Help, "This help").hint("help"),
    Binding::new("q", Action::Quit, "Quit").hint("quit"),
];

pub const fn open(help: &'static str, hint: &'static str) -> Binding {
    Binding::new("enter", Action::Open, help).hint(hint)
}

pub const fn sideways(help: &'static str) -> [Binding; 2] {
    [
        Binding::new("← h", Action::Sideways(-1), help),
        Binding::new("→ l", Action::Sideways(1), help),
    ]
}

pub fn tabs() -> impl Iterator<Item = Binding> {
    let digits: [_; TABS.len()] = ["1", "2", "3", "4", "5", "6", "7", "8"];
    let direct = digits
        .into_iter()
        .enumerate()
        .map(|(tab, key)| Binding::new(key, Action::Tab(tab), "Go to a tab"));
    let stepping = [
        Binding::new("tab", Action::NextTab(1), "Cycle the tabs").hint("next tab"),
        Binding::new("shift-tab", Action::NextTab(-1), "Cycle the tabs"),
    ];
    stepping.into_iter().chain(direct)
}
