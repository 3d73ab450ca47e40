//! The two skills, worded once in `assets/skills/` and fitted to each client.

use std::path::Path;

use super::Part;

const TIME_AWARENESS: &str = include_str!("../../assets/skills/time-awareness.md");
const CONFIGURE: &str = include_str!("../../assets/skills/configure.md");
const SCHEMA: &str = include_str!("../../schema.json");

/// How one client's agent meets the skills.
pub struct Dialect<'a> {
    /// How its shell runs this program.
    pub program: &'a str,
    /// The settings skill's name.
    pub configure: &'a str,
    /// Whether the client reads `allowed-tools` as commands to run unasked.
    pub allows_tools: bool,
    /// What it must know before it writes a setting.
    pub on_writing: &'a str,
}

/// The skills, each in its folder under `directory`.
pub fn parts(directory: &Path, dialect: &Dialect) -> [Part; 2] {
    [("time-awareness", TIME_AWARENESS), (dialect.configure, CONFIGURE)].map(|(name, source)| {
        let applies = |line: &&str| dialect.allows_tools || !line.starts_with("allowed-tools:");
        let text: String = source.split_inclusive('\n').filter(applies).collect();
        let text = text
            .replace("{{name}}", name)
            .replace("{{schema}}", SCHEMA.trim_end())
            .replace("{{on_writing}}", dialect.on_writing)
            .replace("{{program}}", dialect.program);
        Part::text(directory.join(name).join("SKILL.md"), text)
    })
}
