//! One session, turn by turn.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::waterfall::Waterfall;
use super::{Go, Page, marks};
use crate::format::{count, duration};
use crate::id::Id;
use crate::timeline::{Bucket, Interval, Time, Turn};
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Opened, Remote, Status};
use crate::tui::dashboard::widgets::{Column, Listing, Table, charts, panels};

use crate::{Ms, format};

pub struct Turns {
    key: Id,
    table: Table<Row>,
    about: About,
    loading: Remote<(About, Vec<Row>)>,
}

#[derive(Default)]
struct About {
    title: String,
    heading: String,
    time: Time,
}

struct Row {
    index: usize,
    number: String,
    at: Ms,
    started: String,
    time: Time,
    /// The gap until the next turn.
    pause: Option<Ms>,
    calls: usize,
    failed: usize,
    longest: String,
    model: String,
    marks: Line<'static>,
}

impl Turns {
    pub fn new(key: Id) -> Self {
        let columns = [
            Column::<Row>::name("Turn", |row| &row.number).by(|row| row.at).upwards(),
            Column::<Row>::muted("Started", |row| &row.started).by(|row| row.at).whole(),
            Column::time("Took", |row| Some(row.time.active().max(1))),
            Column::stack(|row| &row.time),
            Column::<Row>::count("Calls", |row| Some(row.calls as i64)).spare(2),
            Column::<Row>::failures(|row| Some(row.failed as i64)).spare(4),
            Column::<Row>::name("Longest call", |row| &row.longest).spare(3),
            Column::<Row>::time("Gap after", |row| row.pause).spare(5),
            Column::<Row>::muted("Model", |row| &row.model).spare(6),
            Column::<Row>::styled("", |row| row.marks.clone()).whole().spare(1),
        ];
        let table = Table::new(|row| Id(row.index as u64), columns).sorted_by("Turn");
        Self { key, table, about: About::default(), loading: Remote::default() }
    }
}

fn describe(
    Opened { session, segments }: &Opened,
    now: Ms,
    zone: &jiff::tz::TimeZone,
) -> (About, Vec<Row>) {
    let time = Time::within(segments, Interval::ALWAYS);
    let away = Some(time[Bucket::Away])
        .filter(|&away| away > 0)
        .map(|away| format!("{} away", duration(away)));
    let facts = [
        Some(format!("{} active", duration(time.active()))),
        away,
        Some(session.header.client.to_string()),
        session.unattended.then(|| "unattended".into()),
        session.imported.is_none().then(|| session.header.id.clone()),
    ];
    let heading = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let day = |at| format::local(at, zone).date();
    let several_days = day(session.span.from) != day(session.span.to);
    let digits = session.turns.len().to_string().len();
    let row = |(index, turn): (usize, &Turn)| {
        let time = Time::within(segments, turn.span);
        let longest = turn.calls.iter().max_by_key(|call| call.waited.length());
        let date = several_days.then(|| format!("{} ", day(turn.span.from).strftime("%e %b")));
        Row {
            index,
            number: format!("{:>digits$}", index + 1),
            at: turn.span.from,
            started: date.unwrap_or_default() + &marks::clock(turn.span.from, zone),
            time,
            pause: session.turns.get(index + 1).map(|next| next.span.from - turn.span.to),
            calls: turn.calls.len(),
            failed: turn.calls.iter().filter(|call| call.outcome.is_failure()).count(),
            longest: longest.and_then(|call| call.label()).unwrap_or_default().into(),
            model: turn.model.as_deref().unwrap_or_default().into(),
            marks: marks::joined(marks::of_turn(turn, &time)),
        }
    };
    let about = About { title: marks::session(session, now, zone), heading, time };
    (about, session.turns.iter().enumerate().map(row).collect())
}

impl Page for Turns {
    fn sync(&mut self, cx: &Context) {
        let key = self.key;
        let loaded = self.loading.poll(cx, move |store, filter| {
            Ok(describe(&store.session(key, filter.idle_after)?, store.now(), store.zone()))
        });
        if let Some((about, rows)) = loaded {
            self.about = about;
            self.table.set(rows);
        }
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.loading.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Context) {
        let bar = charts::breakdown(&self.about.time, usize::from(area.width - 4));

        let [summary, list] = panels::top(area, bar.len() + 2);
        let inner = panels::frame(frame, summary, &self.about.heading);
        panels::lines(frame, inner, bar);
        let empty = "This session comes from the plugin's history, which kept only totals.";
        let title = match self.table.rows().len() {
            0 => "Turns".into(),
            turns => count(turns, "turn"),
        };
        self.table.draw(frame, list, &title, empty);
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("Its waterfall", "waterfall")]
    }

    fn title(&self) -> String {
        self.about.title.clone()
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        Some(Go::Page(Box::new(Waterfall::of_turn(self.key, self.table.selected()?.index))))
    }

    fn follows_filters(&self) -> bool {
        false
    }
}
