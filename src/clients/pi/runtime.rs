//! The sessions that one Pi process has visited, for the summaries on a switch and at exit.

use serde::{Deserialize, Serialize};

use super::payload::Process;
use crate::session::StateFile;
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::{DAY, HOUR, MINUTE, Ms, SECOND, format};

const MOST_VISITS: usize = 500;

pub struct Runtime {
    file: StateFile,
    started: Option<Ms>,
    visits: Vec<Visit>,
}

#[derive(Serialize, Deserialize)]
struct Visit {
    start: Ms,
    end: Option<Ms>,
    /// Where its time went.
    account: Option<String>,
}

impl Runtime {
    pub fn open(env: &Env, process: &Process) -> Option<Self> {
        let mut file = StateFile::named(env, &format!("pi-{}", process.name()))?;
        Some(Self { visits: file.read().unwrap_or_default(), started: process.started_at(), file })
    }

    /// Begins a visit, and returns the summary of the one before.
    pub fn enter(mut self, settings: &Settings, now: Ms) -> Option<String> {
        let summary = self.visits.last().map(|last| {
            format!("Previous session complete · {}", last.describe(settings, now, ""))
        });
        self.visits.drain(..self.visits.len().saturating_sub(MOST_VISITS));
        self.visits.push(Visit { start: now, end: None, account: None });
        _ = self.file.write(&self.visits);
        summary
    }

    pub fn leave(mut self, now: Ms, account: Option<String>) {
        if let Some(last) = self.visits.last_mut().filter(|last| last.end.is_none()) {
            (last.end, last.account) = (Some(now), account);
        }
        _ = self.file.write(&self.visits);
    }

    pub fn finish(self, settings: &Settings, now: Ms) -> Option<String> {
        _ = self.file.remove();
        let started = self.started.unwrap_or(self.visits.first()?.start);
        let (from, to, total) =
            (dated(settings, started), dated(settings, now), length(now - started));
        let mut lines = vec![format!(
            "Pi runtime complete\n  Started: {from}\n  Ended:   {to}\n  Total:   {total}\n  Sessions:"
        )];
        let row = |(index, visit): (usize, &Visit)| {
            format!("  {}. {}", index + 1, visit.describe(settings, now, "     "))
        };
        lines.extend(self.visits.iter().enumerate().map(row));
        Some(lines.join("\n")).filter(|_| !self.visits.is_empty())
    }
}

impl Visit {
    fn describe(&self, settings: &Settings, now: Ms, indent: &str) -> String {
        let (start, end) = (self.start, self.end.unwrap_or(now));
        let [first_day, last_day] =
            [start, end].map(|at| format::local(at, settings.zone()).date());
        let range = if first_day == last_day {
            [start, end].map(|at| settings.clock(Key::DisplayFormat, at)).join("–")
        } else {
            [start, end].map(|at| dated(settings, at)).join(" → ")
        };
        let account = self
            .account
            .iter()
            .flat_map(|text| text.lines())
            .map(|line| format!("\n{indent}{line}"));
        format!("{range} · {}{}", length(end - start), account.collect::<String>())
    }
}

fn dated(settings: &Settings, at: Ms) -> String {
    let (date, clock) = (
        format::local(at, settings.zone()).date().to_string(),
        settings.clock(Key::DisplayFormat, at),
    );
    if clock.contains(&date) { clock } else { format!("{date} {clock}") }
}

/// `1w 2d 3h 4m 5s`, without the larger units that are zero.
fn length(ms: Ms) -> String {
    let mut rest = ms.max(0);
    let mut text = String::new();
    for (unit, letter) in [(7 * DAY, 'w'), (DAY, 'd'), (HOUR, 'h'), (MINUTE, 'm')] {
        if rest >= unit {
            text += &format!("{}{letter} ", rest / unit);
            rest %= unit;
        }
    }
    format!("{text}{}s", rest / SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_leave_out_zero_units_but_seconds() {
        let long = 9 * DAY + 3 * HOUR + 4 * MINUTE + 5 * SECOND;
        assert_eq!([999, HOUR, long].map(length), ["0s", "1h 0s", "1w 2d 3h 4m 5s"]);
    }

    #[test]
    fn a_visit_across_midnight_shows_both_dates() {
        let visit = Visit { start: 1_799_106_600_000, end: Some(1_799_107_800_000), account: None };
        let shown = visit.describe(&Settings::default(), 0, "");
        assert_eq!(shown, "2027-01-04 23:50:00 → 2027-01-05 00:10:00 · 20m 0s");
    }
}
