//! Bars, legends and column charts.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use crate::timeline::{Bucket, Time};
use crate::tui::{text, theme};
use crate::{Ms, format, palette};

pub const BREAKDOWN_HEIGHT: usize = 3;
const WIDEST_KEY: usize = 20;
const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

pub fn style(bucket: Bucket) -> Style {
    Style::new().fg(Color::Indexed(palette::color(bucket)))
}

pub fn blocks(bucket: Bucket, cells: usize) -> Span<'static> {
    Span::styled(palette::glyph(bucket).to_string().repeat(cells), style(bucket))
}

/// Active time by bucket. `width` cells stand for `full`.
pub fn stack(time: &Time, full: Ms, width: usize) -> Line<'static> {
    let parts = palette::stack(time, full, width);
    parts.into_iter().map(|(bucket, cells)| blocks(bucket, cells)).collect()
}

/// A thin bar, exact to half a cell.
pub fn bar(part: Ms, full: Ms, width: usize, bucket: Bucket) -> Span<'static> {
    let halves = palette::cells(part, full, 2 * width);
    Span::styled("━".repeat(halves / 2) + &"╸".repeat(halves % 2), style(bucket))
}

pub fn percent(part: Ms, full: Ms) -> String {
    match palette::cells(part, full, 1000) {
        1..5 => "<1%".into(),
        tenths => format!("{}%", (tenths + 5) / 10),
    }
}

/// The buckets that hold any active time.
pub fn used(time: &Time) -> impl Iterator<Item = Bucket> {
    palette::ACTIVE.into_iter().filter(|&bucket| time[bucket] > 0)
}

/// Each bucket's name, its time below that, and under them all a bar of full width.
pub fn breakdown(time: &Time, width: usize) -> [Line<'static>; BREAKDOWN_HEIGHT] {
    let cell = (width / used(time).count().max(1)).min(WIDEST_KEY);
    let (mut names, mut times) = (Line::default(), Line::default());
    for bucket in used(time) {
        let name = text::pad(&format!(" {}", bucket.name()), cell.saturating_sub(1));
        names.extend([blocks(bucket, 1), name.into()]);
        let length = format!("  {}", format::duration(time[bucket]));
        let share = format!(" {}", percent(time[bucket], time.active()));
        let share = if cell >= "  100h00m 100%".len() { share.as_str() } else { "" };
        let share = text::pad(share, cell.saturating_sub(length.len()));
        times.extend([Span::styled(length, theme::STRONG), Span::styled(share, theme::MUTED)]);
    }
    [names, times, stack(time, time.active(), width)]
}

/// One cell for each value.
pub fn sparkline(values: &[(Ms, Style)]) -> Line<'static> {
    let largest = values.iter().map(|(value, _)| *value).max().unwrap_or(0);
    // The top stays free, so that the lines of neighbouring rows do not touch.
    let level = |value| EIGHTHS[palette::cells(value, largest, 6).max(1)];
    values.iter().map(|&(value, style)| Span::styled(level(value), style)).collect()
}

pub struct Pillar {
    pub value: i64,
    pub style: Style,
    /// Shown on top of it and below it, if all of them fit.
    pub above: String,
    pub below: String,
}

/// Upright bars across `area`. Where the labels below do not fit, the first and the last stay.
pub fn pillars(frame: &mut Frame, area: Rect, pillars: &[Pillar]) {
    let pillars = &pillars[pillars.len().saturating_sub(area.width.into())..];
    let (Some(first), Some(last), 3..) = (pillars.first(), pillars.last(), area.height) else {
        return;
    };
    let step = ((usize::from(area.width) + 1) / pillars.len()).clamp(1, 12);
    let width = (step - 1).max(1);
    let cells = (pillars.len() * step - (step - width)).max(16).min(area.width.into());
    let area = area.centered_horizontally(Constraint::Length(cells as u16));
    let fit = |label: fn(&Pillar) -> &str| pillars.iter().all(|p| text::width(label(p)) <= width);
    let (above, below) = (fit(|pillar| &pillar.above), fit(|pillar| &pillar.below));
    let (floor, height) = (area.bottom() - 1, usize::from(area.height - 2));
    let tallest = pillars.iter().max_by_key(|pillar| pillar.value).unwrap_or(first);
    for (index, pillar) in pillars.iter().enumerate() {
        let mut put = |y, text: &str, style| {
            let place = Rect::new(area.x + (index * step) as u16, y, width as u16, 1);
            frame.render_widget(Line::styled(text, style).centered(), place.intersection(area));
        };
        let eighths = palette::cells(pillar.value, tallest.value, 8 * height);
        let rows = eighths.div_ceil(8);
        for row in 0..rows {
            let glyph = EIGHTHS[(eighths - 8 * row).min(8)];
            put(floor - 1 - row as u16, &glyph.repeat(width), pillar.style);
        }
        if rows == 0 {
            put(floor - 1, &EIGHTHS[1].repeat(width), theme::BORDER);
        } else if above {
            put(floor - 1 - rows as u16, &pillar.above, theme::PLAIN);
        }
        if below {
            put(floor, &pillar.below, theme::MUTED);
        }
    }
    if !above {
        frame.render_widget(Line::styled(format!("up to {}", tallest.above), theme::MUTED), area);
    }
    if !below {
        let ends = text::spread(first.below.as_str().into(), last.below.as_str().into(), cells);
        frame.render_widget(ends.style(theme::MUTED), Rect { y: floor, height: 1, ..area });
    }
}
