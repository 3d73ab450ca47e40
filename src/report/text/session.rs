//! `session` and `turns` as text.

use super::table::Cell;
use super::table::Column::{Bar, Left, Name, Right};
use super::{Page, WIDTH, muted, strong};
use crate::Ms;
use crate::SECOND;
use crate::commands::RunOutcome;
use crate::format::{count, duration, local, precise};
use crate::report::{Detail, day_of};
use crate::timeline::{Bucket, Ending};
use crate::tui::text::spread;
use crate::tui::theme::{BAD, GOOD, MUTED, WARNING};
use ratatui::text::Span;

const LATEST_TURNS: usize = 5;

pub fn session(detail: &Detail, width: usize) -> Page {
    let mut page = heading(detail, width);
    page.turns(detail, LATEST_TURNS);
    let tools = detail.tools.iter().filter(|tool| tool.total > 0).map(|tool| {
        let first = [tool.name.to_string().into(), Cell::bar_of(Bucket::Tools, tool.total)];
        let counts = [tool.calls, tool.failed].map(Cell::unless_zero);
        first.into_iter().chain([precise(tool.total).into()]).chain(counts).collect()
    });
    page.table(
        &[Name("Slowest tools"), Bar, Right("total"), Right("calls"), Right("failed")],
        tools,
    );
    let checks = detail.checks.iter().map(|check| {
        let result = match check.outcome {
            RunOutcome::Ok => Span::styled("passed", GOOD),
            RunOutcome::Failed => Span::styled("failed", BAD),
            RunOutcome::Limit => Span::styled("stopped at its limit", WARNING),
            RunOutcome::Unverified => muted("result not seen"),
        };
        vec![check.key.to_string().into(), detail.clock(check.at).into(), result.into()]
    });
    page.table(&[Name("Checks"), Right("last run"), Left("")], checks);
    page
}

pub fn turns(detail: &Detail) -> Page {
    let mut page = heading(detail, WIDTH);
    page.turns(detail, usize::MAX);
    page
}

fn heading(detail: &Detail, width: usize) -> Page {
    let session = detail.session;
    let mut page = Page::of_width(width);
    let client = Some(session.header.client.as_str());
    let title = [session.project_name(), client, session.unattended.then_some("unattended")];
    let title = title.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    page.push(spread(strong(title).into(), muted(&session.header.id).into(), width));
    let started =
        local(session.span.from, detail.zone).strftime("Started %a %-d %b %Y %H:%M").to_string();
    let current =
        session.open_turn().map(|turn| format!("this turn {}", duration(turn.span.length())));
    let facts = [
        started,
        format!("elapsed {}", duration(detail.time.span())),
        count(detail.turn_count(), "turn"),
    ];
    page.flow(facts.into_iter().chain(current).map(Into::into), " · ");
    page.account(&detail.time, None);
    page
}

impl Detail<'_> {
    /// The time of day, and the date too in a session of several days.
    fn clock(&self, at: Ms) -> String {
        let span = self.session.span;
        let one_day = day_of(span.from, self.zone) == day_of(span.to, self.zone);
        local(at, self.zone).strftime(if one_day { "%T" } else { "%e %b %H:%M" }).to_string()
    }
}

impl Page {
    /// Shows the last `most` turns.
    fn turns(&mut self, detail: &Detail, most: usize) {
        let earlier = detail.turns.len().saturating_sub(most);
        let shown = || detail.turns.iter().zip(&detail.session.turns).skip(earlier);
        let rows = shown().map(|(row, turn)| {
            let about = if turn.estimated { "~" } else { "" };
            let (away, approval) = (row.time[Bucket::Away], row.time[Bucket::Approval]);
            let slowest = match &row.slowest {
                _ if away > 0 => format!("away {}", duration(away)),
                _ if approval > 0 && approval * 2 >= row.time.span() => {
                    format!("approval {}", duration(approval))
                }
                Some(slowest) => format!("{} {}", slowest.tool, duration(slowest.secs * SECOND)),
                None => String::new(),
            };
            let style = match turn.how {
                Ending::Stop => MUTED,
                Ending::Error => BAD,
                Ending::Interrupted => WARNING,
                Ending::Open => GOOD,
            };
            vec![
                row.n.to_string().into(),
                detail.clock(turn.span.from).into(),
                Cell::Bar(row.time),
                format!("{about}{}", duration(turn.span.length())).into(),
                Cell::unless_zero(row.tools as u64),
                slowest.into(),
                Span::styled(turn.how.name(), style).into(),
            ]
        });
        let columns = [
            Right("Turn"),
            Left("started"),
            Bar,
            Right("took"),
            Right("tools"),
            Name("slowest"),
            Left("how"),
        ];
        self.table(&columns, rows);
        let notes = [
            (earlier > 0).then(|| {
                format!("… and {}, with `timestamps turns`", count(earlier, "earlier turn"))
            }),
            shown().any(|(_, turn)| turn.estimated).then(|| "~ partly estimated".into()),
        ];
        self.extend(notes.into_iter().flatten().map(|note| muted(note).into()));
    }
}
