//! Whether the tests and lints of a session still speak for the files about to be published.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::{Analysis, RunOutcome};
use crate::format::{count, duration};
use crate::system::files;
use crate::{Ms, project};

const MOST_FILES: usize = 20_000;
const LISTING_LIMIT: u64 = 8 << 20;
const PATIENCE: Duration = Duration::from_millis(750);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub key: CompactString,
    pub outcome: RunOutcome,
    /// When it ended.
    pub at: Ms,
}

impl Analysis {
    /// What a call that ended with `outcome` proves about each of its checks. A chain that failed
    /// does not say which link did.
    pub fn checks_after(&self, outcome: RunOutcome, at: Ms) -> impl Iterator<Item = Check> {
        let is_proven = match outcome {
            RunOutcome::Ok => !self.piped,
            RunOutcome::Failed => !self.piped && self.key.is_some(),
            RunOutcome::Limit | RunOutcome::Unverified => self.key.is_some(),
        };
        let outcome = if is_proven { outcome } else { RunOutcome::Unverified };
        self.checks.iter().map(move |key| Check { key: key.clone(), outcome, at })
    }
}

/// For each instant, how many tracked or unignored files were changed or deleted after it.
/// `None` outside git, in a very large repository, or when git is slow to answer.
pub fn changed_since(cwd: &Path, instants: &[Ms]) -> Option<Vec<usize>> {
    let root = project::repository_root(cwd, None)?;
    let deadline = Instant::now() + PATIENCE;
    // HEAD adds the files removed with `git rm`. Before the first commit there is none to name.
    let listing = list_files(root, &["--with-tree=HEAD"], deadline)
        .or_else(|| list_files(root, &[], deadline))?;
    let listing = String::from_utf8_lossy(&listing);
    let names: HashSet<_> = listing.split_terminator('\0').collect();
    if names.len() > MOST_FILES {
        return None;
    }
    let mut changes = Vec::with_capacity(names.len());
    for name in names {
        deadline.checked_duration_since(Instant::now())?;
        changes.extend(changed_at(&root.join(name)));
    }
    Some(instants.iter().map(|&at| changes.iter().filter(|&&change| change > at).count()).collect())
}

fn changed_at(path: &Path) -> Option<Ms> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => (!metadata.is_dir()).then(|| files::modified_ms(&metadata)),
        // A deletion leaves its time on the directory.
        Err(_) => {
            path.ancestors().find_map(|dir| fs::metadata(dir).ok()).map(|m| files::modified_ms(&m))
        }
    }
}

fn list_files(root: &Path, extra: &[&str], deadline: Instant) -> Option<Vec<u8>> {
    let patience = deadline.checked_duration_since(Instant::now())?;
    let mut git = Command::new("git")
        .arg("-C")
        .arg(root)
        // A repository's own configuration must not get to run a program.
        .args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "--no-optional-locks"])
        .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
        .args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
        .args(extra)
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut output = git.stdout.take()?.take(LISTING_LIMIT);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let is_whole = output.read_to_end(&mut bytes).is_ok() && output.limit() > 0;
        sender.send(is_whole.then_some(bytes))
    });
    let listing = receiver.recv_timeout(patience).ok().flatten();
    if listing.is_none() {
        let _ = git.kill();
    }
    git.wait().ok().filter(|status| status.success()).and(listing)
}

/// The note for a commit, push or pull request, if any check failed or is out of date.
pub fn stale_note(publishes: &str, checks: &[Check], cwd: &Path, now: Ms) -> Option<String> {
    if checks.is_empty() {
        return None;
    }
    let instants: Vec<_> = checks.iter().map(|check| check.at).collect();
    note(publishes, checks, changed_since(cwd, &instants).as_deref(), now)
}

pub(super) fn note(
    publishes: &str,
    checks: &[Check],
    changed: Option<&[usize]>,
    now: Ms,
) -> Option<String> {
    let is_stale = |(check, changed): &(&Check, Option<usize>)| {
        matches!(check.outcome, RunOutcome::Failed | RunOutcome::Limit)
            || changed.is_some_and(|n| n > 0)
    };
    let mut listed: Vec<_> = checks
        .iter()
        .enumerate()
        .map(|(index, check)| (check, changed.map(|all| all[index])))
        .collect();
    listed.sort_by_key(|entry| (!is_stale(entry), -entry.0.at));
    listed.first().filter(|entry| is_stale(entry))?;
    listed.truncate(3);
    listed.sort_by_key(|(check, _)| -check.at);
    let clauses: Vec<_> =
        listed.iter().map(|&(check, changed)| clause(check, changed, now)).collect();
    Some(format!("Before this {publishes}: {}.", clauses.join("; ")))
}

fn clause(check: &Check, changed: Option<usize>, now: Ms) -> String {
    let ago = duration(now - check.at);
    let result = match check.outcome {
        RunOutcome::Ok => format!("passed {ago} ago"),
        RunOutcome::Failed => format!("failed {ago} ago"),
        RunOutcome::Limit => format!("was stopped at its limit {ago} ago"),
        RunOutcome::Unverified => format!("ran {ago} ago (its own exit status was not seen)"),
    };
    let since = match (changed, check.outcome) {
        (Some(files @ 1..), _) => format!(", {} changed since", count(files, "file")),
        (_, RunOutcome::Failed | RunOutcome::Limit) => ", not run since".into(),
        (Some(0), _) => ", nothing changed since".into(),
        (None, _) => String::new(),
    };
    format!("{} {result}{since}", check.key)
}
