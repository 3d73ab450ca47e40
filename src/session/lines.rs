//! The wording of the lines that the user gets when a turn or a session ends.

use super::tally::Figures;
use crate::format::{self, count, duration, precise, tenths};
use crate::timeline::{Bucket, Ending, Time};
use crate::{HOUR, MINUTE, Ms};

/// In this one line `waiting` is the agent waiting for you, as it is in pi-timestamp.
pub fn done(how: Ending, clock: &str, time: Time) -> String {
    let verb = match how {
        Ending::Interrupted => "Stopped",
        Ending::Error => "Failed",
        Ending::Stop | Ending::Open => "Done",
    };
    let (total, dialogs) = (time.active(), time[Bucket::Approval]);
    if dialogs == 0 {
        return format!("{verb} at {clock} · {}", run_length(total));
    }
    let [total, active, waiting] = [total, total - dialogs, dialogs].map(run_length);
    format!("{verb} at {clock} · total {total} · active {active} · waiting {waiting}")
}

/// `850ms`, `3.2s`, `2m 5.0s`, `1h 3m`.
fn run_length(ms: Ms) -> String {
    match ms {
        ..MINUTE => precise(ms),
        MINUTE..HOUR => format!("{}m {}", ms / MINUTE, tenths(ms % MINUTE)),
        _ => format!("{}h {}m", ms / HOUR, ms % HOUR / MINUTE),
    }
}

/// `None` if there was no turn.
pub fn summary(subject: &str, visit: &Figures) -> Option<String> {
    visit.first?;
    let time = visit.time();
    let (span, turns, waiting) =
        (duration(time.span()), count(visit.turns, "turn"), duration(time.waiting()));
    let away = (time[Bucket::Away] > 0).then(|| format!(", {} away", duration(time[Bucket::Away])));
    let mut lines = vec![format!(
        "{subject} lasted {span} over {turns}, {waiting} of it waiting{}.",
        away.unwrap_or_default()
    )];

    let used = Bucket::WAITING.into_iter().filter(|&bucket| time[bucket] > 0);
    let parts: Vec<_> =
        used.map(|bucket| format!("{} {}", bucket.name(), precise(time[bucket]))).collect();
    if !parts.is_empty() {
        lines.push(format!("waiting: {}", parts.join(", ")));
    }

    let mut tools: Vec<_> = visit.tools.iter().filter(|(_, tool)| tool.calls > 0).collect();
    tools.sort_by_key(|(_, tool)| -tool.total);
    let slowest = tools.iter().take(3).map(|(name, tool)| {
        format!(
            "{} {} ({})",
            format::printable(name),
            tenths(tool.total),
            count(tool.calls, "call")
        )
    });
    let slowest: Vec<_> = slowest.collect();
    if !slowest.is_empty() {
        let failed = (visit.failed > 0).then(|| format!(". {} failed", visit.failed));
        lines.push(format!("slowest tools: {}{}", slowest.join(", "), failed.unwrap_or_default()));
    }
    Some(lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_never_rounds_up_to_sixty_seconds() {
        let shown = [850, 59_999, 119_999, 125_000, HOUR + 3 * MINUTE].map(run_length);
        assert_eq!(shown, ["850ms", "59.9s", "1m 59.9s", "2m 5.0s", "1h 3m"]);
    }
}
