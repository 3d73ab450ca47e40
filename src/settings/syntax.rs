//! The lines of a settings file, read the way people type them.

use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::{Key, Kind};
use crate::system::files;

pub const FILE_LIMIT: u64 = 64 << 10;
const QUOTES: [(char, char); 4] = [('\'', '\''), ('"', '"'), ('‘', '’'), ('“', '”')];

/// One `KEY=value` line, in pieces from which it can be written again.
#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    pub key: Key,
    /// Everything before the value.
    pub lead: &'a str,
    pub value: &'a str,
    /// The trailing comment, with the space before it.
    pub comment: &'a str,
    /// The value opens a quote and never closes it.
    pub is_unclosed: bool,
}

/// A file's bytes. They stay bytes so that a write keeps comments in any encoding as they were.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    Ok(files::read_limited(path, FILE_LIMIT)?.map(|bytes| match Encoding::for_bom(&bytes) {
        Some((wide, _)) if wide != UTF_8 => wide.decode(&bytes).0.into_owned().into_bytes(),
        _ => bytes,
    }))
}

/// Each line and its ending: LF, CRLF, CR or nothing.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let (line, after) = rest.split_at(length);
        let ending = if after.starts_with(b"\r\n") { 2 } else { after.len().min(1) };
        rest = &after[ending..];
        (length + ending > 0).then_some((line, &after[..ending]))
    })
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// A line without its margin and `export` or `set`, unless it is a comment.
pub fn statement(line: &str) -> Option<&str> {
    let line = line.trim_matches(is_blank);
    let assigns = |word: &str| ["export", "set"].iter().any(|verb| verb.eq_ignore_ascii_case(word));
    let exported = line.split_once(is_blank).filter(|(word, _)| assigns(word));
    let line = exported.map_or(line, |(_, rest)| rest.trim_start_matches(is_blank));
    (!line.starts_with('#')).then_some(line)
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (name, after) = line.split_once('=')?;
        let key = Key::named(statement(name)?)?;
        let text = after.trim_matches(is_blank);
        let (value, comment) = quoted(text).unwrap_or_else(|| bare(key, after));
        let is_empty = text.len() <= comment.len();
        let margin =
            if is_empty { 0 } else { after.len() - after.trim_start_matches(is_blank).len() };
        let is_unclosed = QUOTES.iter().any(|(open, close)| {
            text.strip_prefix(*open).is_some_and(|rest| !rest.contains(*close))
        });
        Some(Self { key, lead: &line[..name.len() + 1 + margin], value, comment, is_unclosed })
    }

    /// The line that reads back as this entry, with quotes only if it needs them.
    pub fn line(&self) -> Option<String> {
        let Self { lead, value, comment, .. } = self;
        let gap = if comment.starts_with('#') { " " } else { "" };
        let mut forms =
            ["", "'", "\""].into_iter().map(|q| format!("{lead}{q}{value}{q}{gap}{comment}"));
        forms.find(|line| {
            Entry::parse(line).is_some_and(|read| read.value == *value && !read.is_unclosed)
        })
    }
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let (inner, close) =
        QUOTES.iter().find_map(|(open, close)| Some((text.strip_prefix(*open)?, *close)))?;
    let mut ends =
        inner.match_indices(close).map(|(at, _)| (&inner[..at], &inner[at + close.len_utf8()..]));
    ends.find(|(_, rest)| rest.is_empty() || rest.trim_start_matches(is_blank).starts_with('#'))
}

fn bare(key: Key, text: &str) -> (&str, &str) {
    let text = text.trim_end_matches(is_blank);
    let is_layout = matches!(key.setting().kind, Kind::Template | Kind::Format);
    let mut depth = 0;
    let comment = text.char_indices().find(|&(at, c)| {
        depth += i32::from("{[(".contains(c)) - i32::from("}])".contains(c));
        // In `[%time #1]` and `%time # %elapsed` the sign belongs to the layout.
        let stands_apart = || {
            let before_part = text[at + 1..].trim_start().starts_with(['%', '{']);
            text[..at].ends_with(is_blank) && depth <= 0 && !before_part
        };
        c == '#' && at > 0 && (!is_layout || stands_apart())
    });
    let value = text[..comment.map_or(text.len(), |(at, _)| at)].trim_end_matches(is_blank);
    (value.trim_start_matches(is_blank), &text[value.len()..])
}
