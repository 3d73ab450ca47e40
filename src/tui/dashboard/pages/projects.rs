//! The Projects tab.

use jiff::ToSpan;
use jiff::civil::Date;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::picker::Choice;
use super::{Go, Page};
use crate::id::Id;
use crate::report::{ProjectRow, UNNAMED, wording};
use crate::timeline::{Bucket, Time};
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Remote, Status};
use crate::tui::dashboard::widgets::charts::{self, Pillar};
use crate::tui::dashboard::widgets::{Column, Listing, Table, panels};
use crate::tui::theme;
use crate::{Ms, format};

/// The days in one pillar of a trend.
const GRAINS: [(usize, &str); 4] = [
    (1, "Active by day"),
    (7, "Active by week"),
    (28, "Active by 4 weeks"),
    (91, "Active by quarter"),
];

pub struct Projects {
    table: Table<ProjectRow>,
    rows: Remote<Vec<ProjectRow>>,
}

impl Projects {
    pub fn new() -> Self {
        let columns = [
            Column::<ProjectRow>::name("Project", |row| wording::project(row.name.as_deref())),
            Column::time("Active", |row| Some(row.figures.time.active())),
            Column::stack(|row| &row.figures.time),
            Column::<ProjectRow>::time("Clock", |row| Some(row.figures.clock)).spare(1),
            Column::time("Waiting", |row| Some(row.figures.time.waiting())),
            Column::<ProjectRow>::time("Approval", |row| Some(row.figures.time[Bucket::Approval]))
                .spare(4),
            Column::<ProjectRow>::count("Sessions", |row| Some(row.figures.sessions as i64))
                .spare(2),
            Column::<ProjectRow>::count("Turns", |row| Some(row.figures.turns as i64)).spare(3),
            Column::<ProjectRow>::failures(|row| Some(row.figures.failed_calls as i64)).spare(5),
        ];
        let table = Table::new(|row| Id::of(row.name.as_deref().unwrap_or(UNNAMED)), columns);
        Self { table: table.sorted_by("Active").airy(), rows: Remote::default() }
    }

    /// All projects share the first and the last day, so that their trends compare.
    fn draw_trend(&self, frame: &mut Frame, area: Rect, trend: &[(Date, Ms)]) {
        let ends = self.table.rows().iter().flat_map(|row| [row.trend.first(), row.trend.last()]);
        let dates = ends.flatten().map(|(date, _)| *date);
        let (first, last) =
            (dates.clone().min().unwrap_or_default(), dates.max().unwrap_or_default());
        let offset = |date: Date| (first.duration_until(date).as_secs() / 86_400) as usize;
        let fits =
            |(days, _): &(usize, _)| offset(last) / days < area.width.saturating_sub(4).into();
        let (per_pillar, title) = GRAINS.into_iter().find(fits).unwrap_or(GRAINS[GRAINS.len() - 1]);
        let mut sums = vec![0; offset(last) / per_pillar + 1];
        // Counted back from the last day, so that the newest pillar is a whole one.
        for (date, active) in trend {
            sums[(offset(last) - offset(*date)) / per_pillar] += active;
        }
        let pillar = |(back, &value): (usize, &Ms)| {
            let date =
                last.saturating_sub((((back + 1) * per_pillar - 1) as i64).days()).max(first);
            let below = date.strftime("%-d %b").to_string();
            Pillar { value, style: theme::ACCENT, above: format::duration(value), below }
        };
        let inner = panels::frame(frame, area, title);
        charts::pillars(
            frame,
            inner,
            &sums.iter().enumerate().rev().map(pillar).collect::<Vec<_>>(),
        );
    }
}

fn buckets(time: &Time, width: usize) -> Vec<Line<'static>> {
    let largest = charts::used(time).map(|bucket| time[bucket]).max().unwrap_or(0);
    let line = |bucket: Bucket| {
        let share = charts::percent(time[bucket], time.active());
        let words = format!(" {:<8} {:>7}", bucket.name(), format::duration(time[bucket]));
        let mut line = Line::from(vec![charts::blocks(bucket, 1), words.into()]);
        if width >= 22 {
            line.push_span(Span::styled(format!("{share:>4}"), theme::MUTED));
        }
        if width >= 28 {
            line.extend(["  ".into(), charts::bar(time[bucket], largest, width - 24, bucket)]);
        }
        line
    };
    charts::used(time).map(line).collect()
}

impl Page for Projects {
    fn sync(&mut self, cx: &Context) {
        let rows = self.rows.poll(cx, |store, filter| Ok(store.report(filter)?.by_project.clone()));
        rows.into_iter().for_each(|rows| self.table.set(rows));
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.rows.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, cx: &Context) {
        let (list, detail) = panels::with_detail(area, &self.table);
        let empty =
            cx.none("projects", "Each repository or directory that an agent works in is one.");
        self.table.draw(frame, list, &format::count(self.table.rows().len(), "project"), &empty);
        let Some((row, detail)) = self.table.selected().zip(detail) else { return };
        let [left, middle, right] = panels::across(detail, [1; 3]);
        let inner = panels::frame(frame, left, wording::project(row.name.as_deref()));
        let lines = buckets(&row.figures.time, inner.width.into());
        let blanks = usize::from(2 * lines.len() <= usize::from(inner.height) + 1);
        panels::lines(
            frame,
            inner,
            lines.into_iter().flat_map(|line| [line, Line::default()].into_iter().take(1 + blanks)),
        );
        self.draw_trend(frame, middle, &row.trend);
        let tools: Vec<_> =
            row.tools.iter().map(|(name, tally)| (name.as_str(), tally.total)).collect();
        panels::ranking(frame, right, "Top tools", &tools, Bucket::Tools);
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("Narrow to it", "narrow")]
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        let name = self.table.selected()?.name.as_deref().unwrap_or(UNNAMED);
        Some(Go::Narrow(Choice::Project(Some(name.into()))))
    }
}
