//! Picks up the command memory of the Timestamps plugin, leaving its files as they are.
//! It recorded project names without asking, so those are not copied.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::{Memory, Run, RunOutcome, Scope, analyse, file, is_check};
use crate::id::Id;
use crate::project::Salt;
use crate::system::{Env, files};
use crate::{Ms, SECOND};

const FILE_LIMIT: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// Booked stopped runs as failures, and a whole chain to its last command.
    V1,
    V2,
}

/// What the plugin's files hold.
#[derive(Default)]
pub struct Contents {
    pub projects: BTreeMap<String, Vec<Run>>,
    /// `file:line: cause` for each row that could not be read.
    pub damaged: Vec<String>,
    has_unread_file: bool,
}

impl Memory {
    /// Safe to repeat, and nearly free while the plugin's files are unchanged. What cannot be
    /// stored now, as in a read-only home, is tried again next time.
    pub fn import_plugin(&self, env: &Env, salt: Salt, now: Ms) {
        let stamps = sources(env).into_iter().filter_map(|(path, _)| {
            let file = fs::metadata(&path).ok()?;
            Some(
                Id::of_path(&path)
                    .with(file.len().to_le_bytes())
                    .with_number(files::modified_ms(&file)),
            )
        });
        let stamp: String = stamps.map(|stamp| format!("{}\n", salt.tag(stamp))).collect();
        let record = self.directory.join("imported");
        if stamp.is_empty() || fs::read(&record).is_ok_and(|last| last == stamp.as_bytes()) {
            return;
        }
        let contents = read(env);
        let learn = |(name, runs): (&String, &Vec<Run>)| {
            self.learn(Scope::named(salt, name), None, runs, now)
        };
        let failures = contents.projects.iter().map(learn).filter(Result::is_err).count();
        if failures == 0 && !contents.has_unread_file {
            // Without the record the next call only repeats this one.
            _ = files::replace_private(&record, stamp.as_bytes());
        }
    }
}

pub fn read(env: &Env) -> Contents {
    let mut contents = Contents::default();
    for (path, format) in sources(env) {
        let shown = env.display(&path);
        match files::read_text(&path, FILE_LIMIT) {
            Ok(text) => contents.add(&text.unwrap_or_default(), format, &shown),
            Err(error) => {
                contents.damaged.push(format!("{shown}: {error}"));
                contents.has_unread_file = true;
            }
        }
    }
    contents
}

fn sources(env: &Env) -> Vec<(PathBuf, Format)> {
    match (env.path("CLAUDE_TIMESTAMP_COMMANDS"), env.home()) {
        (Some(chosen), _) => vec![(chosen, Format::V2)],
        (None, Ok(home)) => vec![
            (home.join(".claude/claude-timestamp-commands.tsv"), Format::V1),
            (home.join(".claude/claude-timestamp-commands-v2.tsv"), Format::V2),
        ],
        (None, Err(_)) => Vec::new(),
    }
}

impl Contents {
    fn add(&mut self, text: &str, format: Format, file: &str) {
        let mut repeats: HashMap<Id, i64> = HashMap::new();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let parsed =
                row(line).map_err(|cause| self.damaged.push(format!("{file}:{number}: {cause}")));
            let Ok((name, mut run)) = parsed else { continue };
            let Some(key) = analyse(&run.key, Path::new("")).key else { continue };
            let is_sound = format == Format::V2 || run.outcome == RunOutcome::Ok && is_check(&key);
            if is_sound && !matches!(name, "" | "-") {
                // Made from our key. Theirs may hold what must not be stored even as a hash.
                let row = Id::of(&key).with_number(run.at).with_number(run.ms);
                let repeat = repeats.entry(row).and_modify(|count| *count += 1).or_default();
                (run.call, run.key) = (row.with_number(*repeat), key);
                self.projects.entry(name.into()).or_default().push(run);
            }
        }
    }
}

fn row(line: &str) -> Result<(&str, Run), &'static str> {
    let fields: Vec<_> = line.trim().split('\t').map(str::trim).collect();
    let [epoch, name, key, ms, outcome] = fields[..] else {
        return Err("expected 5 fields between tabs");
    };
    let epoch: Ms = epoch.parse().map_err(|_| "the time is not a whole number of seconds")?;
    let run = Run {
        call: Id::default(),
        at: epoch.saturating_mul(SECOND),
        ms: ms.parse().map_err(|_| "the duration is not a whole number of milliseconds")?,
        outcome: RunOutcome::from_word(outcome).ok_or("the outcome is not ok, fail or limit")?,
        key: key.into(),
    };
    file::is_plausible(&run).then_some((name, run)).ok_or("the time, duration or key is impossible")
}
