//! What each running session is doing at this moment.

use std::fs;

use super::state::{LIVE_DIRECTORY, State};
use crate::commands::checks::Check;
use crate::id::Id;
use crate::project::{Project, Salt};
use crate::settings::Settings;
use crate::system::files::DataDir;
use crate::system::{Env, platform};
use crate::timeline::{Call, SpanKind, Timeline, ToolKind};
use crate::{DAY, HOUR, Ms, clients};

/// How long a silent session counts as running: while its own process is there, and otherwise.
const LONGEST_OPEN: Ms = 3 * DAY;
const LONGEST_UNSEEN: Ms = 2 * HOUR;

#[derive(Clone, Debug, PartialEq)]
pub struct Running {
    pub key: Id,
    pub client: String,
    pub project: Option<String>,
    pub activity: Activity,
    /// When the activity began.
    pub since: Ms,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    /// No hook fires when a dialog is answered, so only the client can confirm that one is open.
    Approval {
        confirmed: bool,
    },
    Calling {
        label: Option<String>,
        usual: Option<Ms>,
    },
    Stalled,
    Thinking,
    Done,
}

/// What a client's own files say that one of its sessions is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    InDialog,
    Working,
    Idle,
}

/// What the hooks know of a session at this moment.
pub struct Snapshot {
    /// Its newest turns and calls.
    pub timeline: Timeline,
    /// The present on its timeline, if a turn may be running.
    pub now: Option<Ms>,
    pub is_alive: bool,
    /// Newest first.
    pub checks: Vec<Check>,
}

impl State {
    pub(super) fn is_alive(&self, now: Ms) -> bool {
        let quiet = now - self.clock.last_hook();
        let limit = match self.process.and_then(platform::is_alive) {
            Some(false) => return false,
            Some(true) if !self.shares_process => LONGEST_OPEN,
            _ => LONGEST_UNSEEN,
        };
        !self.ended && quiet < limit
    }

    /// What the client says, unless a turn has begun since.
    pub(super) fn presence(&self, env: &Env) -> Option<(Presence, Ms)> {
        let header = &self.timeline.header;
        let presence = clients::named(&header.client)?.presence(env, &header.id, self.process);
        presence.filter(|&(what, since)| {
            what != Presence::Idle || Some(since) >= self.timeline.last_start()
        })
    }

    fn into_snapshot(self, now: Ms) -> Snapshot {
        let (is_alive, now) = (self.is_alive(now), self.running_at(now + self.clock.skew));
        Snapshot { now, is_alive, timeline: self.timeline, checks: self.checks }
    }

    fn activity(&self, env: &Env, settings: &Settings, data: &DataDir, now: Ms) -> (Activity, Ms) {
        let (session, presence) = (self.session(now), self.presence(env));
        let Some(turn) =
            session.open_turn().filter(|_| presence.is_none_or(|(what, _)| what != Presence::Idle))
        else {
            let last_work = self.timeline.resolve(None, |_| false).span.to.max(self.visit);
            return match presence {
                // A background subagent can ask between turns.
                Some((Presence::InDialog, since)) => {
                    (Activity::Approval { confirmed: true }, since)
                }
                _ => (Activity::Done, last_work),
            };
        };
        let open_span = |kinds: &[SpanKind]| {
            let mut spans = session
                .spans
                .iter()
                .filter(|span| kinds.contains(&span.kind) && span.interval.to >= now);
            spans.next().map(|span| span.interval.from)
        };
        let calls: Vec<_> = self.open_calls(&session).collect();
        let asking = calls.iter().find(|call| !call.dialog.is_empty());
        let calling = |call: &Call, since| {
            let usual = self.usual_time(data, settings, call, now);
            (Activity::Calling { label: call.label().map(str::to_owned), usual }, since)
        };
        match (presence, asking, open_span(&[SpanKind::Dialog])) {
            (.., Some(since)) | (Some((Presence::InDialog, since)), ..) => {
                (Activity::Approval { confirmed: true }, since)
            }
            (Some((_, since)), Some(call), _) if since > call.begin() => calling(call, since),
            (_, Some(call), _) => (
                Activity::Approval { confirmed: call.tool.kind == ToolKind::Question },
                call.begin(),
            ),
            _ => match (
                calls.first(),
                open_span(&[SpanKind::Waiting]),
                open_span(&[SpanKind::Retry, SpanKind::Compaction]),
            ) {
                (Some(call), ..) => calling(call, call.begin()),
                (_, Some(since), _) => {
                    match turn.calls.iter().rfind(|call| call.outcome.is_background()) {
                        Some(call) => calling(call, call.ran.from),
                        None => (Activity::Calling { label: None, usual: None }, since),
                    }
                }
                (.., Some(since)) => (Activity::Stalled, since),
                _ => (
                    Activity::Thinking,
                    turn.calls.iter().map(|call| call.waited.to).fold(turn.span.from, Ms::max),
                ),
            },
        }
    }

    /// While names are not kept, the running process can still tell.
    fn project_name(&self, env: &Env, data: &DataDir) -> Option<String> {
        let header = &self.timeline.header;
        let seen = || {
            let project = Project::at(env, &platform::directory_of(self.process?)?);
            (Some(Salt::existing(data)?.tag(project.id)) == header.place).then_some(project)
        };
        header.project.clone().or_else(seen)?.name
    }
}

fn states(data: &DataDir) -> impl Iterator<Item = State> {
    let entries = fs::read_dir(data.join(LIVE_DIRECTORY)).into_iter().flatten().flatten();
    entries.filter_map(|entry| State::peek(data, entry.file_name().to_str()?.parse().ok()?))
}

pub fn snapshot(env: &Env, key: Id) -> Option<Snapshot> {
    Some(State::peek(&DataDir::locate(env).ok()?, key)?.into_snapshot(env.now()))
}

pub fn snapshots(data: &DataDir, now: Ms) -> impl Iterator<Item = Snapshot> {
    states(data).map(move |state| state.into_snapshot(now))
}

/// Every session whose client is still there.
pub fn running(env: &Env, now: Ms) -> Vec<Running> {
    let Ok(data) = DataDir::locate(env) else { return Vec::new() };
    let settings = Settings::user(env);
    let describe = |state: State| {
        let (activity, since) = state.activity(env, &settings, &data, now + state.clock.skew);
        let header = &state.timeline.header;
        let (key, client) = (header.key(), header.client.to_string());
        Running {
            key,
            client,
            project: state.project_name(env, &data),
            activity,
            since: since - state.clock.skew,
        }
    };
    states(&data).filter(|state| state.is_alive(now)).map(describe).collect()
}
