//! The process's environment, captured once and passed to whatever needs it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, eyre};
use serde::{Deserialize, Serialize};

use super::platform;
use crate::Ms;

#[derive(Clone, Debug)]
pub struct Env {
    /// Replaces the process's variables when set.
    fixed: Option<Vec<(OsString, OsString)>>,
    home: Option<PathBuf>,
    pub cwd: PathBuf,
}

/// Both clocks at one moment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub wall: Ms,
    /// Never steps, and stands still while the machine sleeps.
    pub monotonic: Ms,
}

impl Env {
    pub fn of_process() -> Self {
        Self {
            fixed: None,
            // A lookup in the user database would load libraries, which a static binary must not.
            home: std::env::var_os(platform::HOME_VARIABLE).map(PathBuf::from),
            cwd: std::env::current_dir().unwrap_or_default(),
        }
    }

    /// An environment that holds nothing but what is given.
    pub fn isolated(home: &Path, cwd: &Path, variables: &[(&str, &str)]) -> Self {
        let fixed = variables.iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { fixed: Some(fixed), home: Some(home.into()), cwd: cwd.into() }
    }

    /// A variable's value, even an empty one.
    pub fn raw(&self, name: &str) -> Option<OsString> {
        match &self.fixed {
            Some(fixed) => {
                fixed.iter().find(|(n, _)| n == OsStr::new(name)).map(|(_, v)| v.clone())
            }
            None => std::env::var_os(name),
        }
    }

    /// A variable's value, unless it is empty.
    pub fn var(&self, name: &str) -> Option<String> {
        self.raw(name)?.into_string().ok().filter(|value| !value.is_empty())
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.raw(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub fn home(&self) -> Result<&Path> {
        let home = self.home.as_deref().filter(|home| home.is_absolute());
        home.ok_or_else(|| eyre!("cannot find your home directory; set HOME to an absolute path"))
    }

    /// The path in `variable`, else `default` under the home directory.
    pub fn path_or_home(&self, variable: &str, default: &str) -> Result<PathBuf> {
        self.path(variable).map_or_else(|| Ok(self.home()?.join(default)), Ok)
    }

    /// Where history, journals and command memory live. It may not exist yet.
    pub fn data_dir(&self) -> Result<PathBuf> {
        if let Some(chosen) = self.path("TIMESTAMPS_DATA_DIR") {
            return Ok(chosen);
        }
        let shared = self.path(platform::DATA_HOME_VARIABLE).filter(|path| path.is_absolute());
        let shared =
            shared.map_or_else(|| self.home().map(|home| home.join(".local/share")), Ok)?;
        Ok(shared.join("timestamps"))
    }

    /// A path for messages, with `~` for the home directory.
    pub fn display(&self, path: &Path) -> String {
        let short = self.home.as_deref().and_then(|home| path.strip_prefix(home).ok());
        let shown = short.map_or_else(|| path.to_owned(), |rest| Path::new("~").join(rest));
        crate::format::printable(&shown.to_string_lossy()).into_owned()
    }

    pub fn clocks(&self) -> Reading {
        let plausible = 0..=jiff::Timestamp::MAX.as_millisecond();
        let pinned = self.var("TIMESTAMPS_NOW").and_then(|text| text.trim().parse().ok());
        match pinned.filter(|now| plausible.contains(now)) {
            Some(now) => Reading { wall: now, monotonic: now },
            None => {
                let wall = jiff::Timestamp::now().as_millisecond();
                Reading { wall, monotonic: platform::monotonic_ms().unwrap_or(wall) }
            }
        }
    }

    pub fn now(&self) -> Ms {
        self.clocks().wall
    }

    /// What `NO_COLOR` and `FORCE_COLOR` demand, if anything.
    pub fn color_choice(&self) -> Option<bool> {
        let forced = || self.var("FORCE_COLOR").filter(|value| value != "0" && value != "false");
        self.var("NO_COLOR").map(|_| false).or_else(|| forced().map(|_| true))
    }
}
