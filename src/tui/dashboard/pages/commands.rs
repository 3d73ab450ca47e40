//! The Commands tab: what command memory knows.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::occurrences::Occurrences;
use super::{Go, Page, marks};
use crate::commands::{CommandStats, Run, RunOutcome};
use crate::format::{self, count, duration};
use crate::report::{Cause, wording};
use crate::settings::Key;
use crate::timeline::Bucket;
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::commands::{self, Command};
use crate::tui::dashboard::data::{Remote, Status};
use crate::tui::dashboard::widgets::charts::{self, Pillar};
use crate::tui::dashboard::widgets::{Column, Listing, Table, panels};
use crate::tui::theme;

const SPARKLINE_RUNS: usize = 12;

pub struct Commands {
    table: Table<Command>,
    rows: Remote<Vec<Command>>,
}

impl Commands {
    pub fn new() -> Self {
        let columns = [
            Column::<Command>::name("Command", |row| &row.stats.key),
            Column::<Command>::muted("Project", |row| wording::project(row.project.as_deref()))
                .spare(1),
            Column::<Command>::count("Runs", |row| Some(row.stats.runs as i64)).spare(2),
            Column::precise("Usual", |row| row.stats.usual().map(|_| row.stats.median_ms)),
            Column::<Command>::bar(|row| (row.stats.usual().unwrap_or(0), Bucket::Tools)).spare(6),
            Column::<Command>::precise("Longest", |row| {
                (row.stats.runs > 0).then_some(row.stats.max_ms)
            })
            .spare(4),
            Column::<Command>::failures(|row| Some((row.stats.failed + row.stats.stopped) as i64))
                .spare(3),
            Column::<Command>::styled("Recent runs", |row| sparkline(&row.stats.recent)),
            Column::<Command>::styled("Slower", |row| {
                let was = row.slower_than.map(|before| format!("▲ was {}", duration(before)));
                Line::styled(was.unwrap_or_default(), theme::WARNING)
            })
            .by(|row| row.slower_than.map_or(0, |before| row.stats.median_ms - before)),
        ];
        let table = Table::new(|row| row.place.with(&row.stats.key), columns);
        Self { table: table.sorted_by("Usual"), rows: Remote::default() }
    }
}

fn style(run: &Run) -> Style {
    match run.outcome {
        RunOutcome::Failed | RunOutcome::Limit => theme::BAD,
        RunOutcome::Ok | RunOutcome::Unverified => charts::style(Bucket::Tools),
    }
}

fn sparkline(runs: &[Run]) -> Line<'static> {
    let latest = &runs[runs.len().saturating_sub(SPARKLINE_RUNS)..];
    charts::sparkline(&latest.iter().map(|run| (run.ms, style(run))).collect::<Vec<_>>())
}

fn draw_runs(frame: &mut Frame, area: Rect, row: &Command, cx: &Context) {
    let CommandStats { key, recent, failed, stopped, .. } = &row.stats;
    let title = format!(
        "{key} in {}: {}",
        wording::project(row.project.as_deref()),
        count(recent.len(), "recent run")
    );
    let inner = panels::frame(frame, area, &title);
    let slower =
        row.slower_than.map(|before| format!("slower: it used to take {}", duration(before)));
    let facts = [
        Some(
            row.stats
                .usual()
                .map_or("too few runs for a usual time".into(), |usual| {
                    format!("usually {}", duration(usual))
                })
                .into(),
        ),
        slower.map(|words| Span::styled(words, theme::WARNING)),
        (*failed > 0).then(|| Span::styled(format!("{failed} failed"), theme::BAD)),
        (*stopped > 0).then(|| Span::styled(format!("{stopped} stopped at the limit"), theme::BAD)),
    ];
    let [words, chart] = panels::top(inner, 1);
    panels::lines(frame, words, [marks::joined(facts.into_iter().flatten())]);
    let pillar = |run: &Run| Pillar {
        value: run.ms,
        style: style(run),
        above: format::precise(run.ms),
        below: marks::moment(run.at, cx.env.now(), cx.zone()),
    };
    charts::pillars(frame, chart, &recent.iter().map(pillar).collect::<Vec<_>>());
}

impl Page for Commands {
    fn sync(&mut self, cx: &Context) {
        self.rows.poll(cx, commands::matching).into_iter().for_each(|rows| self.table.set(rows));
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.rows.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, cx: &Context) {
        let (list, detail) = panels::with_detail(area, &self.table);
        let how = match cx.settings.on(Key::CommandMemory) {
            true => {
                "Each shell command that an agent runs is timed and remembered here for 90 days."
            }
            false => "COMMAND_MEMORY is off. Turn it on in the Settings tab.",
        };
        let slower = self.table.rows().iter().filter(|row| row.slower_than.is_some()).count();
        let all = count(self.table.rows().len(), "command");
        let title = if slower == 0 { all } else { format!("{all}, {slower} slower than before") };
        self.table.draw(frame, list, &title, &cx.none("commands", how));
        if let Some((row, detail)) = self.table.selected().zip(detail) {
            draw_runs(frame, detail, row, cx);
        }
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("Its longest runs", "longest runs")]
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        let row = self.table.selected()?;
        Some(Go::Page(Box::new(Occurrences::new(
            Cause::Command,
            row.stats.key.clone(),
            Some(row.place),
        ))))
    }
}
