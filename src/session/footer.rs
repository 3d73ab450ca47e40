//! The live line, for footers and status lines.

use super::state::State;
use super::{Live, Presence, notes, recent};
use crate::commands::Memory;
use crate::format::{duration, printable};
use crate::id::Id;
use crate::project::Salt;
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::system::files::DataDir;
use crate::timeline::{Call, Outcome, Session};
use crate::{Ms, SECOND};

/// No call is flagged sooner.
const GRACE: Ms = 10 * SECOND;

impl Live<'_> {
    pub fn footer(&self) -> Option<String> {
        self.state.live_line(self.data.as_ref()?, self.settings, self.now)
    }
}

/// The live line of the session with this key, or else of the latest one in `env`'s project.
pub fn status_line(env: &Env, settings: &Settings, key: Option<Id>) -> Option<String> {
    let data = DataDir::locate(env).ok().filter(|_| settings.on(Key::Enabled))?;
    let now = env.now();
    let mut state = match key {
        Some(key) => State::peek(&data, key)?,
        None => {
            let place = Salt::place_of(env)?;
            let running = |recent: recent::Recent| {
                State::peek(&data, recent.session?).filter(|state| state.is_alive(now))
            };
            recent::in_place(&data, place)
                .filter_map(running)
                .max_by_key(|state| state.timeline.last_start())?
        }
    };
    // Without the hooks module, nothing tells of Esc until the next hook.
    let is_quiet = now - state.clock.last_hook() >= GRACE;
    state.ended |= is_quiet && state.presence(env).is_some_and(|(what, _)| what == Presence::Idle);
    state.live_line(&data, settings, now + state.clock.skew)
}

impl State {
    fn live_line(&self, data: &DataDir, settings: &Settings, now: Ms) -> Option<String> {
        let session = self.session(now);
        let whole = format!("session {}", duration(now - self.tally.visit(&session, None).first?));
        let Some(turn) = session.open_turn() else { return Some(format!("⏱ {whole}")) };
        let mut parts = vec![format!("⏱ {}", duration(self.elapsed(turn.span.from, now))), whole];

        let flag = |call: &Call| {
            let usual = self.usual_time(data, settings, call, now);
            let from = usual.map(|ms| ms * 3 / 2).or(settings.threshold(Key::SlowToolAfter))?;
            let usually = usual.map(|ms| format!(" · usually {}", notes::usual(ms, "~")));
            let label = printable(call.label().unwrap_or("call"));
            (call.duration >= from).then(|| {
                format!("{label} {}{}", duration(call.duration), usually.unwrap_or_default())
            })
        };
        let overdue: Vec<_> = self
            .open_calls(&session)
            .filter(|call| call.duration >= GRACE)
            .filter_map(flag)
            .collect();
        parts.extend(overdue.first().cloned());
        parts.extend((overdue.len() > 1).then(|| format!("+{} more", overdue.len() - 1)));
        Some(parts.join(" · "))
    }

    /// The calls that have begun and not ended, oldest first.
    pub(super) fn open_calls<'a>(&self, session: &'a Session) -> impl Iterator<Item = &'a Call> {
        session
            .calls()
            .filter(|call| call.outcome == Outcome::Running && self.watched.contains_key(&call.id))
    }

    pub(super) fn usual_time(
        &self,
        data: &DataDir,
        settings: &Settings,
        call: &Call,
        now: Ms,
    ) -> Option<Ms> {
        let key = call.tool.key.as_deref().filter(|_| settings.on(Key::CommandMemory))?;
        Memory::new(data).stats(self.scope?, key, now, Some(call.id))?.usual()
    }
}
