//! Books each session into cells of one project, client, model and day. Every table is a sum of
//! cells, so all of them add up to the same total.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use compact_str::CompactString;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::calls::CallTable;
use super::projects::{Clue, Projects};
use super::sinks::Waits;
use super::{Dated, Figures, Filter, Merge, Named, ProjectRow, Report, SessionRow, Tally};
use super::{day_of, days, largest_first};
use crate::Ms;
use crate::id::Id;
use crate::timeline::{Bucket, Interval, PluginRow, Segment, Session, Time, account, union_length};

#[derive(Default)]
pub(super) struct Ledger {
    cells: BTreeMap<Address, Cell>,
    sessions: Vec<(Clue, SessionRow)>,
    projects: Projects,
    project_tools: BTreeMap<Clue, BTreeMap<CompactString, Tally>>,
    tools: CallTable,
    commands: CallTable,
    waits: Waits,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Address {
    date: Date,
    project: Clue,
    client: CompactString,
    model: Option<CompactString>,
}

/// `sessions` and `clock` do not add up, so a cell keeps what they are counted from.
#[derive(Clone, Default)]
struct Cell {
    sums: Figures,
    sessions: Vec<Id>,
    attended: Vec<Interval>,
}

/// A session's cell for one day and model.
type Part = (Date, Option<CompactString>, Cell);

impl Merge for Cell {
    fn absorb(&mut self, other: Self) {
        self.include(&other);
    }
}

impl Cell {
    fn of(session: &Session, segments: &[Segment], window: Interval) -> Self {
        let mut cell = Self::default();
        cell.sums.time = Time::within(segments, window);
        if session.unattended {
            return cell;
        }
        let first = segments.partition_point(|segment| segment.interval.to <= window.from);
        let inside =
            segments[first..].iter().take_while(|segment| segment.interval.from < window.to);
        for segment in inside.filter(|segment| segment.bucket != Bucket::Away) {
            let interval = segment.interval.within(window);
            match cell.attended.last_mut().filter(|last| last.to == interval.from) {
                Some(last) => last.to = interval.to,
                None => cell.attended.push(interval),
            }
        }
        cell
    }

    fn include(&mut self, other: &Self) {
        self.sums.turns += other.sums.turns;
        self.sums.estimated_turns += other.sums.estimated_turns;
        self.sums.calls += other.sums.calls;
        self.sums.failed_calls += other.sums.failed_calls;
        self.sums.time += other.sums.time;
        self.sessions.extend(&other.sessions);
        self.attended.extend(&other.attended);
    }

    fn figures(mut self) -> Figures {
        self.sessions.sort_unstable();
        self.sessions.dedup();
        let clock = union_length(&mut self.attended);
        Figures { sessions: self.sessions.len() as u64, clock, ..self.sums }
    }
}

impl Merge for Ledger {
    fn absorb(&mut self, other: Self) {
        self.cells.absorb(other.cells);
        self.sessions.extend(other.sessions);
        self.projects.absorb(other.projects);
        self.project_tools.absorb(other.project_tools);
        self.tools.absorb(other.tools);
        self.commands.absorb(other.commands);
        self.waits.absorb(other.waits);
    }
}

impl Ledger {
    pub(super) fn add(&mut self, session: &Session, filter: &Filter, zone: &TimeZone) {
        let bounds = filter.period.bounds;
        let segments = account(session, filter.idle_after);
        let mut parts = match &session.imported {
            Some(row) if bounds.contains(session.span.to) => {
                vec![whole(session, row, &segments, zone)]
            }
            Some(_) => return,
            None => cut(session, &segments, bounds, zone),
        };
        let key = session.key();
        let mut sum = Cell::default();
        for (.., cell) in &mut parts {
            let worked = cell.sums.time.active() > 0 || cell.sums.turns > 0;
            cell.sessions.extend((worked || session.imported.is_some()).then_some(key));
            sum.include(cell);
        }
        // A session that merely lay open throughout has no place in the period.
        if sum.sessions.is_empty() {
            return;
        }
        let (project, client) = (Clue::of(session), &session.header.client);
        for (date, model, cell) in parts {
            let address = Address { date, project: project.clone(), client: client.clone(), model };
            self.cells.entry(address).or_default().absorb(cell);
        }
        self.projects.observe(session);
        self.waits.add(session, &segments, bounds);
        self.add_calls(session, &project, bounds);
        let row = SessionRow {
            key,
            id: session.header.id.clone(),
            client: client.clone(),
            project: None,
            start: session.span.from,
            end: session.span.to,
            running: session.open_turn().is_some(),
            unattended: session.unattended,
            imported: session.imported.is_some(),
            figures: sum.figures(),
        };
        self.sessions.push((project, row));
    }

    fn add_calls(&mut self, session: &Session, project: &Clue, bounds: Interval) {
        let in_project = self.project_tools.entry(project.clone()).or_default();
        let mut tally = |name: &CompactString, count, total| {
            in_project.entry(name.clone()).or_default().absorb(Tally { count, total });
        };
        for tool in session.imported.iter().flat_map(|row| &row.tools) {
            self.tools.add_imported(tool);
            tally(&tool.name, tool.calls, tool.total);
        }
        let own = session.key();
        for call in
            session.calls().filter(|call| bounds.contains(counted_at(session, call.begin())))
        {
            if let Some(name) = &call.tool.name {
                self.tools.add(name, own, call, bounds);
                tally(name, 1, call.duration);
            }
            if let Some(key) = &call.tool.key {
                self.commands.add(key, own, call, bounds);
            }
        }
    }

    pub(super) fn close(mut self) -> Report {
        let named = |rows: Vec<_>| {
            let rows = rows.into_iter().map(|(name, figures)| Named { name, figures });
            largest_first(rows, |row| row.figures.time.active())
        };
        let dated = |start: fn(Date) -> Date| {
            let rows = self.sum_by(|address| start(address.date));
            rows.into_iter().map(|(date, figures)| Dated { date, figures }).collect()
        };
        let monday =
            |date: Date| date.saturating_sub(date.weekday().to_monday_zero_offset().days());
        let mut report = Report {
            total: self.sum_by(|_| ()).pop().unwrap_or_default().1,
            by_client: named(self.sum_by(|address| Some(address.client.clone()))),
            by_model: named(self.sum_by(|address| address.model.clone())),
            by_day: dated(|date| date),
            by_week: dated(monday),
            by_month: dated(Date::first_of_month),
            by_project: self.by_project(),
            by_tool: self.tools.close(),
            by_command: self.commands.close(),
            ..Report::default()
        };
        self.sessions.sort_unstable_by_key(|(_, row)| Reverse((row.start, row.key)));
        let projects = &self.projects;
        let with_project =
            |(clue, row)| SessionRow { project: projects.name(&projects.identify(&clue)), ..row };
        report.by_session = self.sessions.into_iter().map(with_project).collect();
        self.waits.close(&mut report);
        report
    }

    fn sum_by<K: Ord>(&self, group: impl Fn(&Address) -> K) -> Vec<(K, Figures)> {
        let mut groups = BTreeMap::<K, Cell>::new();
        for (address, cell) in &self.cells {
            groups.entry(group(address)).or_default().include(cell);
        }
        groups.into_iter().map(|(key, cell)| (key, cell.figures())).collect()
    }

    fn by_project(&mut self) -> Vec<ProjectRow> {
        let mut tools = BTreeMap::<Clue, BTreeMap<_, _>>::new();
        for (clue, tallies) in std::mem::take(&mut self.project_tools) {
            tools.entry(self.projects.identify(&clue)).or_default().absorb(tallies);
        }
        let mut trends = BTreeMap::<Clue, BTreeMap<Date, Ms>>::new();
        for (address, cell) in self.cells.iter().filter(|(_, cell)| cell.sums.time.active() > 0) {
            let trend = trends.entry(self.projects.identify(&address.project)).or_default();
            *trend.entry(address.date).or_default() += cell.sums.time.active();
        }
        let rows = self.sum_by(|address| self.projects.identify(&address.project));
        let rows = rows.into_iter().map(|(project, figures)| ProjectRow {
            name: self.projects.name(&project),
            figures,
            trend: trends.remove(&project).into_iter().flatten().collect(),
            tools: largest_first(tools.remove(&project).unwrap_or_default(), |(_, tally)| {
                tally.total
            }),
        });
        largest_first(rows, |row| row.figures.time.active())
    }
}

/// Something of no length may begin at the very end of its session; it counts just inside.
fn counted_at(session: &Session, begin: Ms) -> Ms {
    begin.min(session.span.to - 1).max(session.span.from)
}

/// A row of the plugin's history belongs whole to its end date.
fn whole(session: &Session, row: &PluginRow, segments: &[Segment], zone: &TimeZone) -> Part {
    let mut cell = Cell::of(session, segments, Interval::ALWAYS);
    cell.sums.turns = row.turns;
    cell.sums.calls = row.tools.iter().map(|tool| tool.calls).sum();
    cell.sums.failed_calls = row.failed;
    (day_of(session.span.to, zone), None, cell)
}

/// Cuts a session at the period's edges, at each midnight and wherever the model changes.
fn cut(session: &Session, segments: &[Segment], bounds: Interval, zone: &TimeZone) -> Vec<Part> {
    let end = session.span.to.max(session.span.from + 1);
    let mut changes: Vec<(Ms, Option<&CompactString>)> = Vec::new();
    for turn in &session.turns {
        match (changes.last_mut(), turn.model.as_ref()) {
            (None, model) => changes.push((session.span.from, model)),
            // A turn that ended before any reply names no model, and changes none.
            (Some(_), None) => {}
            (Some((_, current @ None)), model) => *current = model,
            (Some((_, current)), model) if *current == model => {}
            (Some(_), model) => changes.push((turn.span.from, model)),
        }
    }
    let mut windows = Vec::new();
    let mut parts = Vec::new();
    for (index, &(from, model)) in changes.iter().enumerate() {
        let to = changes.get(index + 1).map_or(end, |&(next, _)| next);
        for (date, window) in days(Interval::new(from, to).within(bounds), zone) {
            windows.push(window);
            parts.push((date, model.cloned(), Cell::of(session, segments, window)));
        }
    }
    let part_at = |begin| {
        let at = counted_at(session, begin);
        let index = windows.partition_point(|window| window.to <= at);
        windows.get(index).is_some_and(|window| window.contains(at)).then_some(index)
    };
    for turn in &session.turns {
        if let Some(index) = part_at(turn.span.from) {
            parts[index].2.sums.turns += 1;
            parts[index].2.sums.estimated_turns += u64::from(turn.estimated);
        }
    }
    for call in session.calls() {
        if let Some(index) = part_at(call.begin()) {
            parts[index].2.sums.calls += 1;
            parts[index].2.sums.failed_calls += u64::from(call.outcome.is_failure());
        }
    }
    parts
}
