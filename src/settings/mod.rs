//! The settings in effect: the defaults, then the user's file, then what a project's file may add.
//! Loading never fails. Whatever is unusable falls back a layer and becomes a [`Problem`].

mod clock;
mod problem;
mod schema;
mod spelling;
mod syntax;
#[cfg(test)]
mod tests;
mod value;
mod write;
mod zones;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::tz::TimeZone;

pub use problem::{Problem, not_valid};
pub use schema::{Group, Key, Kind, NAMED_MARKERS, PRESETS, Preset, Setting, Trust};
pub use spelling::{either, nearest};
pub use write::{Change, Target, write};
pub use zones::{Zones, search_zones};

use crate::system::Env;
use crate::{Ms, SECOND, format};
use syntax::Entry;

/// Its path under the home directory, and under a project.
const FILE: &str = ".claude/claude-timestamp.conf";
/// Names the only file to read.
pub const FILE_VARIABLE: &str = "CLAUDE_TIMESTAMP_CONFIG";
/// Off while a file cannot be read, since it may be the one that turns them off.
const PAUSED: [Key; 2] = [Key::History, Key::CommandMemory];
const MOST_ANCESTORS: usize = 40;
/// The plugin wrote this limit into its users' files unasked. It counts only beside [`CONFIRMED`].
const UNASKED_LIMIT: &str = "200";
const CONFIRMED: &str = "# confirmed";

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Default,
    User,
    Project,
    /// Set for this run only.
    Unsaved,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::User => "user",
            Self::Project => "project",
            Self::Unsaved => "unsaved",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    values: [(Cow<'static, str>, Origin); schema::COUNT],
    limit_confirmed: bool,
    user_path: Option<PathBuf>,
    sources: Vec<Source>,
    zones: Zones,
    zone: OnceLock<TimeZone>,
}

/// A file that was found.
#[derive(Clone, Debug)]
struct Source {
    origin: Origin,
    path: PathBuf,
    shown: String,
    bytes: Vec<u8>,
    faults: Vec<(Option<usize>, String)>,
}

impl Source {
    fn empty(origin: Origin) -> Self {
        let (path, shown, bytes, faults) = Default::default();
        Self { origin, path, shown, bytes, faults }
    }
}

/// The defaults, on a machine that runs in UTC.
impl Default for Settings {
    fn default() -> Self {
        let mut defaults = Key::all().map(|key| key.setting().default);
        Self {
            values: std::array::from_fn(|_| {
                (defaults.next().unwrap_or_default().into(), Origin::Default)
            }),
            limit_confirmed: false,
            user_path: None,
            sources: Vec::new(),
            zones: Zones::default(),
            zone: OnceLock::new(),
        }
    }
}

impl Settings {
    /// The user's own settings, with no project's on top.
    pub fn user(env: &Env) -> Self {
        let mut settings =
            Self { zones: Zones::of(env), user_path: user_path(env).ok(), ..Self::default() };
        if let Some(path) = settings.user_path.clone() {
            settings.add_file(env, path, Origin::User);
        }
        settings
    }

    /// The settings of a session that works in `cwd`.
    pub fn load(env: &Env, cwd: &Path) -> Self {
        let mut settings = Self::user(env);
        settings.add_project(env, cwd);
        settings
    }

    /// These user settings with the file of the project around `cwd` on top.
    pub fn with_project(&self, env: &Env, cwd: &Path) -> Self {
        let mut settings = self.clone();
        settings.add_project(env, cwd);
        settings
    }

    fn add_project(&mut self, env: &Env, cwd: &Path) {
        if let Some(path) = project_path(env, cwd) {
            self.add_file(env, path, Origin::Project);
        }
    }

    fn add_file(&mut self, env: &Env, path: PathBuf, origin: Origin) {
        let (faults, bytes) = match syntax::read(&path) {
            Ok(None) => return,
            Ok(Some(bytes)) => (self.apply(&bytes, origin), bytes),
            Err(error) => {
                for key in PAUSED {
                    self.store(key, "off".into(), origin);
                }
                let why = format!("cannot read it, so HISTORY and COMMAND_MEMORY are off: {error}");
                (vec![(None, why)], Vec::new())
            }
        };
        self.sources.push(Source { origin, shown: env.display(&path), path, bytes, faults });
    }

    /// Takes on a file's values, and returns what is wrong with the rest.
    fn apply(&mut self, bytes: &[u8], origin: Origin) -> Vec<(Option<usize>, String)> {
        let lines: Vec<_> =
            syntax::lines(bytes).map(|(line, _)| String::from_utf8_lossy(line)).collect();
        let mut seen = [false; schema::COUNT];
        let mut faults = Vec::new();
        // The last of several lines for one key wins.
        for (index, line) in lines.iter().enumerate().rev() {
            let Some(entry) = Entry::parse(line) else { continue };
            if !std::mem::replace(&mut seen[entry.key as usize], true)
                && let Err((verdict, why)) = self.accept(&entry, origin)
            {
                let (line, using) = (problem::quote(entry.key, entry.value), self.spelt(entry.key));
                faults
                    .push((Some(index + 1), format!("{line} is {verdict}, using {using}: {why}")));
            }
        }
        faults
    }

    fn accept(&mut self, entry: &Entry, origin: Origin) -> Result<(), (&'static str, String)> {
        let key = entry.key;
        if entry.is_unclosed {
            return Err(("not valid", "its quote is never closed".into()));
        }
        let value = self.validate(key, entry.value).map_err(|why| ("not valid", why))?;
        if origin == Origin::Project
            && let Some(why) = key.project_refusal(&value)
        {
            // Asking for what holds anyway is no fault.
            return if value == self.text(key) { Ok(()) } else { Err(("ignored", why)) };
        }
        self.store(key, value, origin);
        if key == Key::HistoryLimit {
            self.limit_confirmed = entry.comment.contains(CONFIRMED);
        }
        Ok(())
    }

    fn store(&mut self, key: Key, value: String, origin: Origin) {
        self.values[key as usize] = (value.into(), origin);
        if key == Key::Tz {
            self.zone.take();
        }
    }

    /// The stored spelling of a value, or what is wrong with it.
    pub fn validate(&self, key: Key, typed: &str) -> Result<String, String> {
        value::validate(key, typed, &self.zones)
    }

    /// Changes a value without saving it.
    pub fn set(&mut self, key: Key, typed: &str) -> Result<(), String> {
        self.store(key, self.validate(key, typed)?, Origin::Unsaved);
        self.limit_confirmed |= key == Key::HistoryLimit;
        Ok(())
    }

    /// A value in its stored spelling: `on`, `60`, `Asia/Tokyo`, or empty.
    pub fn text(&self, key: Key) -> &str {
        &self.values[key as usize].0
    }

    /// As [`Self::text`], with a word for an empty value.
    pub fn spelt(&self, key: Key) -> &str {
        key.setting().spell(self.text(key))
    }

    pub fn origin(&self, key: Key) -> Origin {
        self.values[key as usize].1
    }

    pub fn on(&self, key: Key) -> bool {
        matches!(self.text(key), "on" | "true")
    }

    /// A length of time, unless it is turned off.
    pub fn threshold(&self, key: Key) -> Option<Ms> {
        self.text(key)
            .parse::<Ms>()
            .ok()
            .filter(|seconds| *seconds > 0)
            .map(|seconds| seconds * SECOND)
    }

    pub fn zone(&self) -> &TimeZone {
        self.zone.get_or_init(|| self.zones.get(self.text(Key::Tz)).unwrap_or(TimeZone::UTC))
    }

    pub fn zones(&self) -> &Zones {
        &self.zones
    }

    /// An instant in the clock format that `key` holds.
    pub fn clock(&self, key: Key, at: Ms) -> String {
        clock::show(self.text(key), &format::local(at, self.zone())).unwrap_or_default()
    }

    /// How many sessions the user has chosen to keep. `None` keeps them all.
    pub fn history_limit(&self) -> Option<usize> {
        self.text(Key::HistoryLimit).parse().ok().filter(|_| !self.history_limit_unconfirmed())
    }

    /// Whether the file holds the limit that the plugin wrote unasked, which deletes nothing.
    pub fn history_limit_unconfirmed(&self) -> bool {
        self.text(Key::HistoryLimit) == UNASKED_LIMIT && !self.limit_confirmed
    }

    /// What is wrong in the files, in the order of their lines.
    pub fn problems(&self) -> Vec<Problem> {
        let of_source = |source: &Source| {
            let mut faults = source.faults.clone();
            faults.extend(
                problem::strays(&source.bytes).map(|(line, message)| (Some(line), message)),
            );
            faults.sort();
            let file = source.shown.clone();
            faults.into_iter().map(move |(line, message)| Problem {
                file: file.clone(),
                line,
                message,
            })
        };
        self.sources.iter().flat_map(of_source).collect()
    }

    /// A sentence for each file that cannot be read at all.
    pub fn unread_files(&self) -> impl Iterator<Item = String> {
        let whole = self.problems().into_iter().filter(|problem| problem.line.is_none());
        whole.map(|problem| format!("{problem}. Mend or move that file."))
    }

    /// Whether recording only waits for a file that cannot be read.
    pub fn is_paused(&self) -> bool {
        self.sources.iter().flat_map(|source| &source.faults).any(|(line, _)| line.is_none())
    }

    /// Whether a switch is off, and not merely paused.
    pub fn is_turned_off(&self, key: Key) -> bool {
        let is_paused = PAUSED.contains(&key) && self.is_paused();
        !self.on(key) && !is_paused
    }

    /// Where the user's file is or would be. `None` without a home directory.
    pub fn user_file(&self) -> Option<&Path> {
        self.user_path.as_deref()
    }

    pub fn has_user_file(&self) -> bool {
        self.sources.iter().any(|source| source.origin == Origin::User)
    }

    /// The project's file, if there is one.
    pub fn project_file(&self) -> Option<&Path> {
        let source = self.sources.iter().find(|source| source.origin == Origin::Project);
        source.map(|source| source.path.as_path())
    }
}

fn user_path(env: &Env) -> color_eyre::Result<PathBuf> {
    env.path_or_home(FILE_VARIABLE, FILE)
}

/// The directories around `cwd` that could be a project's, nearest first.
fn project_directories(env: &Env, cwd: &Path) -> Vec<PathBuf> {
    let Ok(cwd) = cwd.canonicalize() else { return Vec::new() };
    let home = env.home().ok().and_then(|home| home.canonicalize().ok());
    let below_home =
        |directory: &&Path| directory.parent().is_some() && Some(*directory) != home.as_deref();
    cwd.ancestors().take(MOST_ANCESTORS).take_while(below_home).map(Path::to_owned).collect()
}

fn project_path(env: &Env, cwd: &Path) -> Option<PathBuf> {
    if env.path(FILE_VARIABLE).is_some() {
        return None;
    }
    project_directories(env, cwd)
        .iter()
        .map(|directory| directory.join(FILE))
        .find(|path| path.exists())
}
