//! The fields that we read of Claude Code's transcript records. Any of them may be missing.

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::transcript::json::{Instant, Millis, Raw, Word};

pub const KNOWN: &[&str] = &["user", "assistant", "api-request", "call-started"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub r#type: Word<'a>,
    pub subtype: Option<Word<'a>>,
    pub timestamp: Option<Instant>,
    pub uuid: Option<Word<'a>>,
    pub entrypoint: Option<Word<'a>>,
    pub agent_id: Option<Word<'a>>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub turn_prompt_id: Option<Word<'a>>,
    pub query_source: Option<Word<'a>>,
    pub message: Option<Message<'a>>,
    pub content: Option<Raw<'a>>,
    pub tool_use_id: Option<Word<'a>>,
    pub tool_use_result: Option<Raw<'a>>,
    pub permission_decision: Option<Decision<'a>>,
    pub tool_denial_kind: Option<Word<'a>>,
    pub tool_call_ended: Option<Word<'a>>,
    pub compact_metadata: Option<Compaction>,
    pub duration_ms: Option<Millis>,
    pub retry_in_ms: Option<Millis>,
    pub data: Option<Progress<'a>>,
    #[serde(rename = "parentToolUseID")]
    pub parent_tool_use_id: Option<Word<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Option<Word<'a>>,
    pub model: Option<Word<'a>>,
    pub stop_reason: Option<Word<'a>>,
    pub content: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub r#type: Word<'a>,
    pub text: Option<Raw<'a>>,
    #[serde(alias = "tool_use_id")]
    pub id: Option<Word<'a>>,
    pub name: Option<Word<'a>>,
    pub input: Option<Raw<'a>>,
    pub content: Option<Raw<'a>>,
    pub is_error: Option<bool>,
}

#[derive(Deserialize)]
pub struct Decision<'a> {
    #[serde(borrow)]
    pub source: Option<Word<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    pub duration_ms: Option<Millis>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    pub r#type: Word<'a>,
    pub status: Option<Word<'a>>,
    pub elapsed_time_seconds: Option<f64>,
    /// A record of a subagent, inside its parent's file.
    pub message: Option<Box<Record<'a>>>,
}

/// Enough of a text to hold the control phrases and tags that we look for.
pub const HEAD: usize = 1500;

/// A message's content, which is either one text or a list of blocks.
#[derive(Default)]
pub struct Content<'a> {
    text: Option<Raw<'a>>,
    pub blocks: Vec<Block<'a>>,
}

impl Content<'_> {
    /// How its first text begins.
    pub fn head(&self) -> &str {
        self.blocks
            .iter()
            .find_map(|block| block.text)
            .or(self.text)
            .map_or("", |text| text.head(HEAD))
    }

    pub fn has(&self, kind: &str) -> bool {
        self.blocks.iter().any(|block| &*block.r#type == kind)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrBlocks;
        impl<'de> Visitor<'de> for TextOrBlocks {
            type Value = Content<'de>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a text or a list of blocks")
            }

            fn visit_borrowed_bytes<E>(self, json: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Content { text: Some(Raw(json)), blocks: Vec::new() })
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
                let blocks = std::iter::from_fn(|| list.next_element().transpose());
                Ok(Content { text: None, blocks: blocks.collect::<Result<_, _>>()? })
            }
        }
        deserializer.deserialize_seq(TextOrBlocks)
    }
}
