//! The settings in effect in the working directory.

use super::Finding;
use crate::format::local;
use crate::settings::{Key, Origin, Settings};
use crate::system::Env;

/// Switches whose being off explains why something is missing.
const SWITCHES: [(Key, &str); 3] = [
    (Key::Enabled, "nothing is shown or recorded"),
    (Key::History, "no session is recorded"),
    (Key::InjectContext, "the model gets no notes"),
];

pub fn examine(env: &Env, settings: &Settings) -> Vec<Finding> {
    let mut findings = Vec::from_iter((!settings.is_paused()).then(|| files(env, settings)));
    findings.extend(settings.problems().iter().map(|problem| {
        let fix = if problem.line.is_some() {
            "correct or delete that line"
        } else {
            "mend or move that file"
        };
        Finding::problem(problem.to_string(), fix)
    }));
    findings.extend(SWITCHES.into_iter().filter(|(key, _)| settings.is_turned_off(*key)).map(
        |(key, effect)| {
            Finding::note(
                format!("{key}={}, so {effect}", settings.text(key)),
                reset(settings, key),
            )
        },
    ));
    if settings.text(Key::Marker).trim().is_empty() {
        findings.push(Finding::note(
            "MARKER is empty, so messages carry none",
            reset(settings, Key::Marker),
        ));
    }
    if env.color_choice() == Some(false) {
        findings
            .push(Finding::note("NO_COLOR is set, so markers are plain", "unset it for colour"));
    }
    if settings.history_limit_unconfirmed() {
        findings.push(Finding::note(
            "HISTORY_LIMIT=200 deletes nothing, since the plugin wrote it unasked",
            "to keep only 200 sessions: timestamps configure --history-limit=200",
        ));
    }
    findings.push(zone(env, settings));
    findings
}

fn files(env: &Env, settings: &Settings) -> Finding {
    let user = settings.user_file().filter(|_| settings.has_user_file());
    let shown: Vec<_> =
        user.into_iter().chain(settings.project_file()).map(|path| env.display(path)).collect();
    Finding::ok(if shown.is_empty() {
        "the defaults".into()
    } else {
        format!("from {}", shown.join(" and "))
    })
}

fn reset(settings: &Settings, key: Key) -> String {
    let project = if settings.origin(key) == Origin::Project { " --project" } else { "" };
    format!("timestamps configure{project} --reset={key}")
}

fn zone(env: &Env, settings: &Settings) -> Finding {
    if settings.zones().get(settings.text(Key::Tz)).is_none() {
        let fix = "timestamps configure --tz=CITY";
        return Finding::warning("this machine's time zone is unknown, so clocks show UTC", fix);
    }
    let name = settings.zone().iana_name().unwrap_or("local");
    let now = local(env.now(), settings.zone());
    Finding::ok(format!("time zone {name}, where it is {}", now.strftime("%a %H:%M %Z")))
}
