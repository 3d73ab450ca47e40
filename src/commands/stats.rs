//! What the runs of one command add up to, and the notes that follow from it.

use compact_str::CompactString;
use serde::Serialize;

use super::{Run, RunOutcome};
use crate::format::{count, duration};
use crate::{Ms, SECOND};

const WINDOW: usize = 20;
const ENOUGH_RUNS: usize = 3;
/// How far short of its limit a stopped call may be measured.
const LIMIT_SLACK: Ms = 250;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CommandStats {
    pub key: CompactString,
    /// Finished runs, failed ones included.
    pub runs: usize,
    pub median_ms: Ms,
    pub last_ms: Ms,
    pub failed: usize,
    pub stopped: usize,
    /// The limit that it was last stopped at.
    pub limit_ms: Ms,
    pub max_ms: Ms,
    /// Oldest first.
    #[serde(skip)]
    pub recent: Vec<Run>,
    /// The lengths of the runs that did the whole job, oldest first.
    #[serde(skip)]
    whole: Vec<Ms>,
}

impl CommandStats {
    /// `runs` share one key, and come oldest first.
    pub fn of(mut runs: Vec<Run>) -> Option<Self> {
        let gave_up = gave_up_early(&runs);
        // Runs that gave up early have a window of their own, so they push out no others.
        let mut room = [WINDOW; 2];
        runs.reverse();
        runs.retain(|run| {
            let kind = usize::from(gave_up(run));
            let fits = room[0] > 0 && room[kind] > 0;
            room[kind] -= usize::from(fits);
            fits
        });
        runs.reverse();

        let with = |outcome| runs.iter().filter(move |run| run.outcome == outcome);
        let finished = || runs.iter().filter(|run| run.outcome != RunOutcome::Limit);
        let whole: Vec<_> = finished().filter(|run| !gave_up(run)).map(|run| run.ms).collect();
        Some(Self {
            key: runs.first()?.key.clone(),
            runs: finished().count(),
            median_ms: median(&whole).unwrap_or(0),
            last_ms: finished().next_back().map_or(0, |run| run.ms),
            failed: with(RunOutcome::Failed).count(),
            stopped: with(RunOutcome::Limit).count(),
            limit_ms: with(RunOutcome::Limit).next_back().map_or(0, |run| run.ms),
            max_ms: finished().map(|run| run.ms).max().unwrap_or(0),
            whole,
            recent: runs,
        })
    }

    /// The median in whole seconds, once there are enough runs to trust it.
    pub fn usual(&self) -> Option<Ms> {
        (self.whole.len() >= ENOUGH_RUNS).then(|| floor_seconds(self.median_ms))
    }

    /// The earlier usual time, if both the usual time and the latest runs are well above it.
    pub fn slower_than_before(&self) -> Option<Ms> {
        let runs = self.whole.len();
        if runs < 2 * ENOUGH_RUNS {
            return None;
        }
        let before = floor_seconds(median(&self.whole[..ENOUGH_RUNS.max(runs / 3)])?);
        let now = median(&self.whole[runs - ENOUGH_RUNS..])?.min(self.usual()?);
        (now - before >= (before / 4).max(5 * SECOND)).then_some(before)
    }

    /// A limit that this command is likely to finish within, and the note that says why.
    pub fn raised_limit(&self, limit: Ms, cap: Ms) -> Option<(Ms, String)> {
        let finishes = !self.whole.is_empty()
            && (self.whole.len() >= ENOUGH_RUNS || self.max_ms >= self.limit_ms);
        let (target, reason) = if finishes {
            let longest = round_up(self.max_ms, SECOND);
            let is_tight = limit.saturating_mul(10) < self.max_ms * 11;
            is_tight
                .then(|| (longest * 3 / 2, format!("has taken up to {} here", duration(longest))))?
        } else if self.stopped > 0 && limit <= self.limit_ms + LIMIT_SLACK {
            let stop = self.stopped_at();
            // A shorter run that did finish makes "never seen to finish" untrue.
            let never = if self.whole.is_empty() { " and has not been seen to finish" } else { "" };
            (2 * stop, format!("was stopped at {} here{never}", duration(stop)))
        } else {
            return None;
        };
        let raised = round_up(target, 10 * SECOND).min(cap);
        let (from, to, key) = (duration(limit), duration(raised), &self.key);
        let note =
            format!("Timestamps raised this call's limit from {from} to {to}: {key} {reason}.");
        (raised > limit).then_some((raised, note))
    }

    fn stopped_at(&self) -> Ms {
        floor_seconds(self.limit_ms + LIMIT_SLACK)
    }

    fn entry(&self) -> String {
        let (key, stopped, limit) = (&self.key, self.stopped, duration(self.stopped_at()));
        let Some(usual) = self.usual() else {
            return format!("{key} stopped at its limit {stopped} times (limit {limit})");
        };
        let usual = if usual == 0 { "under 1s".into() } else { format!("~{}", duration(usual)) };
        let runs = count(self.whole.len(), "run");
        match stopped {
            0 => format!("{key} {usual} ({runs})"),
            _ => format!("{key} {usual} ({runs}, {stopped} more stopped at the {limit} limit)"),
        }
    }
}

/// Up to three commands: those that usually reach `threshold`, then those often stopped.
pub fn usually_slow_note(commands: &[CommandStats], threshold: Ms) -> Option<String> {
    let slow = |command: &CommandStats| command.usual().filter(|&usual| usual >= threshold);
    let mut listed: Vec<_> =
        commands.iter().filter(|c| slow(c).is_some() || c.stopped >= 2).collect();
    listed.sort_by_key(|command| std::cmp::Reverse((slow(command), command.stopped)));
    let entries: Vec<_> = listed.iter().take(3).map(|command| command.entry()).collect();
    (threshold > 0 && !entries.is_empty())
        .then(|| format!("Usually slow in this project: {}.", entries.join(", ")))
}

/// Tells the runs that ended too soon to have done the job, such as tests that did not compile.
fn gave_up_early(runs: &[Run]) -> impl Fn(&Run) -> bool + use<> {
    use RunOutcome::{Failed, Limit, Ok, Unverified};
    let latest = |keep: &dyn Fn(&Run) -> bool| -> Vec<Ms> {
        runs.iter().rev().filter(|run| keep(run)).take(WINDOW).map(|run| run.ms).collect()
    };
    // A piped run may have failed unseen. The upper quartile stands firm against many of those,
    // yet yields once the command has really become faster.
    let mut not_failed = latest(&|run| matches!(run.outcome, Ok | Unverified));
    not_failed.sort_unstable();
    let piped_floor =
        not_failed.get(not_failed.len().saturating_sub(1) * 3 / 4).map_or(0, |ms| ms / 2);
    let good =
        latest(&|run| run.outcome == Ok || run.outcome == Unverified && run.ms >= piped_floor);
    let longest = runs.iter().map(|run| run.ms).max().unwrap_or(0);
    let failed_floor = median(&good).map_or(longest / 2, |usual| usual * 3 / 4);
    move |run| match run.outcome {
        Failed => run.ms < failed_floor,
        Unverified => run.ms < piped_floor,
        Ok | Limit => false,
    }
}

fn median(lengths: &[Ms]) -> Option<Ms> {
    let mut sorted = lengths.to_vec();
    sorted.sort_unstable();
    let upper = *sorted.get(sorted.len() / 2)?;
    Some(upper.midpoint(sorted[(sorted.len() - 1) / 2]))
}

fn floor_seconds(ms: Ms) -> Ms {
    ms / SECOND * SECOND
}

fn round_up(ms: Ms, step: Ms) -> Ms {
    (ms + step - 1) / step * step
}
