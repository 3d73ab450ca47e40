//! The rows of a waterfall: one for each bucket in the turn, then one for each call.

use jiff::tz::TimeZone;
use ratatui::text::{Line, Span};

use crate::format::{duration, precise};
use crate::id::Id;
use crate::timeline::{Bucket, Call, Interval, Segment, Time, Turn};
use crate::tui::dashboard::pages::marks::{self, Mark};
use crate::tui::dashboard::widgets::charts;
use crate::tui::{text, theme};
use crate::{Ms, SECOND};

const NARROWEST_MARKS: usize = 14;

pub struct Lane {
    pub id: Id,
    pub label: String,
    pub length: Ms,
    marks: Line<'static>,
    /// What the line under the chart says while it is selected.
    pub story: Line<'static>,
    /// The time that the whole track stands for.
    full: Ms,
    /// Measured from the track's start.
    pieces: Vec<Piece>,
}

/// Without a bucket, it is a call that runs on while the agent no longer waits for it.
type Piece = (Interval, Option<Bucket>);

/// The axis of a turn, with any subagent that outlived it. Time away takes up none of it, or one
/// night at a dialog would squeeze all the work into a cell.
pub struct Scale<'a> {
    extent: Interval,
    segments: &'a [Segment],
}

impl<'a> Scale<'a> {
    pub fn of(turn: &Turn, segments: &'a [Segment]) -> Self {
        let ends = turn.calls.iter().map(|call| call.waited.to.max(call.dialog.to));
        Self { extent: Interval::new(turn.span.from, ends.fold(turn.span.to, Ms::max)), segments }
    }

    pub fn length(&self) -> Ms {
        self.offset(self.extent.to)
    }

    fn offset(&self, at: Ms) -> Ms {
        Time::within(self.segments, Interval::new(self.extent.from, at).within(self.extent))
            .active()
    }

    fn place(&self, pieces: Vec<Piece>) -> Vec<Piece> {
        let place =
            |(at, bucket): Piece| (Interval::new(self.offset(at.from), self.offset(at.to)), bucket);
        pieces.into_iter().map(place).collect()
    }
}

pub fn of_turn(
    turn: &Turn,
    scale: &Scale,
    usual: impl Fn(&Call) -> Option<Ms>,
    zone: &TimeZone,
) -> Vec<Lane> {
    let full = scale.length();
    let buckets = [
        (Bucket::Model, "The model was thinking or writing."),
        (Bucket::Approval, "A dialog was waiting for you."),
        (Bucket::Stalled, "An API retry or a compaction held the turn up."),
        (Bucket::Away, "A long break, or sleep. The axis skips it."),
        (Bucket::Tools, "The agent waited on tools. Calls that overlap count once."),
    ];
    let of_bucket = |(bucket, story): (Bucket, &'static str)| {
        let own = scale.segments.iter().filter(|segment| segment.bucket == bucket);
        let own =
            own.map(|segment| segment.interval.within(turn.span)).filter(|part| !part.is_empty());
        let pieces: Vec<_> = own.map(|part| (part, Some(bucket))).collect();
        let length = pieces.iter().map(|(part, _)| part.length()).sum();
        let (id, label) = (Id::of(bucket.name()), bucket.name().into());
        let (marks, story) = (Line::default(), Line::styled(story, theme::MUTED));
        (length > 0).then_some(Lane {
            id,
            label,
            length,
            marks,
            story,
            full,
            pieces: scale.place(pieces),
        })
    };
    let calls = turn.calls.iter().map(|call| of_call(call, usual(call), scale, zone));
    buckets.into_iter().filter_map(of_bucket).chain(calls).collect()
}

fn of_call(call: &Call, usual: Option<Ms>, scale: &Scale, zone: &TimeZone) -> Lane {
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
        full: scale.length(),
        pieces: scale.place(pieces),
    }
}

impl Lane {
    /// Anything too short for a cell of its own is a thin stroke.
    pub fn track(&self, width: usize) -> Line<'static> {
        let column = |at: Ms| {
            let share = at as f64 / self.full.max(1) as f64;
            ((share * width as f64).round() as usize).min(width)
        };
        let mut cells: Vec<Option<Span>> = vec![None; width];
        for &(interval, bucket) in &self.pieces {
            let (from, to) = (column(interval.from), column(interval.to));
            let block = bucket.map_or(Span::styled("┄", charts::style(Bucket::Tools)), |b| {
                charts::blocks(b, 1)
            });
            if 2 * interval.length() * width as Ms >= self.full {
                cells[from..to].fill(Some(block));
            }
            let nearest = cells.get_mut(from.min(width.saturating_sub(1)));
            if let Some((cell @ None, bucket)) = nearest.zip(bucket) {
                *cell = Some(Span::styled("▎", charts::style(bucket)));
            }
        }
        let first = cells.iter().position(Option::is_some).unwrap_or(0);
        let after = cells.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        // The marks go beside the bar, or else in its middle: both of its ends must show.
        let beside = first.max(width - after);
        let room = if beside >= NARROWEST_MARKS {
            beside
        } else {
            beside.max((after - first).saturating_sub(2))
        };
        let marks = text::clip(self.marks.clone(), room.saturating_sub(2));
        let needed = if marks.width() == 0 { 0 } else { marks.width() + 2 };
        let middle = || (first + after - needed) / 2;
        let start = if after + needed <= width {
            after
        } else {
            first.checked_sub(needed).unwrap_or_else(middle)
        };
        let mut spans: Vec<_> = cells.into_iter().map(|cell| cell.unwrap_or(" ".into())).collect();
        if needed > 0 {
            spans.splice(
                start..start + needed,
                [vec![" ".into()], marks.spans, vec![" ".into()]].concat(),
            );
        }
        spans.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_never_hide_an_end_of_their_bar() {
        let track = |from, to| {
            let (marks, pieces) = (
                "stopped at its limit".into(),
                vec![(Interval::new(from, to), Some(Bucket::Tools))],
            );
            let lane = Lane {
                id: Id(0),
                label: String::new(),
                length: 0,
                marks,
                story: Line::default(),
                full: 30,
                pieces,
            };
            lane.track(30).to_string()
        };
        assert_eq!(track(0, 4), "▓▓▓▓ stopped at its limit     ");
        assert_eq!(track(16, 28), " stopped at it… ▓▓▓▓▓▓▓▓▓▓▓▓  ");
        assert_eq!(track(2, 28), "  ▓▓ stopped at its limit ▓▓  ");
    }
}
