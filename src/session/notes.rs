//! The wording of the notes that the model gets. They state facts; the skill holds the advice.

use super::tally::Figures;
use crate::commands::CommandStats;
use crate::format::{self, count, duration, gap};
use crate::settings::{Key, Settings};
use crate::timeline::{Call, Outcome};
use crate::{MINUTE, Ms, SECOND};

const LONG_TURN: Ms = 5 * MINUTE;

fn clock(settings: &Settings, at: Ms) -> String {
    settings.clock(Key::ContextFormat, at)
}

fn clock_and_zone(settings: &Settings, at: Ms) -> String {
    format!("{} {}", clock(settings, at), format::local(at, settings.zone()).strftime("%Z"))
}

fn ago(settings: &Settings, at: Ms, now: Ms) -> String {
    let day = format::local(at, settings.zone()).strftime("%a").to_string();
    format!("{} ago ({day} {})", gap(now - at), clock(settings, at))
}

pub fn message_sent(settings: &Settings, at: Ms, after_break: Option<Ms>) -> String {
    let after = after_break.map(|length| format!(", after a {} break", gap(length)));
    format!(
        "Message sent at local time {}{}",
        clock_and_zone(settings, at),
        after.unwrap_or_default()
    )
}

pub fn heartbeat(settings: &Settings, elapsed: Ms, sent: Ms, now: Ms) -> String {
    let (elapsed, sent, now) =
        (duration(elapsed), clock(settings, sent), clock_and_zone(settings, now));
    format!("Turn running {elapsed} (prompt sent {sent}); now {now}.")
}

pub fn previous_session(settings: &Settings, at: Ms, now: Ms) -> String {
    format!("Previous session in this project ended {}.", ago(settings, at, now))
}

pub fn resumed(settings: &Settings, at: Ms, now: Ms) -> String {
    format!("Resuming this conversation; last activity {}.", ago(settings, at, now))
}

pub fn compacted(settings: &Settings, visit: &Figures, now: Ms) -> Option<String> {
    let started = visit.first?;
    let mut note = format!(
        "Conversation compacted. Session started {} ({} ago), {} so far, {} of it waiting.",
        clock(settings, started),
        duration(now - started),
        count(visit.turns, "turn"),
        duration(visit.time().waiting()),
    );
    let describe = |&(length, start, is_open): &(Ms, Ms, bool)| {
        let still = if is_open { ", still running" } else { "" };
        format!("{} ({}{still})", clock(settings, start), duration(length))
    };
    let long: Vec<_> =
        visit.longest.iter().filter(|turn| turn.0 >= LONG_TURN).map(describe).collect();
    if !long.is_empty() {
        note += &format!(
            " Longest turn{}: {}.",
            if long.len() > 1 { "s" } else { "" },
            long.join(", ")
        );
    }
    Some(note)
}

pub fn pointer(settings: &Settings, skill: &str) -> String {
    let times = [Key::HeartbeatAfter, Key::SlowToolAfter]
        .into_iter()
        .any(|key| settings.threshold(key).is_some());
    if times || settings.on(Key::ResumeNote) {
        format!(
            "Timestamps reports turn length, slow tool calls, usually slow commands and resumed sessions \
             in system reminders; the {skill} skill explains them and can query session history."
        )
    } else {
        format!("The {skill} skill can query session history.")
    }
}

/// `stats` are those of the command's other runs, and are read only if there is something to say.
pub fn about_call(
    name: &str,
    call: &Call,
    threshold: Ms,
    stats: impl FnOnce() -> Option<CommandStats>,
) -> Option<String> {
    let fate = match call.outcome {
        Outcome::Stopped => "was stopped",
        Outcome::Overran => "was moved to the background",
        Outcome::Ok | Outcome::Failed if call.duration >= threshold => {
            let verb = if call.outcome == Outcome::Ok { "took" } else { "failed after" };
            let usually = stats()
                .and_then(|stats| stats.usual())
                .map(|ms| format!(" (usually {})", usual(ms, "")));
            return Some(format!(
                "That {name} call {verb} {}{}.",
                duration(call.duration),
                usually.unwrap_or_default()
            ));
        }
        _ => return None,
    };
    // A command's own `timeout` is a limit that the client knows nothing of.
    let limit = call
        .tool
        .limit
        .filter(|limit| (call.duration - limit).abs() < 3 * SECOND)
        .unwrap_or(call.duration);
    let record = stats().and_then(|stats| match stats.usual() {
        Some(ms) => Some(format!(" (finishes in {} when it does)", usual(ms, "~"))),
        None if stats.stopped == 0 => None,
        None => Some(format!(
            " ({} of its last {} runs were)",
            stats.stopped + 1,
            stats.runs + stats.stopped + 1
        )),
    });
    Some(format!(
        "That {name} call {fate} at its {} limit{}.",
        duration(limit),
        record.unwrap_or_default()
    ))
}

pub fn usual(ms: Ms, about: &str) -> String {
    if ms < SECOND { "under 1s".into() } else { format!("{about}{}", duration(ms)) }
}
