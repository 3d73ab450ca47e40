//! Reports as lines of a limited width, [`WIDTH`] columns unless told otherwise.

mod commands;
mod session;
mod stats;
mod table;

use std::fmt::Write;

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

pub use commands::commands;
pub use session::{session, turns};
pub use stats::stats;

use crate::format::duration;
use crate::timeline::{Bucket, Time};
use crate::tui::text::{clip, width, wrap};
use crate::tui::theme::{MUTED, STRONG};
use crate::{Ms, palette};

pub const WIDTH: usize = 80;

pub struct Page {
    lines: Vec<Line<'static>>,
    width: usize,
}

impl Default for Page {
    fn default() -> Self {
        Self::of_width(WIDTH)
    }
}

impl Page {
    fn of_width(width: usize) -> Self {
        Self { lines: Vec::new(), width }
    }

    /// The text, with a newline after each line.
    pub fn render(&self, colored: bool) -> String {
        let mut text = String::new();
        for line in &self.lines {
            for span in &line.spans {
                let style = if colored {
                    ansi(line.style.patch(span.style))
                } else {
                    anstyle::Style::new()
                };
                _ = write!(text, "{style}{}{style:#}", span.content);
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }

    /// Adds a paragraph. What follows `: ` in backticks is a command, and gets a line to itself.
    pub fn note(&mut self, note: &str) {
        self.gap();
        let (words, command) = match note.strip_suffix('`').and_then(|note| note.rsplit_once(" `"))
        {
            Some((words, command)) => (words, Some(command)),
            None => (note, None),
        };
        self.extend(wrap(words, self.width).into_iter().map(|line| muted(line).into()));
        self.extend(command.map(|command| format!("  {command}").into()));
    }

    fn push(&mut self, line: impl Into<Line<'static>>) {
        self.lines.push(clip(line.into(), self.width));
    }

    fn extend(&mut self, lines: impl IntoIterator<Item = Line<'static>>) {
        lines.into_iter().for_each(|line| self.push(line));
    }

    fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
    }

    /// Sets items side by side, on as many lines as they need.
    fn flow(&mut self, items: impl IntoIterator<Item = Line<'static>>, between: &'static str) {
        let mut line = Line::default();
        for item in items {
            if line.width() + width(between) + item.width() > self.width {
                self.push(std::mem::take(&mut line));
            } else if line.width() > 0 {
                line.push_span(muted(between));
            }
            line.extend(item.spans);
        }
        self.push(line);
    }

    /// The headline figures, the bar of buckets and its legend.
    fn account(&mut self, time: &Time, clock: Option<Ms>) {
        let figure = |ms, words: String| Line::from(vec![strong(duration(ms)), words.into()]);
        let share = (time.waiting() as f64 * 100.0 / time.active().max(1) as f64) as u8;
        let away = Some(time[Bucket::Away]).filter(|&away| away > 0);
        let figures = [
            Some(figure(time.active(), " active".into())),
            clock.map(|clock| figure(clock, " on the clock".into())),
            Some(figure(time.waiting(), format!(" waiting ({share}%)"))),
            away.map(|away| muted(format!("{} away", duration(away))).into()),
        ];
        self.gap();
        self.flow(figures.into_iter().flatten(), "   ");
        if time.active() > 0 {
            self.push(bar(time, time.active(), self.width));
            let used = palette::ACTIVE.into_iter().filter(|&bucket| time[bucket] > 0);
            let entry = |bucket: Bucket| {
                let words = format!(" {} {}", bucket.name(), duration(time[bucket]));
                Line::from(vec![cells(bucket, 1), words.into()])
            };
            self.gap();
            self.flow(used.map(entry), "  ");
        }
    }
}

fn ansi(style: Style) -> anstyle::Style {
    let color = match style.fg {
        Some(Color::Indexed(index)) => Some(anstyle::Ansi256Color(index).into()),
        _ => None,
    };
    let ansi = anstyle::Style::new().fg_color(color);
    if style.add_modifier.contains(Modifier::BOLD) { ansi.bold() } else { ansi }
}

fn strong(text: impl Into<String>) -> Span<'static> {
    Span::styled(text.into(), STRONG)
}

fn muted(text: impl Into<String>) -> Span<'static> {
    Span::styled(text.into(), MUTED)
}

fn cells(bucket: Bucket, count: usize) -> Span<'static> {
    let glyphs = palette::glyph(bucket).to_string().repeat(count);
    Span::styled(glyphs, Color::Indexed(palette::color(bucket)))
}

fn bar(time: &Time, full: Ms, width: usize) -> Line<'static> {
    let stack = palette::stack(time, full, width).into_iter().filter(|&(_, count)| count > 0);
    stack.map(|(bucket, count)| cells(bucket, count)).collect()
}
