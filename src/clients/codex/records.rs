//! The fields that we read of Codex's rollout records. Any of them may be missing.

use serde::Deserialize;

use crate::Ms;
use crate::transcript::json::{Instant, Millis, Raw, Word};

pub const KNOWN: &[&str] = &[
    "session_meta",
    "task_started",
    "task_complete",
    "turn_aborted",
    "function_call",
    "function_call_output",
    "custom_tool_call",
    "custom_tool_call_output",
];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub timestamp: Option<Instant>,
    pub ordinal: Option<u64>,
    pub r#type: Word<'a>,
    pub payload: Payload<'a>,
}

/// A record's payload, or the item inside one: they share their field names.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub r#type: Option<Word<'a>>,
    pub id: Option<Word<'a>>,
    pub session_id: Option<Word<'a>>,
    pub cwd: Option<Word<'a>>,
    pub originator: Option<Word<'a>>,
    pub source: Option<Raw<'a>>,
    pub forked_from_id: Option<Word<'a>>,
    pub subagent_history_start_ordinal: Option<u64>,

    pub turn_id: Option<Word<'a>>,
    pub turn_attribution: Option<Attribution<'a>>,
    pub model: Option<Word<'a>>,
    pub error: Option<Raw<'a>>,

    pub call_id: Option<Word<'a>>,
    pub namespace: Option<Word<'a>>,
    pub name: Option<Word<'a>>,
    pub arguments: Option<Raw<'a>>,
    pub output: Option<Raw<'a>>,

    pub item: Option<Box<Payload<'a>>>,
    pub started_at_ms: Option<Millis>,
    pub completed_at_ms: Option<Millis>,
    pub command: Option<Raw<'a>>,
    pub server: Option<Word<'a>>,
    pub tool: Option<Word<'a>>,
    pub status: Option<Word<'a>>,
    pub exit_code: Option<i64>,
    pub duration: Option<Duration>,
}

#[derive(Deserialize)]
pub struct Attribution<'a> {
    #[serde(borrow)]
    pub turn_trigger: Option<Word<'a>>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Duration {
    secs: u32,
    nanos: u32,
}

impl Duration {
    pub fn ms(self) -> Ms {
        Ms::from(self.secs) * 1000 + Ms::from(self.nanos / 1_000_000)
    }
}

impl Payload<'_> {
    pub fn source_is(&self, name: &str) -> bool {
        self.source.and_then(Raw::parse::<Word>).is_some_and(|source| &*source == name)
    }
}
