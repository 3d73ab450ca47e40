//! The list of time zones, narrowed by typing, each with the time that it has now.

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::field::Field;
use super::{pointer, scrolled};
use crate::settings::{Key, Settings, search_zones};
use crate::tui::{text, theme};
use crate::{Ms, format};

const NAME_WIDTH: usize = 32;

pub struct ZoneSearch {
    names: Vec<String>,
    query: Field,
    found: Vec<String>,
    cursor: usize,
    top: usize,
}

impl ZoneSearch {
    pub fn new(settings: &Settings) -> Self {
        let mut names = vec![Key::Tz.setting().spell("").to_owned()];
        names.extend(settings.zones().names());
        let cursor = names.iter().position(|name| name == settings.text(Key::Tz)).unwrap_or(0);
        Self {
            found: names.clone(),
            names,
            query: Field::default(),
            cursor,
            top: cursor.saturating_sub(3),
        }
    }

    pub fn choice(&self) -> Option<&str> {
        self.found.get(self.cursor).map(String::as_str)
    }

    pub fn step(&mut self, rows: isize) {
        self.cursor =
            self.cursor.saturating_add_signed(rows).min(self.found.len().saturating_sub(1));
    }

    pub fn type_in(&mut self, event: &Event) {
        if self.query.handle(event) {
            let found = search_zones(self.query.text(), self.names.iter().map(String::as_str));
            (self.found, self.cursor) = (found.into_iter().map(String::from).collect(), 0);
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, settings: &Settings, now: Ms) {
        let [query, list] =
            Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
        let width = area.width.min(NAME_WIDTH as u16 + 26);
        let invitation =
            if self.query.text().is_empty() { "  Type a city, a region or UTC+9" } else { "" };
        let count = format::count(self.found.len(), "zone");
        let heading = text::spread(invitation.into(), count.into(), width.into());
        frame.render_widget(heading.style(theme::MUTED), query);
        self.query.draw(frame, Rect { width: width.saturating_sub(10), ..query }, None);

        self.top = scrolled(self.top, self.cursor, list.height.into(), self.found.len());
        let visible = self.found.iter().enumerate().skip(self.top).take(list.height.into());
        let mut lines: Vec<_> =
            visible.map(|(index, name)| row(name, index == self.cursor, settings, now)).collect();
        if lines.is_empty() {
            lines.push(Line::styled("  No such zone. Try a large city near you.", theme::MUTED));
        }
        frame.render_widget(Paragraph::new(lines), list);
    }
}

fn row(name: &str, is_chosen: bool, settings: &Settings, now: Ms) -> Line<'static> {
    let is_local = name == Key::Tz.setting().spell("");
    let zone = settings.zones().get(if is_local { "" } else { name });
    let shown =
        |pattern| zone.as_ref().map(|zone| format::local(now, zone).strftime(pattern).to_string());
    let label = match zone.as_ref().and_then(|zone| zone.iana_name()) {
        Some(actual) if is_local => format!("{name} ({actual})"),
        _ => name.to_owned(),
    };
    Line::from(vec![
        pointer(&text::pad(&label, NAME_WIDTH), is_chosen),
        Span::raw(shown(" %a %H:%M").unwrap_or_default()),
        Span::styled(shown("  UTC%:z").unwrap_or_default(), theme::MUTED),
    ])
}
