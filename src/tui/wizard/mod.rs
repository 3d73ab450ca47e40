//! Editing settings on screen: the wizard of `timestamps configure`, and the dashboard's Settings
//! tab. Both put the same [`form`] over a [`draft`].

mod detail;
mod draft;
mod field;
mod form;
mod pages;
mod sample;
mod steps;
mod tab;
#[cfg(test)]
mod tests;
mod zone_search;

use crossterm::event::{Event, MouseButton, MouseEventKind};
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

pub use steps::{Saved, run};
pub use tab::SettingsTab;

use super::{text, theme};

/// Marks a value that is not the default.
const CHANGED: &str = "•";
/// Marks a value that the project's file sets.
const PINNED: &str = "⚑";

/// The label of a row, with the pointer before it if it is the chosen one.
fn pointer(label: &str, is_chosen: bool) -> Span<'static> {
    match is_chosen {
        true => Span::styled(format!("{}{label}", theme::POINTER), theme::SELECTED),
        false => Span::raw(format!("  {label}")),
    }
}

/// A paragraph that lines up with the labels of rows.
fn wrapped(words: &str, style: Style, cells: usize) -> Vec<Line<'static>> {
    let lines = text::wrap(words, cells.saturating_sub(2)).into_iter();
    lines.map(|line| Line::styled(format!("  {line}"), style)).collect()
}

/// A title on a faint line across the page.
fn rule(title: &str, cells: usize) -> Line<'static> {
    let rest = "─".repeat(cells.saturating_sub(text::width(title) + 3));
    let faint = |text: String| Span::styled(text, theme::BORDER);
    Line::from_iter([
        faint("─ ".into()),
        Span::styled(title.to_owned(), theme::STRONG),
        faint(format!(" {rest}")),
    ])
}

/// The first row to show so that the cursor and its neighbours are in view, moving `top` least.
fn scrolled(top: usize, cursor: usize, height: usize, rows: usize) -> usize {
    let margin = usize::from(height > 2);
    let top =
        top.min(cursor.saturating_sub(margin)).max((cursor + margin + 1).saturating_sub(height));
    top.min(rows.saturating_sub(height))
}

fn clicked_row(event: &Event, area: Rect) -> Option<usize> {
    let click = event
        .as_mouse_event()
        .filter(|mouse| mouse.kind == MouseEventKind::Down(MouseButton::Left))?;
    area.contains(Position::new(click.column, click.row)).then(|| usize::from(click.row - area.y))
}
