//! The reply that Claude Code and Codex both understand. Codex rejects one with any other field.

use serde_json::{Map, Value, json};

use crate::session::Said;

/// `specific` holds the fields that belong to this kind of event.
pub fn of(event: &str, said: Said, mut specific: Map<String, Value>) -> Option<Value> {
    let mut reply = Map::new();
    reply.extend(said.messages.map(|messages| ("systemMessage".into(), messages.into())));
    specific.extend(said.notes.map(|notes| ("additionalContext".into(), notes.into())));
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".into(), json!(event));
        reply.insert("hookSpecificOutput".into(), specific.into());
    }
    (!reply.is_empty()).then(|| reply.into())
}
