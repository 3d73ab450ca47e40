//! The key of one simple command: its program and the arguments known to be safe to store.

use std::path::Path;

use compact_str::{CompactString, format_compact};

use super::table::{self, Next};

const LONGEST_KEY: usize = 60;
const MOST_ARGUMENTS: usize = 2;

/// Where a command runs.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub cwd: &'a Path,
    /// An earlier `cd` may have left the project, so a relative path says nothing.
    pub left: bool,
}

impl Place<'_> {
    /// The path from the working directory, if `word` certainly stays inside it.
    pub fn relative(self, word: &str) -> Option<&str> {
        let inside = match Path::new(word).strip_prefix(self.cwd) {
            Ok(rest) if self.cwd.parent().is_some() => rest.to_str()?,
            _ if self.left => return None,
            _ => word,
        };
        let strays = inside.starts_with(['/', '~', '-'])
            || inside.contains(['$', '`', '\\', ':', '\'', '"'])
            || inside.split('/').any(|part| part == "..");
        (!strays).then(|| inside.trim_start_matches("./"))
    }
}

/// `words` begins with the program.
pub fn of(words: &[String], place: Place) -> Option<CompactString> {
    let (first, arguments) = words.split_first()?;
    let program = program_name(first, place)?;
    let runs_inline_text = |flag: &String| flag.starts_with('-') && flag.ends_with('c');
    if table::SHELLS.has(program) && arguments.first().is_some_and(runs_inline_text) {
        return None;
    }
    let mut key = CompactString::from(program);
    for argument in safe_arguments(program, arguments, place).into_iter().take(MOST_ARGUMENTS) {
        if key.len() + 1 + argument.len() > LONGEST_KEY {
            break;
        }
        key.extend([" ", argument]);
    }
    Some(key)
}

fn safe_arguments<'a>(program: &str, mut rest: &'a [String], place: Place<'a>) -> Vec<&'a str> {
    let mut kept: Vec<&str> = Vec::new();
    let mut command = CompactString::from(unversioned(program));
    // One more than a key holds, because a launched interpreter gives way to what it runs.
    while kept.len() <= MOST_ARGUMENTS {
        let Some((word, after)) = past_flags(&command, rest).split_first() else { break };
        rest = after;
        let next = table::next(&command);
        let launched_python = command == "python" && !kept.is_empty();
        let (argument, then) = if table::subcommands(&command).has(word) {
            (word.as_str(), format_compact!("{command} {word}"))
        } else if word == "-m" && matches!(&*command, "python" | "pypy") {
            let Some((module, after)) = rest.split_first() else { break };
            if !table::PYTHON_MODULES.has(module) {
                break;
            }
            rest = after;
            (module.as_str(), module.into())
        } else if next == Next::Script && is_name(word) {
            (word.as_str(), format_compact!("{command} {word}"))
        } else if let Some(name) = program_name(word, place).filter(|_| next == Next::Program) {
            (name, unversioned(name).into())
        } else if let Some(path) = project_path(word, place).filter(|_| next == Next::File) {
            // Only the likes of `manage.py` have rules: a script called `git` is not git.
            (path, if path.contains('.') { path.into() } else { CompactString::default() })
        } else {
            break;
        };
        if launched_python {
            kept.pop();
        }
        kept.push(argument);
        command = then;
    }
    kept
}

/// Steps over the flags of `command` that are known not to swallow the next word.
pub fn past_flags<'a>(command: &str, mut words: &'a [String]) -> &'a [String] {
    let (switches, options) = (table::switches(command), table::options(command));
    while let Some((word, rest)) = words.split_first() {
        let with_value = |flag: &str| options.has(flag) || flag == "-j";
        words = if options.has(word) {
            rest.get(1..).unwrap_or_default()
        } else if switches.has(word)
            || word.get(..2).is_some_and(with_value)
            || is_assignment(word.trim_start_matches("--"))
            || word.starts_with('+')
            || word.bytes().all(|b| b.is_ascii_digit())
        {
            rest
        } else {
            break;
        };
    }
    words
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.starts_with('-')
            && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b))
    })
}

pub fn basename(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// A program that has rules of its own, or a script.
pub fn is_known(program: &str) -> bool {
    let program = unversioned(program);
    table::next(program) != Next::Nothing
        || !table::subcommands(program).is_empty()
        || table::CHECK_WORDS.has(program)
        || is_source_file(program)
}

/// `python` for `python3.12`.
fn unversioned(program: &str) -> &str {
    let stem = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    let is_version = program.len() - stem.len() <= 4 && table::VERSIONED_PROGRAMS.has(stem);
    if is_version { stem } else { program }
}

fn program_name<'a>(word: &'a str, place: Place<'a>) -> Option<&'a str> {
    let name = basename(word);
    let directory = word[..word.len() - name.len()].trim_end_matches('/');
    let is_installed = word == name || matches!(basename(directory), "bin" | "sbin" | ".bin");
    let is_local =
        || place.relative(word).is_some() && !directory.trim_start_matches('.').contains('.');
    if word.contains(['\'', '"', ':', '@']) || !(is_installed || is_local()) {
        return None;
    }
    let is_word = is_name(name)
        && !name.contains(|c: char| c.is_ascii_digit())
        && !name.chars().skip(1).any(|c| c.is_ascii_uppercase());
    let is_known = || table::NUMBERED_PROGRAMS.has(name) || unversioned(name) != name;
    ((is_word || is_known() || is_source_file(name)) && !table::UNKEYED.has(name)).then_some(name)
}

fn project_path<'a>(word: &'a str, place: Place<'a>) -> Option<&'a str> {
    let path = place.relative(word)?.trim_end_matches("/...").trim_end_matches('/');
    let mut parts = path.split('/');
    let last = parts.next_back()?;
    let is_directory = |part: &str| is_name(part.strip_prefix('.').unwrap_or(part));
    let is_usual = || path.split('/').next().is_some_and(|top| table::DIRECTORIES.has(top));
    (parts.all(is_directory) && (is_source_file(last) || is_usual() && is_directory(last)))
        .then_some(path)
}

fn is_source_file(name: &str) -> bool {
    let mut parts = name.split('.');
    parts.next().is_some_and(is_name)
        && parts.next_back().is_some_and(|end| table::EXTENSIONS.has(&end.to_ascii_lowercase()))
        && parts.all(|infix| table::INFIXES.has(infix))
}

/// Words as a person names things (`test:e2e`, `assembleDebug`), unlike a token or an address.
fn is_name(text: &str) -> bool {
    let is_word = |word: &str| {
        let count = |test: fn(&u8) -> bool| word.bytes().filter(test).count();
        let (digits, capitals) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
        let longest = if digits > 0 { 5 } else { 14 + 4 * capitals };
        count(u8::is_ascii_alphanumeric) == word.len()
            && word.len() <= longest
            && digits <= 3
            && capitals <= word.len().div_ceil(4)
    };
    let has_port =
        text.split(':').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
    text.len() <= 40
        && text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.bytes().filter(u8::is_ascii_digit).count() <= 3
        && !has_port
        && text.split(['-', '_', ':']).all(is_word)
}

/// Whether the command behind a key tests, lints or builds.
pub fn is_check(key: &str) -> bool {
    let program = key.split(' ').next().unwrap_or_default();
    !table::NEVER_CHECKS.has(program)
        && !key.ends_with(" install")
        && key.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| table::CHECK_WORDS.has(word))
}
