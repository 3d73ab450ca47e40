//! The rows of a waterfall: one for each bucket in the turn, then one for each call.

use jiff::tz::TimeZone;
use ratatui::text::{Line, Span};

use crate::format::{duration, precise};
use crate::id::Id;
use crate::timeline::{Bucket, Call, Interval, Segment, Turn};
use crate::tui::dashboard::pages::marks::{self, Mark};
use crate::tui::dashboard::widgets::charts;
use crate::tui::theme;
use crate::{Ms, SECOND};

pub struct Lane {
    pub id: Id,
    pub label: String,
    pub length: Ms,
    pub marks: Line<'static>,
    /// What the line under the chart says while it is selected.
    pub story: Line<'static>,
    /// The time that the whole track stands for.
    extent: Interval,
    /// `None` is a call that runs on while the agent no longer waits for it.
    pieces: Vec<(Interval, Option<Bucket>)>,
}

/// A turn, with any subagent that outlived it.
pub fn extent(turn: &Turn) -> Interval {
    let ends = turn.calls.iter().map(|call| call.waited.to.max(call.dialog.to));
    Interval::new(turn.span.from, ends.fold(turn.span.to, Ms::max))
}

pub fn of_turn(
    turn: &Turn,
    segments: &[Segment],
    usual: impl Fn(&Call) -> Option<Ms>,
    zone: &TimeZone,
) -> Vec<Lane> {
    let extent = extent(turn);
    let buckets = [
        (Bucket::Model, "The model was thinking or writing."),
        (Bucket::Approval, "A dialog was waiting for you."),
        (Bucket::Stalled, "An API retry or a compaction held the turn up."),
        (Bucket::Away, "The machine slept, or nothing happened for as long as IDLE_AFTER."),
        (Bucket::Tools, "The agent waited on tools. Calls that overlap count once."),
    ];
    let of_bucket = |(bucket, story): (Bucket, &'static str)| {
        let own = segments.iter().filter(|segment| segment.bucket == bucket);
        let own =
            own.map(|segment| segment.interval.within(turn.span)).filter(|part| !part.is_empty());
        let pieces: Vec<_> = own.map(|part| (part, Some(bucket))).collect();
        let length = pieces.iter().map(|(part, _)| part.length()).sum();
        let (id, label) = (Id::of(bucket.name()), bucket.name().into());
        let (marks, story) = (Line::default(), Line::styled(story, theme::MUTED));
        (length > 0).then_some(Lane { id, label, length, marks, story, extent, pieces })
    };
    let calls = turn.calls.iter().map(|call| of_call(call, usual(call), extent, zone));
    buckets.into_iter().filter_map(of_bucket).chain(calls).collect()
}

fn of_call(call: &Call, usual: Option<Ms>, extent: Interval, zone: &TimeZone) -> Lane {
    let name = call.tool.name.as_deref().unwrap_or("tool");
    let indent = if call.tool.in_subagent { "    " } else { "  " };
    let usually =
        |style| usual.map(|usual| Span::styled(format!("usually {}", duration(usual)), style));
    let is_slow = usual.is_some_and(|usual| call.duration - usual >= (usual / 2).max(5 * SECOND));
    let fact = |words: String| Some(Span::raw(words));
    let story: [Option<Mark>; 6] = [
        Some(Span::styled(
            format!("{name} at {}", marks::clock(call.begin(), zone)),
            theme::STRONG,
        )),
        fact(format!("dialog {}", precise(call.dialog.length())))
            .filter(|_| !call.dialog.is_empty()),
        fact(format!("ran {}", precise(call.duration))),
        usually(theme::PLAIN),
        fact("in a subagent".into()).filter(|_| call.tool.in_subagent),
        fact("the split is a guess".into()).filter(|_| call.estimated),
    ];
    let mut pieces = vec![(call.ran, None), (call.dialog, Some(Bucket::Approval))];
    pieces.retain(|(interval, _)| !interval.is_empty());
    if !call.waited.is_empty() || call.dialog.is_empty() {
        pieces.push((call.waited, Some(Bucket::Tools)));
    }
    Lane {
        id: call.id,
        label: format!("{indent}{}", call.label().unwrap_or(name)),
        length: call.duration,
        marks: marks::joined(
            marks::of_call(call).into_iter().chain(usually(theme::WARNING).filter(|_| is_slow)),
        ),
        story: marks::joined(story.into_iter().flatten().chain(marks::of_call(call))),
        extent,
        pieces,
    }
}

impl Lane {
    /// Anything too short for a cell of its own is a thin stroke.
    pub fn track(&self, width: usize) -> Line<'static> {
        let column = |at: Ms| {
            let share = (at - self.extent.from) as f64 / self.extent.length().max(1) as f64;
            ((share * width as f64).round() as usize).min(width)
        };
        let mut cells: Vec<Option<Span>> = vec![None; width];
        for &(interval, bucket) in &self.pieces {
            let (from, to) = (column(interval.from), column(interval.to));
            let block = bucket.map_or(Span::styled("┄", charts::style(Bucket::Tools)), |b| {
                charts::blocks(b, 1)
            });
            cells[from..to].fill(Some(block));
            let nearest = cells.get_mut(from.min(width.saturating_sub(1)));
            if let Some((cell @ None, bucket)) = nearest.zip(bucket) {
                *cell = Some(Span::styled("▎", charts::style(bucket)));
            }
        }
        cells.into_iter().map(|cell| cell.unwrap_or(" ".into())).collect()
    }
}
