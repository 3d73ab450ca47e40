//! Settings shown as they will look: sample markers and the preview panel.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{self, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use crate::marker::{Color, Marker};
use crate::settings::{Group, Key, Settings};
use crate::tui::{text, theme};
use crate::{DAY, Ms, SECOND, format};

pub const PREVIEW_HEIGHT: u16 = 6;

/// The terminal's own colours, since those are what the client will show.
pub fn style(color: Color) -> Style {
    theme::PLAIN.fg(match color {
        Color::Plain => return theme::PLAIN,
        Color::Dim => return theme::PLAIN.add_modifier(Modifier::DIM),
        Color::Gray => style::Color::DarkGray,
        Color::Red => style::Color::Red,
        Color::Green => style::Color::Green,
        Color::Yellow => style::Color::Yellow,
        Color::Blue => style::Color::Blue,
        Color::Magenta => style::Color::Magenta,
        Color::Cyan => style::Color::Cyan,
    })
}

fn spans(marker: &Marker, settings: &Settings) -> Vec<Span<'static>> {
    if !settings.on(Key::Enabled) {
        return Vec::new();
    }
    let parts = marker.parts(settings);
    let pieces = parts.pieces(settings).into_iter();
    pieces.map(|(text, color)| Span::styled(text.to_owned(), style(color))).collect()
}

/// The marker of a slow turn.
pub fn marker(settings: &Settings, now: Ms) -> Vec<Span<'static>> {
    spans(&Marker::sample(settings, now), settings)
}

/// A quick turn, a slow one, and the first one of the next morning.
fn conversation(settings: &Settings, now: Ms) -> Vec<Line<'static>> {
    let quick = Marker { at: now, elapsed: Some(4 * SECOND), ..Marker::default() };
    let mut slow = Marker::sample(settings, now);
    slow.at += slow.elapsed.unwrap_or(0) + 21 * SECOND;
    let morning = format::local(slow.at + DAY, settings.zone()).with().hour(9).build();
    let at = morning.map_or(slow.at + DAY, |morning| morning.timestamp().as_millisecond());
    let after_break = Some(at - slow.at)
        .filter(|gap| settings.threshold(Key::IdleAfter).is_some_and(|idle| *gap >= idle));
    let next_day = Marker { at, previous_at: Some(slow.at), after_break, ..quick.clone() };

    let mut lines = Vec::new();
    for (marker, message) in
        [(quick, "A quick answer."), (slow, "A slow one."), (next_day, "The next day.")]
    {
        let divider = marker.divider().filter(|_| settings.on(Key::Enabled));
        lines.extend(divider.map(|divider| Line::styled(divider, style(Color::base(settings)))));
        let mut line = Line::from(spans(&marker, settings));
        line.push_span(if line.spans.is_empty() { message.into() } else { format!(" {message}") });
        lines.push(line);
    }
    lines
}

/// What the setting in focus governs: its example, or the marker.
pub fn draw_preview(
    frame: &mut Frame,
    area: Rect,
    settings: &Settings,
    focus: Option<Key>,
    now: Ms,
) {
    let cells = usize::from(area.width.saturating_sub(4));
    let (title, lines) = match focus.map(|key| (key, key.setting().group, key.setting().example)) {
        Some((key, group, Some(example))) => {
            let is_note = group != Group::Session;
            let silenced = is_note && !settings.on(Key::InjectContext);
            let is_off =
                silenced || !settings.on(Key::Enabled) || matches!(settings.text(key), "off" | "0");
            let style = if is_off {
                theme::MUTED.add_modifier(Modifier::CROSSED_OUT)
            } else {
                theme::PLAIN
            };
            let title = match (is_note, is_off) {
                (true, false) => "The agent reads",
                (true, true) => "The agent will not read",
                (false, false) => "You see",
                (false, true) => "You will not see",
            };
            (
                title,
                text::wrap(example, cells)
                    .into_iter()
                    .map(|line| Line::styled(line, style))
                    .collect(),
            )
        }
        Some((key, Group::History, None)) if key != Key::ToolTiming => return,
        _ => ("Preview", conversation(settings, now)),
    };
    let lines: Vec<_> = lines.into_iter().map(|line| text::clip(line, cells)).collect();
    let area = Rect { height: area.height.min(lines.len() as u16 + 2), ..area };
    frame.render_widget(Paragraph::new(lines).block(theme::panel(title)), area);
}
