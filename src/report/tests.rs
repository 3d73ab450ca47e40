use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::project::Project;
use crate::timeline::{Bucket, Ending, Event, Header, Outcome, PluginRow, Source, SpanKind};
use crate::timeline::{Timeline, Tool, ToolKind, ToolTotal, What};
use crate::{HOUR, MINUTE, SECOND};

const NOW: Ms = 1_799_078_400_000;

fn zone(name: &str) -> TimeZone {
    TimeZone::get(name).unwrap()
}

fn at(instant: &str) -> Ms {
    instant.parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

fn session(id: &str, events: impl IntoIterator<Item = (Ms, What)>) -> Session {
    let header = Header { client: "claude".into(), id: id.into(), ..Header::default() };
    let events = events.into_iter().map(|(at, what)| Event { at, source: Source::Hook, what });
    let mut timeline = Timeline::of(header);
    timeline.extend(events);
    timeline.resolve(None, |_| false)
}

fn turn(from: Ms, length: Ms) -> Vec<(Ms, What)> {
    let turn = Id(from as u64);
    vec![
        (from, What::Prompt { turn }),
        (from + length, What::TurnEnded { turn, how: Ending::Stop }),
    ]
}

/// A call with a dialog of `asked` before it, if that is not zero.
fn call(name: &str, from: Ms, asked: Ms, length: Ms, outcome: Outcome) -> Vec<(Ms, What)> {
    let call = Id::of(name).with_number(from);
    let tool = Tool { kind: ToolKind::Shell, name: Some(name.into()), ..Tool::default() };
    let mut events = vec![
        (from, What::CallIssued { call, tool }),
        (from + asked, What::CallStarted { call }),
        (from + asked + length, What::CallEnded { call, outcome, dialog: None }),
    ];
    events.extend((asked > 0).then_some((from, What::CallAsked { call })));
    events
}

fn in_project(origin: &str, name: &str, mut session: Session) -> Session {
    session.header.project =
        Some(Project { id: Id::of(origin), name: Some(name.into()), ..Project::default() });
    session.header.place = Some(Id::of(origin).with("salt"));
    session
}

fn imported(end: Ms, row: PluginRow) -> Session {
    session(&end.to_string(), [(end, What::Imported(Box::new(row)))])
}

fn between(since: Option<&str>, until: Option<&str>, zone: &TimeZone) -> Filter {
    let period = Period::parse(since, until, NOW, zone).unwrap();
    Filter { period, idle_after: Some(HOUR), ..Filter::default() }
}

fn report(sessions: &[Session], filter: &Filter, zone: &TimeZone) -> Report {
    Report::compute(&Library::of_sessions(sessions.to_vec()), filter, zone).unwrap()
}

fn everything(sessions: &[Session]) -> Report {
    report(sessions, &between(None, None, &TimeZone::UTC), &TimeZone::UTC)
}

fn minutes_by_day(report: &Report) -> Vec<(String, Ms)> {
    report
        .by_day
        .iter()
        .map(|day| (day.date.to_string(), day.figures.time.span() / MINUTE))
        .collect()
}

#[test]
fn a_turn_is_cut_at_local_midnight() {
    for (name, start, days) in [
        ("UTC", "2027-01-03T23:50Z", ["2027-01-03", "2027-01-04"]),
        ("Asia/Kathmandu", "2027-01-03T23:50+05:45", ["2027-01-03", "2027-01-04"]),
        ("Europe/Berlin", "2026-03-29T23:50+02", ["2026-03-29", "2026-03-30"]),
        ("Europe/Berlin", "2026-10-25T23:50+01", ["2026-10-25", "2026-10-26"]),
        // The next day begins at 01:00.
        ("America/Havana", "2026-03-07T23:50-05", ["2026-03-07", "2026-03-08"]),
    ] {
        let (zone, sessions) = (zone(name), [session("a", turn(at(start), 30 * MINUTE))]);
        let whole = report(&sessions, &between(None, None, &zone), &zone);
        assert_eq!(minutes_by_day(&whole), [(days[0].into(), 10), (days[1].into(), 20)], "{name}");
        assert_eq!(whole.by_day.iter().map(|day| day.figures.turns).collect::<Vec<_>>(), [1, 0]);

        let clock = |filter| report(&sessions, &filter, &zone).total.clock / MINUTE;
        assert_eq!(clock(between(None, Some(days[0]), &zone)), 10, "{name}");
        assert_eq!(clock(between(Some(days[1]), None, &zone)), 20, "{name}");
    }
}

#[test]
fn days_have_23_and_25_hours_when_the_clocks_change() {
    let berlin = zone("Europe/Berlin");
    let sessions = [session("a", turn(at("2026-03-01T00:00Z"), 300 * 24 * HOUR))];
    for (day, hours) in [("2026-03-28", 24), ("2026-03-29", 23), ("2026-10-25", 25)] {
        let one_day = report(&sessions, &between(Some(day), Some(day), &berlin), &berlin);
        assert_eq!(minutes_by_day(&one_day), [(day.into(), hours * 60)]);
    }
}

#[test]
fn clock_time_counts_overlaps_once_and_unattended_runs_never() {
    let ten = at("2027-01-04T10:00Z");
    let report = everything(&[
        session("a", turn(ten, HOUR)),
        session("b", turn(ten + 30 * MINUTE, HOUR)),
        Session { unattended: true, ..session("c", turn(ten + 3 * HOUR, HOUR)) },
        session("d", [turn(ten - 5 * HOUR, MINUTE), turn(ten + 5 * HOUR, MINUTE)].concat()),
    ]);
    assert_eq!(report.total.time.active(), 3 * HOUR + 2 * MINUTE);
    assert_eq!((report.total.clock, report.by_day[0].figures.clock), (92 * MINUTE, 92 * MINUTE));
}

#[test]
fn a_session_that_only_lay_open_is_no_part_of_a_period() {
    let sessions = [session("a", [turn(NOW - 48 * HOUR, MINUTE), turn(NOW, 0)].concat())];
    let on =
        |day| report(&sessions, &between(Some(day), Some(day), &TimeZone::UTC), &TimeZone::UTC);
    assert!(on("yesterday").is_empty());
    assert_eq!((on("today").total.turns, everything(&sessions).total.turns), (1, 2));
}

#[test]
fn a_plugin_row_belongs_whole_to_its_end_date() {
    let tools = vec![ToolTotal { name: "Bash".into(), total: 802 * SECOND, calls: 20 }];
    let row =
        PluginRow { length: HOUR, turns: 8, waiting: 20 * MINUTE, tools, ..PluginRow::default() };
    let (sessions, utc) = ([imported(at("2026-12-01T00:00Z"), row)], TimeZone::UTC);
    assert!(report(&sessions, &between(None, Some("2026-11-30"), &utc), &utc).is_empty());
    let report = report(&sessions, &between(Some("2026-12-01"), None, &utc), &utc);
    assert_eq!(minutes_by_day(&report), [("2026-12-01".into(), 60)]);
    assert_eq!((report.total.turns, report.total.time[Bucket::Unsplit]), (8, 20 * MINUTE));
    assert_eq!((report.by_tool[0].calls, report.by_tool[0].p50), (20, None));
}

#[test]
fn tools_have_exact_percentiles_of_the_calls_that_ran() {
    let mut events = turn(NOW, HOUR);
    for n in 1..=20 {
        events.extend(call("Bash", NOW + n * MINUTE, 0, n * SECOND, Outcome::of(n % 10 == 0)));
    }
    events.extend(call("Bash", NOW + 30 * MINUTE, 5 * SECOND, 0, Outcome::Refused));
    let bash = &everything(&[session("a", events)]).by_tool[0];
    assert_eq!((bash.calls, bash.failed, bash.total), (21, 2, 210 * SECOND));
    assert_eq!([bash.p50, bash.p95, bash.max], [10_500, 19_000, 20_000].map(Some));
    assert_eq!(bash.histogram, [0, 0, 0, 2, 7, 11, 0, 0, 0]);
}

#[test]
fn approvals_and_stalls_add_up_to_their_buckets() {
    let retry = What::Span { kind: SpanKind::Retry, from: NOW + 10 * MINUTE, open: false };
    let events = [
        turn(NOW, 3 * HOUR),
        call("Edit", NOW, 60 * SECOND, 0, Outcome::Ok),
        call("Bash", NOW + 30 * SECOND, 50 * SECOND, SECOND, Outcome::Ok),
        vec![(NOW + 12 * MINUTE, retry)],
        call("Write", NOW + HOUR, HOUR, 0, Outcome::Ok),
    ];
    let report = everything(&[session("a", events.concat())]);
    let asked =
        report.approvals.iter().map(|row| (row.tool.as_deref().unwrap(), row.tally.total / SECOND));
    assert_eq!(asked.collect::<Vec<_>>(), [("Edit", 60), ("Bash", 20), ("Write", 0)]);
    let sinks = report.sinks.iter().map(|sink| (sink.name.as_str(), sink.waited / SECOND));
    assert_eq!(sinks.collect::<Vec<_>>(), [("API retries", 120), ("Approvals", 80), ("Bash", 1)]);
}

#[test]
fn shell_calls_without_a_key_are_a_sink_too_and_overlaps_count_once() {
    let mut keyed = call("Bash", NOW, 0, 10 * SECOND, Outcome::Ok);
    if let What::CallIssued { tool, .. } = &mut keyed[0].1 {
        tool.key = Some("make".into());
    }
    let chain = |at| call("Bash", NOW + at, 0, 30 * SECOND, Outcome::Ok);
    let events = [turn(NOW, HOUR), keyed, chain(MINUTE), chain(MINUTE + 5 * SECOND)];
    let report = everything(&[session("a", events.concat())]);
    let sinks = report.sinks.iter().map(|sink| (sink.name.as_str(), sink.waited / SECOND));
    assert_eq!(sinks.collect::<Vec<_>>(), [("Bash", 35), ("make", 10)]);
}

#[test]
fn clones_plugin_rows_and_nameless_sessions_join_their_project() {
    let work = |id: &str, day: Ms| session(id, turn(NOW + day * 24 * HOUR, MINUTE));
    let mut nameless = in_project("team/shop", "shop", work("c", 2));
    nameless.header.project = None;
    let sessions = [
        in_project("team/shop", "shop-copy", work("a", 0)),
        in_project("team/shop", "shop", work("b", 1)),
        nameless,
        imported(NOW, PluginRow { project: Some("shop".into()), ..PluginRow::default() }),
        in_project("team/api", "api", work("d", 0)),
        in_project("other/api", "api", work("e", 0)),
        work("f", 0),
    ];
    let report_of_all = everything(&sessions);
    let rows =
        report_of_all.by_project.iter().map(|row| (row.name.as_deref(), row.figures.sessions));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [(Some("shop"), 4), (Some("api"), 1), (Some("api"), 1), (None, 1)]
    );
    for (name, expected) in [("shop", 4), ("shop-copy", 4), ("api", 2), (UNNAMED, 1), ("Shop", 0)] {
        let filter = Filter { project: Some(name.into()), ..Filter::default() };
        assert_eq!(report(&sessions, &filter, &TimeZone::UTC).total.sessions, expected, "{name}");
    }
}

#[test]
fn every_table_adds_up_to_the_total_in_any_order_of_sessions() {
    let kathmandu = zone("Asia/Kathmandu");
    let mut sessions = demo::sessions(NOW, &kathmandu);
    let filter = between(Some("2026-11-20T11:11"), Some("2026-12-28T14:00"), &kathmandu);
    let forwards = report(&sessions, &filter, &kathmandu);
    sessions.reverse();
    assert_eq!(report(&sessions, &filter, &kathmandu), forwards);

    let sum = |rows: Vec<&Figures>| {
        rows.iter().fold((Time::default(), 0, 0), |(mut time, turns, calls), row| {
            time += row.time;
            (time, turns + row.turns, calls + row.calls)
        })
    };
    let total = sum(vec![&forwards.total]);
    for by in [By::Project, By::Client, By::Model] {
        assert_eq!(sum(forwards.named_rows(by).into_iter().map(|(_, row)| row).collect()), total);
    }
    for by in [By::Day, By::Week, By::Month] {
        assert_eq!(sum(forwards.dated_rows(by).iter().map(|row| &row.figures).collect()), total);
    }
    assert_eq!(sum(forwards.by_session.iter().map(|row| &row.figures).collect()), total);
    assert_eq!(forwards.by_tool.iter().map(|tool| tool.calls).sum::<u64>(), total.2);
    assert_eq!(
        forwards.by_day.iter().map(|day| day.figures.clock).sum::<Ms>(),
        forwards.total.clock
    );
    assert_eq!(
        forwards.approvals.iter().map(|row| row.tally.total).sum::<Ms>(),
        total.0[Bucket::Approval]
    );
    assert_eq!(forwards.retries.total + forwards.compactions.total, total.0[Bucket::Stalled]);
    assert!(forwards.by_client.len() == 3 && total.0[Bucket::Stalled] > 0);
}

#[test]
fn periods_include_the_days_that_they_name() {
    let berlin = zone("Europe/Berlin");
    for (typed, from, to) in [
        ("Today", "2027-01-04T00:00+01", "2027-01-05T00:00+01"),
        (" yesterday ", "2027-01-03T00:00+01", "2027-01-04T00:00+01"),
        ("7d", "2026-12-28T00:00+01", "2026-12-29T00:00+01"),
        ("2 weeks", "2026-12-21T00:00+01", "2026-12-22T00:00+01"),
        ("12h", "2027-01-04T04:00Z", "2027-01-04T04:00Z"),
        ("2026-07-01 09:30", "2026-07-01T07:30Z", "2026-07-01T07:30Z"),
        ("2026-07-01T09:30:00Z", "2026-07-01T09:30Z", "2026-07-01T09:30Z"),
    ] {
        assert_eq!(between(Some(typed), None, &berlin).period.bounds.from, at(from), "{typed}");
        assert_eq!(between(None, Some(typed), &berlin).period.bounds.to, at(to), "{typed}");
    }
    for typed in ["", "7", "3mo", "-1d", "2027-02-30", "04/01/2027"] {
        assert!(Period::parse(Some(typed), None, NOW, &berlin).is_err(), "{typed}");
    }
    assert!(Period::parse(Some("today"), Some("yesterday"), NOW, &berlin).is_err());
}

#[test]
fn the_previous_period_ends_at_the_same_time_of_day() {
    let (berlin, now) = (zone("Europe/Berlin"), at("2026-10-27T12:00+01"));
    let before = Period::last_days(7, now, &berlin).previous(now, &berlin).unwrap();
    assert_eq!(
        [before.bounds.from, before.bounds.to],
        ["2026-10-14T00:00+02", "2026-10-20T12:00+02"].map(at)
    );
    assert_eq!(before.label, "the 7 days before");
    assert_eq!(Period::default().previous(now, &berlin), None);
}

fn any_edge() -> impl Strategy<Value = Option<String>> {
    prop::option::of(prop_oneof![
        "\\PC{0,12}",
        "[0-9]{1,12} ?[hdwD]",
        "(-00|\\+00)?(0000|1970|2026|9999)-(01|03|12)-(01|29|31)([T ](00|02|23):[05]9(Z|\\+25|-05:45|\\[UTC\\])?)?",
    ])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_a_period_or_names_its_flag(since in any_edge(), until in any_edge()) {
        let berlin = zone("Europe/Berlin");
        match Period::parse(since.as_deref(), until.as_deref(), NOW, &berlin) {
            Ok(period) => {
                period.previous(NOW, &berlin);
                let filter = Filter { period, ..Filter::default() };
                let span = report(&[session("a", turn(NOW, HOUR))], &filter, &berlin).total.time.span();
                prop_assert!((0..=HOUR).contains(&span));
            }
            Err(message) => prop_assert!(message.starts_with("--since") || message.starts_with("--until")),
        }
    }
}
