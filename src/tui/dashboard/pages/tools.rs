//! The Tools tab.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::occurrences::Occurrences;
use super::{Go, Page, marks};
use crate::format::{count, duration, precise};
use crate::id::Id;
use crate::report::{CallStats, Cause, HISTOGRAM_EDGES};
use crate::timeline::Bucket;
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Remote, Status};
use crate::tui::dashboard::widgets::charts::{self, Pillar};
use crate::tui::dashboard::widgets::{Column, Listing, Table, panels};
use crate::tui::theme;

pub struct Tools {
    table: Table<CallStats>,
    rows: Remote<Vec<CallStats>>,
}

impl Tools {
    pub fn new() -> Self {
        let columns = [
            Column::<CallStats>::name("Tool", |row| &row.name),
            Column::precise("Total", |row| Some(row.total)),
            Column::bar(|row| (row.total, Bucket::Tools)),
            Column::count("Calls", |row| Some(row.calls as i64)),
            Column::<CallStats>::failures(|row| Some(row.failed as i64)).spare(1),
            Column::precise("Median", |row| row.p50),
            Column::<CallStats>::precise("p95", |row| row.p95).spare(3),
            Column::<CallStats>::precise("Longest", |row| row.max).spare(2),
        ];
        Self {
            table: Table::new(|row| Id::of(&row.name), columns).sorted_by("Total"),
            rows: Remote::default(),
        }
    }
}

/// How long the calls took, and beside that the commands that they ran or else their figures.
pub fn draw_detail(frame: &mut Frame, area: Rect, stats: &CallStats, with_commands: bool) {
    let [left, right] = panels::across(area, [5, 3]);
    let inner = panels::frame(frame, left, &format!("{}: calls by duration", stats.name));
    let pillar = |(column, &calls): (usize, &u64)| Pillar {
        value: calls as i64,
        style: charts::style(Bucket::Tools),
        above: if calls < 10_000 { calls.to_string() } else { format!("{}k", calls / 1000) },
        below: HISTOGRAM_EDGES
            .get(column)
            .map_or("more".into(), |&edge| format!("<{}", marks::round(edge))),
    };
    match stats.max {
        Some(_) => charts::pillars(
            frame,
            inner,
            &stats.histogram.iter().enumerate().map(pillar).collect::<Vec<_>>(),
        ),
        None => panels::message(frame, inner, "None of these calls was timed on its own."),
    }
    if with_commands && !stats.commands.is_empty() {
        let commands: Vec<_> =
            stats.commands.iter().map(|(key, tally)| (key.as_str(), tally.total)).collect();
        return panels::ranking(frame, right, "Top commands", &commands, Bucket::Tools);
    }
    let failed =
        format!("{} ({})", stats.failed, charts::percent(stats.failed as i64, stats.calls as i64));
    let facts = [
        ("waited", Some(duration(stats.waited))),
        ("failed", Some(failed)),
        ("median", stats.p50.map(precise)),
        ("p95", stats.p95.map(precise)),
        ("longest", stats.max.map(precise)),
    ];
    let line = |(name, value): (_, Option<String>)| {
        Some(Line::from(vec![Span::styled(format!("{name:<9}"), theme::MUTED), value?.into()]))
    };
    let inner = panels::frame(frame, right, &count(stats.calls, "call"));
    panels::lines(frame, inner, facts.into_iter().filter_map(line));
}

impl Page for Tools {
    fn sync(&mut self, cx: &Context) {
        let rows = self.rows.poll(cx, |store, filter| Ok(store.report(filter)?.by_tool.clone()));
        rows.into_iter().for_each(|rows| self.table.set(rows));
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.rows.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, cx: &Context) {
        let (list, detail) = panels::with_detail(area, &self.table);
        let how =
            "Calls appear here while their transcripts exist, and for good with TOOL_TIMING on.";
        self.table.draw(
            frame,
            list,
            &count(self.table.rows().len(), "tool"),
            &cx.none("tool calls", how),
        );
        if let Some((row, detail)) = self.table.selected().zip(detail) {
            draw_detail(frame, detail, row, true);
        }
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("Its longest calls", "longest calls")]
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        Some(Go::Page(Box::new(Occurrences::new(
            Cause::Tool,
            self.table.selected()?.name.clone(),
            None,
        ))))
    }
}
