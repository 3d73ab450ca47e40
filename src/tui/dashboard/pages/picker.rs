//! The three filters, and the list from which one of them is chosen.

use std::mem::replace;

use color_eyre::eyre::Result;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::widgets::Clear;

use super::{Go, Page};

use crate::id::Id;
use crate::report::{Filter, Period, Projects, UNNAMED, day_of, wording};
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Remote, Status, Store};
use crate::tui::dashboard::widgets::{Column, Listing, Table};
use crate::tui::text;

/// The periods on offer that end today.
pub const RECENT_DAYS: [u16; 5] = [1, 7, 14, 30, 90];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facet {
    Period,
    Project,
    Client,
}

/// A value for one of the filters.
#[derive(Clone, PartialEq)]
pub enum Choice {
    Period(Period),
    Project(Option<String>),
    Client(Option<String>),
}

impl Facet {
    pub const ALL: [Self; 3] = [Self::Period, Self::Project, Self::Client];

    pub const fn key(self) -> &'static str {
        ["p", "P", "c"][self as usize]
    }

    pub fn current(self, filter: &Filter) -> Choice {
        match self {
            Self::Period => Choice::Period(filter.period.clone()),
            Self::Project => Choice::Project(filter.project.clone()),
            Self::Client => Choice::Client(filter.client.clone()),
        }
    }
}

impl Choice {
    pub fn facet(&self) -> Facet {
        match self {
            Self::Period(_) => Facet::Period,
            Self::Project(_) => Facet::Project,
            Self::Client(_) => Facet::Client,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Period(period) => period.label.clone(),
            Self::Project(None) => "All projects".into(),
            Self::Project(name) => wording::project(name.as_deref()).into(),
            Self::Client(name) => name.as_deref().unwrap_or("All clients").into(),
        }
    }

    pub fn is_everything(&self) -> bool {
        *self == self.facet().current(&Filter::default())
    }

    /// Returns the value that it replaced.
    pub fn apply(self, filter: &mut Filter) -> Self {
        match self {
            Self::Period(period) => Self::Period(replace(&mut filter.period, period)),
            Self::Project(name) => Self::Project(replace(&mut filter.project, name)),
            Self::Client(name) => Self::Client(replace(&mut filter.client, name)),
        }
    }
}

pub struct Picker {
    facet: Facet,
    table: Table<(String, Choice)>,
    finding: Remote<Vec<Choice>>,
    area: Rect,
}

impl Picker {
    /// It hangs from column `x`.
    pub fn new(facet: Facet, x: u16, cx: &Context) -> Self {
        let table = Table::new(
            |row: &(String, _)| Id::of(&row.0),
            [Column::name("", |row: &(String, _)| &row.0)],
        );
        let mut picker =
            Self { facet, table, finding: Remote::default(), area: Rect::new(x, 0, 0, 0) };
        picker.table.choose(Id::of(facet.current(&cx.filter).label()));
        match facet {
            Facet::Period => {
                picker.offer(periods(cx).into_iter().map(Choice::Period).collect(), cx)
            }
            Facet::Project | Facet::Client => picker.offer(Vec::new(), cx),
        }
        picker
    }

    fn offer(&mut self, mut choices: Vec<Choice>, cx: &Context) {
        choices.insert(0, self.facet.current(&Filter::default()));
        let current = self.facet.current(&cx.filter);
        if !choices.contains(&current) {
            choices.push(current);
        }
        self.table.set(choices.into_iter().map(|choice| (choice.label(), choice)).collect());
    }
}

fn periods(cx: &Context) -> Vec<Period> {
    let (now, zone) = (cx.env.now(), cx.zone());
    let mut periods = Vec::from(RECENT_DAYS.map(|days| Period::last_days(days, now, zone)));
    let today = day_of(now, zone);
    let named = |label: &str, first, last| Period {
        label: label.into(),
        ..Period::of_days(first, last, zone)
    };
    if let (Ok(yesterday), Ok(month_ago)) = (today.yesterday(), today.first_of_month().yesterday())
    {
        periods.insert(1, named("Yesterday", yesterday, yesterday));
        for day in [today, month_ago] {
            periods.push(named(
                &day.strftime("%B %Y").to_string(),
                day.first_of_month(),
                day.last_of_month(),
            ));
        }
    }
    periods
}

fn projects(store: &mut Store, _: &Filter) -> Result<Vec<Choice>> {
    let known = Projects::of(&*store.library()?)?;
    let mut names: Vec<_> = known.names().into_iter().collect();
    names.sort_by_key(|name| name.to_lowercase());
    Ok(names.into_iter().chain([UNNAMED]).map(|name| Choice::Project(Some(name.into()))).collect())
}

/// Those that have sessions within the other filters.
fn clients(store: &mut Store, filter: &Filter) -> Result<Vec<Choice>> {
    let report = store.report(&Filter { client: None, ..filter.clone() })?;
    Ok(report
        .by_client
        .iter()
        .map(|row| Choice::Client(row.name.as_deref().map(Into::into)))
        .collect())
}

impl Page for Picker {
    fn sync(&mut self, cx: &Context) {
        let found = match self.facet {
            Facet::Period => None,
            Facet::Project => self.finding.poll(cx, projects),
            Facet::Client => self.finding.poll(cx, clients),
        };
        found.into_iter().for_each(|choices| self.offer(choices, cx));
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.finding.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Context) {
        let widest =
            self.table.rows().iter().map(|(label, _)| text::width(label)).max().unwrap_or(0);
        let width = widest.clamp(22, 40) as u16 + 6;
        let x = self.area.x.min(area.right() - width);
        self.area = Rect::new(x, area.y, width, self.table.height().max(4)).intersection(area);
        frame.render_widget(Clear, self.area);
        let title = ["Period", "Project", "Client"][self.facet as usize];
        let title = if self.finding.status.is_slow() { "Looking…" } else { title };
        self.table.draw(frame, self.area, title, "");
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("Choose it", "choose")]
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        self.table.selected().map(|(_, choice)| Go::Choose(choice.clone()))
    }

    fn point_at(&mut self, at: Position) -> bool {
        self.area.contains(at)
    }
}
