//! Keeps a session's durations on the monotonic clock, though its instants are wall-clock times.

use serde::{Deserialize, Serialize};

use crate::system::Reading;
use crate::{Ms, SECOND};

/// The two clocks may drift apart by this much between hooks without sleep or a step.
const DRIFT: Ms = 2 * SECOND;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Clock {
    last: Option<Reading>,
    /// How far the wall clock has stepped back. It is added to every instant of the session.
    pub skew: Ms,
}

impl Clock {
    /// Returns how long the machine slept since the last reading, which is the wall time that the
    /// monotonic clock did not see.
    pub fn advance(&mut self, now: Reading) -> Ms {
        // After a reboot the two readings have nothing in common.
        let last = self.last.replace(now).filter(|last| last.monotonic <= now.monotonic);
        let unseen =
            last.map_or(0, |last| (now.wall - last.wall) - (now.monotonic - last.monotonic));
        if unseen.abs() <= DRIFT {
            return 0;
        }
        let ahead = unseen - self.skew;
        self.skew = (-ahead).max(0);
        ahead.max(0)
    }

    pub fn last_hook(&self) -> Ms {
        self.last.map_or(0, |last| last.wall)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sleep and the session's instant at each reading of both clocks, all in seconds.
    fn follow<const N: usize>(readings: [(Ms, Ms); N]) -> [(Ms, Ms); N] {
        let mut clock = Clock::default();
        readings.map(|(wall, monotonic)| {
            let slept =
                clock.advance(Reading { wall: wall * SECOND, monotonic: monotonic * SECOND });
            (slept / SECOND, wall + clock.skew / SECOND)
        })
    }

    #[test]
    fn a_closed_lid_is_sleep_and_a_reboot_is_not() {
        assert_eq!(follow([(100, 50), (1000, 60), (2000, 5)]), [(0, 100), (890, 1000), (0, 2000)]);
    }

    #[test]
    fn time_runs_on_through_a_step_back_and_its_correction() {
        let readings = [(5000, 0), (1410, 10), (1420, 20), (5030, 30)];
        assert_eq!(follow(readings), [(0, 5000), (0, 5010), (0, 5020), (0, 5030)]);
    }
}
