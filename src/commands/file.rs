//! The text of one project's command memory: a header, then one row per run.
//!
//! Each row begins with its line break and ends with a mark. A row torn by a crash is thus never
//! taken for a whole one, and never spoils the row appended after it.

use std::fmt::Write;

use super::{Run, RunOutcome};
use crate::id::Id;
use crate::{DAY, Ms};

const MAGIC: &str = "timestamps-commands";
pub const VERSION: u32 = 1;
const ROW_END: &str = "\t;";
const LONGEST_RUN: Ms = 365 * DAY;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub version: u32,
    /// The size of the rows when the file was last compacted.
    pub compacted: u64,
    pub name_tag: Option<Id>,
    pub name: Option<String>,
}

impl Header {
    pub fn parse(text: &str) -> Option<Self> {
        let mut fields = text.lines().next()?.strip_prefix(MAGIC)?.split('\t').skip(1);
        Some(Self {
            version: fields.next()?.parse().ok()?,
            compacted: fields.next().and_then(|size| size.parse().ok()).unwrap_or(0),
            name_tag: fields.next().and_then(|tag| tag.parse().ok()),
            name: fields.next().filter(|name| !name.is_empty()).map(str::to_owned),
        })
    }

    /// A whole file.
    pub fn above(&self, rows: &str) -> String {
        let name_tag = self.name_tag.map(|tag| tag.to_string()).unwrap_or_default();
        let name = self.name.as_deref().unwrap_or_default().replace(char::is_control, "_");
        format!("{MAGIC}\t{VERSION}\t{}\t{name_tag}\t{name}{rows}", rows.len())
    }
}

pub fn rows<'a>(runs: impl IntoIterator<Item = &'a Run>) -> String {
    let mut text = String::new();
    for Run { call, at, ms, outcome, key } in runs {
        let _ = write!(text, "\n{at}\t{ms}\t{}\t{call}\t{key}{ROW_END}", outcome.word());
    }
    text
}

pub fn runs(text: &str) -> Vec<Run> {
    text.lines().filter_map(run).collect()
}

/// The runs of one key, found without parsing the others.
pub fn runs_of(text: &str, key: &str) -> Vec<Run> {
    let ending = format!("\t{key}{ROW_END}");
    memchr::memmem::find_iter(text.as_bytes(), &ending)
        .filter_map(|at| run(&text[text[..at].rfind('\n')? + 1..at + ending.len()]))
        .collect()
}

pub fn is_plausible(run: &Run) -> bool {
    (0..=jiff::Timestamp::MAX.as_millisecond()).contains(&run.at)
        && (0..=LONGEST_RUN).contains(&run.ms)
        && !run.key.is_empty()
        && run.key.bytes().all(|b| b == b' ' || b.is_ascii_graphic())
}

fn run(line: &str) -> Option<Run> {
    let mut fields = line.strip_suffix(ROW_END)?.splitn(5, '\t');
    let run = Run {
        at: fields.next()?.parse().ok()?,
        ms: fields.next()?.parse().ok()?,
        outcome: RunOutcome::from_word(fields.next()?)?,
        call: fields.next()?.parse().ok()?,
        key: fields.next()?.into(),
    };
    is_plausible(&run).then_some(run)
}
