//! From keys and clicks to actions, and from actions to their effects.

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::actions::{self, Action, Binding};
use super::app::Dashboard;
use super::pages::Go;
use super::pages::picker::Picker;
use super::widgets::{Listing, Motion};
use crate::tui::{Flow, keys};

impl Dashboard {
    /// The keys that do something right now.
    pub fn bindings(&mut self) -> Vec<Binding> {
        if self.search.is_some() {
            return actions::SEARCHING.into();
        }
        let filtered = self.list().is_some_and(|list| !list.query().is_empty());
        let mut bindings = self.front().0.bindings();
        if filtered || self.can_go_back() {
            bindings.push(actions::BACK.hint(if filtered { "clear" } else { "back" }));
        }
        if self.list().is_some_and(|list| list.is_empty()) {
            bindings.retain(|binding| binding.action != Action::Open);
            bindings.extend(filtered.then_some(actions::SEARCH));
        } else if let Some(list) = self.list() {
            bindings.extend(actions::MOVING.into_iter().chain([actions::SEARCH]));
            bindings.extend(actions::SORTING.into_iter().filter(|_| list.is_sortable()));
        }
        if self.picker.is_none() {
            if !bindings.iter().any(|binding| matches!(binding.action, Action::Sideways(_))) {
                bindings.extend(actions::sideways("Change tab"));
            }
            bindings.extend(actions::tabs());
        }
        if self.picker.is_none() && self.is_filtered() {
            bindings.extend(actions::FILTERS);
            bindings.extend(self.summary.names_borrowed.then_some(actions::KEEP_NAMES));
        }
        bindings.extend(actions::ALWAYS);
        bindings
    }

    /// What the hint bar and the help show.
    pub fn legends(&mut self) -> Vec<keys::Legend> {
        let own = keys::legends(&self.bindings());
        let passing = self.passing;
        match self.front().0.editor() {
            Some(_) if passing => [vec![actions::BEGIN_EDITING.legend], own].concat(),
            Some(editor) if editor.is_editing() => editor.legends(),
            Some(editor) => [editor.legends(), own].concat(),
            None => own,
        }
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        self.front().0.list()
    }

    pub fn respond(&mut self, event: &Event) -> Flow {
        self.reply = None;
        if std::mem::take(&mut self.help) {
            return Flow::Continue;
        }
        if let Event::Mouse(mouse) = event
            && let Some(action) = self.action_of_mouse(mouse)
        {
            return self.act(action);
        }
        let action = keys::action(&self.bindings(), event);
        self.passing &= matches!(action, Some(Action::Sideways(_)));
        if !self.passing
            && let Some(editor) = self.front().0.editor()
        {
            let taken = editor.is_editing() | editor.handle(event);
            if editor.take_saved() {
                self.adopt_settings();
            }
            if taken {
                return Flow::Continue;
            }
        }
        if let Some(action) = action {
            return self.act(action);
        } else if let Some(input) = &mut self.search {
            input.handle_event(event);
            let query = input.value().to_owned();
            self.list().into_iter().for_each(|list| list.search(&query));
        }
        Flow::Continue
    }

    fn action_of_mouse(&mut self, mouse: &MouseEvent) -> Option<Action> {
        let at = Position::new(mouse.column, mouse.row);
        let inside = self.front().0.point_at(at);
        let rows = match mouse.kind {
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::Down(MouseButton::Left) => {
                self.search = None;
                if !inside {
                    self.picker = None;
                }
                let button = self.buttons.iter().find(|(area, _)| area.contains(at));
                let action = button.map(|(_, action)| *action);
                return action.or_else(|| {
                    let opens = inside && (self.list()?.click(at) || self.picker.is_some());
                    opens.then_some(Action::Open)
                });
            }
            _ => return None,
        };
        self.list().map(|_| Action::Move(Motion::Rows(rows)))
    }

    fn act(&mut self, action: Action) -> Flow {
        let current = self.tab;
        match (action, self.list()) {
            (Action::Quit, _) => return Flow::Quit,
            (Action::Move(motion), Some(list)) => list.go(motion),
            (Action::Sort, Some(list)) => list.sort_by_next(),
            (Action::Reverse, Some(list)) => list.reverse(),
            (Action::Search, Some(list)) => self.search = Some(Input::from(list.query())),
            (Action::Back, Some(list)) if !list.query().is_empty() => {
                list.search("");
                self.search = None;
            }
            (Action::Move(_) | Action::Sort | Action::Reverse | Action::Search, None) => {}
            (Action::Back, _) => self.search.take().map_or_else(|| self.go_back(), drop),
            (Action::KeepSearch, _) => {
                self.search = None;
                if self.picker.is_some() {
                    return self.act(Action::Open);
                }
            }
            (Action::Tab(tab), _) if tab == current => self.stacks[tab].truncate(1),
            (Action::Tab(tab), _) => self.follow(Go::Tab(tab)),
            (Action::NextTab(step), _) => self.follow(Go::NextTab(step)),
            (Action::Pick(facet), _) => {
                let button = self.buttons.iter().find(|(_, own)| *own == action);
                let x = button.map_or(0, |(area, _)| area.x.saturating_sub(1));
                self.picker = Some(Picker::new(facet, x, &self.cx));
            }
            (Action::ShiftPeriod(steps), _) => self.shift_period(steps),
            (Action::Reload, _) => self.read_again(),
            (Action::KeepNames, _) => self.keep_names(),
            (Action::Help, _) => self.help = true,
            (Action::Open | Action::Sideways(_) | Action::Regroup, _) => {
                let (page, cx) = self.front();
                let go = match action {
                    Action::Open => page.open(cx),
                    Action::Sideways(step) => page.sideways(step),
                    _ => page.regroup(),
                };
                self.passing = matches!(go, Some(Go::NextTab(_)));
                go.into_iter().for_each(|go| self.follow(go));
            }
        }
        Flow::Continue
    }
}
