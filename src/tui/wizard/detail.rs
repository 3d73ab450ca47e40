//! What is shown about the setting under the cursor: its choices as they will look, and its meaning.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::draft::Draft;
use super::field::Field;
use super::{CHANGED, PINNED, sample, wrapped};
use crate::marker::{Color, Template};
use crate::settings::{Key, Kind, NAMED_MARKERS};
use crate::tui::{text, theme};
use crate::{Ms, format};

pub fn draw(
    frame: &mut Frame,
    area: Rect,
    key: Key,
    choices: &[String],
    refusal: Option<&str>,
    draft: &Draft,
    now: Ms,
) {
    let (cells, height) = (usize::from(area.width), usize::from(area.height));
    let mut lines = match key.setting().kind {
        Kind::Format | Kind::Template if height > choices.len() => {
            gallery(key, choices, draft, now)
        }
        Kind::Zone => {
            let time = format::local(now, draft.after.zone());
            vec![Line::raw(time.strftime("  It is %a %H:%M there, UTC%:z.").to_string())]
        }
        Kind::Count => Vec::new(),
        _ => chips(key, choices, draft, cells),
    };
    let refusal = refusal.map(|why| (format!("Unchanged: {why}."), theme::BAD));
    let remarks = refusal.into_iter().chain(remarks(key, draft));
    let mut words: Vec<_> =
        remarks.flat_map(|(remark, style)| wrapped(&remark, style, cells)).collect();
    let meaning = wrapped(key.setting().description, theme::MUTED, cells);
    // Where not everything fits, the meaning is what gets cut.
    let spare = height.checked_sub(lines.len() + words.len() + meaning.len());
    let at = if spare.is_some() { 0 } else { words.len() };
    words.splice(at..at, meaning);
    lines.extend((spare > Some(0) && !lines.is_empty()).then(Line::default));
    let lines: Vec<_> =
        lines.into_iter().chain(words).map(|line| text::clip(line, cells)).collect();
    frame.render_widget(Paragraph::new(lines), area);
}

pub fn draw_editor(frame: &mut Frame, area: Rect, key: Key, field: &Field, draft: &Draft) {
    let [input, below] = Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
    let (setting, cells) = (key.setting(), usize::from(area.width));
    let is_template = setting.kind == Kind::Template;
    let fault = Template::parse(field.text()).err().filter(|_| is_template);
    field.draw(frame, input, fault.map(|fault| fault.at));
    let lines = match draft.checked(key, field.text()) {
        Err(why) => wrapped(&why, theme::BAD, cells),
        Ok(limit) if key == Key::HistoryLimit && !limit.is_empty() => {
            wrapped(&deletion_warning(&limit), theme::WARNING, cells)
        }
        Ok(_) if is_template => wrapped(setting.description, theme::MUTED, cells),
        Ok(_) => wrapped(&format!("Type {}.", setting.accepts()), theme::MUTED, cells),
    };
    frame.render_widget(Paragraph::new(lines), below);
}

pub fn deletion_warning(limit: &str) -> String {
    format!("All but the newest {limit} sessions will be deleted for good.")
}

fn remarks(key: Key, draft: &Draft) -> impl Iterator<Item = (String, Style)> {
    let setting = key.setting();
    let unconfirmed =
        (key == Key::HistoryLimit && draft.after.history_limit_unconfirmed()).then(|| {
            "The plugin wrote this limit. It deletes nothing until you type it yourself.".to_owned()
        });
    let pinned = draft
        .pinned(key)
        .map(|value| format!("{PINNED} This project sets it to {}.", setting.describe(value)));
    let changed = (draft.after.text(key) != setting.default)
        .then(|| format!("{CHANGED} The default is {}.", setting.describe(setting.default)));
    let warnings = unconfirmed.into_iter().chain(pinned).map(|remark| (remark, theme::WARNING));
    warnings.chain(changed.map(|remark| (remark, theme::MUTED)))
}

/// A choice's name, highlighted if it is the current one.
fn chip(name: &str, style: Style, is_current: bool) -> Span<'static> {
    let style = match is_current {
        true if style == theme::PLAIN => theme::CURRENT,
        true => style.add_modifier(Modifier::REVERSED),
        false => style,
    };
    // The brackets tell the current one where there is no highlighting.
    Span::styled(if is_current { format!("‹{name}›") } else { format!(" {name} ") }, style)
}

/// The choices side by side, on as many lines as they need.
fn chips(key: Key, choices: &[String], draft: &Draft, cells: usize) -> Vec<Line<'static>> {
    let (mut lines, mut line) = (Vec::new(), Line::raw(" "));
    for choice in choices {
        let color = Color::named(choice).filter(|_| key.setting().kind == Kind::Color);
        let chip = chip(
            &key.setting().describe(choice),
            color.map_or(theme::PLAIN, sample::style),
            choice == draft.after.text(key),
        );
        if line.width() > 1 && line.width() + chip.width() > cells {
            lines.push(std::mem::replace(&mut line, Line::raw(" ")));
        }
        line.push_span(chip);
    }
    lines.push(line);
    lines
}

/// The choices one below another, each with what it would print.
fn gallery(key: Key, choices: &[String], draft: &Draft, now: Ms) -> Vec<Line<'static>> {
    let line = |choice: &String| {
        let setting = key.setting();
        let is_named = setting.values.contains(&choice.as_str())
            || NAMED_MARKERS.iter().any(|marker| marker.template == choice);
        let name = if is_named { setting.describe(choice) } else { "custom".into() };
        let mut settings = draft.trying(key, choice);
        _ = settings.set(Key::Enabled, "on");
        let shown = match setting.kind {
            Kind::Template => sample::marker(&settings, now),
            _ => vec![Span::raw(settings.clock(key, now))],
        };
        let gap = Span::raw(" ".repeat(10usize.saturating_sub(name.len())));
        [Span::raw(" "), chip(&name, theme::PLAIN, choice == draft.after.text(key)), gap]
            .into_iter()
            .chain(shown)
            .collect()
    };
    choices.iter().map(line).collect()
}
