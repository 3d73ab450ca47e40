//! Shell commands: a key for each that cannot leak, and a memory of how long each key takes.

mod analysis;
pub mod checks;
mod file;
mod key;
mod memory;
pub mod plugin;
mod shell;
mod stats;
mod table;
#[cfg(test)]
mod tests;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

pub use analysis::{Analysis, analyse};
pub use key::is_check;
pub use memory::{Memory, Scope};
pub use stats::{CommandStats, usually_slow_note};

use crate::Ms;
use crate::id::Id;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub call: Id,
    /// When it ended.
    pub at: Ms,
    pub ms: Ms,
    pub outcome: RunOutcome,
    pub key: CompactString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunOutcome {
    Ok,
    #[serde(rename = "fail")]
    Failed,
    /// Stopped, or sent to the background, at its time limit.
    Limit,
    /// It finished, but a pipe or a later command hid its exit status.
    Unverified,
}

impl RunOutcome {
    /// The spelling in files and in JSON.
    pub fn word(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "fail",
            Self::Limit => "limit",
            Self::Unverified => "unverified",
        }
    }

    fn from_word(word: &str) -> Option<Self> {
        let all = [Self::Ok, Self::Failed, Self::Limit, Self::Unverified];
        all.into_iter().find(|outcome| word.eq_ignore_ascii_case(outcome.word()))
    }
}
