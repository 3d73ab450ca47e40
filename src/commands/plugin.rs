//! Picks up the command memory of the Timestamps plugin, leaving its files as they are.
//! It recorded project names without asking, so those are not copied.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Memory, Run, RunOutcome, Scope, analyse, file, is_check};
use crate::id::Id;
use crate::project::Salt;
use crate::system::{Env, files};
use crate::{Ms, SECOND};

const FILE_LIMIT: u64 = 16 << 20;
const MOST_NAMED: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    /// `file:line: cause` for each row that could not be read.
    pub damaged: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// Booked stopped runs as failures, and a whole chain to its last command.
    V1,
    V2,
}

impl Memory {
    /// Safe to repeat, and nearly free while the plugin's files are unchanged. What cannot be
    /// stored now, as in a read-only home, is tried again next time.
    pub fn import_plugin(&self, env: &Env, salt: Salt, now: Ms) -> Imported {
        let mut stamp = salt.tag(Id::default());
        let mut sources = sources(env);
        sources.retain(|(path, _)| {
            let Ok(metadata) = fs::metadata(path) else { return false };
            stamp = stamp.with(path.as_os_str().as_encoded_bytes());
            stamp =
                stamp.with(metadata.len().to_le_bytes()).with_number(files::modified_ms(&metadata));
            true
        });
        if sources.is_empty() {
            return Imported::default();
        }
        let record = self.directory.join("imported");
        let last = files::read_limited(&record, FILE_LIMIT).ok().flatten();
        let last = last.and_then(|bytes| serde_json::from_slice::<(Id, Imported)>(&bytes).ok());
        if let Some((_, imported)) = last.filter(|(seen, _)| *seen == stamp) {
            return imported;
        }

        let (mut damaged, mut complete) = (Vec::new(), true);
        for (path, format) in sources {
            let shown = env.display(&path);
            let text = files::read_text(&path, FILE_LIMIT).unwrap_or_else(|error| {
                damaged.push(format!("{shown}: {error}"));
                complete = false;
                None
            });
            let report = |line, cause| damaged.push(format!("{shown}:{line}: {cause}"));
            for (name, runs) in projects(&text.unwrap_or_default(), format, report) {
                complete &= self.learn(Scope::named(salt, name), None, &runs, now).is_ok();
            }
        }
        if damaged.len() > MOST_NAMED {
            let unnamed = damaged.drain(MOST_NAMED..).count();
            damaged.push(format!("and {unnamed} more"));
        }
        let imported = Imported { damaged };
        if complete && let Ok(bytes) = serde_json::to_vec(&(stamp, &imported)) {
            // Without the record the next call only repeats this one.
            let _ = files::replace_private(&record, &bytes);
        }
        imported
    }
}

pub fn project_names(env: &Env) -> BTreeSet<String> {
    let texts: Vec<_> = sources(env)
        .iter()
        .filter_map(|(path, _)| files::read_text(path, FILE_LIMIT).ok()?)
        .collect();
    let rows = texts.iter().flat_map(|text| text.lines()).filter_map(|line| row(line).ok());
    rows.map(|(name, _)| name.to_owned()).collect()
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

fn projects(
    text: &str,
    format: Format,
    mut damaged: impl FnMut(usize, &'static str),
) -> BTreeMap<&str, Vec<Run>> {
    let mut projects: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut repeats: HashMap<Id, i64> = HashMap::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let Ok((name, mut run)) = row(line).map_err(|cause| damaged(index + 1, cause)) else {
            continue;
        };
        let Some(key) = analyse(&run.key, Path::new("")).key else { continue };
        let is_sound = format == Format::V2 || run.outcome == RunOutcome::Ok && is_check(&key);
        if is_sound && !matches!(name, "" | "-") {
            // Made from our key, not theirs, which may hold what must not be stored even as a hash.
            let row = Id::of(&key).with_number(run.at).with_number(run.ms);
            let repeat = repeats.entry(row).and_modify(|count| *count += 1).or_default();
            (run.call, run.key) = (row.with_number(*repeat), key);
            projects.entry(name).or_default().push(run);
        }
    }
    projects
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
