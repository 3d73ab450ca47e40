use std::path::Path;

use crate::timeline::{Event, Source, SpanKind, Tool, ToolKind, What};
use crate::{Ms, commands};

/// Where a reader puts its events.
pub struct Sink<'a> {
    events: Vec<Event>,
    /// The directory that commands run in, if their keys are wanted.
    keys_in: Option<&'a Path>,
}

impl<'a> Sink<'a> {
    pub fn new(keys_in: Option<&'a Path>) -> Self {
        Self { events: Vec::new(), keys_in }
    }

    pub fn emit(&mut self, at: Ms, what: What) {
        self.events.push(Event { at, source: Source::Transcript, what });
    }

    pub fn span(&mut self, kind: SpanKind, from: Ms, to: Ms) {
        self.emit(to, What::Span { kind, from, open: false });
    }

    pub fn open_span(&mut self, kind: SpanKind, from: Ms, so_far: Ms) {
        self.emit(so_far, What::Span { kind, from, open: true });
    }

    /// `tool` with the key of the shell command that it runs. `command` is called only if needed.
    pub fn keyed(&self, tool: Tool, command: impl FnOnce() -> Option<String>) -> Tool {
        let cwd = self.keys_in.filter(|_| tool.kind == ToolKind::Shell);
        match cwd.and_then(|cwd| Some(commands::analyse(&command()?, cwd))) {
            Some(analysis) => Tool { key: analysis.key, piped: analysis.piped, ..tool },
            None => tool,
        }
    }

    pub(super) fn drain(&mut self) -> std::vec::Drain<'_, Event> {
        self.events.drain(..)
    }
}
