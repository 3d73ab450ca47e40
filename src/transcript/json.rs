//! Reading the few wanted fields of large JSON records, without decoding the rest.

use std::borrow::Cow;

use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::Damaged;
pub use super::skim::parse;
use crate::Ms;
use crate::id::Id;

/// A record, or `None` for one that does not fit `T` and is of no kind in `known`: clients add
/// kinds of their own, which may give our field names other meanings.
pub fn record<'a, T: Deserialize<'a>>(
    line: &'a [u8],
    known: &[&str],
) -> Result<Option<T>, Damaged> {
    #[derive(Deserialize)]
    struct Kind {
        r#type: Option<String>,
        payload: Option<Box<Kind>>,
    }
    if !line.starts_with(b"{") {
        return Err(Damaged);
    }
    parse(line).map(Some).or_else(|_| {
        serde_json::from_slice::<IgnoredAny>(line).map_err(|_| Damaged)?;
        let kind = parse::<Kind>(line).ok();
        let kind =
            kind.and_then(|kind| kind.payload.and_then(|inner| inner.r#type).or(kind.r#type));
        if kind.is_some_and(|kind| known.contains(&&*kind)) { Err(Damaged) } else { Ok(None) }
    })
}

/// A hook's input. The error quotes none of it, since it goes to a log.
pub fn payload<'a, T: Deserialize<'a>>(input: &'a [u8]) -> color_eyre::Result<T> {
    parse(input).or_else(|_| {
        color_eyre::eyre::bail!("a hook's payload was not the JSON that its client sends")
    })
}

/// Any value, still as JSON text. Only [`parse`] can make one.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub struct Raw<'a>(pub &'a [u8]);

/// Up to the first byte that is no part of a whole character.
fn valid(bytes: &[u8]) -> &str {
    str::from_utf8(bytes)
        .or_else(|error| str::from_utf8(&bytes[..error.valid_up_to()]))
        .unwrap_or_default()
}

impl<'a> Raw<'a> {
    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        parse(self.0).ok()
    }

    pub fn json(self) -> &'a str {
        valid(self.0)
    }

    /// The first `length` bytes or so, less a string's opening quote. Escapes are still in it.
    pub fn head(self, length: usize) -> &'a str {
        let text = self.0.strip_prefix(b"\"").unwrap_or(self.0);
        valid(&text[..length.min(text.len())])
    }

    pub fn tail(self, length: usize) -> &'a str {
        let tail = &self.0[self.0.len().saturating_sub(length)..];
        tail.utf8_chunks().last().map_or("", |chunk| chunk.valid())
    }
}

/// A short string, borrowed unless it holds an escape.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Word<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Word<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Word<'_> {
    pub fn id(&self) -> Id {
        Id::of(self.as_bytes())
    }
}

/// An ISO 8601 instant.
#[derive(Clone, Copy, Debug)]
pub struct Instant(pub Ms);

impl<'de> Deserialize<'de> for Instant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        jiff::Timestamp::deserialize(deserializer).map(|at| Self(at.as_millisecond()))
    }
}

/// A count of milliseconds, whole or not, and small enough to add to another.
#[derive(Clone, Copy, Debug)]
pub struct Millis(pub Ms);

impl Millis {
    pub fn of_seconds(seconds: f64) -> Self {
        Self::of(seconds * 1000.0)
    }

    fn of(ms: f64) -> Self {
        Self(ms.round().clamp(0.0, 1e14) as Ms)
    }
}

impl<'de> Deserialize<'de> for Millis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Models sometimes quote a number, and the clients accept that.
        let text = Raw::deserialize(deserializer)?.json().trim_matches('"');
        text.parse().map(Self::of).map_err(de::Error::custom)
    }
}

/// The text between `before` and the next `after`.
pub fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
