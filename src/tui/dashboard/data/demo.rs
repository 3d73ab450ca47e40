//! What `--demo` shows where the real dashboard would look at the machine.

use jiff::tz::TimeZone;

use crate::commands::Run;
use crate::doctor::Finding;
use crate::id::Id;
use crate::session::{Activity, Running};
use crate::timeline::Session;
use crate::{HOUR, Ms, SECOND, report};

/// The demo's sessions that are still running.
pub fn running(now: Ms, zone: &TimeZone) -> Vec<Running> {
    let describe = |session: &Session| {
        let (activity, since) = match session.open_turn().and_then(|turn| turn.calls.last()) {
            None => (Activity::Done, session.span.to),
            Some(call) if !call.dialog.is_empty() => {
                (Activity::Approval { confirmed: true }, call.begin())
            }
            Some(call) => {
                let label = call.label().map(str::to_owned);
                (Activity::Calling { label, usual: Some(189 * SECOND) }, call.begin())
            }
        };
        let project = session.project_name().map(str::to_owned);
        Running {
            key: session.key(),
            client: session.header.client.to_string(),
            project,
            activity,
            since,
        }
    };
    report::demo::sessions(now, zone).iter().rev().take(3).map(describe).collect()
}

/// Leaves one run an hour of each command, so that the recent runs reach back far enough to show a
/// trend. `runs` are in order of project, key and time.
pub fn thin_out(runs: &mut Vec<(Id, Run)>) {
    runs.dedup_by(|(place, run), (kept_place, kept)| {
        (place, &run.key) == (kept_place, &kept.key) && run.at - kept.at < HOUR
    });
}

pub fn findings() -> Vec<Finding> {
    let misspelt = "~/.claude/claude-timestamp.conf:4: COLOR=cyna is not valid, using dim";
    let findings = [
        ("Settings", Finding::problem(misspelt, "Run `timestamps configure --color=cyan`.")),
        ("Settings", Finding::ok("The time zone is known.")),
        ("History", Finding::ok("The history is sound, and only you can read it.")),
        ("Claude Code", Finding::ok("The hooks and skills are installed.")),
        ("Codex", Finding::ok("The hooks and skills are installed.")),
        (
            "Pi",
            Finding::warning(
                "The extension is from an older version.",
                "Run `timestamps install pi`.",
            ),
        ),
    ];
    findings.map(|(subject, finding)| Finding { subject, ..finding }).into()
}
