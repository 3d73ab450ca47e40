//! Looks at the running sessions, and wakes the screen only when something has changed.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use jiff::tz::TimeZone;

use crate::report::day_of;
use crate::session::Running;
use crate::system::Env;
use crate::tui::Waker;

const CLOSELY: Duration = Duration::from_secs(1);
const IN_PASSING: Duration = Duration::from_secs(10);

pub struct Watcher {
    sights: Receiver<Vec<Running>>,
    pace: Sender<Duration>,
    closely: bool,
}

impl Watcher {
    pub fn start(
        env: Env,
        zone: TimeZone,
        look: impl Fn(&Env) -> Vec<Running> + Send + 'static,
        waker: Waker,
    ) -> Self {
        let ((seen, sights), (pace, paces)) = (channel(), channel());
        std::thread::spawn(move || {
            let (mut last, mut interval) = (None, IN_PASSING);
            loop {
                // A dashboard that is left open must notice midnight too.
                let sight = (look(&env), day_of(env.now(), &zone));
                if last.replace(sight.clone()).as_ref() != Some(&sight)
                    && seen.send(sight.0).is_ok()
                {
                    waker.wake();
                }
                match paces.recv_timeout(interval) {
                    Ok(new) => interval = new,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self { sights, pace, closely: false }
    }

    /// The latest change since the last call. `closely` is for while the user is looking.
    pub fn news(&mut self, closely: bool) -> Option<Vec<Running>> {
        if std::mem::replace(&mut self.closely, closely) != closely {
            let _ = self.pace.send(if closely { CLOSELY } else { IN_PASSING });
        }
        self.sights.try_iter().last()
    }
}
