//! The Now tab: every running session, with those that need the user first.

use std::sync::Arc;
use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::turns::Turns;
use super::{Go, Page};
use crate::format::{count, duration};
use crate::report::{Filter, Period, Report, UNNAMED, wording};
use crate::session::{Activity, Running};
use crate::timeline::Bucket;
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Remote, Status};
use crate::tui::dashboard::widgets::{Column, Listing, Table, charts, panels};
use crate::tui::theme;
use crate::{Ms, SECOND, palette};

const WIDEST_GAUGE: usize = 30;

pub struct Now {
    table: Table<Row>,
    today: Arc<Report>,
    counting: Remote<Arc<Report>>,
}

struct Row {
    of: Running,
    elapsed: Ms,
}

impl Now {
    pub fn new() -> Self {
        let columns = [
            Column::<Row>::name("Project", |row| wording::project(row.of.project.as_deref())),
            Column::<Row>::muted("Client", |row| &row.of.client).spare(1),
            Column::styled("Doing", doing).whole(),
            Column::time("For", |row| Some(row.elapsed.max(1))),
            Column::canvas("", against_usual).spare(2),
        ];
        Self {
            table: Table::new(|row: &Row| row.of.key, columns).airy(),
            today: Arc::default(),
            counting: Remote::default(),
        }
    }
}

fn urgency(activity: &Activity) -> u8 {
    match activity {
        Activity::Approval { confirmed } => u8::from(!confirmed),
        Activity::Done => 2,
        Activity::Stalled | Activity::Calling { .. } | Activity::Thinking => 3,
    }
}

fn doing(row: &Row) -> Line<'static> {
    let urgent = theme::WARNING.patch(theme::STRONG);
    let (bucket, words, style) = match &row.of.activity {
        Activity::Approval { confirmed: true } => {
            (Bucket::Approval, "waiting for your approval", urgent)
        }
        Activity::Approval { .. } => {
            (Bucket::Approval, "approval asked, may be running", theme::WARNING)
        }
        Activity::Calling { label, .. } => {
            (Bucket::Tools, label.as_deref().unwrap_or("running a tool"), theme::PLAIN)
        }
        Activity::Stalled => (Bucket::Stalled, "retrying or compacting", theme::PLAIN),
        Activity::Thinking => (Bucket::Model, "thinking", theme::PLAIN),
        Activity::Done => (Bucket::You, "done, your move", theme::PLAIN),
    };
    vec![charts::blocks(bucket, 1), Span::styled(format!(" {words}"), style)].into()
}

fn against_usual(row: &Row, width: usize) -> Line<'static> {
    let Activity::Calling { usual: Some(usual), .. } = row.of.activity else {
        return Line::default();
    };
    let late = row.elapsed > usual + SECOND;
    let words = Span::styled(
        format!("usually {}", duration(usual)),
        if late { theme::WARNING } else { theme::MUTED },
    );
    let Some(cells) = width.checked_sub(words.width() + 1).filter(|&cells| cells >= 4) else {
        return words.into();
    };
    let cells = cells.min(WIDEST_GAUGE);
    let filled = palette::cells(row.elapsed, usual, cells);
    let style = if late { theme::WARNING } else { charts::style(Bucket::Tools) };
    let rest = Span::styled("─".repeat(cells - filled) + " ", theme::BORDER);
    vec![Span::styled("━".repeat(filled), style), rest, words].into()
}

impl Page for Now {
    fn sync(&mut self, cx: &Context) {
        let (now, Filter { project, client, .. }) = (cx.env.now(), &cx.filter);
        let today = self.counting.poll(cx, move |store, filter| {
            store.report(&Filter {
                period: Period::last_days(1, now, store.zone()),
                ..filter.clone()
            })
        });
        today.into_iter().for_each(|today| self.today = today);
        let row = |one: &Running| {
            // While names are not kept, often only its transcript knows a session's project.
            let read =
                || self.today.by_session.iter().find(|row| row.key == one.key)?.project.clone();
            let project = one.project.clone().or_else(|| read().map(Into::into));
            Row { of: Running { project, ..one.clone() }, elapsed: now - one.since }
        };
        let passes = |Row { of, .. }: &Row| {
            project.as_ref().is_none_or(|name| name == of.project.as_deref().unwrap_or(UNNAMED))
                && client.as_ref().is_none_or(|name| *name == of.client)
        };
        let mut rows: Vec<_> = cx.running.iter().map(row).filter(passes).collect();
        // Busy sessions keep their places, although what they do changes every few seconds.
        rows.sort_by_key(|Row { of, .. }| (urgency(&of.activity), of.project.clone(), of.key));
        self.table.set(rows);
    }

    fn status(&self) -> Option<&Status> {
        None
    }

    fn draw(&mut self, frame: &mut Frame, mut area: Rect, cx: &Context) {
        let bar = charts::breakdown(&self.today.total.time, usize::from(area.width - 4));
        let above = usize::from(area.height).saturating_sub(bar.len() + 2);
        if self.today.total.time.active() > 0
            && self.counting.status.is_for(&cx.filter)
            && above >= self.table.height().into()
        {
            let today;
            [area, today] = panels::top(area, above);
            let title = format!(
                "Today: {} active in {}",
                duration(self.today.total.time.active()),
                count(self.today.total.sessions, "session")
            );
            let inner = panels::frame(frame, today, &title);
            panels::lines(frame, inner, bar);
        }
        let empty = match cx.running.len() {
            0 => {
                "No session is running.\nOne shows here from its start, once `timestamps install` has set up its client."
            }
            _ => {
                "No running session is within these filters.\nP changes the project, c changes the client."
            }
        };
        self.table.draw(frame, area, &count(self.table.rows().len(), "running session"), empty);
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("Its turns", "turns")]
    }

    fn open(&mut self, cx: &Context) -> Option<Go> {
        let page = Box::new(Turns::new(self.table.selected()?.of.key));
        Some(if cx.is_demo() { Go::Page(page) } else { Go::FreshPage(page) })
    }

    fn next_frame(&self, cx: &Context) -> Option<Duration> {
        let until_next_second = (SECOND - cx.env.now().rem_euclid(SECOND)).unsigned_abs();
        self.table.rows().first().map(|_| Duration::from_millis(until_next_second))
    }
}
