//! Codex takes hooks from one shared file, and runs them once the user has trusted them there.

use std::path::Path;

use color_eyre::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::hooks_file::{Entry, HooksFile};
use crate::doctor::Finding;
use crate::format::count;
use crate::install::skills::{self, Dialect};
use crate::install::{self, Change, Installer, Part};
use crate::system::{Env, platform};

const REVIEW: &str = "start codex and trust them when it asks, or review them with /hooks";

pub struct Setup;

impl Installer for Setup {
    fn parts(&self, home: &Path, binary: &str) -> Vec<Part> {
        let dialect = Dialect {
            program: &platform::shell_word(binary),
            configure: "timestamps-configure",
            allows_tools: false,
            on_writing: "The settings file is outside your\n   sandbox, so ask for approval to run \
                         that one command with escalated permissions.",
        };
        skills::parts(&home.join("skills"), &dialect).into()
    }

    fn shared(&self, home: &Path, binary: Option<&str>) -> Result<Option<Change>> {
        let file = HooksFile::read(home)?;
        Ok(match binary {
            Some(binary) => file.with_ours(binary),
            None => file.without_ours(),
        })
    }

    fn binary(&self, home: &Path) -> Result<Option<String>> {
        Ok(HooksFile::read(home)?.binary())
    }

    fn conflicts(&self, _env: &Env, home: &Path) -> Vec<Finding> {
        let config = match read_config(home) {
            Ok(config) => config,
            Err(finding) => return vec![finding],
        };
        let is_old = |(id, plugin): &(&String, &Value)| {
            matches!(id.split_once('@'), Some(("timestamps" | "claude-timestamp", _)))
                && plugin["enabled"] != false
        };
        let old =
            config["plugins"].as_object().into_iter().flatten().filter(is_old).map(|(id, _)| {
                let remove = format!("codex plugin remove {}", platform::shell_word(id));
                Finding::problem(format!("the old plugin {id} would double the notes"), remove)
            });
        let silenced = (config["features"]["hooks"] == false).then(|| {
            Finding::problem("hooks are switched off in config.toml", "codex features enable hooks")
        });
        old.chain(silenced).collect()
    }

    fn missing_consent(&self, home: &Path) -> Option<Finding> {
        let (file, config) = (HooksFile::read(home).ok()?, read_config(home).ok()?);
        let (mut untrusted, mut disabled, mut changed) = (0, 0, 0);
        for entry in file.entries() {
            let state = state_of(&entry, &file.path, &config);
            match state["trusted_hash"].as_str() {
                _ if state["enabled"] == false => disabled += 1,
                Some(hash) => changed += usize::from(hash != fingerprint(&entry)),
                None => untrusted += 1,
            }
        }
        let hooks = |number: usize| count(number, "hook");
        if untrusted > 0 {
            Some(Finding::problem(
                format!("{} not trusted yet, which Codex skips", hooks(untrusted)),
                REVIEW,
            ))
        } else if disabled > 0 {
            Some(Finding::problem(
                format!("{} switched off", hooks(disabled)),
                "switch them on with /hooks in codex",
            ))
        } else {
            // Only a warning, because Codex is free to change how it takes a fingerprint.
            (changed > 0).then(|| {
                Finding::warning(
                    format!("{} changed since you trusted them", hooks(changed)),
                    REVIEW,
                )
            })
        }
    }

    fn next_steps(&self, _env: &Env, home: &Path) -> Vec<String> {
        let is_trusted = HooksFile::read(home).is_ok_and(|file| file.binary().is_some())
            && read_config(home).is_ok()
            && self.missing_consent(home).is_none();
        let step = "Codex will ask you to trust the hooks at its next start. Until you do, they do not run.";
        Vec::from_iter((!is_trusted).then(|| step.into()))
    }
}

fn read_config(home: &Path) -> Result<Value, Finding> {
    install::read_settings(&home.join("config.toml"), |text| {
        toml::from_str(text).map_err(|error| {
            let line = text[..error.span().unwrap_or_default().start].split('\n').count();
            format!("{} at line {line}", error.message())
        })
    })
}

/// What Codex has recorded of the user's decision on one hook.
fn state_of<'a>(entry: &Entry, file: &Path, config: &'a Value) -> &'a Value {
    let place = format!(":{}:{}:{}", snake_case(entry.event), entry.group, entry.index);
    let is_file = |path: &str| Path::new(path).canonicalize().ok() == file.canonicalize().ok();
    let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
    states
        .find(|(key, _)| key.strip_suffix(&place).is_some_and(is_file))
        .map_or(&Value::Null, |found| found.1)
}

/// Codex's hash of a hook's definition, with its keys in order. It is only ever compared.
fn fingerprint(entry: &Entry) -> String {
    let Entry { event, handler, .. } = entry;
    let definition = json!({"event_name": snake_case(event), "hooks": [
        {"async": false, "command": handler["command"], "timeout": handler["timeout"], "type": "command"},
    ]});
    let digest = Sha256::digest(definition.to_string());
    digest.iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}

fn snake_case(event: &str) -> String {
    let words = event.chars().map(|c| if c.is_uppercase() { format!("_{c}") } else { c.into() });
    words.collect::<String>().trim_start_matches('_').to_lowercase()
}
