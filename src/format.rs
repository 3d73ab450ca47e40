//! Durations and names as people read them. Everything rounds down, so nothing reads `60s`.

use std::borrow::Cow;

use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};

use crate::{DAY, HOUR, MINUTE, Ms, SECOND};

/// `7s`, `2m04s`, `1h03m`.
pub fn duration(ms: Ms) -> String {
    let seconds = ms.max(0) / SECOND;
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// `850ms`, `3.2s`, then as [`duration`] from one minute on.
pub fn precise(ms: Ms) -> String {
    match ms.max(0) {
        ms @ ..SECOND => format!("{ms}ms"),
        ms @ ..MINUTE => tenths(ms),
        ms => duration(ms),
    }
}

/// `41.2s`, however long.
pub fn tenths(ms: Ms) -> String {
    format!("{}.{}s", ms / SECOND, ms % SECOND / 100)
}

/// The length of a break: `89m`, `14h`, `3d`.
pub fn gap(ms: Ms) -> String {
    if ms < MINUTE {
        duration(ms)
    } else if ms < 90 * MINUTE {
        format!("{}m", ms / MINUTE)
    } else if ms < 36 * HOUR {
        format!("{}h", ms / HOUR)
    } else {
        format!("{}d", ms / DAY)
    }
}

/// `1 turn`, `2 turns`.
pub fn count<N: std::fmt::Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let plural = if number == N::from(1) { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// An instant on the wall clock of `zone`.
pub fn local(at: Ms, zone: &TimeZone) -> ZonedDateTime {
    Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(zone.clone())
}

/// Text from outside, made unable to move the cursor or reorder a line of a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_round_down_at_every_edge() {
        let shown = [-5, 59_999, 60_000, 3_599_999, 3_600_000, 30 * HOUR].map(duration);
        assert_eq!(shown, ["0s", "59s", "1m00s", "59m59s", "1h00m", "30h00m"]);
        assert_eq!([850, 3_299, 59_999, 60_000].map(precise), ["850ms", "3.2s", "59.9s", "1m00s"]);
        let gaps = [5_399_000, 5_400_000, 129_599_000, 129_600_000].map(gap);
        assert_eq!(gaps, ["89m", "1h", "35h", "1d"]);
    }

    #[test]
    fn control_sequences_become_visible() {
        assert_eq!(printable("a\x1b[2J\u{9b}\u{202e}é"), "a\u{fffd}[2J\u{fffd}\u{fffd}é");
    }
}
