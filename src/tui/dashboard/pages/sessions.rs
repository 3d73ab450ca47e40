//! The Sessions tab.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::turns::Turns;
use super::{Go, Page, marks};
use crate::format::count;
use crate::report::{SessionRow, wording};
use crate::tui::dashboard::actions::{self, Binding};
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::{Remote, Status};
use crate::tui::dashboard::widgets::{Column, Listing, Table};

pub struct Sessions {
    table: Table<Row>,
    rows: Remote<Vec<Row>>,
}

struct Row {
    started: String,
    of: SessionRow,
}

impl Sessions {
    pub fn new() -> Self {
        let kind = |row: &Row| -> &'static str {
            match row.of {
                SessionRow { running: true, .. } => "running",
                SessionRow { imported: true, .. } => "imported",
                SessionRow { unattended: true, .. } => "unattended",
                _ => "",
            }
        };
        let columns = [
            Column::<Row>::name("Started", |row| &row.started).by(|row| row.of.start).whole(),
            Column::name("Project", |row| wording::project(row.of.project.as_deref())),
            Column::<Row>::muted("Client", |row| &row.of.client).spare(1),
            Column::time("Active", |row| Some(row.of.figures.time.active())),
            Column::stack(|row| &row.of.figures.time),
            Column::<Row>::time("Waiting", |row| Some(row.of.figures.time.waiting())).spare(4),
            Column::<Row>::count("Turns", |row| Some(row.of.figures.turns as i64)).spare(2),
            Column::<Row>::count("Calls", |row| Some(row.of.figures.calls as i64)).spare(6),
            Column::<Row>::failures(|row| Some(row.of.figures.failed_calls as i64)).spare(5),
            Column::muted("", kind).spare(3),
            Column::<Row>::muted("Id", |row| row.of.id.get(..8).unwrap_or(&row.of.id)).spare(7),
        ];
        Self {
            table: Table::new(|row| row.of.key, columns).sorted_by("Started"),
            rows: Remote::default(),
        }
    }
}

impl Page for Sessions {
    fn sync(&mut self, cx: &Context) {
        let now = cx.env.now();
        let rows = self.rows.poll(cx, move |store, filter| {
            let report = store.report(filter)?;
            let row = |of: &SessionRow| Row {
                started: marks::moment(of.start, now, store.zone()),
                of: of.clone(),
            };
            Ok(report.by_session.iter().map(row).collect())
        });
        rows.into_iter().for_each(|rows| self.table.set(rows));
    }

    fn status(&self) -> Option<&Status> {
        Some(&self.rows.status)
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, cx: &Context) {
        let empty = cx.none("sessions", "Send a prompt in Claude Code, Codex or Pi, then press r.");
        self.table.draw(frame, area, &count(self.table.rows().len(), "session"), &empty);
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        Some(&mut self.table)
    }

    fn bindings(&self) -> Vec<Binding> {
        vec![actions::open("Its turns", "turns")]
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        Some(Go::Page(Box::new(Turns::new(self.table.selected()?.of.key))))
    }
}
