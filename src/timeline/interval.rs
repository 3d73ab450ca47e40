use crate::Ms;

/// The instants from `from` up to, but not including, `to`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub from: Ms,
    pub to: Ms,
}

impl Interval {
    pub const ALWAYS: Self = Self { from: Ms::MIN, to: Ms::MAX };

    /// Empty if `to` comes first.
    pub fn new(from: Ms, to: Ms) -> Self {
        Self { from, to: to.max(from) }
    }

    pub fn length(self) -> Ms {
        self.to.saturating_sub(self.from)
    }

    pub fn is_empty(self) -> bool {
        self.to <= self.from
    }

    pub fn contains(self, at: Ms) -> bool {
        (self.from..self.to).contains(&at)
    }

    #[must_use]
    pub fn within(self, bounds: Self) -> Self {
        Self::new(self.from.max(bounds.from), self.to.min(bounds.to))
    }
}

/// The time that the intervals cover, with overlaps counted once.
pub fn union_length(intervals: &mut [Interval]) -> Ms {
    intervals.sort_unstable();
    let mut covered_to = Ms::MIN;
    let mut total = 0;
    for interval in intervals {
        total += Interval::new(interval.from.max(covered_to), interval.to).length();
        covered_to = covered_to.max(interval.to);
    }
    total
}
