//! Reads one transcript, from where the last scan stopped.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::Ms;
use crate::clients::{self, Client};
use crate::id::Id;
use crate::settings::{Key, Settings};
use crate::system::files;
use crate::timeline::Timeline;
use crate::transcript::{Cursor, Lines, Origin, Sink};

/// A transcript says whose it is within this many lines.
const HEAD_LINES: usize = 2000;
const FINGERPRINT_BYTES: u64 = 512;

#[derive(Clone, Debug)]
pub struct TranscriptFile {
    pub path: PathBuf,
    pub length: u64,
    modified: Ms,
}

/// What is taken from a transcript besides its times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names {
    pub projects: bool,
    pub tools: bool,
    pub commands: bool,
}

/// How far a file has been read, and what for.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Source {
    length: u64,
    modified: Ms,
    pub names: Names,
    pub cursor: Cursor,
    pub is_damaged: bool,
    fingerprint: Id,
    reader: Vec<u8>,
}

impl Names {
    pub const ALL: Self = Self { projects: true, tools: true, commands: true };

    /// Those that the settings allow to be stored.
    pub fn kept(settings: &Settings) -> Self {
        let [projects, tools, commands] =
            [Key::Projects, Key::ToolTiming, Key::CommandMemory].map(|key| settings.on(key));
        Self { projects, tools, commands }
    }

    pub fn covers(self, other: Self) -> bool {
        self.projects >= other.projects
            && self.tools >= other.tools
            && self.commands >= other.commands
    }

    /// Takes out of `timeline` the names that are not among these.
    pub fn restrict(self, timeline: &mut Timeline) {
        timeline.header.project.take_if(|_| !self.projects);
        timeline.restrict_tools(self.tools, self.tools && self.commands);
    }
}

impl Source {
    pub fn is_current(&self, file: &TranscriptFile) -> bool {
        (self.length, self.modified) == (file.length, file.modified)
    }
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zst"))
}

impl TranscriptFile {
    /// The transcripts in or under `roots`, in order, and how many folders could not be listed.
    pub fn under(roots: &[PathBuf], is_wanted: impl Fn(&Path) -> bool) -> (Vec<Self>, u64) {
        let is_transcript = |path: &Path| {
            let plain = if is_compressed(path) { &path.with_extension("") } else { path };
            plain.extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl"))
                && (plain == path || !plain.exists())
        };
        let (mut found, mut unlisted) = (Vec::new(), 0);
        for entry in roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true)) {
            match entry {
                Ok(entry)
                    if entry.file_type().is_file()
                        && (entry.depth() == 0 || is_transcript(entry.path())) =>
                {
                    let Some(file) = is_wanted(entry.path())
                        .then(|| std::fs::metadata(entry.path()).ok())
                        .flatten()
                    else {
                        continue;
                    };
                    found.push(Self {
                        path: entry.into_path(),
                        length: file.len(),
                        modified: files::modified_ms(&file),
                    });
                }
                Err(error) => {
                    unlisted += u64::from(
                        error
                            .io_error()
                            .is_some_and(|e| e.kind() == io::ErrorKind::PermissionDenied),
                    )
                }
                Ok(_) => {}
            }
        }
        found.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        found.dedup_by(|a, b| a.path == b.path);
        (found, unlisted)
    }

    pub(super) fn key(&self) -> Id {
        Id::of_path(&self.path)
    }

    /// The record of a file that has nothing to give.
    pub(super) fn barren(&self, is_damaged: bool) -> Source {
        Source {
            length: self.length,
            modified: self.modified,
            names: Names::ALL,
            is_damaged,
            ..Source::default()
        }
    }

    fn stream(&self, mut file: &File, from: u64) -> io::Result<Box<dyn Read>> {
        file.seek(SeekFrom::Start(from))?;
        let bytes = file.try_clone()?.take(self.length.saturating_sub(from));
        Ok(if is_compressed(&self.path) {
            Box::new(zstd::Decoder::new(bytes)?)
        } else {
            Box::new(bytes)
        })
    }

    /// `None` for JSON lines that name no session. A file without any is an error.
    pub(super) fn origin(&self, file: &File) -> io::Result<Option<(&'static dyn Client, Origin)>> {
        let mut lines = Lines::for_head(self.stream(file, 0)?);
        let (mut has_json, mut has_junk) = (false, false);
        for _ in 0..HEAD_LINES {
            let Some(line) = lines.next_line()? else { break };
            let Some(text) = line.text.filter(|text| !text.is_empty()) else { continue };
            if let Some(found) =
                clients::ALL.into_iter().find_map(|client| Some((client, client.origin(text)?)))
            {
                return Ok(Some(found));
            }
            has_json = has_json
                || (text.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(text).is_ok());
            has_junk |= line.is_whole || !text.starts_with(b"{") || text.contains(&b'\r');
        }
        if has_junk && !has_json { Err(io::ErrorKind::InvalidData.into()) } else { Ok(None) }
    }

    /// The first bytes and those just before `offset`, which a rewrite is all but sure to change.
    fn fingerprint(&self, mut file: &File, offset: u64) -> io::Result<Id> {
        let (length, mut bytes) = (
            offset.min(FINGERPRINT_BYTES),
            Vec::with_capacity(2 * FINGERPRINT_BYTES as usize + 32),
        );
        for start in [0, offset - length] {
            file.seek(SeekFrom::Start(start))?;
            file.take(length).read_to_end(&mut bytes)?;
        }
        Ok(Id::of(bytes))
    }

    /// Adds to `timeline` what `known` has not seen. `keys_in` is where its commands ran.
    pub(super) fn read(
        &self,
        file: &File,
        client: &dyn Client,
        known: Option<&Source>,
        names: Names,
        keys_in: &Path,
        timeline: &mut Timeline,
    ) -> io::Result<Source> {
        let goes_on = |known: &&Source| {
            let has_grown = known.length < self.length && !is_compressed(&self.path);
            has_grown
                && known.names.covers(names)
                && self.fingerprint(file, known.cursor.offset).ok() == Some(known.fingerprint)
        };
        let (mut cursor, saved) = known
            .filter(goes_on)
            .map_or((Cursor::default(), &[][..]), |known| (known.cursor, &known.reader));
        let mut reader = client.reader(saved);
        let mut sink = Sink::new(Some(keys_in).filter(|_| names.commands));
        let read =
            cursor.read(self.stream(file, cursor.offset)?, &mut *reader, &mut sink, |event| {
                timeline.apply(event)
            });
        let fingerprint = self.fingerprint(file, cursor.offset)?;
        Ok(Source {
            names,
            cursor,
            fingerprint,
            reader: reader.save(),
            ..self.barren(read.is_err())
        })
    }
}
