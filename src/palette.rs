//! One colour and one glyph per bucket, for the text reports and the dashboard alike.

use crate::Ms;
use crate::timeline::{Bucket, Time};

/// The buckets that a bar shows, in its order: all but `away`.
pub const ACTIVE: [Bucket; 6] = {
    use Bucket::*;
    [Model, Tools, Approval, Stalled, Unsplit, You]
};

/// An index into the 256-colour table. These are mid-tones, which read on dark and on light.
pub fn color(bucket: Bucket) -> u8 {
    match bucket {
        Bucket::Model => 69,
        Bucket::Tools => 36,
        Bucket::Approval => 214,
        Bucket::Stalled => 167,
        Bucket::You => 246,
        Bucket::Away => 243,
        Bucket::Unsplit => 134,
    }
}

/// Tells the buckets apart where there is no colour.
pub fn glyph(bucket: Bucket) -> char {
    match bucket {
        Bucket::Model => '█',
        Bucket::Tools => '▓',
        Bucket::Approval => '▒',
        Bucket::Stalled => '▞',
        Bucket::You => '░',
        Bucket::Away => '·',
        Bucket::Unsplit => '▄',
    }
}

/// How many of `width` cells stand for `part`, if all of them stand for `full`. Anything gets one.
pub fn cells(part: Ms, full: Ms, width: usize) -> usize {
    let exact = part as f64 / full.max(1) as f64 * width as f64;
    (exact.round() as usize).max(usize::from(part > 0)).min(width)
}

/// The cells of each bucket in a stacked bar of active time. `width` cells stand for `full`.
pub fn stack(time: &Time, full: Ms, width: usize) -> [(Bucket, usize); ACTIVE.len()] {
    let length = cells(time.active(), full, width);
    let share = |bucket| time[bucket] as f64 / time.active().max(1) as f64 * length as f64;
    let mut stack = ACTIVE.map(|bucket| (bucket, share(bucket) as usize));
    for _ in stack.iter().map(|(_, cells)| cells).sum()..length {
        let owed = |&(bucket, cells): &(Bucket, usize)| share(bucket) - cells as f64;
        if let Some((_, cells)) = stack.iter_mut().max_by(|a, b| owed(a).total_cmp(&owed(b))) {
            *cells += 1;
        }
    }
    stack
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_fills_its_share_of_the_width_exactly() {
        let mut time = Time::default();
        for (bucket, ms) in [(Bucket::Model, 34), (Bucket::Tools, 33), (Bucket::You, 33)] {
            time[bucket] = ms;
        }
        time[Bucket::Away] = 500;
        let widths = |full| stack(&time, full, 10).map(|(_, cells)| cells);
        assert_eq!(widths(100), [4, 3, 0, 0, 0, 3]);
        assert_eq!(widths(100_000), [1, 0, 0, 0, 0, 0]);
        assert_eq!(stack(&Time::default(), 0, 10).map(|(_, cells)| cells), [0; 6]);
    }
}
