//! Puts every millisecond of a session into exactly one bucket.

use std::ops::{AddAssign, Index, IndexMut};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Interval, PluginRow, Session, SpanKind, ToolKind};
use crate::Ms;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bucket {
    Model,
    Tools,
    Approval,
    Stalled,
    You,
    Away,
    Unsplit,
}

impl Bucket {
    pub const ALL: [Self; 7] = {
        use Bucket::*;
        [Model, Tools, Approval, Stalled, You, Away, Unsplit]
    };
    /// The buckets in which you wait for the agent.
    pub const WAITING: [Self; 5] =
        [Self::Model, Self::Tools, Self::Approval, Self::Stalled, Self::Unsplit];

    pub fn name(self) -> &'static str {
        ["model", "tools", "approval", "stalled", "you", "away", "unsplit"][self as usize]
    }
}

/// Milliseconds in each bucket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Time([Ms; Bucket::ALL.len()]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub interval: Interval,
    pub bucket: Bucket,
}

impl Time {
    /// The part of `segments`, which are in order, that lies in `bounds`.
    pub fn within(segments: &[Segment], bounds: Interval) -> Self {
        let first = segments.partition_point(|segment| segment.interval.to <= bounds.from);
        let mut time = Self::default();
        for segment in segments[first..].iter().take_while(|s| s.interval.from < bounds.to) {
            time[segment.bucket] += segment.interval.within(bounds).length();
        }
        time
    }

    pub fn span(&self) -> Ms {
        self.0.iter().sum()
    }

    pub fn active(&self) -> Ms {
        self.span() - self[Bucket::Away]
    }

    pub fn waiting(&self) -> Ms {
        Bucket::WAITING.iter().map(|&bucket| self[bucket]).sum()
    }
}

impl Index<Bucket> for Time {
    type Output = Ms;

    fn index(&self, bucket: Bucket) -> &Ms {
        &self.0[bucket as usize]
    }
}

impl IndexMut<Bucket> for Time {
    fn index_mut(&mut self, bucket: Bucket) -> &mut Ms {
        &mut self.0[bucket as usize]
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        Bucket::ALL.into_iter().for_each(|bucket| self[bucket] += other[bucket]);
    }
}

/// The keys that every report's JSON gives for a length of time.
impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Buckets<'a>(&'a Time);
        impl Serialize for Buckets<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(Bucket::ALL.map(|b| (format!("{}_ms", b.name()), self.0[b])))
            }
        }
        let mut map = serializer.serialize_map(Some(4))?;
        map.serialize_entry("span_ms", &self.span())?;
        map.serialize_entry("active_ms", &self.active())?;
        map.serialize_entry("waiting_ms", &self.waiting())?;
        map.serialize_entry("time", &Buckets(self))?;
        map.end()
    }
}

#[derive(Clone, Copy)]
enum Layer {
    Asleep,
    Dialog,
    Tools,
    Agents,
    Silence,
    Stall,
    Turn,
}

/// A stretch in which nothing begins or ends, before the rule for long waits is applied.
struct Piece {
    segment: Segment,
    asleep: bool,
    silent: bool,
}

/// The session's span as adjoining segments. A wait of `idle_after` or more is `away`.
pub fn account(session: &Session, idle_after: Option<Ms>) -> Vec<Segment> {
    if let Some(row) = &session.imported {
        return lay_out(row, session.span);
    }
    let mut segments: Vec<Segment> = Vec::new();
    let same_wait = |a: &Piece, b: &Piece| {
        a.silent == b.silent && (a.silent || a.segment.bucket == b.segment.bucket)
    };
    for run in pieces(session).chunk_by(same_wait) {
        let length: Ms = run.iter().map(|piece| piece.segment.interval.length()).sum();
        let idle = run[0].silent || matches!(run[0].segment.bucket, Bucket::Approval | Bucket::You);
        let away = idle && idle_after.is_some_and(|threshold| length >= threshold);
        for piece in run {
            let bucket = if away || piece.asleep { Bucket::Away } else { piece.segment.bucket };
            match segments.last_mut().filter(|last| last.bucket == bucket) {
                Some(last) => last.interval.to = piece.segment.interval.to,
                None => segments.push(Segment { bucket, ..piece.segment }),
            }
        }
    }
    segments
}

fn pieces(session: &Session) -> Vec<Piece> {
    let turns = session.turns.iter().map(|turn| (turn.span, Layer::Turn));
    let calls = session.calls().flat_map(|c| {
        [
            (c.dialog, Layer::Dialog),
            (c.waited, if c.tool.kind == ToolKind::Agent { Layer::Agents } else { Layer::Tools }),
        ]
    });
    let spans = session.spans.iter().map(|span| {
        let layer = match span.kind {
            SpanKind::Asleep => Layer::Asleep,
            SpanKind::Dialog => Layer::Dialog,
            SpanKind::Subagent => Layer::Agents,
            SpanKind::Waiting => Layer::Tools,
            SpanKind::Retry | SpanKind::Compaction => Layer::Stall,
            SpanKind::Silence => Layer::Silence,
        };
        (span.interval, layer)
    });
    let mut edges = vec![(session.span.to, Layer::Turn, 0)];
    for (interval, layer) in turns.chain(calls).chain(spans) {
        let interval = interval.within(session.span);
        if !interval.is_empty() {
            edges.extend([(interval.from, layer, 1), (interval.to, layer, -1)]);
        }
    }
    edges.sort_by_key(|&(at, ..)| at);

    let mut depth = [0i32; 7];
    let mut from = session.span.from;
    let mut pieces = Vec::with_capacity(edges.len());
    for (at, layer, step) in edges {
        if at > from {
            let inside = |layer: Layer| depth[layer as usize] > 0;
            let first_that_applies = [
                (Layer::Dialog, Bucket::Approval),
                (Layer::Tools, Bucket::Tools),
                (Layer::Agents, Bucket::Tools),
                (Layer::Stall, Bucket::Stalled),
                (Layer::Turn, Bucket::Model),
            ];
            let found = first_that_applies.into_iter().find(|&(layer, _)| inside(layer));
            let bucket = found.map_or(Bucket::You, |(_, bucket)| bucket);
            pieces.push(Piece {
                segment: Segment { interval: Interval::new(from, at), bucket },
                asleep: inside(Layer::Asleep),
                silent: inside(Layer::Silence)
                    && matches!(found, Some((Layer::Agents | Layer::Stall | Layer::Turn, _))),
            });
            from = at;
        }
        depth[layer as usize] += step;
    }
    pieces
}

/// The plugin kept totals and no order, so its active time is put last, next to its end.
fn lay_out(row: &PluginRow, span: Interval) -> Vec<Segment> {
    let waiting = row.waiting.clamp(0, span.length());
    let away = row.away.clamp(0, span.length() - waiting);
    let edges = [span.from, span.from + away, span.to - waiting, span.to];
    let parts = edges.windows(2).zip([Bucket::Away, Bucket::You, Bucket::Unsplit]);
    let segments =
        parts.map(|(edge, bucket)| Segment { interval: Interval::new(edge[0], edge[1]), bucket });
    segments.filter(|segment| !segment.interval.is_empty()).collect()
}
