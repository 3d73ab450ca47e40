//! Exact percentiles, in memory that grows with the distinct lengths and not with their number.

use super::Merge;
use crate::Ms;

const TIDY_FROM: usize = 4096;

/// Lengths in milliseconds, which reach 49 days, each with how often it occurred.
#[derive(Default)]
pub(super) struct Distribution(Vec<(u32, u32)>);

/// A distribution in order of length.
pub(super) struct Sorted(Vec<(u32, u32)>);

impl Merge for Distribution {
    fn absorb(&mut self, mut other: Self) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        other.0.into_iter().for_each(|entry| self.push(entry));
    }
}

impl Distribution {
    pub(super) fn add(&mut self, length: Ms) {
        self.push((u32::try_from(length).unwrap_or(u32::MAX), 1));
    }

    pub(super) fn sorted(mut self) -> Sorted {
        self.0.sort_unstable_by_key(|&(length, _)| length);
        Sorted(self.0)
    }

    fn push(&mut self, entry: (u32, u32)) {
        if self.0.len() >= self.0.capacity().max(TIDY_FROM) {
            self.0.sort_unstable_by_key(|&(length, _)| length);
            self.0.dedup_by(|later, kept| {
                kept.1 += if later.0 == kept.0 { later.1 } else { 0 };
                later.0 == kept.0
            });
            self.0.reserve_exact(self.0.len() / 2);
        }
        self.0.push(entry);
    }
}

impl Sorted {
    pub(super) fn count(&self) -> u64 {
        self.below(Ms::MAX)
    }

    pub(super) fn below(&self, edge: Ms) -> u64 {
        let shorter = self.0.iter().take_while(|&&(length, _)| Ms::from(length) < edge);
        shorter.map(|&(_, times)| u64::from(times)).sum()
    }

    /// The least length that `percent` of all do not exceed.
    pub(super) fn percentile(&self, percent: u64) -> Option<Ms> {
        self.ranked((self.count() * percent).div_ceil(100))
    }

    pub(super) fn median(&self) -> Option<Ms> {
        Some(self.percentile(50)?.midpoint(self.ranked(self.count() / 2 + 1)?))
    }

    fn ranked(&self, rank: u64) -> Option<Ms> {
        let mut passed = 0;
        let found = self.0.iter().find(|&&(_, times)| {
            passed += u64::from(times);
            passed >= rank
        });
        found.map(|&(length, _)| length.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_take_no_room_and_percentiles_stay_exact() {
        let mut halves = [Distribution::default(), Distribution::default()];
        (0..100_000).for_each(|n| halves[n % 3 % 2].add((n * 7 % 1000 + 1) as Ms * 10));
        let [first, second] = halves;
        let all = first.merged(second).sorted();
        assert!(all.0.len() <= TIDY_FROM);
        assert_eq!((all.count(), all.below(100)), (100_000, 900));
        assert_eq!(
            [all.median(), all.percentile(95), all.percentile(100)],
            [5005, 9500, 10_000].map(Some)
        );
        assert_eq!(Distribution::default().sorted().median(), None);
    }
}
