//! The first tab: the totals, the days, and what the waiting went on.

mod calendar;
mod cards;

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Span;

use super::occurrences::Occurrences;
use super::picker::Choice;
use super::{Go, Page, SESSIONS};
use crate::id::Id;
use crate::report::{Figures, Named, Period, Report, Sink, wording};
use crate::tui::dashboard::actions::{self, Action, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Remote, Status};
use crate::tui::dashboard::widgets::{Column, Listing, Table, charts, panels};
use crate::tui::{text, theme};
use calendar::{Grain, Stretch};

/// A list beneath the days has at most this many rows.
const MOST_EXTRA_ROWS: usize = 6;
/// In a narrower page, only the pane with the focus shows.
const NARROWEST_FOR_TWO: u16 = 76;
const DETAIL_COLUMN: usize = 3;

pub struct Overview {
    report: Arc<Report>,
    computing: Remote<(Arc<Report>, Vec<Stretch>, Option<String>)>,
    why_empty: Option<String>,
    /// The period before, by name.
    previous: Option<(String, Figures)>,
    comparing: Remote<Option<(String, Figures)>>,
    grain: Grain,
    calendar: Table<Stretch>,
    sinks: Table<Sink>,
    on_sinks: bool,
    panes: [Rect; 2],
}

impl Overview {
    pub fn new() -> Self {
        let sinks = [
            Column::<Sink>::name("", |sink| &sink.name),
            Column::time("", |sink| Some(sink.waited)),
            Column::<Sink>::bar(|sink| (sink.waited, sink.cause.bucket())),
            Column::<Sink>::clauses(|sink| &sink.detail).spare(1),
        ];
        Self {
            report: Arc::default(),
            computing: Remote::default(),
            why_empty: None,
            previous: None,
            comparing: Remote::default(),
            grain: Grain::Day,
            calendar: calendar::table().airy(),
            sinks: Table::new(|sink| Id::of(&sink.name).with_number(sink.cause as i64), sinks),
            on_sinks: false,
            panes: Default::default(),
        }
    }

    fn draw_sinks(&mut self, frame: &mut Frame, area: Rect) {
        let nothing = "No tool, dialog or retry has taken as much as a second.";
        self.sinks.draw_pane(frame, area, "Biggest time sinks", nothing, self.on_sinks);
        // Where the rows have no room for their details, the selected one's go on the lower edge.
        if let (Some(sink), None, true) =
            (self.sinks.selected(), self.sinks.heading_of(DETAIL_COLUMN), self.on_sinks)
        {
            let edge = Rect { y: area.bottom() - 1, height: 1, ..area }.inner(Margin::new(1, 0));
            let detail = text::fit(&sink.detail, usize::from(edge.width - 2));
            frame.render_widget(Span::styled("─".repeat(edge.width.into()), theme::BORDER), edge);
            frame.render_widget(
                Span::styled(format!(" {detail} "), theme::on_border(theme::PLAIN)),
                edge,
            );
        }
    }

    /// Fills what a short period leaves free with the projects, the models and the clients.
    fn draw_extras(&self, frame: &mut Frame, area: Rect) -> Rect {
        let projects = self
            .report
            .by_project
            .iter()
            .map(|row| (wording::project(row.name.as_deref()), row.figures));
        let lists = [
            ("project", projects.collect()),
            ("model", labelled(&self.report.by_model)),
            ("client", labelled(&self.report.by_client)),
        ];
        let mut free = area.height.saturating_sub(self.calendar.height());
        let mut tables = Vec::new();
        for (what, mut rows) in lists.into_iter().filter(|(_, rows)| rows.len() > 1) {
            let title = if rows.len() > MOST_EXTRA_ROWS {
                format!("Top {what}s")
            } else {
                format!("By {what}")
            };
            rows.truncate(MOST_EXTRA_ROWS);
            let height = rows.len() as u16 + 2;
            if let Some(left) = free.checked_sub(height) {
                free = left;
                tables.push((title, rows, height));
            }
        }
        // One width for all the names lines the bars up.
        let names = tables.iter().flat_map(|(_, rows, _)| rows).map(|(name, _)| text::width(name));
        let names = names.max().unwrap_or(0).min(usize::from(area.width) / 3);
        let taken: u16 = tables.iter().map(|(.., height)| height).sum();
        let [days, mut rest] = panels::top(area, (area.height - taken).into());
        for (title, rows, height) in tables {
            let columns = [
                Column::<(String, Figures)>::name("", |row| &row.0).whole(),
                Column::time("", |row| Some(row.1.time.active())),
                Column::stack(|row| &row.1.time),
            ];
            let mut table = Table::new(|_| Id::default(), columns);
            table.set(
                rows.into_iter().map(|(name, figures)| (text::pad(name, names), figures)).collect(),
            );
            let [own, below] = panels::top(rest, height.into());
            table.draw_pane(frame, own, &title, "", false);
            rest = below;
        }
        days
    }
}

fn labelled(rows: &[Named]) -> Vec<(&str, Figures)> {
    rows.iter().map(|row| (row.name.as_deref().unwrap_or("(unknown)"), row.figures)).collect()
}

impl Page for Overview {
    fn sync(&mut self, cx: &Context) {
        let (grain, now) = (self.grain, cx.env.now());
        let computed = self.computing.poll(cx, move |store, filter| {
            let report = store.report(filter)?;
            let stretches = calendar::stretches(&report, grain, &filter.period, now, store.zone());
            // The other reasons are told with the keys that change them, not with flags.
            let is_puzzling =
                report.is_empty() && filter.period == Period::default() && filter.client.is_none();
            let why_empty = is_puzzling.then(|| store.why_empty(&report, filter)).transpose()?;
            Ok((report, stretches, why_empty))
        });
        if let Some((report, stretches, why_empty)) = computed {
            self.why_empty = why_empty;
            self.calendar.set(stretches);
            self.sinks.set(report.sinks.clone());
            self.report = report;
        }
        let compared = self.comparing.poll(cx, move |store, filter| {
            let Some(period) = filter.period.previous(now, store.zone()) else { return Ok(None) };
            let before = crate::report::Filter { period, ..filter.clone() };
            let total = store.report(&before)?.total;
            Ok(Some((before.period.label, total)))
        });
        compared.into_iter().for_each(|previous| self.previous = previous);
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.computing.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, cx: &Context) {
        if self.report.is_empty() {
            let inner = panels::frame(frame, area, "Overview");
            return panels::message(
                frame,
                inner,
                &self.why_empty.clone().unwrap_or_else(|| cx.none("sessions", "")),
            );
        }
        let [cards, rest] = panels::top(area, if area.height < 17 { 3 } else { 4 });
        let comparable = self.comparing.status.is_for(&cx.filter);
        cards::draw(frame, cards, &self.report, self.previous.as_ref().filter(|_| comparable));

        let spacing = u16::from(area.height >= 26);
        let bar = charts::breakdown(&self.report.total.time, usize::from(area.width - 4));
        let [strip, rest] =
            panels::top(rest, bar.len() + usize::from(spacing + u16::from(area.height >= 17)));
        panels::lines(frame, Rect { y: strip.y + spacing, ..strip }.inner(Margin::new(2, 0)), bar);

        self.panes = match area.width {
            ..NARROWEST_FOR_TWO => {
                [!self.on_sinks, self.on_sinks].map(|shown| if shown { rest } else { Rect::ZERO })
            }
            NARROWEST_FOR_TWO..110 => panels::across(rest, [1, 1]),
            _ => panels::across(rest, [2, 3]),
        };
        if !self.panes[0].is_empty() {
            self.panes[0] = self.draw_extras(frame, self.panes[0]);
            self.calendar.draw_pane(frame, self.panes[0], self.grain.title(), "", !self.on_sinks);
        }
        if !self.panes[1].is_empty() {
            self.draw_sinks(frame, self.panes[1]);
        }
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(if self.on_sinks { &mut self.sinks } else { &mut self.calendar })
    }

    fn bindings(&self) -> Vec<Binding> {
        if self.report.is_empty() {
            return Vec::new();
        }
        let open = match self.on_sinks {
            true => actions::open("Open the sink", "open"),
            false => actions::open("Narrow to it", "narrow"),
        };
        let panes = actions::sideways("Change pane").map(|binding| binding.hint("pane"));
        let regroup =
            Binding::new("b", Action::Regroup, "Day, week, month").hint(self.grain.next().hint());
        [open].into_iter().chain(panes).chain([regroup]).collect()
    }

    fn open(&mut self, cx: &Context) -> Option<Go> {
        if self.on_sinks {
            let sink = self.sinks.selected()?;
            return Some(Go::Page(Box::new(Occurrences::new(sink.cause, sink.name.clone(), None))));
        }
        let period = self.calendar.selected()?.period(cx.zone());
        if self.grain != Grain::Day {
            self.grain = Grain::Day;
            self.computing.expire();
        }
        let is_narrowed = period.bounds == cx.filter.period.bounds;
        Some(if is_narrowed { Go::Tab(SESSIONS) } else { Go::Narrow(Choice::Period(period)) })
    }

    fn sideways(&mut self, step: isize) -> Option<Go> {
        if self.report.is_empty() || self.on_sinks == (step > 0) {
            return Some(Go::NextTab(step));
        }
        self.on_sinks = step > 0;
        None
    }

    fn regroup(&mut self) -> Option<Go> {
        (self.grain, self.on_sinks) = (self.grain.next(), false);
        self.computing.expire();
        None
    }

    fn point_at(&mut self, at: Position) -> bool {
        let pane = self.panes.iter().position(|pane| pane.contains(at));
        self.on_sinks = pane.map_or(self.on_sinks, |pane| pane == 1);
        true
    }
}
