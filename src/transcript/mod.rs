//! Streams a transcript's lines through a client's reader, for backfill and for hooks alike.

pub mod json;
mod lines;
mod sink;
mod skim;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use lines::{LINE_LIMIT, Lines};
pub use sink::Sink;

use crate::timeline::{Event, Source, SpanKind, What};
use crate::{HOUR, Ms};

/// Whose transcript a file is.
pub struct Origin {
    pub session: String,
    pub cwd: PathBuf,
}

/// A line that is not a record.
#[derive(Debug)]
pub struct Damaged;

/// One client's transcript format. Its state is stored between scans, so it holds no text.
pub trait Reader {
    /// Must leave its state as it was when the line is damaged.
    fn read(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), Damaged>;

    /// Lines were passed over, so whatever was in progress may be over.
    fn skipped(&mut self);

    fn save(&self) -> Vec<u8>;
}

pub fn restore<R: Reader + Default + DeserializeOwned + 'static>(saved: &[u8]) -> Box<dyn Reader> {
    Box::new(postcard::from_bytes::<R>(saved).unwrap_or_default())
}

/// How far a transcript has been read.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cursor {
    pub offset: u64,
    pub damaged_lines: u64,
    last_event: Option<Ms>,
}

/// No model request lasts this long.
const SILENCE: Ms = HOUR;
/// Enough of the end of a transcript to see its latest work.
pub const FIRST_LOOK: u64 = 256 << 10;

impl Cursor {
    /// Reads `input`, which starts at this cursor, to its end. A last line that is cut off is left
    /// for next time.
    pub fn read(
        &mut self,
        input: impl Read,
        reader: &mut dyn Reader,
        sink: &mut Sink,
        mut deliver: impl FnMut(Event),
    ) -> io::Result<()> {
        let mut lines = Lines::new(input);
        while let Some(line) = lines.next_line()? {
            let read = match line.text {
                Some([]) => Ok(()),
                Some(text) => reader.read(text, sink),
                None => Err(Damaged),
            };
            if read.is_err() && !line.is_whole {
                break;
            }
            self.offset += line.length;
            self.damaged_lines += u64::from(read.is_err());
            for event in sink.drain() {
                self.silence_before(&event).into_iter().chain([event]).for_each(&mut deliver);
            }
        }
        Ok(())
    }

    fn silence_before(&mut self, event: &Event) -> Option<Event> {
        let is_sign_of_life = match event.what {
            What::Working { .. } | What::Replied { .. } | What::TurnEnded { .. } => true,
            What::Span { kind: SpanKind::Subagent, from, .. } => Some(from) <= self.last_event,
            // These are stamped with a time that is yet to come, or with none of their own.
            What::Span { kind: SpanKind::Retry, .. } | What::CallFinished { .. } => return None,
            _ => false,
        };
        let from = self.last_event.replace(self.last_event.unwrap_or(0).max(event.at))?;
        let what = What::Span { kind: SpanKind::Silence, from, open: false };
        let silent = is_sign_of_life && event.at - from >= SILENCE;
        silent.then_some(Event { at: event.at, source: Source::Transcript, what })
    }

    /// Reads what is new at the end of a growing file, but no more than its last `limit` bytes.
    pub fn follow(
        &mut self,
        path: &Path,
        reader: &mut dyn Reader,
        limit: u64,
    ) -> io::Result<Vec<Event>> {
        let sink = &mut Sink::new(None);
        let mut events = Vec::new();
        let metadata = std::fs::metadata(path)?;
        let length = metadata.len();
        if !metadata.is_file() || length == self.offset {
            return Ok(events);
        }
        let mut file = File::open(path)?;
        if length < self.offset || length - self.offset > limit {
            if self.offset == 0 {
                // The first line may say how to read the rest.
                let mut head = Lines::new((&file).take(limit));
                if let Some(text) = head.next_line()?.and_then(|line| line.text) {
                    _ = reader.read(text, sink);
                    sink.drain();
                }
            }
            *self = Self { offset: length.saturating_sub(limit), ..Self::default() };
            reader.skipped();
        }
        file.seek(SeekFrom::Start(self.offset))?;
        self.read(file.take(length - self.offset), reader, sink, |event| events.push(event))?;
        Ok(events)
    }
}
