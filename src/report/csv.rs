//! One table of a report, for a spreadsheet: time in decimal hours, calls in seconds.

use std::io;

use jiff::tz::TimeZone;

use super::{By, CallStats, Figures, Report, SessionRow, wording};
use crate::format::{local, printable};
use crate::timeline::Bucket;
use crate::{HOUR, Ms, SECOND};

const MONTHS: &str =
    "january february march april may june july august september october november december";

pub fn table(report: &Report, by: By, zone: &TimeZone) -> io::Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    let mut put = |cells: Vec<String>| sheet.write_record(cells);
    match by {
        By::Tool => {
            let head = "tool calls failed total_seconds p50_seconds p95_seconds max_seconds";
            put(head.split(' ').map(String::from).collect())?;
            report.by_tool.iter().try_for_each(|row| put(tool(row)))?;
        }
        By::Session => {
            put(heading(&["session", "start", "end", "project", "client", "unattended"]))?;
            report.by_session.iter().rev().try_for_each(|row| put(session(row, zone)))?;
        }
        By::Day | By::Week | By::Month => {
            let (title, pattern) = match by {
                By::Day => ("date", "%F"),
                By::Week => ("week", "%F"),
                _ => ("month", "%Y-%m"),
            };
            put(heading(&[title]))?;
            for dated in report.dated_rows(by) {
                put(row([dated.date.strftime(pattern).to_string()], &dated.figures))?;
            }
        }
        By::Project | By::Client | By::Model => {
            put(heading(&[by.noun()]))?;
            for (name, figures) in report.named_rows(by) {
                put(row([text(name)], figures))?;
            }
        }
    }
    sheet.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn heading(first: &[&str]) -> Vec<String> {
    let times = ["active", "clock", "waiting"].into_iter().chain(Bucket::ALL.map(Bucket::name));
    let first = first.iter().map(|&title| title.into());
    let counts = ["sessions", "turns", "failed_calls"].map(String::from);
    first.chain(times.map(|name| format!("{name}_hours"))).chain(counts).collect()
}

fn row<const N: usize>(first: [String; N], figures: &Figures) -> Vec<String> {
    let time = &figures.time;
    let times = [time.active(), figures.clock, time.waiting()];
    let times = times.into_iter().chain(Bucket::ALL.map(|bucket| time[bucket]));
    // Four places keep a year's column within a minute of its true sum.
    let hours = times.map(|ms| format!("{:.4}", ms as f64 / HOUR as f64));
    let counts = [figures.sessions, figures.turns, figures.failed_calls].map(|n| n.to_string());
    first.into_iter().chain(hours).chain(counts).collect()
}

fn session(session: &SessionRow, zone: &TimeZone) -> Vec<String> {
    let [start, end] =
        [session.start, session.end].map(|at| local(at, zone).strftime("%F %T").to_string());
    let project = text(wording::project(session.project.as_deref()));
    let unattended = session.unattended.to_string();
    row(
        [text(&session.id), start, end, project, text(&session.client), unattended],
        &session.figures,
    )
}

fn tool(row: &CallStats) -> Vec<String> {
    let seconds = |ms: Ms| format!("{}.{:03}", ms / SECOND, ms % SECOND);
    let times = [Some(row.total), row.p50, row.p95, row.max].map(|ms| ms.map(seconds));
    let first = [text(&row.name), row.calls.to_string(), row.failed.to_string()];
    first.into_iter().chain(times.map(Option::unwrap_or_default)).collect()
}

/// Puts an apostrophe before a name that a spreadsheet would take for a formula, number or date.
fn text(name: &str) -> String {
    let name = printable(name);
    let letters = name.chars().filter(|c| c.is_alphabetic()).collect::<String>().to_lowercase();
    let is_month = letters.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(&letters));
    let is_value = name.contains(|c: char| c.is_ascii_digit())
        && (is_month || matches!(letters.as_str(), "" | "e" | "am" | "pm"));
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_truth = ["true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word));
    if is_value || is_formula || is_truth { format!("'{name}") } else { name.into() }
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn names_stay_text() {
        for name in ["=1+1", " @x", "-rf", "+a", "007", "1e5", "2026-03", "Sept2", "TRUE"] {
            assert_eq!(text(name), format!("'{name}"));
        }
        for name in ["shop", "may", "2048-game", "v2", "日本"] {
            assert_eq!(text(name), name);
        }
    }
}
