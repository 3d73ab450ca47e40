//! The one vocabulary that hooks, transcripts, journals and exports share.
//!
//! Journals and exports hold these types as JSON, and the history holds them by position, so a
//! change to any of them needs a new schema version.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::id::Id;
use crate::project::Project;
use crate::{Ms, SECOND};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Ms,
    pub source: Source,
    pub what: What,
}

/// Who saw an event. Where both saw the same thing, the hook's time is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Hook,
    Transcript,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum What {
    /// A whole session from the plugin's history, which ended at this time.
    Imported(Box<PluginRow>),

    Prompt {
        turn: Id,
    },
    /// A sign of life, which also opens a turn whose prompt nobody saw.
    Working {
        turn: Id,
    },
    /// A finished message, which ended the turn if nothing follows it.
    Replied {
        turn: Id,
    },
    TurnEnded {
        turn: Id,
        how: Ending,
    },
    /// The transcript shows that the turn may have gone on past its end, but not for how long.
    Unsure {
        turn: Id,
    },
    /// By the client's own count, this much of the turn was spent in dialogs.
    Paused {
        turn: Id,
        length: Ms,
    },
    /// The turn ran in this session, and is no copy made by a fork.
    Original {
        turn: Id,
    },
    /// Nobody was watching: print mode, an SDK or `exec`.
    Unattended {
        turn: Id,
    },
    Model {
        turn: Id,
        name: CompactString,
    },
    Heartbeats {
        turn: Id,
        count: u32,
    },

    /// The model asked for a call. A dialog or other calls may come before it runs.
    CallIssued {
        call: Id,
        tool: Tool,
    },
    /// The calls queued ahead of this one are over.
    CallReady {
        call: Id,
    },
    CallAsked {
        call: Id,
    },
    CallStarted {
        call: Id,
    },
    /// The agent stopped waiting. `dialog` says whether the user was asked, if that is known.
    CallEnded {
        call: Id,
        outcome: Outcome,
        dialog: Option<bool>,
    },
    /// A call that went to the background came to its real end.
    CallFinished {
        call: Id,
        outcome: Outcome,
    },

    /// Something that began at `from` lasted until this event, and goes on if `open`.
    Span {
        kind: SpanKind,
        from: Ms,
        open: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub client: CompactString,
    /// The client's own id for the session.
    pub id: String,
    /// The project's salted hash, which tells projects apart without naming them.
    pub place: Option<Id>,
    pub project: Option<Project>,
}

impl Header {
    pub fn key(&self) -> Id {
        Self::key_of(&self.client, &self.id)
    }

    pub fn key_of(client: &str, id: &str) -> Id {
        Id::of(client).with(id)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PluginRow {
    pub length: Ms,
    pub turns: u64,
    pub waiting: Ms,
    pub away: Ms,
    pub failed: u64,
    pub project: Option<String>,
    pub tools: Vec<ToolTotal>,
}

impl PluginRow {
    /// Ten years, in seconds. No true count is larger, and sums of such counts cannot overflow.
    pub const GREATEST_NUMBER: u64 = 3650 * 86_400;

    pub(super) fn is_plausible(&self) -> bool {
        let tools =
            self.tools.iter().flat_map(|tool| [tool.calls, (tool.total / SECOND).cast_unsigned()]);
        tools.chain([self.turns, self.failed]).all(|number| number <= Self::GREATEST_NUMBER)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolTotal {
    pub name: CompactString,
    pub total: Ms,
    pub calls: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Stop,
    Error,
    Interrupted,
    Open,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::Error => "error",
            Self::Interrupted => "interrupted",
            Self::Open => "open",
        }
    }
}

/// In order of how much each says: where two sources differ, the later one here is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Running,
    Ok,
    Failed,
    /// Left running on purpose.
    Background,
    /// Moved to the background because it reached its limit.
    Overran,
    /// Killed at its limit.
    Stopped,
    Interrupted,
    Refused,
}

impl Outcome {
    pub fn of(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Ok }
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Stopped)
    }

    pub fn is_background(self) -> bool {
        matches!(self, Self::Background | Self::Overran)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub kind: ToolKind,
    pub name: Option<CompactString>,
    /// A shell call's command key.
    pub key: Option<CompactString>,
    /// The command's own exit status was not seen, as when a pipe hides it.
    pub piped: bool,
    /// The longest that the client lets it run.
    pub limit: Option<Ms>,
    pub in_subagent: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    #[default]
    Other,
    Shell,
    /// Reads or writes local files, which takes a few seconds at most.
    Local,
    /// Its whole length is the user's.
    Question,
    Agent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SpanKind {
    Asleep,
    /// A dialog that belongs to no one call.
    Dialog,
    Subagent,
    /// The agent waits on tools through a call that only wraps or polls others.
    Waiting,
    Retry,
    Compaction,
    /// A transcript is silent for longer than any request lasts.
    Silence,
}
