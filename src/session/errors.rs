//! A small log of what went wrong in hooks, which cannot say so themselves. `doctor` reads it.

use std::fs;

use crate::system::Env;
use crate::system::files::{self, DataDir};
use crate::{DAY, Ms, format};

const FILE: &str = "errors.log";
const SIZE_LIMIT: u64 = 32 << 10;

/// The message must hold nothing from a payload.
pub fn log(env: &Env, message: &str) {
    let Ok(path) = DataDir::locate(env).map(|data| data.join(FILE)) else { return };
    let line = format!("{}\t{:.300}\n", env.now(), format::printable(message));
    let is_full = fs::metadata(&path).is_ok_and(|file| file.len() > SIZE_LIMIT);
    _ = if is_full {
        files::replace_private(&path, line.as_bytes())
    } else {
        files::append_private(&path, line.as_bytes())
    };
}

/// The errors of the last day, oldest first.
pub fn recent(env: &Env) -> Vec<(Ms, String)> {
    let text = DataDir::locate(env)
        .ok()
        .and_then(|data| files::read_text(&data.join(FILE), 2 * SIZE_LIMIT).ok()?);
    let entry = |line: &str| {
        line.split_once('\t').and_then(|(at, message)| Some((at.parse().ok()?, message.to_owned())))
    };
    text.unwrap_or_default()
        .lines()
        .filter_map(entry)
        .filter(|&(at, _)| at > env.now() - DAY)
        .collect()
}
