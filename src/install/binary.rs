//! The path by which clients reach this program.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, eyre};

use crate::clients;
use crate::system::Env;

/// This program's name on `PATH` if it has one, since a package manager keeps that link and moves
/// the file behind it at each upgrade. Otherwise the file itself.
pub fn locate(env: &Env) -> Result<String> {
    let running = std::env::current_exe().wrap_err("cannot tell where this program is")?;
    // A client's PATH has the link that we ourselves put in its plugin.
    let homes: Vec<_> = clients::ALL.iter().filter_map(|client| client.home(env).ok()).collect();
    let is_lasting = |path: &PathBuf| !homes.iter().any(|home| path.starts_with(home));
    let named = on_path(env, "timestamps").filter(is_lasting).find(|path| is_running(path));
    let path = named.or_else(|| resolved_link(&running)).unwrap_or(running);
    path.into_os_string().into_string().map_err(|path| {
        eyre!("the clients cannot name {}, which is not UTF-8; move it", path.display())
    })
}

/// Whether `path` leads to the file of this very program.
pub fn is_running(path: &Path) -> bool {
    let running = std::env::current_exe().and_then(|running| running.canonicalize());
    running.is_ok_and(|running| path.canonicalize().is_ok_and(|path| path == running))
}

pub fn on_path(env: &Env, program: &str) -> impl Iterator<Item = PathBuf> {
    let directories: Vec<_> = std::env::split_paths(&env.raw("PATH").unwrap_or_default()).collect();
    let candidates =
        directories.into_iter().map(move |dir| dir.join(format!("{program}{EXE_SUFFIX}")));
    candidates.filter(|path| path.is_absolute() && path.is_file())
}

/// macOS reports the link that a program was started by.
fn resolved_link(path: &Path) -> Option<PathBuf> {
    path.is_symlink().then(|| path.canonicalize().ok())?
}
