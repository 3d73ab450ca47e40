//! The wizard's first and last steps, which are not lists of settings.

use ratatui::text::{Line, Span};

use super::draft::Draft;
use super::{PINNED, detail, pointer, sample, wrapped};
use crate::Ms;
use crate::settings::{Key, PRESETS, Preset, Target};
use crate::tui::{text, theme};

/// The preset on this row. The first row keeps what there is.
pub fn preset_at(row: usize) -> Option<&'static Preset> {
    PRESETS.get(row.checked_sub(1)?)
}

pub fn presets(draft: &Draft, cursor: usize, cells: usize, now: Ms) -> Vec<Line<'static>> {
    let line = |row| {
        let mut tried = draft.clone();
        if row != cursor {
            tried.use_preset(preset_at(row));
        }
        let mut shown = sample::marker(&tried.after, now);
        if shown.is_empty() {
            shown.push(Span::styled("no marker", theme::MUTED.italic()));
        }
        let name = preset_at(row).map_or("current", |preset| preset.name);
        [pointer(&text::pad(name, 11), row == cursor)].into_iter().chain(shown).collect()
    };
    let mut lines: Vec<Line> = (0..=PRESETS.len()).map(line).collect();
    let about =
        preset_at(cursor).map_or("Keeps your current settings", |preset| preset.description);
    lines.push(Line::default());
    lines.extend(wrapped(&format!("{about}."), theme::MUTED, cells));
    lines
}

pub fn review(draft: &Draft, cells: usize) -> Vec<Line<'static>> {
    let changes = draft.changes();
    let mut lines = Vec::new();
    for (key, _) in &changes {
        let [old, new] = [&draft.before, &draft.after]
            .map(|settings| key.setting().describe(settings.text(*key)));
        let mut line = Line::from(format!("  {key:<17}"));
        if old != new {
            line.push_span(Span::styled(
                format!("{} → ", text::fit(&old, cells / 4)),
                theme::MUTED,
            ));
        }
        line.push_span(Span::styled(new, theme::STRONG));
        if let Some(pinned) = draft.pinned(*key).filter(|_| draft.target() == Target::User) {
            let remark =
                format!("  {PINNED} this project keeps {}", key.setting().describe(pinned));
            line.push_span(Span::styled(remark, theme::WARNING));
        }
        lines.push(line);
    }
    if changes.is_empty() {
        lines.push(Line::styled("  Enter keeps everything as it is.", theme::MUTED));
    }
    let deletion = draft.after.history_limit().filter(|_| draft.is_changed(Key::HistoryLimit));
    let deletion = deletion.map(|limit| detail::deletion_warning(&limit.to_string()));
    let refused = draft.refused.iter().map(|why| format!("Left out: {why}."));
    let problems = draft.after.problems().into_iter().map(|problem| problem.to_string());
    for warning in deletion.into_iter().chain(refused).chain(problems) {
        lines.push(Line::default());
        lines.extend(wrapped(&warning, theme::WARNING, cells));
    }
    lines
}
