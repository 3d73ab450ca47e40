//! Saving settings: everything is checked first, and only the lines asked for change.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use color_eyre::eyre::{Result, WrapErr, bail};

use super::syntax::{self, Entry};
use super::{CONFIRMED, FILE, FILE_VARIABLE, UNASKED_LIMIT, problem, value};
use super::{Key, Origin, Settings, Source, Zones};
use crate::cli::WrongCall;
use crate::system::{Env, files};

const HEADER: &str = "# Settings of timestamps. `timestamps configure --show` lists them all.\n";
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// A key and its new value as typed. `None` removes its line, so that the next layer applies.
pub type Change<'a> = (Key, Option<&'a str>);

/// The file to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    User,
    /// The project's file in effect in the working directory, else a new one there.
    Project,
}

impl Target {
    pub fn path(&self, env: &Env) -> Result<PathBuf> {
        match self {
            Self::User => super::user_path(env),
            Self::Project if env.path(FILE_VARIABLE).is_some() => bail!(WrongCall(format!(
                "no project's file is read while {FILE_VARIABLE} is set; unset it, or leave out --project"
            ))),
            Self::Project => project_path(env),
        }
    }

    pub fn origin(self) -> Origin {
        match self {
            Self::User => Origin::User,
            Self::Project => Origin::Project,
        }
    }
}

impl Settings {
    /// The settings that a file's reader would have once these valid changes were saved to it.
    /// For the user's file, that leaves the project out.
    pub fn after(&self, target: Target, changes: &[Change]) -> Self {
        let mut after = Self {
            zones: self.zones.clone(),
            user_path: self.user_path.clone(),
            ..Self::default()
        };
        for layer in [Target::User, Target::Project] {
            let found = self.sources.iter().find(|source| source.origin == layer.origin());
            let mut source = found.cloned().unwrap_or_else(|| Source::empty(layer.origin()));
            for (key, value) in changes.iter().filter(|_| layer == target) {
                source.bytes = edited(&source.bytes, *key, *value).unwrap_or(source.bytes);
            }
            if !source.bytes.is_empty() {
                source.faults = after.apply(&source.bytes, source.origin);
                after.sources.push(source);
            }
            if layer == target {
                break;
            }
        }
        after
    }

    /// How to reach a valid value through a file. A project reaches one that it may not set by
    /// dropping its own line, provided that the user's value is that one.
    pub fn change_to<'a>(
        &self,
        target: Target,
        key: Key,
        value: &'a str,
    ) -> Result<Change<'a>, String> {
        match key.project_refusal(value).filter(|_| target == Target::Project) {
            None => Ok((key, Some(value))),
            Some(_) if self.after(Target::User, &[]).text(key) == value => Ok((key, None)),
            Some(why) => Err(why),
        }
    }
}

/// A new file in a subdirectory would hide the repository's own, so that one is edited instead.
/// A file above the repository is shared with others, and is left alone.
fn project_path(env: &Env) -> Result<PathBuf> {
    let directories = super::project_directories(env, &env.cwd);
    let Some(here) = directories.first() else {
        bail!(WrongCall(format!(
            "{} is not a project; run this inside one, or leave out --project to change your own settings",
            env.display(&env.cwd).trim_end_matches(['/', '\\']).to_owned() + "/"
        )));
    };
    let root = directories.iter().position(|directory| directory.join(".git").exists());
    let mut within = directories.iter().take(root.map_or(usize::MAX, |root| root + 1));
    Ok(within.find(|directory| directory.join(FILE).exists()).unwrap_or(here).join(FILE))
}

/// Saves the changes and returns the file's path. Any bad value is a [`WrongCall`] and saves nothing.
pub fn write(env: &Env, target: &Target, changes: &[Change]) -> Result<PathBuf> {
    let path = target.path(env)?;
    let changes = checked(&Zones::of(env), target, changes)?;
    let _turn = wait_for_other_writers(&path)?;
    let old = syntax::read(&path).wrap_err_with(|| {
        format!("cannot read {}, so it was left as it is; mend or move it", env.display(&path))
    })?;
    let old = old.or_else(|| hidden_by_new_file(env, *target)).unwrap_or_else(|| HEADER.into());
    let mut new = old.clone();
    for (key, value) in &changes {
        new = edited(&new, *key, value.as_deref())?;
    }
    if new.len() as u64 > syntax::FILE_LIMIT {
        let (file, limit) = (env.display(&path), syntax::FILE_LIMIT >> 10);
        bail!("{file} would pass the limit of {limit} KiB; shorten it first");
    }
    // An empty file tells the first-run message that the user has been here.
    if new != old || (*target == Target::User && !path.exists()) {
        files::replace(&path, &new)?;
    }
    Ok(path)
}

/// Only the nearest project file is read, so a new one starts as a copy of the one that it hides.
/// Otherwise choosing a colour could switch recording back on.
fn hidden_by_new_file(env: &Env, target: Target) -> Option<Vec<u8>> {
    let above = super::project_path(env, &env.cwd).filter(|_| target == Target::Project)?;
    syntax::read(&above).ok()?
}

fn checked(
    zones: &Zones,
    target: &Target,
    changes: &[Change],
) -> Result<Vec<(Key, Option<String>)>> {
    let check = |key: Key, typed: &str| {
        let line = problem::quote(key, typed);
        let value = value::validate(key, typed, zones)
            .map_err(|why| problem::not_valid(key, typed, &why))?;
        match key.project_refusal(&value).filter(|_| *target == Target::Project) {
            Some(why) => Err(format!(
                "{line} would be ignored: {why}; leave out --project, or drop the project's line with --reset={key}"
            )),
            None => Ok(value),
        }
    };
    let (mut valid, mut refusals) = (Vec::new(), Vec::new());
    for (key, typed) in changes {
        match typed.map(|typed| check(*key, typed)).transpose() {
            Ok(value) => valid.push((*key, value)),
            Err(refusal) => refusals.push(refusal),
        }
    }
    if !refusals.is_empty() {
        bail!(WrongCall(refusals.join("\n")));
    }
    Ok(valid)
}

/// Locks the file's directory, as the file itself is about to be replaced. Where a directory cannot
/// be locked the write goes ahead, and is still whole.
fn wait_for_other_writers(path: &Path) -> Result<Option<File>> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let open = |directory| fs::create_dir_all(directory).and_then(|()| File::open(directory)).ok();
    let Some(directory) = path.parent().and_then(open) else { return Ok(None) };
    if let Ok(false) = files::lock(&directory, LOCK_PATIENCE) {
        bail!("another program is still writing {}; try again", path.display());
    }
    Ok(Some(directory))
}

/// The file with the key's last line changed or one added, and its other lines dropped.
pub(super) fn edited(file: &[u8], key: Key, value: Option<&str>) -> Result<Vec<u8>> {
    let lines: Vec<_> = syntax::lines(file).collect();
    let sets_key = |line: &[u8]| {
        Entry::parse(&String::from_utf8_lossy(line)).is_some_and(|entry| entry.key == key)
    };
    let last = lines.iter().rposition(|(line, _)| sets_key(line));
    let mut out = Vec::new();
    for (index, (line, ending)) in lines.iter().enumerate() {
        if let Some(value) = value.filter(|_| Some(index) == last) {
            out.extend(line_with(&String::from_utf8_lossy(line), key, value)?.bytes());
        } else if sets_key(line) {
            continue;
        } else {
            out.extend(*line);
        }
        out.extend(*ending);
    }
    if let Some(value) = value.filter(|_| last.is_none()) {
        let endings = || lines.iter().map(|(_, ending)| *ending);
        let ending = endings().find(|ending| !ending.is_empty()).unwrap_or(b"\n");
        if endings().next_back().is_some_and(<[u8]>::is_empty) {
            out.extend(ending);
        }
        out.extend(line_with(&format!("{key}="), key, value)?.bytes());
        out.extend(ending);
    }
    Ok(out)
}

fn line_with(old: &str, key: Key, value: &str) -> Result<String> {
    let line = Entry::parse(old).and_then(|old| {
        let mut comment = old.comment.to_owned();
        if key == Key::HistoryLimit {
            comment = comment.replace(CONFIRMED, "").trim_end().to_owned();
            if value == UNASKED_LIMIT {
                comment = format!("{comment} {CONFIRMED}");
            }
        }
        Entry { value, comment: &comment, ..old }.line()
    });
    let unwritable = || {
        format!(
            "{} cannot be quoted; use only one kind of quotation mark",
            problem::quote(key, value)
        )
    };
    Ok(line.ok_or_else(|| WrongCall(unwritable()))?)
}
