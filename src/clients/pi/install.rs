//! Pi loads the extensions and skills in its agent directory, with no edit to its settings.

use std::fs;
use std::path::Path;

use color_eyre::Result;

use super::telemetry;
use crate::doctor::Finding;
use crate::install::skills::{self, Dialect};
use crate::install::{self, Installer, Part};
use crate::system::{Env, platform};

const EXTENSION: &str = "extensions/timestamps.ts";

pub struct Setup;

impl Installer for Setup {
    fn parts(&self, home: &Path, binary: &str) -> Vec<Part> {
        let extension = install::shim(include_str!("../../../assets/pi/timestamps.ts"), binary);
        let program = &platform::shell_word(binary);
        let dialect = Dialect {
            program,
            configure: "timestamps-configure",
            allows_tools: false,
            on_writing: "",
        };
        let mut parts = Vec::from(skills::parts(&home.join("skills"), &dialect));
        parts.push(Part::text(home.join(EXTENSION), extension));
        parts
    }

    fn binary(&self, home: &Path) -> Result<Option<String>> {
        install::binary_of_shim(&home.join(EXTENSION))
    }

    fn conflicts(&self, env: &Env, home: &Path) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (directory, flag) in [(home.to_owned(), ""), (env.cwd.join(".pi"), " -l")] {
            let file = directory.join("settings.json");
            let settings = install::read_json(&file)
                .map_err(|finding| findings.push(finding))
                .unwrap_or_default();
            let listed = |key: &str| {
                let entries = settings[key].as_array().into_iter().flatten();
                entries.filter_map(|entry| entry.as_str().or(entry["source"].as_str()))
            };
            findings.extend(listed("packages").filter_map(|source| {
                rival(source, format!("pi remove {}{flag}", platform::shell_word(source)))
            }));
            findings.extend(
                listed("extensions").filter(|path| !path.starts_with(['!', '-'])).filter_map(
                    |path| {
                        rival(
                            path,
                            format!("take {path} out of \"extensions\" in {}", env.display(&file)),
                        )
                    },
                ),
            );
            let loose = fs::read_dir(directory.join("extensions")).into_iter().flatten().flatten();
            findings.extend(loose.filter_map(|entry| {
                rival(entry.file_name().to_str()?, format!("delete {}", env.display(&entry.path())))
            }));
        }
        findings
    }

    fn next_steps(&self, env: &Env, _home: &Path) -> Vec<String> {
        let mut steps = vec!["Start Pi again, or type /reload in an open one.".to_owned()];
        if telemetry::is_on(env) {
            steps.push("Local telemetry is on: counts and timings, in files that never leave this machine.".into());
            steps.push("To stop it: timestamps telemetry off".into());
        }
        steps
    }
}

/// A warning if `source`, a package or a path, is one of the extensions that this one replaces.
fn rival(source: &str, fix: String) -> Option<Finding> {
    let harm = |name| match name {
        "pi-timestamp" => Some((name, "each Sent and Done line shows twice")),
        "pi-telemetry" => Some((name, "events are logged twice and /telemetry stops working")),
        _ => None,
    };
    let (name, harm) = source.split(['/', '\\', ':', '@', '.', '#']).find_map(harm)?;
    Some(Finding::warning(format!("{name} is installed as well, so {harm}"), fix))
}
