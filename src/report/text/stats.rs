//! `stats` as text: an overview, or the one table that `--by` picks.

use jiff::tz::TimeZone;
use ratatui::text::Line;

use super::table::Cell;
use super::table::Column::{Bar, Left, Name, Right};
use super::{Page, WIDTH, muted, strong};
use crate::format::{count, duration, local, precise};
use crate::report::{By, CallStats, Cause, Figures, Filter, Report, SessionRow, Sink};
use crate::report::{day_of, largest_first, wording};
use crate::timeline::Bucket;
use crate::tui::text::spread;
use crate::{Ms, SECOND};

const OVERVIEW_DAYS: usize = 14;
const OVERVIEW_ROWS: usize = 8;
const ID_LENGTH: usize = 8;
/// Short names take as much room as a date, so that the bars of all tables start in line.
const DATE_WIDTH: usize = 15;

pub fn stats(report: &Report, filter: &Filter, by: Option<By>, zone: &TimeZone) -> Page {
    let mut page = Page::default();
    let total = &report.total;
    let size = format!("{} · {}", count(total.sessions, "session"), count(total.turns, "turn"));
    page.push(spread(strong(wording::scope(filter)).into(), size.into(), WIDTH));
    page.account(&total.time, Some(total.clock));
    match by {
        Some(by) => page.breakdown(report, by, usize::MAX, zone),
        None => page.overview(report, zone),
    }
    page
}

impl Page {
    fn overview(&mut self, report: &Report, zone: &TimeZone) {
        self.breakdown(report, By::Day, OVERVIEW_DAYS, zone);
        if report.by_project.iter().any(|project| project.name.is_some()) {
            self.breakdown(report, By::Project, OVERVIEW_ROWS, zone);
        }
        if report.by_client.len() > 1 {
            self.breakdown(report, By::Client, usize::MAX, zone);
        }
        let sinks = sinks(report).into_iter().take(OVERVIEW_ROWS).map(|sink| {
            let bar = Cell::bar_of(sink.cause.bucket(), sink.waited);
            vec![
                sink.name.to_string().into(),
                bar,
                duration(sink.waited).into(),
                muted(&sink.detail).into(),
            ]
        });
        self.table(&[Name("Biggest time sinks"), Bar, Right("waited"), Name("")], sinks);
        self.breakdown(report, By::Tool, OVERVIEW_ROWS, zone);
        self.gap();
        self.flow(facts(report, zone).map(|fact| muted(fact).into()), " · ");
    }

    /// Shows at most `most` rows: the latest if they have dates, else the largest.
    fn breakdown(&mut self, report: &Report, by: By, most: usize, zone: &TimeZone) {
        let title = format!("{:DATE_WIDTH$}", format!("By {}", by.noun()));
        let rows = match by {
            By::Session => return self.sessions(&report.by_session, zone),
            By::Tool => {
                let figures = ["total", "calls", "failed", "median", "p95", "max"].map(Right);
                let columns = [&[Name(&title), Bar], &figures[..]].concat();
                self.table(&columns, report.by_tool.iter().take(most).map(tool));
                report.by_tool.len()
            }
            By::Day | By::Week | By::Month => {
                let worked = report.dated_rows(by).iter().filter(|row| row.figures.sessions > 0);
                let rows: Vec<_> = worked.collect();
                let shown = rows[rows.len().saturating_sub(most)..].iter().map(|row| {
                    let label = match by {
                        By::Month => row.date.strftime("%b %Y").to_string(),
                        _ => format!("{} {}", wording::day(row.date), row.date.year()),
                    };
                    (label, &row.figures)
                });
                self.figures(&title, shown);
                rows.len()
            }
            By::Project | By::Client | By::Model => {
                let rows = report.named_rows(by);
                self.figures(&title, rows.iter().take(most).map(|&(name, row)| (name.into(), row)));
                rows.len()
            }
        };
        if rows > most {
            let more = if by == By::Day { "earlier" } else { "more" };
            let rest = count(rows - most, &format!("{more} {}", by.noun()));
            self.push(muted(format!("… and {rest}, with --by={}", by.noun())));
        }
    }

    fn figures<'a>(&mut self, title: &str, rows: impl Iterator<Item = (String, &'a Figures)>) {
        let figures = ["active", " clock", "waiting", "sessions", "turns"].map(Right);
        let rows = rows.map(|(label, row)| {
            let [active, clock, waiting] =
                [row.time.active(), row.clock, row.time.waiting()].map(duration);
            let [sessions, turns] =
                [row.sessions, row.turns].map(|number| muted(number.to_string()));
            let (label, bar) = (label.into(), Cell::Bar(row.time));
            vec![
                label,
                bar,
                active.into(),
                clock.into(),
                waiting.into(),
                sessions.into(),
                turns.into(),
            ]
        });
        self.table(&[&[Name(title), Bar], &figures[..]].concat(), rows);
    }

    fn sessions(&mut self, sessions: &[SessionRow], zone: &TimeZone) {
        let rows =
            sessions.iter().rev().zip(short_ids(sessions).into_iter().rev()).map(|(row, id)| {
                let mark = if row.unattended { "*" } else { "" };
                vec![
                    local(row.start, zone).strftime("%F %H:%M").to_string().into(),
                    muted(id).into(),
                    row.project.as_deref().unwrap_or_default().to_owned().into(),
                    format!("{}{mark}", row.client).into(),
                    Cell::Bar(row.figures.time),
                    duration(row.figures.time.active()).into(),
                    muted(row.figures.turns.to_string()).into(),
                ]
            });
        let names = [Left("By session"), Left("id"), Name("project"), Left("client")];
        self.table(&[&names[..], &[Bar, Right("active"), Right("turns")]].concat(), rows);
        if sessions.iter().any(|session| session.unattended) {
            self.push(Line::from(muted("* unattended, so no part of the clock time")));
        }
    }
}

fn sinks(report: &Report) -> Vec<Sink> {
    // A list of tools alone would only repeat the table of tools.
    if report.sinks.iter().all(|sink| sink.cause == Cause::Tool) {
        return Vec::new();
    }
    // Calls whose names are not kept still took their time.
    let nameless = report.by_tool.is_empty().then(|| Sink {
        cause: Cause::Tool,
        name: "Tool calls".into(),
        waited: report.total.time[Bucket::Tools],
        detail: count(report.total.calls, "call"),
    });
    let all = report.sinks.iter().cloned().chain(nameless.filter(|sink| sink.waited >= SECOND));
    largest_first(all, |sink| sink.waited)
}

/// The shortest starts that tell the sessions apart. Ids that begin with a time share a long one.
fn short_ids(sessions: &[SessionRow]) -> Vec<String> {
    let mut sorted: Vec<_> = sessions.iter().map(|session| session.id.as_str()).collect();
    sorted.sort_unstable();
    let shorten = |session: &SessionRow| {
        let id = session.id.as_str();
        let place = sorted.partition_point(|&other| other < id);
        let neighbours = [place.wrapping_sub(1), place + 1].map(|index| sorted.get(index));
        let shared =
            |other: &&str| id.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let length = neighbours.into_iter().flatten().map(shared).max().unwrap_or(0) + 1;
        id.chars().take(if session.imported { 0 } else { length.max(ID_LENGTH) }).collect()
    };
    sessions.iter().map(shorten).collect()
}

fn tool(row: &CallStats) -> Vec<Cell> {
    let total = if row.total < 10 * SECOND { precise(row.total) } else { duration(row.total) };
    let first = [row.name.to_string().into(), Cell::bar_of(Bucket::Tools, row.total), total.into()];
    let counts = [row.calls, row.failed].map(Cell::unless_zero);
    let times = [row.p50, row.p95, row.max].map(|ms| ms.map(precise).unwrap_or_default().into());
    first.into_iter().chain(counts).chain(times).collect()
}

fn facts(report: &Report, zone: &TimeZone) -> impl Iterator<Item = String> {
    let total = &report.total;
    let longest = report.by_session.iter().max_by_key(|row| row.figures.time.active());
    let days = report.by_day.first().zip(report.by_day.last());
    let unless_zero = |number, noun| (number > 0).then(|| count(number, noun));
    let facts = [
        days.filter(|(first, last)| first.date != last.date)
            .map(|(first, last)| format!("{} to {}", first.date, last.date)),
        total
            .time
            .waiting()
            .checked_div(total.turns as Ms)
            .map(|wait| format!("average wait {} a turn", duration(wait))),
        unless_zero(total.failed_calls, "failed call"),
        unless_zero(total.estimated_turns, "estimated turn"),
        longest.filter(|_| total.sessions > 1).map(|row| {
            let (active, turns) =
                (duration(row.figures.time.active()), count(row.figures.turns, "turn"));
            format!("longest session {active} over {turns}, on {}", day_of(row.end, zone))
        }),
    ];
    facts.into_iter().flatten()
}
