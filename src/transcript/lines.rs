//! Lines of any length from a stream, borrowed from one buffer.

use std::io::{self, Read};

/// A longer line counts as damaged. The longest seen in real transcripts are about 16 MiB.
pub const LINE_LIMIT: usize = 256 << 20;
/// Small enough to stay in the processor's cache between the read and the parse.
const CHUNK: u64 = 128 << 10;

pub struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    start: usize,
    chunk: u64,
}

pub struct Line<'a> {
    /// Without surrounding space or a byte order mark. `None` if it is over the limit.
    pub text: Option<&'a [u8]>,
    /// Its bytes in the stream.
    pub length: u64,
    /// It ends in a newline.
    pub is_whole: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), start: 0, chunk: CHUNK }
    }

    /// For reading only the first few lines.
    pub fn for_head(input: R) -> Self {
        Self { chunk: CHUNK / 16, ..Self::new(input) }
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        let mut searched = self.start;
        let mut dropped = 0;
        let (end, is_whole) = loop {
            if let Some(found) = memchr::memchr(b'\n', &self.buffer[searched..]) {
                break (searched + found + 1, true);
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            if self.buffer.len() > LINE_LIMIT || dropped > 0 {
                dropped += self.buffer.len();
                self.buffer.clear();
            }
            searched = self.buffer.len();
            self.buffer.reserve(self.chunk as usize);
            if self.input.by_ref().take(self.chunk).read_to_end(&mut self.buffer)? == 0 {
                break (searched, false);
            }
        };
        let bytes = &self.buffer[std::mem::replace(&mut self.start, end)..end];
        let length = (dropped + bytes.len()) as u64;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
        Ok((length > 0).then_some(Line { text: (dropped == 0).then_some(text), length, is_whole }))
    }
}
