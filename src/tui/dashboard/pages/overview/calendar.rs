//! The overview's list of days, weeks or months.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::id::Id;
use crate::report::{Dated, Period, Report, day_of, days, wording};
use crate::timeline::{Interval, Time};
use crate::tui::dashboard::widgets::{Column, Table};
use crate::{DAY, Ms};

/// In a period up to this long, a day without work has its row too.
const LONGEST_WITH_GAPS: Ms = 100 * DAY;
/// With an older day among them, all rows show their year.
const LONG_AGO: Ms = 300 * DAY;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    Day,
    Week,
    Month,
}

impl Grain {
    pub fn next(self) -> Self {
        [Self::Week, Self::Month, Self::Day][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["By day", "By week", "By month"][self as usize]
    }

    pub fn hint(self) -> &'static str {
        ["by day", "by week", "by month"][self as usize]
    }
}

pub struct Stretch {
    label: String,
    first: Date,
    last: Date,
    time: Time,
}

impl Stretch {
    pub fn period(&self, zone: &TimeZone) -> Period {
        Period::of_days(self.first, self.last, zone)
    }
}

pub fn table() -> Table<Stretch> {
    let columns = [
        Column::<Stretch>::name("", |row| &row.label).whole(),
        Column::time("", |row| Some(row.time.active())),
        Column::stack(|row| &row.time),
    ];
    Table::new(|row| Id::of(&row.label), columns)
}

/// Newest first.
pub fn stretches(
    report: &Report,
    grain: Grain,
    period: &Period,
    now: Ms,
    zone: &TimeZone,
) -> Vec<Stretch> {
    let booked: &[Dated] = [&report.by_day, &report.by_week, &report.by_month][grain as usize];
    let worked = booked.iter().filter(|row| row.figures.sessions > 0);
    let mut rows: BTreeMap<_, _> = worked.map(|row| (row.date, row.figures.time)).collect();
    let past = period.bounds.within(Interval::new(Ms::MIN, now));
    if grain == Grain::Day && past.length() <= LONGEST_WITH_GAPS {
        days(past, zone).for_each(|(date, _)| _ = rows.entry(date).or_default());
    }
    let needs_years = rows.keys().next().is_some_and(|&first| first < day_of(now - LONG_AGO, zone));
    let stretch = |(first, time): (Date, Time)| {
        let day = match needs_years {
            true => format!("{} {}", wording::day(first), first.year()),
            false => wording::day(first),
        };
        let (label, last) = match grain {
            Grain::Day => (day, first),
            Grain::Week => (day, first.saturating_add(6.days())),
            Grain::Month => (first.strftime("%b %Y").to_string(), first.last_of_month()),
        };
        Stretch { label, first, last, time }
    };
    rows.into_iter().rev().map(stretch).collect()
}
