//! One thing that a check found, and what to do about it.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// As the user chose it, but it explains why something does not show.
    Note,
    Warning,
    /// Something does not work. Only this makes `doctor` exit with 1.
    Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What was checked, such as `Settings` or `Codex`. Findings of one subject come together.
    pub subject: &'static str,
    pub level: Level,
    /// One line, safe to print.
    pub message: String,
    pub fix: Option<String>,
}

impl Level {
    pub fn glyph(self) -> char {
        match self {
            Self::Ok => '✓',
            Self::Note => '·',
            Self::Warning => '!',
            Self::Problem => '✗',
        }
    }
}

impl Finding {
    pub fn ok(message: impl AsRef<str>) -> Self {
        Self { subject: "", level: Level::Ok, message: one_line(message.as_ref()), fix: None }
    }

    pub fn note(message: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        Self { level: Level::Note, fix: Some(one_line(fix.as_ref())), ..Self::ok(message) }
    }

    pub fn warning(message: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        Self { level: Level::Warning, ..Self::note(message, fix) }
    }

    pub fn problem(message: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        Self { level: Level::Problem, ..Self::note(message, fix) }
    }

    /// The first few of several warnings, with the fix that they share under the last.
    pub fn warnings(mut messages: Vec<String>, most: usize, fix: &str) -> Vec<Self> {
        if messages.len() > most {
            let more = messages.split_off(most).len();
            messages.push(format!("and {more} more"));
        }
        let mut findings: Vec<_> = messages.iter().map(|text| Self::warning(text, fix)).collect();
        findings.iter_mut().rev().skip(1).for_each(|finding| finding.fix = None);
        findings
    }

    /// Our errors give their cause, and after a semicolon their fix.
    pub fn of_error(error: &color_eyre::Report) -> Self {
        let text = format!("{error:#}");
        let (cause, fix) =
            text.split_once("; ").unwrap_or((&text, "check that file's permissions"));
        Self::problem(cause, fix)
    }
}

fn one_line(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    crate::format::printable(&lines.join(" ")).into_owned()
}
