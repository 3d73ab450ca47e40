//! Keeps a dashboard that is left open up to date, without working while nothing happens.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use jiff::civil::Date;

use super::Source;
use super::context::Context;
use super::data::{Watcher, demo};
use super::pages::picker::RECENT_DAYS;
use crate::library::Origin;
use crate::report::{Period, day_of};
use crate::session::{self, Activity, Running};
use crate::tui::Waker;

/// Finished turns are read in no more often than this, and take at most one part in `REST` of the time.
const RESPITE: Duration = Duration::from_secs(30);
const REST: u32 = 50;

pub struct Freshness {
    watcher: Watcher,
    /// The day, and an instant in it, for which "the last 7 days" was worked out.
    today: (Date, crate::Ms),
    has_looked: bool,
    read_at: Instant,
    /// How long the latest reading took, once it is over.
    cost: Option<Duration>,
    is_behind: bool,
}

impl Freshness {
    pub fn new(cx: &Context, waker: Waker) -> Self {
        let (env, zone, now) = (cx.env.clone(), cx.zone().clone(), cx.env.now());
        let watcher = if cx.is_demo() {
            let own_zone = zone.clone();
            let running = LazyCell::new(move || demo::running(now, &own_zone));
            Watcher::start(env, zone, move |_| running.clone(), waker)
        } else {
            Watcher::start(env, zone, |env| session::running(env, env.now()), waker)
        };
        let today = (day_of(now, cx.zone()), now);
        Self {
            watcher,
            today,
            has_looked: false,
            read_at: Instant::now(),
            cost: None,
            is_behind: false,
        }
    }

    pub fn update(&mut self, cx: &mut Context, closely: bool) {
        if let Some(running) = self.watcher.news(closely) {
            let follows = matches!(cx.source, Source::Library(Origin::History));
            self.is_behind |= follows && self.has_looked && work_ended(&cx.running, &running);
            (cx.running, self.has_looked) = (running, true);
        }
        let now = cx.env.now();
        let (yesterday, then) = self.today;
        if day_of(now, cx.zone()) != yesterday {
            self.today = (day_of(now, cx.zone()), now);
            let was = |days: &u16| cx.filter.period == Period::last_days(*days, then, cx.zone());
            if let Some(days) = RECENT_DAYS.into_iter().find(was) {
                cx.filter.period = Period::last_days(days, now, cx.zone());
            }
            self.reload(cx);
        } else if self.due_in() == Some(Duration::ZERO) {
            self.reload(cx);
        }
    }

    pub fn reload(&mut self, cx: &mut Context) {
        (self.read_at, self.cost, self.is_behind) = (Instant::now(), None, false);
        cx.reload();
    }

    pub fn figures_arrived(&mut self) {
        self.cost.get_or_insert(self.read_at.elapsed());
    }

    pub fn due_in(&self) -> Option<Duration> {
        let respite = RESPITE.max(self.cost? * REST);
        self.is_behind.then(|| respite.saturating_sub(self.read_at.elapsed()))
    }
}

/// A turn has finished, or a session has gone.
fn work_ended(before: &[Running], after: &[Running]) -> bool {
    let finished = |now: &Running| now.activity == Activity::Done && !before.contains(now);
    let gone = |then: &Running| after.iter().all(|now| now.key != then.key);
    after.iter().any(finished) || before.iter().any(gone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_a_turn_or_a_session_calls_for_new_figures() {
        let key = crate::id::Id(1);
        let one =
            |activity| [Running { key, client: "pi".into(), project: None, activity, since: 0 }];
        let (thinking, done) = (one(Activity::Thinking), one(Activity::Done));
        assert!(work_ended(&thinking, &done) && work_ended(&thinking, &[]));
        assert!(
            !work_ended(&done, &done)
                && !work_ended(&done, &thinking)
                && !work_ended(&[], &thinking)
        );
    }
}
