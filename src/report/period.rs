//! The stretch of time that a report covers, and local days.

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::format::{local, printable};
use crate::timeline::Interval;
use crate::{DAY, HOUR, MINUTE, Ms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Period {
    pub bounds: Interval,
    /// `All time`, `Last 7 days`, `Since Mon 28 Dec 2026`.
    pub label: String,
}

/// What one of `--since` and `--until` names.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Day(Date),
    Instant(Ms),
}

impl Default for Period {
    fn default() -> Self {
        Self { bounds: Interval::ALWAYS, label: "All time".into() }
    }
}

impl Period {
    /// Reads `--since` and `--until`. The error is a message for the user.
    pub fn parse(
        since: Option<&str>,
        until: Option<&str>,
        now: Ms,
        zone: &TimeZone,
    ) -> Result<Self, String> {
        let read = |flag: &str, text: &str| {
            Edge::parse(text.trim(), now, zone).ok_or_else(|| {
                format!(
                    "--{flag}={} is not a time; use 30m, 12h, 7d, 2w, today, yesterday, a date such as \
                     2027-01-04, or a date and time such as 2027-01-04T09:30",
                    printable(text)
                )
            })
        };
        let since = since.map(|text| read("since", text)).transpose()?;
        let until = until.map(|text| read("until", text)).transpose()?;
        let from = since.map_or(Ms::MIN, |edge| edge.extent(zone).from);
        let to = until.map_or(Ms::MAX, |edge| edge.extent(zone).to);
        let name = |edge: Edge| edge.name(zone);
        let label = match (since, until) {
            (None, None) => return Ok(Self::default()),
            (Some(since), Some(until)) if to <= from => {
                let (since, until) = (name(since), name(until));
                return Err(format!("--since ({since}) must come before --until ({until})"));
            }
            (Some(since), Some(until)) if since == until => name(since),
            (Some(since), Some(until)) => format!("{} to {}", name(since), name(until)),
            (Some(since), None) if since == Edge::Day(day_of(now, zone)) => "Today".into(),
            (Some(since), None) => format!("Since {}", name(since)),
            (None, Some(until)) => format!("Until {}", name(until)),
        };
        Ok(Self { bounds: Interval::new(from, to), label })
    }

    /// Today and the days before it, `count` in all.
    pub fn last_days(count: u16, now: Ms, zone: &TimeZone) -> Self {
        let first = days_before(day_of(now, zone), i64::from(count) - 1);
        let label = if count == 1 { "Today".into() } else { format!("Last {count} days") };
        Self { bounds: Interval::new(midnight(first, zone), Ms::MAX), label }
    }

    /// From the start of `first` to the end of `last`.
    pub fn of_days(first: Date, last: Date, zone: &TimeZone) -> Self {
        let [from, to] = [first, last].map(|date| Edge::Day(date).name(zone));
        Self {
            bounds: Interval::new(midnight(first, zone), extent(last, zone).to),
            label: if first == last { from } else { format!("{from} to {to}") },
        }
    }

    /// The period to compare with: as many days earlier as this one covers, and only as far into
    /// its last day as this one has come. Its label reads `the 7 days before`.
    pub fn previous(&self, now: Ms, zone: &TimeZone) -> Option<Self> {
        let past = self.bounds.within(Interval::new(Ms::MIN, now));
        if past.from == Ms::MIN || past.is_empty() {
            return None;
        }
        let count = day_of(past.from, zone).duration_until(day_of(past.to - 1, zone));
        let count = count.as_secs() * 1000 / DAY + 1;
        let earlier = |at| {
            let at = local(at, zone).datetime();
            let shifted = days_before(at.date(), count).to_datetime(at.time());
            zone.to_timestamp(shifted).ok().map(Timestamp::as_millisecond)
        };
        let days = if count == 1 { "day".into() } else { format!("{count} days") };
        Some(Self {
            bounds: Interval::new(earlier(past.from)?, earlier(past.to)?),
            label: format!("the {days} before"),
        })
    }
}

impl Edge {
    fn parse(text: &str, now: Ms, zone: &TimeZone) -> Option<Self> {
        let ago = |days| Self::Day(days_before(day_of(now, zone), days));
        let word = text.to_ascii_lowercase();
        let digits = word.bytes().take_while(u8::is_ascii_digit).count();
        let number = word[..digits].parse::<u32>().map(i64::from);
        match (number, word[digits..].trim_start()) {
            _ if word == "today" => Some(ago(0)),
            _ if word == "yesterday" => Some(ago(1)),
            (Ok(minutes), "m" | "min" | "minute" | "minutes") => {
                Some(Self::Instant((now - minutes * MINUTE).max(0)))
            }
            (Ok(hours), "h" | "hour" | "hours") => Some(Self::Instant((now - hours * HOUR).max(0))),
            (Ok(days), "d" | "day" | "days") => Some(ago(days)),
            (Ok(weeks), "w" | "week" | "weeks") => Some(ago(weeks * 7)),
            _ => Self::written_out(text, zone),
        }
    }

    fn written_out(text: &str, zone: &TimeZone) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let Some(time) = pieces.time() else { return Some(Self::Day(pieces.date())) };
        let own = pieces.to_numeric_offset().map(TimeZone::fixed).or(pieces.to_time_zone().ok()?);
        let instant = own.as_ref().unwrap_or(zone).to_timestamp(pieces.date().to_datetime(time));
        Some(Self::Instant(instant.ok()?.as_millisecond()))
    }

    fn extent(self, zone: &TimeZone) -> Interval {
        match self {
            Self::Day(date) => extent(date, zone),
            Self::Instant(at) => Interval::new(at, at),
        }
    }

    fn name(self, zone: &TimeZone) -> String {
        match self {
            Self::Day(date) => date.strftime("%a %-d %b %Y").to_string(),
            Self::Instant(at) => local(at, zone).strftime("%a %-d %b %Y %H:%M").to_string(),
        }
    }
}

pub fn day_of(at: Ms, zone: &TimeZone) -> Date {
    local(at, zone).date()
}

/// Cuts `interval` at each local midnight.
pub fn days(interval: Interval, zone: &TimeZone) -> impl Iterator<Item = (Date, Interval)> {
    let mut from = interval.from;
    std::iter::from_fn(move || {
        let date = (from < interval.to).then(|| day_of(from, zone))?;
        let end = Some(extent(date, zone).to).filter(|&end| end > from);
        // Where the clocks go back across midnight, a date returns for an hour at most.
        let part = Interval::new(from, end.unwrap_or(from + HOUR).min(interval.to));
        from = part.to;
        Some((date, part))
    })
}

/// Stops at 1970, before which there is nothing to report.
fn days_before(date: Date, count: i64) -> Date {
    let earlier = Span::new().try_days(count).and_then(|span| date.checked_sub(span));
    earlier.unwrap_or(Date::MIN).max(Date::constant(1970, 1, 1))
}

fn midnight(date: Date, zone: &TimeZone) -> Ms {
    let beyond_the_calendar = if date.year() < 0 { Ms::MIN } else { Ms::MAX };
    zone.to_timestamp(date.at(0, 0, 0, 0)).map_or(beyond_the_calendar, Timestamp::as_millisecond)
}

fn extent(date: Date, zone: &TimeZone) -> Interval {
    let end = date.tomorrow().map_or(Ms::MAX, |next| midnight(next, zone));
    Interval::new(midnight(date, zone), end)
}
