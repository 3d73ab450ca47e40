//! Short words for moments, and for how calls and turns ended.

use jiff::tz::TimeZone;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::format::{self, local};
use crate::report::wording;
use crate::timeline::{Bucket, Call, Ending, Outcome, Session, Time, Turn};
use crate::tui::theme;
use crate::{MINUTE, Ms, SECOND};

pub type Mark = Span<'static>;

/// `Mon  4 Jan 09:12`, or in another year `2026-01-04 09:12`.
pub fn moment(at: Ms, now: Ms, zone: &TimeZone) -> String {
    let pattern = if is_this_year(at, now, zone) { "%a %e %b %H:%M" } else { "%Y-%m-%d %H:%M" };
    local(at, zone).strftime(pattern).to_string()
}

fn is_this_year(at: Ms, now: Ms, zone: &TimeZone) -> bool {
    local(at, zone).year() == local(now, zone).year()
}

/// A length of time on an axis, without its zeros: `.3s`, `30s`, `2m`, `2m30s`.
pub fn round(ms: Ms) -> String {
    match ms {
        ..MINUTE if ms % SECOND != 0 => format::tenths(ms).trim_start_matches('0').into(),
        _ => format::duration(ms).replace("m00s", "m").replace("h00m", "h"),
    }
}

pub fn clock(at: Ms, zone: &TimeZone) -> String {
    local(at, zone).strftime("%H:%M:%S").to_string()
}

/// `shop, Mon 4 Jan 09:12`, with the year if it is another.
pub fn session(session: &Session, now: Ms, zone: &TimeZone) -> String {
    let at = session.span.from;
    let pattern =
        if is_this_year(at, now, zone) { "%a %-d %b %H:%M" } else { "%a %-d %b %Y %H:%M" };
    let start = local(at, zone).strftime(pattern).to_string();
    format!("{}, {start}", wording::project(session.project_name()))
}

fn mark(applies: bool, words: &'static str, style: Style) -> Option<Mark> {
    applies.then(|| Span::styled(words, style))
}

pub fn of_call(call: &Call) -> Vec<Mark> {
    let (words, style) = match call.outcome {
        Outcome::Ok => ("", theme::PLAIN),
        Outcome::Running => ("running", theme::ACCENT),
        Outcome::Failed => ("failed", theme::BAD),
        Outcome::Stopped => ("stopped at limit", theme::BAD),
        Outcome::Overran => ("ran over limit", theme::WARNING),
        Outcome::Interrupted => ("interrupted", theme::WARNING),
        Outcome::Refused => ("refused", theme::WARNING),
        Outcome::Background => ("", theme::PLAIN),
    };
    let marks = [
        mark(!words.is_empty(), words, style),
        mark(call.estimated, "estimated", theme::MUTED),
        mark(call.released.is_background(), "background", theme::MUTED),
    ];
    marks.into_iter().flatten().collect()
}

pub fn of_turn(turn: &Turn, time: &Time) -> Vec<Mark> {
    let away = Span::styled(format!("{} away", format::gap(time[Bucket::Away])), theme::MUTED);
    let marks = [
        mark(turn.how == Ending::Open, "running", theme::ACCENT),
        mark(turn.how == Ending::Error, "error", theme::BAD),
        mark(turn.how == Ending::Interrupted, "interrupted", theme::WARNING),
        mark(turn.estimated, "estimated", theme::MUTED),
        (time[Bucket::Away] > 0).then_some(away),
    ];
    marks.into_iter().flatten().collect()
}

pub fn joined(marks: impl IntoIterator<Item = Mark>) -> Line<'static> {
    let separated = marks.into_iter().flat_map(|mark| [Span::styled(" · ", theme::MUTED), mark]);
    separated.skip(1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_year_is_always_named() {
        let now = 1_799_077_320_000;
        let shown = [3, 4].map(|days| moment(now - days * crate::DAY, now, &TimeZone::UTC));
        assert_eq!(shown, ["Fri  1 Jan 15:42", "2026-12-31 15:42"]);
        let old = &crate::report::demo::sessions(now, &TimeZone::UTC)[0];
        assert!(session(old, now, &TimeZone::UTC).contains(" 2026 "));
    }
}
