//! What the hooks have done lately.

use super::Finding;
use crate::Ms;
use crate::format::{count, gap};
use crate::session::{self, LastSeen, errors};
use crate::system::Env;

const MOST_ERRORS: usize = 5;

pub fn activity(env: &Env, client: &str) -> Finding {
    let ago = |at: Ms| gap(env.now() - at);
    match session::last_seen(env, client) {
        LastSeen { hook: None, .. } => {
            Finding::note("no hook has run yet", "start a new session and send a prompt")
        }
        LastSeen { hook: Some(hook), marker } => {
            let marker = marker.map(|at| format!(", and a marker was sent {} ago", ago(at)));
            Finding::ok(format!("a hook was seen {} ago{}", ago(hook), marker.unwrap_or_default()))
        }
    }
}

/// Each distinct error once, the newest first.
pub fn errors(env: &Env) -> Vec<Finding> {
    let mut distinct: Vec<(Ms, String, usize)> = Vec::new();
    for (at, message) in errors::recent(env).into_iter().rev() {
        match distinct.iter_mut().find(|(_, seen, _)| *seen == message) {
            Some((.., times)) => *times += 1,
            None => distinct.push((at, message, 1)),
        }
    }
    if distinct.is_empty() {
        return vec![Finding::ok("no errors in the last day")];
    }
    let describe = |(at, message, times): &(Ms, String, usize)| {
        format!("{message} ({}, last {} ago)", count(*times, "time"), gap(env.now() - at))
    };
    let fix = "if nothing above explains it and it goes on, upgrade timestamps or report it";
    Finding::warnings(distinct.iter().map(describe).collect(), MOST_ERRORS, fix)
}
