//! Drives a [`Screen`] without a terminal.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;

use super::{Flow, Screen, keys, screen, text};

/// The key with this name, as key tables spell it.
pub fn key(name: &str) -> Event {
    let (modifiers, name) = match name.strip_prefix("ctrl-") {
        Some(rest) => (KeyModifiers::CONTROL, rest),
        None => (KeyModifiers::NONE, name),
    };
    let named = keys::NAMED.iter().find(|(known, _)| *known == name).map(|(_, code)| *code);
    let code = named.unwrap_or_else(|| KeyCode::Char(name.parse().expect("the name of a key")));
    Event::Key(KeyEvent::new(code, modifiers))
}

pub fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
}

pub fn click(column: u16, row: u16) -> Event {
    mouse(MouseEventKind::Down(MouseButton::Left), column, row)
}

/// Presses keys whose names have spaces between them, and says what the last one led to.
pub fn press(screen: &mut impl Screen, names: &str) -> Flow {
    names.split_whitespace().fold(Flow::Continue, |_, name| screen.handle(&key(name)))
}

pub fn buffer(screen: &mut impl Screen, width: u16, height: u16, colored: bool) -> Buffer {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| screen::paint(screen, frame, colored)).unwrap().buffer.clone()
}

/// What a terminal of this size would show, as text.
pub fn render(screen: &mut impl Screen, width: u16, height: u16) -> String {
    let buffer = buffer(screen, width, height, true);
    let row = |y| {
        let mut row = String::new();
        let mut x = 0;
        while x < width {
            row += buffer[(x, y)].symbol();
            x += text::width(buffer[(x, y)].symbol()).max(1) as u16;
        }
        row.trim_end().to_owned()
    };
    (0..height).map(row).collect::<Vec<_>>().join("\n")
}

/// Compares the screen at 80×24 and at 140×40 with `snapshots/NAME.snap`.
pub fn snapshot(name: &str, screen: &mut impl Screen) {
    let sized = |(width, height)| format!("{width}×{height}\n{}", render(screen, width, height));
    snapshot_text(name, &[(80, 24), (140, 40)].map(sized).join("\n\n"));
}

pub fn snapshot_text(name: &str, screens: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, screens));
}
