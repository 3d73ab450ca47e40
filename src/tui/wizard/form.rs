//! A list of settings and their editors: the heart of each wizard step and of the Settings tab.

use std::collections::BTreeMap;

use crossterm::event::{Event, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::draft::Draft;
use super::field::Field;
use super::zone_search::ZoneSearch;
use super::{CHANGED, PINNED, clicked_row, detail, pointer, rule, sample, scrolled};
use crate::Ms;
use crate::marker::Color;
use crate::settings::{Group, Key, Kind, NAMED_MARKERS, Settings};
use crate::tui::keys::{self, Binding, Legend};
use crate::tui::{text, theme};

const LABEL_WIDTH: usize = 20;

pub struct Form {
    keys: Vec<Key>,
    cursor: usize,
    editor: Option<Editor>,
    /// The user's own values, kept among the choices so that an arrow key never loses one.
    customs: BTreeMap<Key, String>,
    /// Why the last key changed nothing.
    refusal: Option<String>,
    /// Where Enter belongs to the screen around the form, it opens no editor.
    takes_enter: bool,
    list: Rect,
    top: usize,
}

enum Editor {
    Text(Field),
    Zone(ZoneSearch),
}

#[derive(Clone, Copy)]
enum Action {
    Move(isize),
    Cycle(isize),
    Edit,
    Reset,
    Accept,
    Cancel,
}

enum Row {
    Gap,
    Heading(Group),
    Setting(usize),
}

impl Form {
    pub fn new(keys: impl Iterator<Item = Key>, takes_enter: bool) -> Self {
        let (cursor, editor, customs, refusal, list, top) = Default::default();
        Self { keys: keys.collect(), cursor, editor, customs, refusal, takes_enter, list, top }
    }

    pub fn key(&self) -> Key {
        self.keys[self.cursor]
    }

    pub fn is_editing(&self) -> bool {
        self.editor.is_some()
    }

    pub fn height(&self) -> u16 {
        self.rows().len() as u16
    }

    /// The draft's settings with whatever is being typed, so that a preview follows each key.
    pub fn previewed(&self, draft: &Draft) -> Settings {
        self.typed().map_or_else(|| draft.after.clone(), |typed| draft.trying(self.key(), typed))
    }

    fn typed(&self) -> Option<&str> {
        match self.editor.as_ref()? {
            Editor::Text(field) => Some(field.text()),
            Editor::Zone(search) => search.choice(),
        }
    }

    fn bindings(&self) -> Vec<Binding<Action>> {
        use Action::{Accept, Cancel, Cycle, Edit, Move, Reset};
        let moves = |up, down| {
            vec![
                Binding::new(up, Move(-1), "Move").hint("move"),
                Binding::new(down, Move(1), "Move").hint("move"),
                Binding::new("pgup", Move(-8), "Move by a page"),
                Binding::new("pgdn", Move(8), "Move by a page"),
            ]
        };
        if let Some(editor) = &self.editor {
            let mut bindings =
                if matches!(editor, Editor::Zone(_)) { moves("↑", "↓") } else { Vec::new() };
            bindings.push(Binding::new("enter", Accept, "Use this value").hint("use it"));
            bindings.push(Binding::new("esc", Cancel, "Keep the old value").hint("cancel"));
            return bindings;
        }
        let (main, edit) =
            if self.takes_enter { ("enter space", "enter e") } else { ("space", "e") };
        let change = [
            Binding::new("← h", Cycle(-1), "Change the value").hint("change"),
            Binding::new("→ l", Cycle(1), "Change the value").hint("change"),
        ];
        let type_in = Binding::new(edit, Edit, "Type a value").hint("type");
        let next = Binding::new(main, Cycle(1), "Take the next value");
        let search = |keys| Binding::new(keys, Edit, "Search the zones");
        let mut bindings = moves("↑ k", "↓ j");
        let ends = [("home", isize::MIN), ("end", isize::MAX)];
        bindings.extend(ends.map(|(key, rows)| Binding::new(key, Move(rows), "First or last")));
        match self.key().setting().kind {
            Kind::Zone => bindings.extend([search(main).hint("search"), search("e / → l")]),
            Kind::Count => {
                bindings.extend([type_in, Binding::new("space → l", Edit, "Type a value")])
            }
            Kind::Switch | Kind::Choice | Kind::Color => {
                bindings.extend(change.into_iter().chain([next]))
            }
            Kind::Seconds | Kind::Format | Kind::Template => {
                bindings.extend(change.into_iter().chain([type_in, next]))
            }
        }
        bindings.push(Binding::new("d", Reset, "Go back to the default").hint("default"));
        bindings
    }

    pub fn legends(&self) -> Vec<Legend> {
        keys::legends(&self.bindings())
    }

    /// Whether the event was the form's. While an editor is open, every event is.
    pub fn handle(&mut self, event: &Event, draft: &mut Draft) -> bool {
        self.refusal = None;
        let action = match event.as_mouse_event().map(|mouse| mouse.kind) {
            Some(MouseEventKind::ScrollUp) => Some(Action::Move(-1)),
            Some(MouseEventKind::ScrollDown) => Some(Action::Move(1)),
            _ => keys::action(&self.bindings(), event),
        };
        match (action, &mut self.editor) {
            (Some(action), _) => self.act(action, draft),
            (None, Some(Editor::Text(field))) => _ = field.handle(event),
            (None, Some(Editor::Zone(search))) => search.type_in(event),
            (None, None) => {
                let rows = self.rows();
                match clicked_row(event, self.list).and_then(|row| rows.get(self.top + row)) {
                    Some(Row::Setting(index)) => self.cursor = *index,
                    _ => return false,
                }
            }
        }
        true
    }

    fn act(&mut self, action: Action, draft: &mut Draft) {
        let (key, setting) = (self.key(), self.key().setting());
        let current = draft.after.text(key).to_owned();
        if !named_values(key).contains(&current) {
            self.customs.insert(key, current.clone());
        }
        match (action, &mut self.editor) {
            (Action::Move(rows), Some(Editor::Zone(search))) => search.step(rows),
            (Action::Move(_), Some(Editor::Text(_))) => {}
            (Action::Move(rows), None) => {
                self.cursor = self.cursor.saturating_add_signed(rows).min(self.keys.len() - 1)
            }
            (Action::Cycle(step), _) => {
                let choices = self.choices(draft);
                let at = choices.iter().position(|choice| *choice == current).unwrap_or(0);
                let next = (at as isize + step).rem_euclid(choices.len() as isize);
                self.refusal = draft.set(key, &choices[next as usize]).err();
            }
            (Action::Edit, editor) => {
                *editor = Some(match setting.kind {
                    Kind::Zone => Editor::Zone(ZoneSearch::new(&draft.after)),
                    Kind::Seconds => Editor::Text(Field::new(setting.describe(&current))),
                    _ => Editor::Text(Field::new(current)),
                });
            }
            (Action::Reset, _) => draft.reset(key),
            // A value that cannot be used leaves its editor open, which already says why.
            (Action::Accept, _) => {
                if self.typed().is_some_and(|typed| draft.set(key, typed).is_ok()) {
                    self.editor = None;
                }
            }
            (Action::Cancel, editor) => *editor = None,
        }
    }

    /// The values that the arrow keys step through.
    fn choices(&self, draft: &Draft) -> Vec<String> {
        let (key, mut choices) = (self.key(), named_values(self.key()));
        let current =
            Some(draft.after.text(key).to_owned()).filter(|value| !choices.contains(value));
        choices.extend(current.or_else(|| self.customs.get(&key).cloned()));
        if key.setting().kind == Kind::Seconds {
            choices.sort_by_key(|seconds| seconds.parse::<u32>().ok());
        }
        choices
    }

    /// Settings of several groups get a heading each.
    fn rows(&self) -> Vec<Row> {
        let group = |index: usize| self.keys[index].setting().group;
        let has_headings = group(0) != group(self.keys.len() - 1);
        let mut rows = Vec::new();
        for index in 0..self.keys.len() {
            if has_headings && (index == 0 || group(index) != group(index - 1)) {
                rows.extend((index > 0).then_some(Row::Gap));
                rows.push(Row::Heading(group(index)));
            }
            rows.push(Row::Setting(index));
        }
        rows
    }

    pub fn draw(&mut self, frame: &mut Frame, list: Rect, about: Rect, draft: &Draft, now: Ms) {
        let key = self.key();
        if let Some(Editor::Zone(search)) = &mut self.editor {
            return search.draw(frame, list.union(about), &draft.after, now);
        }
        let [title, about] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(about);
        frame.render_widget(rule(key.setting().name, title.width.into()), title);
        match &self.editor {
            Some(Editor::Text(field)) => detail::draw_editor(frame, about, key, field, draft),
            _ => detail::draw(
                frame,
                about,
                key,
                &self.choices(draft),
                self.refusal.as_deref(),
                draft,
                now,
            ),
        }
        let (rows, height) = (self.rows(), usize::from(list.height));
        let at =
            rows.iter().position(|row| matches!(row, Row::Setting(index) if *index == self.cursor));
        (self.list, self.top) = (list, scrolled(self.top, at.unwrap_or(0), height, rows.len()));
        let line = |row: &Row| match row {
            Row::Gap => Line::default(),
            Row::Heading(group) => Line::styled(group.title(), theme::STRONG),
            Row::Setting(index) => self.line(*index, draft, list.width.into()),
        };
        frame.render_widget(
            Paragraph::new(rows.iter().skip(self.top).take(height).map(line).collect::<Vec<_>>()),
            list,
        );
    }

    fn line(&self, index: usize, draft: &Draft, cells: usize) -> Line<'static> {
        let (key, is_chosen) = (self.keys[index], index == self.cursor && !self.is_editing());
        let (setting, value) = (key.setting(), draft.after.text(key));
        let shown = setting.describe(value);
        let style = match Color::named(value) {
            Some(color) if setting.kind == Kind::Color => sample::style(color),
            _ if shown == "off" => theme::MUTED,
            _ => theme::PLAIN,
        };
        let marks = [
            (value != setting.default).then(|| Span::styled(format!(" {CHANGED}"), theme::ACCENT)),
            draft.pinned(key).map(|_| Span::styled(format!(" {PINNED}"), theme::WARNING)),
        ];
        let label = pointer(&text::pad(setting.label, LABEL_WIDTH), is_chosen);
        let label = if index == self.cursor { label.style(theme::SELECTED) } else { label };
        let room = cells.saturating_sub(
            label.width() + 1 + marks.iter().flatten().map(Span::width).sum::<usize>(),
        );
        let value = Span::styled(format!(" {}", text::fit(&shown, room)), style);
        [label, value].into_iter().chain(marks.into_iter().flatten()).collect()
    }
}

fn named_values(key: Key) -> Vec<String> {
    let setting = key.setting();
    let templates = NAMED_MARKERS.iter().filter(|_| setting.kind == Kind::Template);
    let empty = setting.empty.map(|_| "");
    let values = empty.into_iter().chain(setting.values.iter().copied());
    values.chain(templates.map(|marker| marker.template)).map(String::from).collect()
}
