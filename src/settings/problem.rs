//! What is wrong in a settings file, in words that name the fix.

use std::fmt;

use super::{Key, syntax};
use crate::format::printable;

/// More than this many strange lines means that the file is something else altogether.
const MOST_STRAYS: usize = 10;
const LONGEST_QUOTE: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    /// The path as it is shown.
    pub file: String,
    /// Absent when the whole file is unusable.
    pub line: Option<usize>,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

pub fn not_valid(key: Key, value: &str, why: &str) -> String {
    format!("{} is not valid: {why}", quote(key, value))
}

/// `KEY=value`, short and safe enough to print.
pub fn quote(key: Key, value: &str) -> String {
    let shown: String = printable(value).chars().take(LONGEST_QUOTE).collect();
    let cut = if value.chars().nth(LONGEST_QUOTE).is_some() { "…" } else { "" };
    format!("{key}={shown}{cut}")
}

/// The lines that set nothing but look as if they were meant to, by number. Other unknown lines
/// may be for another version, and are left in peace.
pub(super) fn strays(bytes: &[u8]) -> impl Iterator<Item = (usize, String)> {
    let lines = syntax::lines(bytes).zip(1..);
    let found = lines
        .filter_map(|((line, _), number)| Some((number, stray(&String::from_utf8_lossy(line))?)));
    found.take(MOST_STRAYS)
}

fn stray(line: &str) -> Option<String> {
    if line.contains('\0') {
        return Some("this line is not text; save the file as UTF-8".into());
    }
    let statement = syntax::statement(line).filter(|_| syntax::Entry::parse(line).is_none())?;
    let word = statement.split([':', '=', ' ', '\t']).next()?;
    let rest = statement[word.len()..].trim_start();
    let is_prose = !rest.starts_with(':') && rest.contains(' ') && word != word.to_uppercase();
    if let Some(key) = Key::named(word).filter(|_| !is_prose) {
        return Some(format!("this line sets nothing; write it as {key}=value"));
    }
    let name = statement.split_once('=')?.0.trim();
    let mut endings = name.match_indices(|c: char| !c.is_alphanumeric());
    let ending = || endings.find_map(|(at, gap)| Key::named(&name[at + gap.len()..]));
    let key = Key::nearest(name.trim_start_matches("--")).or_else(ending)?;
    Some(format!("there is no setting {}; did you mean {key}?", printable(name)))
}
