//! The fields that we read of Claude Code's hook payloads.

use std::path::Path;

use serde::Deserialize;

use crate::id::Id;
use crate::transcript::json::{Millis, Raw, Word};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub hook_event_name: Word<'a>,
    pub session_id: Word<'a>,
    transcript_path: Option<Word<'a>>,
    pub cwd: Option<Word<'a>>,
    prompt_id: Option<Word<'a>>,
    pub agent_id: Option<Word<'a>>,
    pub source: Option<Word<'a>>,
    pub seconds_since_last_response: Option<f64>,
    pub reason: Option<Word<'a>>,
    pub prompt: Option<Raw<'a>>,

    pub index: Option<u64>,
    pub delta: Option<Raw<'a>>,
    /// The width of the hooks module's pane.
    pub columns: Option<usize>,

    pub tool_name: Word<'a>,
    pub tool_input: Option<Raw<'a>>,
    pub tool_use_id: Option<Word<'a>>,
    pub tool_response: Option<Raw<'a>>,
    pub duration_ms: Option<Millis>,
    pub error: Option<Raw<'a>>,
    pub is_interrupt: Option<bool>,
    pub tool_calls: Vec<Payload<'a>>,
}

impl Payload<'_> {
    pub fn transcript(&self) -> Option<&Path> {
        self.transcript_path.as_deref().map(Path::new)
    }

    /// A subagent's events carry the id of a turn that may be long over.
    pub fn turn(&self) -> Option<Id> {
        self.prompt_id.as_ref().filter(|_| self.agent_id.is_none()).map(Word::id)
    }

    pub fn call(&self) -> Option<Id> {
        self.tool_use_id.as_ref().map(Word::id)
    }
}
