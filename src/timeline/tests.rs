use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::id::Id;
use crate::{HOUR, MINUTE, Ms, SECOND};

const T0: Ms = 1_800_000_000_000;
const TURN: Id = Id(1);
const CALL: Id = Id(9);

fn resolved(source: Source, events: Vec<(Ms, What)>) -> Session {
    let events = events.into_iter().map(|(at, what)| Event { at: T0 + at, source, what });
    events.collect::<Timeline>().resolve(None, |_| false)
}

/// Model, tools, approval, stalled, you and away, in seconds.
fn seconds(session: &Session) -> [Ms; 6] {
    let time = Time::within(&account(session, Some(HOUR)), Interval::ALWAYS);
    std::array::from_fn(|index| time[Bucket::ALL[index]] / SECOND)
}

fn one_call(kind: ToolKind, limit: Option<Ms>, length: Ms) -> Vec<(Ms, What)> {
    vec![
        (0, What::Prompt { turn: TURN }),
        (0, What::CallIssued { call: CALL, tool: Tool { kind, limit, ..Tool::default() } }),
        (length, What::CallEnded { call: CALL, outcome: Outcome::Ok, dialog: None }),
        (length, What::TurnEnded { turn: TURN, how: Ending::Stop }),
    ]
}

#[test]
fn time_beyond_what_a_call_can_take_is_a_dialog() {
    let edit = resolved(Source::Transcript, one_call(ToolKind::Local, None, 5 * MINUTE));
    assert_eq!(seconds(&edit), [0, 3, 297, 0, 0, 0]);
    assert!(edit.turns[0].estimated && !edit.turns[0].calls[0].certain);

    let overnight = one_call(ToolKind::Shell, Some(2 * MINUTE), 11 * HOUR);
    assert_eq!(seconds(&resolved(Source::Transcript, overnight)), [0, 120, 0, 0, 0, 39_480]);
}

#[test]
fn a_long_command_within_its_limit_is_all_tools_but_teaches_nothing() {
    let session = resolved(Source::Transcript, one_call(ToolKind::Shell, Some(HOUR), 30 * MINUTE));
    assert_eq!(seconds(&session), [0, 1800, 0, 0, 0, 0]);
    assert!(!session.turns[0].estimated && !session.turns[0].calls[0].certain);
}

#[test]
fn the_clients_own_count_uncovers_a_hidden_dialog() {
    let mut events = one_call(ToolKind::Shell, Some(2 * MINUTE), 100 * SECOND);
    events.push((0, What::Paused { turn: TURN, length: 90 * SECOND }));
    let session = resolved(Source::Transcript, events);
    assert_eq!(seconds(&session), [0, 10, 90, 0, 0, 0]);
    assert!(session.turns[0].estimated && session.turns[0].calls[0].duration == 10 * SECOND);
}

#[test]
fn sleep_is_away_and_no_part_of_a_call() {
    let mut events = one_call(ToolKind::Shell, None, 10 * MINUTE);
    events
        .push((9 * MINUTE, What::Span { kind: SpanKind::Asleep, from: T0 + MINUTE, open: false }));
    let session = resolved(Source::Hook, events);
    assert_eq!(seconds(&session), [0, 120, 0, 0, 0, 480]);
    assert_eq!(session.turns[0].calls[0].duration, 2 * MINUTE);
}

#[test]
fn a_silent_subagent_is_a_wait_and_trimming_keeps_the_turns_sleep() {
    let mut events = one_call(ToolKind::Agent, None, 9 * HOUR);
    let span = |kind, from| What::Span { kind, from: T0 + from, open: false };
    events.push((9 * HOUR - SECOND, span(SpanKind::Silence, SECOND)));
    assert_eq!(seconds(&resolved(Source::Transcript, events.clone())), [0, 2, 0, 0, 0, 32_398]);

    events.push((MINUTE, span(SpanKind::Asleep, SECOND)));
    let mut timeline: Timeline = events
        .into_iter()
        .map(|(at, what)| Event { at: T0 + at, source: Source::Hook, what })
        .collect();
    timeline.keep_from(T0 + HOUR, 0);
    assert_eq!(timeline.sleeps().len(), 1);
}

#[test]
fn an_unclosed_turn_never_swallows_the_break() {
    let events = vec![
        (0, What::Prompt { turn: TURN }),
        (5 * SECOND, What::Working { turn: TURN }),
        (2 * HOUR, What::Prompt { turn: Id(2) }),
    ];
    let session = resolved(Source::Hook, events);
    assert_eq!(seconds(&session), [5, 0, 0, 0, 0, 7195]);
    assert_eq!((session.turns[0].how, session.turns[0].estimated), (Ending::Interrupted, true));
}

fn any_event() -> impl Strategy<Value = Event> {
    let instant = || prop_oneof![0..20 * SECOND, 0..3 * HOUR].prop_map(|offset| T0 + offset);
    let parts = (instant(), instant(), any::<bool>(), 0..12u8, 0..4u64, 0..35usize);
    parts.prop_map(|(at, from, flag, shape, id, pick)| {
        use {Outcome as O, SpanKind as S, ToolKind as K};
        let (turn, call) = (Id(id), Id(id));
        let kind = [K::Other, K::Shell, K::Local, K::Question, K::Agent][pick % 5];
        let outcome =
            [O::Ok, O::Failed, O::Background, O::Overran, O::Stopped, O::Interrupted, O::Refused]
                [pick % 7];
        let span =
            [S::Asleep, S::Dialog, S::Subagent, S::Waiting, S::Retry, S::Compaction, S::Silence]
                [pick % 7];
        let tool =
            Tool { kind, limit: flag.then_some(MINUTE), in_subagent: pick > 25, ..Tool::default() };
        let what = match shape {
            0 => What::Prompt { turn },
            1 => What::Working { turn },
            2 => What::Replied { turn },
            3 => What::TurnEnded {
                turn,
                how: [Ending::Stop, Ending::Error, Ending::Interrupted][pick % 3],
            },
            4 => What::CallIssued { call, tool },
            5 => What::CallReady { call },
            6 => What::CallAsked { call },
            7 => What::CallStarted { call },
            8 => {
                What::CallEnded { call, outcome, dialog: [None, Some(true), Some(false)][pick % 3] }
            }
            9 => What::CallFinished { call, outcome },
            10 => What::Paused { turn, length: from - T0 },
            _ => What::Span { kind: span, from, open: flag },
        };
        Event { at, source: if pick % 2 == 0 { Source::Hook } else { Source::Transcript }, what }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn buckets_tile_the_span(
        events in prop::collection::vec(any_event(), 0..40),
        now in prop::option::of(T0..T0 + 4 * HOUR),
        idle_after in prop::option::of(1..2 * HOUR),
    ) {
        let session = events.into_iter().collect::<Timeline>().resolve(now, |turn| turn == Id(3));
        let segments = account(&session, idle_after);
        let mut reached = session.span.from;
        for segment in &segments {
            prop_assert!(segment.interval.from == reached && segment.interval.to > reached);
            reached = segment.interval.to;
        }
        prop_assert_eq!(Time::within(&segments, Interval::ALWAYS).span(), session.span.length());
        prop_assert!(session.calls().all(|call| call.duration >= 0));
    }

    #[test]
    fn order_and_repeats_change_nothing(
        (events, shuffled) in prop::collection::vec(any_event(), 0..40).prop_flat_map(|events| {
            (Just(events.clone()), Just([events.clone(), events].concat()).prop_shuffle())
        }),
    ) {
        let timeline: Timeline = events.into_iter().collect();
        prop_assert_eq!(&shuffled.into_iter().collect::<Timeline>(), &timeline);
        prop_assert_eq!(&timeline.events().into_iter().collect::<Timeline>(), &timeline);
    }
}
