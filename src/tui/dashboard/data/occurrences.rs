//! The longest single calls, dialogs or stalls behind a total.

use std::cmp::Reverse;

use color_eyre::eyre::Result;
use compact_str::CompactString;

use super::Store;
use super::commands::place_of;
use crate::Ms;
use crate::id::Id;
use crate::report::{Cause, Filter};
use crate::timeline::{Call, Interval, Session, SpanKind, Time, account};

const MOST: usize = 200;

/// What to look for.
#[derive(Clone)]
pub struct Subject {
    pub cause: Cause,
    pub name: CompactString,
    /// Only in this project.
    pub place: Option<Id>,
}

pub struct Occurrence {
    pub session: Id,
    pub turn: usize,
    pub at: Ms,
    pub length: Ms,
    pub project: Option<CompactString>,
    pub client: CompactString,
    pub call: Option<Call>,
}

pub fn longest(store: &mut Store, filter: &Filter, subject: &Subject) -> Result<Vec<Occurrence>> {
    let library = store.library()?;
    let selection = filter.select(&library)?;
    let trim = |found: &mut Vec<Occurrence>| {
        found.sort_unstable_by_key(|one| Reverse((one.length, one.at, one.session)));
        found.truncate(MOST);
    };
    let add = |found: &mut Vec<Occurrence>, session: &Session| {
        if selection.admits(session) && subject.place.is_none_or(|place| place == place_of(session))
        {
            found.extend(within(session, filter, subject));
        }
        if found.len() > 4 * MOST {
            trim(found);
        }
    };
    let merge = |mut all: Vec<_>, more| {
        all.extend(more);
        trim(&mut all);
        all
    };
    let found = library.fold(filter.period.bounds, Vec::new, add, merge)?;
    Ok(merge(found, Vec::new()))
}

fn within(session: &Session, filter: &Filter, subject: &Subject) -> Vec<Occurrence> {
    let named = |name: fn(&Call) -> &Option<CompactString>| {
        let calls = session.calls().filter(|call| name(call).as_ref() == Some(&subject.name));
        calls.map(|call| (call.begin(), call.duration, Some(call))).collect()
    };
    // Only what the bucket holds counts: a dialog left open overnight is listed, with no time.
    let waits = |kind, with_calls: bool| {
        let segments = account(session, filter.idle_after);
        let spans = session.spans.iter().filter(|span| span.kind == kind);
        let dialogs = session
            .calls()
            .filter(|call| with_calls && !call.dialog.is_empty())
            .map(|call| (call.dialog, Some(call)));
        let booked = |(interval, call): (Interval, _)| {
            let length = Time::within(&segments, interval)[subject.cause.bucket()];
            (interval.from, length, call)
        };
        spans.map(|span| (span.interval, None)).chain(dialogs).map(booked).collect()
    };
    let found: Vec<(Ms, Ms, Option<&Call>)> = match subject.cause {
        Cause::Command => named(|call| &call.tool.key),
        Cause::Tool => named(|call| &call.tool.name),
        Cause::Approvals => waits(SpanKind::Dialog, true),
        Cause::Retries => waits(SpanKind::Retry, false),
        Cause::Compactions => waits(SpanKind::Compaction, false),
    };
    let occurrence = |(at, length, call): (Ms, Ms, Option<&Call>)| Occurrence {
        session: session.key(),
        turn: session.turns.partition_point(|turn| turn.span.from <= at).saturating_sub(1),
        at,
        length,
        project: session.project_name().map(Into::into),
        client: session.header.client.clone(),
        call: call.cloned(),
    };
    found
        .into_iter()
        .filter(|(at, ..)| filter.period.bounds.contains(*at))
        .map(occurrence)
        .collect()
}
