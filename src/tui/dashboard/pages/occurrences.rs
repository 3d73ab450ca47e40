//! The detail of a time sink, a tool or a command: its figures, and its longest single cases.

use std::sync::Arc;

use compact_str::CompactString;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::waterfall::Waterfall;
use super::{Go, Page, marks, tools};
use crate::format::count;
use crate::id::Id;
use crate::report::{Cause, Report, wording};
use crate::timeline::{Bucket, Call};
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::occurrences::{self, Occurrence, Subject};
use crate::tui::dashboard::data::{Remote, Status};
use crate::tui::dashboard::widgets::{Column, Listing, Table, panels};

pub struct Occurrences {
    subject: Subject,
    report: Arc<Report>,
    table: Table<Row>,
    finding: Remote<(Arc<Report>, Vec<Row>)>,
}

struct Row {
    when: String,
    bucket: Bucket,
    of: Occurrence,
}

impl Occurrences {
    pub fn new(cause: Cause, name: CompactString, place: Option<Id>) -> Self {
        let mut columns = vec![
            Column::<Row>::name("When", |row| &row.when).by(|row| row.of.at).whole(),
            Column::name("Project", |row| wording::project(row.of.project.as_deref())),
            Column::<Row>::muted("Client", |row| &row.of.client).spare(3),
            Column::precise("Took", |row| Some(row.of.length)),
            Column::bar(|row| (row.of.length, row.bucket)),
            Column::<Row>::styled("", |row| {
                if row.of.length == 0 && row.bucket == Bucket::Approval {
                    return "not counted as waiting".into();
                }
                row.of
                    .call
                    .as_ref()
                    .map_or_else(Line::default, |call| marks::joined(marks::of_call(call)))
            })
            .spare(2),
        ];
        if matches!(cause, Cause::Tool | Cause::Approvals) {
            let label = Column::<Row>::name("Call", |row| {
                row.of.call.as_ref().and_then(Call::label).unwrap_or_default()
            });
            columns.insert(3, label.spare(1));
        }
        let table = Table::new(|row: &Row| row.of.session.with_number(row.of.at), columns)
            .sorted_by("Took");
        Self {
            subject: Subject { cause, name, place },
            report: Arc::default(),
            table,
            finding: Remote::default(),
        }
    }

    /// Draws the figures above the list, and returns what is left for it.
    fn draw_figures(&self, frame: &mut Frame, area: Rect) -> Rect {
        let height = if area.height < 17 { 0 } else { usize::from(area.height / 3).max(8) };
        let calls = match self.subject.cause {
            // The report's figures cover every project.
            _ if height == 0 || self.subject.place.is_some() => return area,
            Cause::Retries | Cause::Compactions => return area,
            Cause::Command => &self.report.by_command,
            Cause::Tool => &self.report.by_tool,
            Cause::Approvals => {
                let asked = |row: &crate::report::Approvals| {
                    let tool = row.tool.as_deref().unwrap_or("(no tool)");
                    format!("{tool}, {}", count(row.tally.count, "dialog"))
                };
                let names: Vec<_> = self.report.approvals.iter().map(asked).collect();
                let totals = self.report.approvals.iter().map(|row| row.tally.total);
                let rows: Vec<_> = names.iter().map(String::as_str).zip(totals).collect();
                let [top, rest] = panels::top(area, height.min(rows.len() + 2));
                panels::ranking(frame, top, "The tools that asked", &rows, Bucket::Approval);
                return rest;
            }
        };
        let Some(stats) = calls.iter().find(|stats| stats.name == self.subject.name) else {
            return area;
        };
        let [top, rest] = panels::top(area, height);
        tools::draw_detail(frame, top, stats, false);
        rest
    }
}

impl Page for Occurrences {
    fn sync(&mut self, cx: &Context) {
        let (subject, now) = (self.subject.clone(), cx.env.now());
        let found = self.finding.poll(cx, move |store, filter| {
            let (report, found) =
                (store.report(filter)?, occurrences::longest(store, filter, &subject)?);
            let row = |of: Occurrence| Row {
                when: marks::moment(of.at, now, store.zone()),
                bucket: subject.cause.bucket(),
                of,
            };
            Ok((report, found.into_iter().map(row).collect()))
        });
        if let Some((report, rows)) = found {
            self.report = report;
            self.table.set(rows);
        }
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.finding.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, cx: &Context) {
        let things = match self.subject.cause {
            Cause::Command => "runs",
            Cause::Tool => "calls",
            Cause::Approvals => "dialogs",
            Cause::Retries => "retries",
            Cause::Compactions => "compactions",
        };
        let how =
            "They are listed while their transcripts exist, and for good with TOOL_TIMING on.";
        let list = self.draw_figures(frame, area);
        self.table.draw(
            frame,
            list,
            &format!("The longest {things}"),
            &cx.none(&format!("single {things}"), how),
        );
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("See it in its turn", "its turn")]
    }

    fn title(&self) -> String {
        self.subject.name.to_string()
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        let Occurrence { session, turn, call, .. } = &self.table.selected()?.of;
        Some(Go::Page(Box::new(Waterfall::at_call(
            *session,
            *turn,
            call.as_ref().map(|call| call.id),
        ))))
    }
}
