//! Styles by meaning. Text keeps the terminal's own colours; the rest are mid-tones from the fixed
//! part of the 256-colour palette, which stand out from white and from black alike.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};
use ratatui::widgets::{Block, BorderType, Padding};

const GREY: Color = Color::Indexed(244);

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const MUTED: Style = Style::new().fg(GREY);
pub const BORDER: Style = MUTED.add_modifier(Modifier::DIM);
pub const ACCENT: Style = Style::new().fg(Color::Indexed(32));
/// The row or choice under the cursor. [`POINTER`] goes before it.
pub const SELECTED: Style = ACCENT.add_modifier(Modifier::BOLD);
/// The current tab or step.
pub const CURRENT: Style = SELECTED.add_modifier(Modifier::REVERSED);
pub const GOOD: Style = Style::new().fg(Color::Indexed(29));
pub const WARNING: Style = Style::new().fg(Color::Indexed(166));
pub const BAD: Style = Style::new().fg(Color::Indexed(167));

pub const POINTER: &str = "› ";

/// A titled box.
pub fn panel(title: &str) -> Block<'static> {
    let title = ratatui::text::Span::styled(format!(" {title} "), on_border(STRONG));
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(BORDER);
    block.title(title).padding(Padding::horizontal(1))
}

/// For text that is drawn over a border, and must not inherit its faintness.
pub fn on_border(style: Style) -> Style {
    Style::reset().patch(style)
}

/// For `NO_COLOR`: weight and glyphs carry every meaning, so colours can simply go.
pub(super) fn remove_colors(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if cell.fg == GREY {
            cell.modifier |= Modifier::DIM;
        }
        (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
    }
}
