//! Setting a client up, and taking it out again. Each client says what it needs through
//! [`Installer`]; what differs from the disk becomes a plan, which can be shown or carried out.

pub mod binary;
mod change;
pub mod consent;
pub mod json;
pub mod skills;

use std::path::{Path, PathBuf};

use color_eyre::Result;
use color_eyre::eyre::{WrapErr, eyre};
use serde_json::Value;

pub use change::{Change, Content, Part};

use crate::clients::Client;
use crate::doctor::Finding;
use crate::system::{Env, files};

/// In every file that is wholly ours. A file without it is never replaced or removed.
const SIGNATURE: &str = "`timestamps install` wrote";
const BINARY_PLACEHOLDER: &str = "\"__TIMESTAMPS_BINARY__\"";
const FILE_LIMIT: u64 = 16 << 20;

/// The client's own limit is ten minutes, far too long to wait for a clock.
pub const HOOK_TIMEOUT_SECONDS: u32 = 10;

/// `home` is the client's directory, and `binary` the path at which its hooks find this program.
pub trait Installer: Sync {
    /// The files that are wholly ours. Their paths do not depend on `binary`.
    fn parts(&self, home: &Path, binary: &str) -> Vec<Part>;

    /// The edit to a file that we share with others. With no `binary`, it takes our entries out.
    fn shared(&self, _home: &Path, _binary: Option<&str>) -> Result<Option<Change>> {
        Ok(None)
    }

    /// The program that the client runs now, if it is set up.
    fn binary(&self, home: &Path) -> Result<Option<String>>;

    /// What in the client's own settings would silence or double our hooks.
    fn conflicts(&self, env: &Env, home: &Path) -> Vec<Finding>;

    /// What the user has yet to allow before the client runs the hooks.
    fn missing_consent(&self, _home: &Path) -> Option<Finding> {
        None
    }

    /// What to tell the user after an install.
    fn next_steps(&self, env: &Env, home: &Path) -> Vec<String>;
}

/// One client on this machine.
pub struct Site {
    pub client: &'static dyn Client,
    pub home: PathBuf,
}

impl Site {
    pub fn of(client: &'static dyn Client, env: &Env) -> Result<Self> {
        Ok(Self { client, home: client.home(env)? })
    }

    /// The client has run here, or could.
    pub fn is_found(&self, env: &Env) -> bool {
        self.home.is_dir() || binary::on_path(env, self.client.name()).next().is_some()
    }

    pub fn plan_install(&self, binary: &str) -> Result<Vec<Change>> {
        let installer = self.client.installer();
        let parts = installer.parts(&self.home, binary).into_iter().map(Part::into_write);
        parts
            .chain([installer.shared(&self.home, Some(binary))])
            .flat_map(Result::transpose)
            .collect()
    }

    pub fn plan_uninstall(&self) -> Result<Vec<Change>> {
        let installer = self.client.installer();
        let parts = installer.parts(&self.home, "").into_iter().rev().map(Part::into_removal);
        let changes = [installer.shared(&self.home, None)].into_iter().chain(parts);
        changes.flat_map(Result::transpose).collect()
    }
}

/// A shim's source, pointed at `binary`.
pub fn shim(source: &str, binary: &str) -> String {
    source.replace(BINARY_PLACEHOLDER, &Value::from(binary).to_string())
}

/// The path that [`shim`] put into the file at `path`.
pub fn binary_of_shim(path: &Path) -> Result<Option<String>> {
    let text = read(path)?.filter(|text| text.contains(SIGNATURE)).unwrap_or_default();
    let literal = text.lines().find_map(|line| line.strip_prefix("const BINARY = "));
    Ok(literal.and_then(|literal| serde_json::from_str(literal.trim_end_matches(';')).ok()))
}

pub fn read(path: &Path) -> Result<Option<String>> {
    files::read_text(path, FILE_LIMIT).wrap_err_with(|| format!("cannot read {}", path.display()))
}

pub fn read_json(path: &Path) -> Result<Value, Finding> {
    read_settings(path, |text| serde_json::from_str(text))
}

/// A client's settings file. A missing or blank one is empty.
pub fn read_settings<T: Default, E: std::fmt::Display>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Finding> {
    let parsed = read(path).and_then(|text| match text.filter(|text| !text.trim().is_empty()) {
        Some(text) => parse(&text).map_err(|why| eyre!("{} does not parse: {why}", path.display())),
        None => Ok(T::default()),
    });
    parsed.map_err(|error| {
        Finding::warning(format!("{error:#}"), "repair that file, so that it can be checked")
    })
}
