use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::clients::{self, Client};
use crate::timeline::{Interval, Time, Timeline, account};

static CAPTURES: std::sync::LazyLock<Vec<(&dyn Client, Vec<Value>)>> =
    std::sync::LazyLock::new(|| {
        let fixtures =
            walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures"))
                .sort_by_file_name();
        let capture = |entry: walkdir::DirEntry| {
            let text = std::fs::read_to_string(entry.path()).ok()?;
            let is_its = |client: &&dyn Client| {
                text.lines().any(|line| client.origin(line.as_bytes()).is_some())
            };
            Some((
                clients::ALL.into_iter().find(is_its)?,
                text.lines().flat_map(serde_json::from_str).collect(),
            ))
        };
        fixtures.into_iter().flatten().filter_map(capture).collect()
    });

/// Replaces a value somewhere inside, chosen by `path`.
fn spoil(value: &mut Value, path: &[Index], with: &Value) {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    match path.split_first().filter(|_| !children.is_empty()) {
        Some((step, rest)) => {
            let index = step.index(children.len());
            spoil(children.into_iter().nth(index).unwrap(), rest, with);
        }
        None => *value = with.clone(),
    }
}

fn odd_value() -> impl Strategy<Value = Value> {
    prop::sample::select(vec![
        json!(null),
        json!(true),
        json!(-1),
        json!(0),
        json!(i64::MAX),
        json!(u32::MAX),
        json!(1e308),
        json!(""),
        json!("NaN"),
        json!("é".repeat(900)),
        json!([]),
        json!({}),
        json!("9999-12-30T00:00:00Z"),
        json!("-009999-01-03T00:00:00Z"),
        json!("2199-01-01T00:00:00Z"),
        json!("2027-01-04T00:00:00Z"),
        json!("Wall time: inf seconds\nProcess running with session ID 1\n"),
    ])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spoilt_and_shuffled_records_never_break_the_account(
        capture in any::<Index>(),
        spoils in prop::collection::vec((any::<Index>(), prop::collection::vec(any::<Index>(), 1..6), odd_value()), 0..60),
        moves in prop::collection::vec(any::<(Index, Index)>(), 0..6),
    ) {
        let (client, mut records) = capture.get(&CAPTURES).clone();
        for (line, path, with) in &spoils {
            spoil(line.get_mut(&mut records), path, with);
        }
        for (from, to) in moves {
            *to.get_mut(&mut records) = from.get(&records).clone();
        }
        let text: String = records.iter().map(|record| format!("{record}\n")).collect();
        let (mut cursor, mut timeline) = (Cursor::default(), Timeline::default());
        let mut sink = Sink::new(Some(Path::new("/shop")));
        cursor.read(text.as_bytes(), &mut *client.reader(&[]), &mut sink, |event| timeline.apply(event))?;
        prop_assert_eq!(cursor.offset, text.len() as u64);
        let session = timeline.resolve(None, |_| false);
        let time = Time::within(&account(&session, Some(HOUR)), Interval::ALWAYS);
        prop_assert_eq!(time.span(), session.span.length());
    }
}
