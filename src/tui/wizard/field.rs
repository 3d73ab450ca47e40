//! One line of text being typed.

use std::ops::Range;

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::tui::{text, theme};

#[derive(Default)]
pub struct Field(Input);

impl Field {
    pub fn new(text: String) -> Self {
        Self(Input::new(text))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    /// Whether the text changed.
    pub fn handle(&mut self, event: &Event) -> bool {
        self.0.handle_event(event).is_some_and(|changed| changed.value)
    }

    /// The text with the cursor in it, and carets on the line below under the bytes at `fault`.
    pub fn draw(&self, frame: &mut Frame, area: Rect, fault: Option<Range<usize>>) {
        let prompt = text::width(theme::POINTER) as u16;
        let inner = Rect { x: area.x + prompt, width: area.width.saturating_sub(prompt), ..area };
        let scroll = self.0.visual_scroll(inner.width.saturating_sub(1).into());
        let typed = crate::format::printable(self.text());
        let carets = fault.map(|bytes| {
            let (before, wrong) = (&self.text()[..bytes.start], &self.text()[bytes]);
            Line::styled(
                " ".repeat(text::width(before)) + &"^".repeat(text::width(wrong)),
                theme::BAD,
            )
        });
        let lines: Vec<_> = [Line::from(Span::styled(typed, theme::STRONG.fg(Color::Reset)))]
            .into_iter()
            .chain(carets)
            .collect();
        frame.render_widget(Span::styled(theme::POINTER, theme::SELECTED), area);
        frame.render_widget(Paragraph::new(lines).scroll((0, scroll as u16)), inner);
        frame.set_cursor_position((
            inner.x + self.0.visual_cursor().saturating_sub(scroll) as u16,
            inner.y,
        ));
    }
}
