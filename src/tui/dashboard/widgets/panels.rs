//! Boxes, messages and the ways that a page is divided.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::{Table, charts};
use crate::timeline::Bucket;
use crate::tui::{text, theme};
use crate::{Ms, format};

/// A page lower than this has no room for a detail pane.
const LOWEST_WITH_DETAIL: u16 = 17;

/// Draws a titled box, and returns its inside.
pub fn frame(frame: &mut Frame, area: Rect, title: &str) -> Rect {
    let panel = theme::panel(&text::fit(title, usize::from(area.width.saturating_sub(4))));
    let inner = panel.inner(area);
    frame.render_widget(panel, area);
    inner
}

pub fn lines<'a>(frame: &mut Frame, area: Rect, lines: impl IntoIterator<Item = Line<'a>>) {
    let clipped = lines.into_iter().map(|line| text::clip(line, area.width.into()));
    frame.render_widget(Paragraph::new(clipped.collect::<Vec<_>>()), area);
}

/// A few sentences in the middle of an empty space.
pub fn message(frame: &mut Frame, area: Rect, message: &str) {
    let wrapped = text::wrap(message, usize::from(area.width).min(64));
    let area = area.centered_vertically(Constraint::Length(wrapped.len() as u16));
    lines(frame, area, wrapped.into_iter().map(|line| Line::styled(line, theme::MUTED).centered()));
}

/// The table's area and the detail pane's below it, which also takes what a short table leaves.
pub fn with_detail<T>(area: Rect, table: &Table<T>) -> (Rect, Option<Rect>) {
    if area.height < LOWEST_WITH_DETAIL || table.selected().is_none() {
        return (area, None);
    }
    let detail = area
        .height
        .saturating_sub(table.airy_height())
        .clamp(8.max(area.height / 3), 8.max(area.height * 3 / 5));
    let [table, detail] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(detail)]));
    (table, Some(detail))
}

/// Takes `height` rows off the top of `area`, and returns them and the rest.
pub fn top(area: Rect, height: usize) -> [Rect; 2] {
    let height = area.height.min(height.try_into().unwrap_or(u16::MAX));
    [Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area }]
}

/// Columns of `area` in these proportions.
pub fn across<const N: usize>(area: Rect, shares: [u16; N]) -> [Rect; N] {
    area.layout(&Layout::horizontal(shares.map(Constraint::Fill)))
}

/// A box of names with their times, and bars if there is room.
pub fn ranking(screen: &mut Frame, area: Rect, title: &str, rows: &[(&str, Ms)], bucket: Bucket) {
    let inner = frame(screen, area, title);
    let rows = &rows[..rows.len().min(inner.height.into())];
    let largest = rows.iter().map(|row| row.1).max().unwrap_or(0);
    let room = usize::from(inner.width).saturating_sub(8);
    let names = rows.iter().map(|row| text::width(row.0)).max().unwrap_or(0).min(room);
    let line = |&(name, length): &(&str, Ms)| {
        let words = format!("{}{:>8}", text::pad(name, names), format::precise(length));
        let bar = (room > names + 5)
            .then(|| ["  ".into(), charts::bar(length, largest, room - names - 2, bucket)]);
        Line::from_iter([Span::raw(words)].into_iter().chain(bar.into_iter().flatten()))
    };
    lines(screen, inner, rows.iter().map(line));
}

/// Marks, on a panel's edge, which of `total` rows are showing.
pub fn scrollbar(frame: &mut Frame, track: Rect, top: usize, total: usize) {
    let height = usize::from(track.height);
    if total <= height || height == 0 {
        return;
    }
    let length = (height * height / total).max(1);
    for row in track.rows().skip((height - length) * top / (total - height)).take(length) {
        frame.render_widget(Span::styled("┃", theme::on_border(theme::MUTED)), row);
    }
}
