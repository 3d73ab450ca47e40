//! The Doctor tab: the checks, worst first, and the fix for the one that is selected.

use std::cmp::Reverse;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{Page, marks};
use crate::doctor::{self, Finding, Level};
use crate::format::count;
use crate::id::Id;
use crate::tui::dashboard::Source;
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Remote, Status, demo};
use crate::tui::dashboard::widgets::{Column, Listing, Table, panels};
use crate::tui::{text, theme};

pub struct Doctor {
    table: Table<Finding>,
    examining: Remote<Vec<Finding>>,
}

impl Doctor {
    pub fn new() -> Self {
        let verdict = |finding: &Finding| {
            let style = match finding.level {
                Level::Ok => theme::GOOD,
                Level::Note => theme::MUTED,
                Level::Warning => theme::WARNING,
                Level::Problem => theme::BAD,
            };
            let glyph = marks::Mark::styled(format!("{} ", finding.level.glyph()), style);
            Line::from(vec![glyph, finding.subject.into()])
        };
        let columns = [
            Column::styled("", verdict),
            Column::<Finding>::name("", |finding| &finding.message).unbounded(),
        ];
        Self {
            table: Table::new(|finding| Id::of(finding.subject).with(&finding.message), columns),
            examining: Remote::default(),
        }
    }
}

impl Page for Doctor {
    fn sync(&mut self, cx: &Context) {
        let findings = self.examining.poll_on(&cx.side_worker, cx, |store, _| {
            let mut findings = match store.source {
                Source::Demo => demo::findings(),
                Source::Library(_) => doctor::examine(&store.env),
            };
            findings.sort_by_key(|finding| Reverse(finding.level));
            Ok(findings)
        });
        findings.into_iter().for_each(|findings| self.table.set(findings));
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.examining.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Context) {
        let width = usize::from(area.width - 4);
        let in_full = |finding: &Finding| {
            let fix = finding.fix.iter().flat_map(|fix| text::wrap(&format!("→ {fix}"), width));
            let message = text::wrap(&finding.message, width).into_iter().map(Line::raw);
            message.chain(fix.map(|line| Line::styled(line, theme::ACCENT))).collect::<Vec<_>>()
        };
        // The pane is as high as the longest finding, so that it stays still as the cursor moves.
        let longest =
            self.table.rows().iter().map(|finding| in_full(finding).len()).max().unwrap_or(0);
        let most = usize::from(area.height).saturating_sub(longest + 2).max(5);
        let [list, rest] = panels::top(area, most.min(self.table.height().into()));
        let [detail, _] = panels::top(rest, longest + 2);
        let of_level =
            |level| self.table.rows().iter().filter(|finding| finding.level == level).count();
        let title = match (of_level(Level::Problem), of_level(Level::Warning)) {
            (0, 0) => "All is well".into(),
            (problems, warnings) => {
                format!("{}, {}", count(problems, "problem"), count(warnings, "warning"))
            }
        };
        self.table.draw(frame, list, &title, "There is nothing to check.");
        if let Some(finding) = self.table.selected() {
            let inner = panels::frame(frame, detail, finding.subject);
            panels::lines(frame, inner, in_full(finding));
        }
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }
}
