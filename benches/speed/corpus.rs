//! Grows a few transcripts into many. Each copy has fresh ids and shifted times, so that no
//! reader can skip it as a duplicate.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jiff::Timestamp;
use rayon::prelude::*;
use regex::bytes::{Captures, Regex};
use timestamps::clients::Client;
use timestamps::{MINUTE, Ms};

use crate::invented::iso;

/// From one copy back to the next.
const SHIFT: Ms = 433 * MINUTE;

static IDS_AND_TIMES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u)
        " \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d (?:\.\d+)? Z "
        | ": 1\d{9} (?:\d{3})? [,}]
        | [0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}
        | \b a[0-9a-f]{16} \b
        | \b (?:msg|req|toolu|call)_ \w{8,}"#;
    Regex::new(pattern).unwrap()
});

pub struct Transcript {
    path: PathBuf,
    /// Below the client's own folder.
    place: PathBuf,
    bytes: u64,
}

fn lines(path: &Path) -> impl Iterator<Item = Vec<u8>> {
    BufReader::new(File::open(path).unwrap()).split(b'\n').map(Result::unwrap)
}

pub fn transcripts_of(client: &dyn Client, folder: &Path) -> Vec<Transcript> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let paths = entries.map(walkdir::DirEntry::into_path).filter(|path| {
        path.extension().is_some_and(|extension| extension == "jsonl")
            && lines(path).take(50).any(|line| client.origin(&line).is_some())
    });
    let transcript = |path: PathBuf| {
        let is_root = |path: &&Path| path.ends_with("projects") || path.ends_with("sessions");
        let root = path.ancestors().find(|path| is_root(path) || *path == folder).unwrap();
        let place = path.strip_prefix(root).unwrap().to_owned();
        Transcript { bytes: path.metadata().unwrap().len(), place, path }
    };
    paths.map(transcript).collect()
}

pub fn build(files: &[Transcript], bytes: u64, to: &Path) {
    let mut planned = 0;
    let copies = (1..).flat_map(|copy| files.iter().map(move |file| (copy, file)));
    let wanted = copies.take_while(|(_, file)| {
        planned += file.bytes;
        planned - file.bytes < bytes
    });
    wanted.collect::<Vec<_>>().into_par_iter().for_each(|(copy, file)| {
        let place = renewed(file.place.to_str().unwrap().as_bytes(), copy);
        let path = to.join(format!("{copy}-{}", String::from_utf8(place).unwrap()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut output = BufWriter::new(File::create(path).unwrap());
        for line in lines(&file.path) {
            output.write_all(&renewed(&line, copy)).unwrap();
            output.write_all(b"\n").unwrap();
        }
        let modified = file.path.metadata().unwrap().modified().unwrap();
        output.into_inner().unwrap().set_modified(modified).unwrap();
    });
}

fn renewed(text: &[u8], copy: u32) -> Vec<u8> {
    let shift = Ms::from(copy) * SHIFT;
    let renew = |found: &Captures| {
        let found = str::from_utf8(&found[0]).unwrap();
        if let Some(number) = found.strip_prefix("\":") {
            let (digits, end) = number.split_at(number.len() - 1);
            let shift = if digits.len() == 10 { shift / 1000 } else { shift };
            format!("\":{}{end}", digits.parse::<Ms>().unwrap() - shift)
        } else if found.starts_with('"') {
            let instant = found.trim_matches('"').parse::<Timestamp>();
            let shifted = |at: Timestamp| format!("\"{}\"", iso(at.as_millisecond() - shift));
            instant.map_or_else(|_| found.into(), shifted)
        } else if found.contains('_') {
            format!("{found}x{copy}")
        } else {
            // Codex orders its ids by their beginning.
            let (head, tail) = found.split_at(found.len() - 8);
            format!("{head}{:08x}", u32::from_str_radix(tail, 16).unwrap() ^ copy)
        }
    };
    IDS_AND_TIMES.replace_all(text, renew).into_owned()
}
