//! Key tables. A screen lists the bindings that apply right now, and that one list decides what a
//! key does, what the hint bar shows and what the help says.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Constraint;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};

use super::{text, theme};

#[derive(Clone, Copy, Debug)]
pub struct Binding<A> {
    pub legend: Legend,
    pub action: A,
}

/// How a binding is shown. Neighbours with the same words share one hint, or one line of help.
#[derive(Clone, Copy, Debug)]
pub struct Legend {
    /// Names as [`name`] gives them, with spaces between. The hint bar shows the first.
    keys: &'static str,
    help: &'static str,
    hint: Option<&'static str>,
}

/// The keys that the event loop takes for itself.
const EVERYWHERE: [Legend; 2] = [
    Legend { keys: "ctrl-z", help: "Suspend", hint: None },
    Legend { keys: "ctrl-c", help: "Quit at once", hint: None },
];

impl<A> Binding<A> {
    pub const fn new(keys: &'static str, action: A, help: &'static str) -> Self {
        Self { legend: Legend { keys, help, hint: None }, action }
    }

    /// Also shows it in the hint bar.
    #[must_use]
    pub const fn hint(mut self, word: &'static str) -> Self {
        self.legend.hint = Some(word);
        self
    }
}

/// The keys that are not named by their own character.
pub(super) const NAMED: [(&str, KeyCode); 15] = [
    ("↑", KeyCode::Up),
    ("↓", KeyCode::Down),
    ("←", KeyCode::Left),
    ("→", KeyCode::Right),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("pgup", KeyCode::PageUp),
    ("pgdn", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("del", KeyCode::Delete),
];

/// `j`, `G`, `enter`, `ctrl-s`. `None` for anything but a key.
pub fn name(event: &Event) -> Option<String> {
    let key = event.as_key_event()?;
    let named = NAMED.iter().find(|(_, code)| *code == key.code).map(|(name, _)| name.to_string());
    let name = named.or_else(|| key.code.as_char().map(String::from))?;
    // Windows reports AltGr, which some keyboards need for `/` or `[`, as Ctrl and Alt together.
    let held = [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|held| key.modifiers.contains(held));
    Some(match held {
        [true, false] => format!("ctrl-{name}"),
        [false, true] => format!("alt-{name}"),
        _ => name,
    })
}

/// The action of the first binding that has this key.
pub fn action<A: Copy>(bindings: &[Binding<A>], event: &Event) -> Option<A> {
    let name = name(event)?;
    let found =
        bindings.iter().find(|binding| binding.legend.keys.split(' ').any(|key| key == name));
    found.map(|binding| binding.action)
}

pub fn legends<A>(bindings: &[Binding<A>]) -> Vec<Legend> {
    bindings.iter().map(|binding| binding.legend).collect()
}

/// As many hints as fit. The last two always stay, so put help and quit there.
pub fn hint_bar(legends: &[Legend], cells: usize) -> Line<'static> {
    let hinted: Vec<_> = legends.iter().filter(|legend| legend.hint.is_some()).collect();
    let hint = |same: &[&Legend]| {
        let keys: Vec<_> = same.iter().filter_map(|legend| legend.keys.split(' ').next()).collect();
        let between = if keys.iter().all(|key| !key.is_ascii()) { "" } else { "/" };
        let word = same[0].hint.unwrap_or_default();
        [
            Span::styled(keys.join(between), theme::SELECTED),
            Span::styled(format!(" {word}  "), theme::MUTED),
        ]
    };
    let mut hints: Vec<_> = hinted.chunk_by(|a, b| a.hint == b.hint).map(hint).collect();
    while hints.len() > 2 && hints.iter().flatten().map(Span::width).sum::<usize>() > cells + 2 {
        hints.remove(hints.len() - 3);
    }
    hints.into_iter().flatten().collect()
}

/// Every key, in a box over the middle of the screen: in two columns if one is too tall.
pub fn draw_help(frame: &mut Frame, legends: &[Legend]) {
    let legends = [legends, &EVERYWHERE].concat();
    let entry = |same: &[Legend]| {
        let keys: Vec<_> = same.iter().map(|legend| legend.keys).collect();
        let run_of_digits = keys.len() > 2 && keys.iter().all(|key| key.parse::<u8>().is_ok());
        let keys = if run_of_digits {
            format!("{}-{}", keys[0], keys[keys.len() - 1])
        } else {
            keys.join(" ")
        };
        (keys, same[0].help)
    };
    let entries: Vec<_> = legends.chunk_by(|a, b| a.help == b.help).map(entry).collect();
    let screen = frame.area();
    let columns = if entries.len() + 2 > screen.height.into() { 2 } else { 1 };
    let mut lines = vec![Line::default(); entries.len().div_ceil(columns)];
    let mut room = usize::from(screen.width - 4);
    // The last column is measured first: its keys are short, so it takes less than half.
    for (index, column) in entries.chunks(lines.len()).enumerate().rev() {
        let keys_width = column.iter().map(|(keys, _)| text::width(keys) + 2).max().unwrap_or(0);
        let help_width = column.iter().map(|(_, help)| text::width(help) + 1).max().unwrap_or(0);
        let help_width = help_width.min((room / (index + 1)).saturating_sub(keys_width));
        room = room.saturating_sub(keys_width + help_width);
        for (line, (keys, help)) in lines.iter_mut().zip(column) {
            let keys = Span::styled(text::pad(keys, keys_width), theme::SELECTED);
            let help = Span::raw(text::pad(help, help_width.saturating_sub(1)) + " ");
            line.spans.splice(..0, [keys, help]);
        }
    }
    let width = lines.iter().map(Line::width).max().unwrap_or(0) as u16 + 4;
    let area =
        screen.centered(Constraint::Length(width), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(theme::panel("Keys")), area);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::testing::key;

    const TABLE: [Binding<u8>; 5] = [
        Binding::new("↑ k", 0, "Move").hint("move"),
        Binding::new("↓ j", 1, "Move").hint("move"),
        Binding::new("ctrl-s", 2, "Save").hint("save"),
        Binding::new("?", 3, "Help").hint("help"),
        Binding::new("q", 4, "Quit").hint("quit"),
    ];

    #[test]
    fn a_key_is_matched_with_its_modifiers() {
        let found = ["j", "↓", "ctrl-s", "s", "ctrl-j"].map(|name| action(&TABLE, &key(name)));
        assert_eq!(found, [Some(1), Some(1), Some(2), None, None]);
    }

    #[test]
    fn a_narrow_hint_bar_keeps_help_and_quit() {
        let bar = |cells| hint_bar(&legends(&TABLE), cells).to_string();
        assert_eq!(bar(36).trim_end(), "↑↓ move  ctrl-s save  ? help  q quit");
        assert_eq!(bar(35).trim_end(), "↑↓ move  ? help  q quit");
    }
}
