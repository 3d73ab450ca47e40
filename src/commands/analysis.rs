//! What a whole line of shell does: the one command that takes its time, its checks, its publishing.

use std::path::Path;

use compact_str::CompactString;

use super::key::{self, Place, basename, is_check, past_flags};
use super::shell::{self, Pipeline, Then};
use super::table;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    /// Present when exactly one command accounts for the call's time.
    pub key: Option<CompactString>,
    /// The call's exit status is not that of the keyed program, or not that of every check.
    pub piped: bool,
    pub checks: Vec<CompactString>,
    /// `commit`, `push` or `pull request`: the last of them in the command.
    pub publishes: Option<&'static str>,
    pub under_timeout: bool,
}

/// A stage of a pipeline, without the wrappers that only run it.
struct Stage<'a> {
    program: &'a str,
    words: &'a [String],
    under_timeout: bool,
}

pub fn analyse(command: &str, cwd: &Path) -> Analysis {
    let mut analysis = Analysis::default();
    let Some(pipelines) = shell::pipelines(command) else { return analysis };
    // Only an unbroken run of `&&` up to the end carries a failure out as the call's status.
    let last_break = pipelines.iter().rev().skip(1).position(|p| p.then != Then::And);
    let first_heard = last_break.map_or(0, |from_end| pipelines.len() - 1 - from_end);
    let mut place = Place { cwd, left: false };
    let (mut pipefail, mut branches, mut workers) = (false, false, Vec::new());
    for (index, pipeline) in pipelines.iter().enumerate() {
        let stages: Vec<_> = pipeline.stages.iter().map(|words| unwrapped(words)).collect();
        let may_not_run = index > 0 && pipelines[index - 1].then == Then::Or;
        for stage in &stages {
            analysis.publishes = publishing(stage).or(analysis.publishes);
            analysis.under_timeout |= stage.under_timeout;
            branches |= table::UNKEYED.has(stage.program);
            pipefail |= stage.program == "set" && stage.words.iter().any(|w| w == "pipefail");
            place.left |= leaves(stage, place);
        }
        if pipeline.stages.iter().flatten().any(|word| hides_work(word)) {
            workers.push((None, false));
        }
        for at in working_stages(&stages, pipeline) {
            let is_awaited = !may_not_run && pipeline.then != Then::Background;
            let may_be_secret = follows_secret(&pipeline.stages[at], &stages[at]);
            let key = key::of(stages[at].words, place).filter(|_| is_awaited && !may_be_secret);
            let only_relays = |later: &Stage| pipefail && matches!(later.program, "tail" | "tee");
            let is_heard = index >= first_heard
                && !pipeline.in_piped_group
                && stages[at + 1..].iter().all(only_relays)
                && pipeline.stages[0].first().is_none_or(|word| word != "!");
            workers.push((key, is_heard));
        }
    }
    if branches {
        return analysis;
    }
    let is_alone = workers.len() == 1;
    for (key, is_heard) in workers {
        let Some(key) = key else { continue };
        let checks = is_check(&key);
        analysis.piped |= !is_heard && (checks || is_alone);
        if checks && !analysis.checks.contains(&key) {
            analysis.checks.push(key.clone());
        }
        analysis.key = is_alone.then_some(key);
    }
    analysis
}

/// The stages that do the work. Where all only filter, that is the first, unless a group feeds it.
fn working_stages(stages: &[Stage], pipeline: &Pipeline) -> Vec<usize> {
    let takes_time =
        |at: &usize| !stages[*at].words.is_empty() && !table::INSTANT.has(stages[*at].program);
    let mut timed = (0..stages.len()).filter(takes_time);
    let working: Vec<_> =
        timed.clone().filter(|&at| !table::FILTERS.has(stages[at].program)).collect();
    if working.is_empty() && !pipeline.stages[0].is_empty() {
        return timed.next().into_iter().collect();
    }
    working
}

/// Whether a word runs a command of its own that may take time, as in `log=$(npm test)`.
fn hides_work(word: &str) -> bool {
    let is_slow = |inner: &str| {
        let program =
            inner.trim_start().split([' ', '\n', ')', '(', '<']).next().unwrap_or_default();
        let lists = [table::INSTANT, table::FILTERS, table::LOOKUPS];
        !program.is_empty() && !lists.iter().any(|list| list.has(program))
    };
    !word.starts_with('\'')
        && word.split("$(").skip(1).chain(word.split('`').skip(1).step_by(2)).any(is_slow)
}

/// In `PASSWORD=correct horse psql`, the word in the program's place is half a secret.
fn follows_secret(words: &[String], stage: &Stage) -> bool {
    let before = words[..words.len() - stage.words.len()].last();
    let sets_secret = |(name, value): (&str, &str)| {
        let mut parts = name.split('_');
        !value.ends_with(['\'', '"'])
            && parts.any(|part| table::SECRET_NAMES.has(&part.to_ascii_uppercase()))
    };
    before.and_then(|word| word.split_once('=')).is_some_and(sets_secret)
        && !key::is_known(stage.program)
}

fn unwrapped(mut words: &[String]) -> Stage<'_> {
    let mut under_timeout = false;
    while let Some((first, rest)) = words.split_first() {
        words = match basename(first) {
            _ if key::is_assignment(first) => rest,
            "timeout" | "gtimeout" => {
                under_timeout = true;
                let rest = past_flags("timeout", rest);
                let is_duration = |word: &String| word.starts_with(|c: char| c.is_ascii_digit());
                &rest[usize::from(rest.first().is_some_and(is_duration))..]
            }
            wrapper @ ("env" | "time" | "sudo" | "nice" | "command" | "exec" | "nohup"
            | "stdbuf" | "!") => past_flags(wrapper, rest),
            program => return Stage { program, words, under_timeout },
        };
    }
    Stage { program: "", words, under_timeout }
}

fn leaves(stage: &Stage, place: Place) -> bool {
    let stays = |to: &String| place.relative(to.trim_matches(['"', '\''])).is_some();
    matches!(stage.program, "cd" | "pushd" | "popd") && !stage.words.get(1).is_some_and(stays)
}

fn publishing(stage: &Stage) -> Option<&'static str> {
    if !matches!(stage.program, "git" | "gh") {
        return None;
    }
    let arguments = past_flags(stage.program, &stage.words[1..]);
    let word = |at: usize| arguments.get(at).map_or("", String::as_str);
    let what = match (stage.program, word(0), word(1)) {
        ("git", "commit", _) => "commit",
        ("git", "push", _) => "push",
        ("gh", "pr", "create" | "merge") => "pull request",
        _ => return None,
    };
    (!arguments.iter().any(|word| word == "--dry-run" || word == "--help")).then_some(what)
}
