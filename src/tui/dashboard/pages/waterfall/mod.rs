//! One turn along a time axis, so that calls which ran together lie one above another.

mod lanes;

use color_eyre::eyre::{Result, eyre};
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;

use super::{Go, Page, marks};
use crate::format::{count, precise};
use crate::id::Id;
use crate::timeline::{Call, Time};
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;

use crate::tui::dashboard::data::{Opened, Remote, Status, Store, commands};
use crate::tui::dashboard::widgets::{Column, Listing, Table, panels};
use crate::tui::theme;
use crate::{HOUR, MINUTE, Ms, SECOND, palette};
use lanes::{Lane, Scale};

const TRACK_COLUMN: usize = 2;
/// The least distance between two labels of the axis.
const TICK_CELLS: Ms = 8;

pub struct Waterfall {
    session: Id,
    turn: usize,
    /// Whether the breadcrumbs name the session already.
    under_session: bool,
    table: Table<Lane>,
    about: About,
    loading: Remote<(About, Vec<Lane>)>,
}

#[derive(Default)]
struct About {
    session: String,
    heading: String,
    turns: usize,
    length: Ms,
}

impl Waterfall {
    pub fn of_turn(session: Id, turn: usize) -> Self {
        let columns = [
            Column::<Lane>::name("What", |lane| &lane.label),
            Column::precise("Took", |lane| Some(lane.length)),
            Column::canvas("", Lane::track),
        ];
        let table = Table::new(|lane: &Lane| lane.id, columns).airy();
        Self {
            session,
            turn,
            under_session: true,
            table,
            about: About::default(),
            loading: Remote::default(),
        }
    }

    /// Opens with the cursor on one call.
    pub fn at_call(session: Id, turn: usize, call: Option<Id>) -> Self {
        let mut page = Self { under_session: false, ..Self::of_turn(session, turn) };
        call.into_iter().for_each(|call| page.table.choose(call));
        page
    }
}

fn load(
    store: &mut Store,
    key: Id,
    index: usize,
    idle_after: Option<Ms>,
) -> Result<(About, Vec<Lane>)> {
    let Opened { session, segments } = store.session(key, idle_after)?;
    let turn = session.turns.get(index).ok_or_else(|| eyre!("This turn has left the history."))?;
    let known = commands::of_project(store, &session)?;
    let usual = |call: &Call| {
        known.iter().find(|stats| call.tool.key.as_ref() == Some(&stats.key))?.usual()
    };
    let (zone, scale) = (store.zone(), Scale::of(turn, &segments));
    let time = Time::within(&segments, turn.span);
    let mut facts = vec![
        marks::clock(turn.span.from, zone),
        precise(time.active()),
        count(turn.calls.len(), "call"),
    ];
    facts.extend(marks::of_turn(turn, &time).iter().map(ToString::to_string));
    facts.extend(turn.model.iter().map(ToString::to_string));
    let about = About {
        session: marks::session(&session, store.now(), zone),
        heading: facts.join(" · "),
        turns: session.turns.len(),
        length: scale.length(),
    };
    Ok((about, lanes::of_turn(turn, &scale, usual, zone)))
}

/// Round times from the turn's start, each beginning at its own column.
fn axis(length: Ms, width: usize) -> String {
    let round = [SECOND, MINUTE, HOUR].map(|unit| [1, 2, 5, 10, 15, 30].map(|times| times * unit));
    let mut steps = [100, 200, 500].into_iter().chain(round.into_iter().flatten());
    let step = steps.find(|step| step * width as Ms >= length * TICK_CELLS).unwrap_or(length);
    let mut axis = "╷0".to_owned();
    for at in (1..).map(|tick| tick * step).take_while(|&at| at < length) {
        let (column, label) = (palette::cells(at, length, width), marks::round(at));
        if column + label.len() < width {
            axis = format!("{axis:<column$}╷{label}");
        }
    }
    axis
}

impl Page for Waterfall {
    fn sync(&mut self, cx: &Context) {
        let (key, turn) = (self.session, self.turn);
        let loaded =
            self.loading.poll(cx, move |store, filter| load(store, key, turn, filter.idle_after));
        if let Some((about, lanes)) = loaded {
            self.about = about;
            self.table.set(lanes);
        }
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.loading.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Context) {
        let [chart, story] = panels::top(area, usize::from(area.height - 1));
        self.table.draw(frame, chart, &self.about.heading, "This turn ended as it began.");
        if let Some(place) = self.table.heading_of(TRACK_COLUMN) {
            frame.render_widget(
                Line::styled(axis(self.about.length, place.width.into()), theme::MUTED),
                place,
            );
        }
        let selected = self.table.selected().map(|lane| lane.story.clone());
        panels::lines(frame, story.inner(Margin::new(1, 0)), selected);
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        actions::sideways("Change turn").map(|binding| binding.hint("turn")).into()
    }

    fn title(&self) -> String {
        let turn = format!("Turn {} of {}", self.turn + 1, self.about.turns);
        match self.under_session {
            _ if self.about.turns == 0 => String::new(),
            true => turn,
            false => format!("{} › {turn}", self.about.session),
        }
    }

    fn sideways(&mut self, step: isize) -> Option<Go> {
        self.turn = self.turn.checked_add_signed(step).filter(|&turn| turn < self.about.turns)?;
        self.loading.expire();
        None
    }

    fn follows_filters(&self) -> bool {
        false
    }
}
