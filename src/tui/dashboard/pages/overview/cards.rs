//! The three headline figures, each against the period before.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::report::{Figures, Report};
use crate::tui::dashboard::widgets::{charts, panels};
use crate::tui::{text, theme};
use crate::{Ms, format};

/// A title, what it means, and its figure.
type Card = (&'static str, &'static str, fn(&Figures) -> Ms);

const CARDS: [Card; 3] = [
    ("Active", "all but time away", |total| total.time.active()),
    ("On the clock", "overlaps count once", |total| total.clock),
    ("Waiting", "you, for the agent", |total| total.time.waiting()),
];

pub fn draw(frame: &mut Frame, area: Rect, report: &Report, previous: Option<&(String, Figures)>) {
    let days = report.by_day.iter().filter(|day| day.figures.sessions > 0).count() as Ms;
    for ((title, meaning, figure), area) in CARDS.into_iter().zip(panels::across(area, [1; 3])) {
        let inner = panels::frame(frame, area, title);
        let now = figure(&report.total);
        let (aside, notes) = match previous.map(|(label, total)| (label, figure(total))) {
            Some((label, 0)) => {
                (Span::default(), vec![format!("none in {label}"), "none before".into()])
            }
            Some((label, before)) => {
                let was = format::duration(before);
                (
                    change(now, before),
                    vec![
                        format!("{was} in {label}"),
                        format!("{was} {label}"),
                        format!("{was} before"),
                    ],
                )
            }
            None if days > 1 => {
                let daily = format!("{} a day", format::duration(now / days));
                (Span::styled(daily, theme::MUTED), vec![meaning.into()])
            }
            None => (Span::default(), vec![meaning.into()]),
        };
        let headline = Span::styled(format::duration(now) + "  ", theme::STRONG);
        let aside =
            Some(aside).filter(|aside| headline.width() + aside.width() <= inner.width.into());
        let note = notes.into_iter().find(|note| text::width(note) <= inner.width.into());
        let lines = [
            Line::from_iter([headline].into_iter().chain(aside)),
            Line::styled(note.unwrap_or_default(), theme::MUTED),
        ];
        panels::lines(frame, inner, lines);
    }
}

/// More time is neither good nor bad, so it has one colour both ways.
fn change(now: Ms, before: Ms) -> Span<'static> {
    let words = match now - before {
        0 => "no change".into(),
        more if more >= 2 * before => format!("▲ {:.1}×", now as f64 / before as f64),
        more @ 1.. => format!("▲ {}", charts::percent(more, before)),
        less => format!("▼ {}", charts::percent(-less, before)),
    };
    Span::styled(words, theme::ACCENT)
}
