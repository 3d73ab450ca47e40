//! Our entries in Codex's `hooks.json`, which other tools write to as well.
//!
//! Codex files the user's trust in a hook under its place in the list. So ours go last, are updated
//! where they stand, and leave an empty group behind if another's has come after.

use std::fs;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail, eyre};
use serde_json::{Value, json};

use crate::install::json::{Document, Span};
use crate::install::{self, Change, Content, HOOK_TIMEOUT_SECONDS, binary};
use crate::system::platform;

const ARGUMENTS: &str = " hook --client codex";
const EMPTY: &str = "{}\n";
const EVENTS: [&str; 12] = [
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "Interrupt",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
];

pub struct HooksFile {
    pub path: PathBuf,
    document: Document,
}

/// One of our hooks, and its place.
pub struct Entry {
    pub event: &'static str,
    pub group: usize,
    pub index: usize,
    pub handler: Value,
    span: Span,
}

impl HooksFile {
    pub fn read(home: &Path) -> Result<Self> {
        let path = home.join("hooks.json");
        let original = install::read(&path)?;
        let text = original.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or(EMPTY);
        let document = checked(text).map_err(|why| {
            eyre!(
                "{} does not parse ({why}), so it was left alone; repair it, then try again",
                path.display()
            )
        })?;
        Ok(Self { path, document })
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        EVENTS.into_iter().filter_map(|event| self.entry(event))
    }

    pub fn binary(&self) -> Option<String> {
        self.entries().find_map(|entry| binary_of(&entry.handler))
    }

    pub fn with_ours(mut self, binary: &str) -> Option<Change> {
        self.add(binary);
        self.change()
    }

    pub fn without_ours(mut self) -> Option<Change> {
        let binary = self.binary()?;
        let mut made_by_us = Self { path: PathBuf::new(), document: checked(EMPTY).ok()? };
        made_by_us.add(&binary);
        if made_by_us.document.text() == self.document.text() && !self.path.is_symlink() {
            return Some(Change { path: self.path, existed: true, content: None });
        }
        for event in EVENTS {
            while let Some(entry) = self.entry(event) {
                self.remove(&entry)?;
            }
        }
        self.change()
    }

    fn change(self) -> Option<Change> {
        // Bytes, not text: Codex cannot read a file with a byte order mark, so that is a change too.
        let (old, text) = (fs::read(&self.path).ok(), self.document.text());
        (old.as_deref() != Some(text.as_bytes())).then(|| Change {
            existed: old.is_some(),
            content: Some(Content::Text(text.into())),
            path: self.path,
        })
    }

    fn events(&self) -> Option<Span> {
        self.document.member(&self.document.root(), "hooks")
    }

    fn groups(&self, event: &str) -> Option<Span> {
        self.document.member(&self.events()?, event)
    }

    fn entry(&self, event: &'static str) -> Option<Entry> {
        let document = &self.document;
        document.children(&self.groups(event)?).iter().enumerate().find_map(|(group, child)| {
            let handlers = document.children(&document.member(&child.span, "hooks")?);
            handlers.into_iter().enumerate().find_map(|(index, child)| {
                let handler = document.value(&child.span);
                binary_of(&handler).map(|_| Entry {
                    event,
                    group,
                    index,
                    handler,
                    span: child.span,
                })
            })
        })
    }

    fn add(&mut self, binary: &str) {
        let command = platform::shell_word(binary) + ARGUMENTS;
        for event in EVENTS {
            // Codex allows these two no more, and warns of a higher limit.
            let timeout =
                if matches!(event, "SessionEnd" | "Interrupt") { 3 } else { HOOK_TIMEOUT_SECONDS };
            let handler = json!({"type": "command", "command": command, "timeout": timeout});
            let group = json!({"hooks": [handler]});
            match (self.entry(event), self.groups(event), self.events()) {
                (Some(entry), ..) if entry.handler["command"] == command => {}
                (Some(entry), ..) => self.document.replace(&entry.span, &handler),
                (_, Some(groups), _) => self.document.append(&groups, None, &group),
                (_, _, Some(events)) => self.document.append(&events, Some(event), &json!([group])),
                _ => self.document.append(
                    &self.document.root(),
                    Some("hooks"),
                    &json!({event: [group]}),
                ),
            }
        }
    }

    fn remove(&mut self, entry: &Entry) -> Option<()> {
        let (events, groups) = (self.events()?, self.groups(entry.event)?);
        let siblings = self.document.children(&groups);
        let handlers = self.document.member(&siblings[entry.group].span, "hooks")?;
        if self.document.children(&handlers).len() > 1 || entry.group + 1 < siblings.len() {
            self.document.remove(&handlers, entry.index);
        } else if siblings.len() > 1 {
            self.document.remove(&groups, entry.group);
        } else {
            let place =
                self.document.children(&events).iter().position(|child| child.span == groups)?;
            self.document.remove(&events, place);
        }
        Some(())
    }
}

/// The document, if it has the shape that the edits rely on.
fn checked(text: &str) -> Result<Document> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        bail!("it is not UTF-8");
    }
    let document = Document::parse(text.into())?;
    let root = document.value(&document.root());
    if !root.is_object() || root.get("hooks").is_some_and(|hooks| !hooks.is_object()) {
        bail!("it must be an object, with an object under \"hooks\"");
    }
    let is_misshapen =
        |event: &&str| root["hooks"].get(event).is_some_and(|groups| !groups.is_array());
    if let Some(event) = EVENTS.into_iter().find(is_misshapen) {
        bail!("\"{event}\" must hold a list");
    }
    Ok(document)
}

fn binary_of(handler: &Value) -> Option<String> {
    let (before, _) = handler["command"].as_str()?.rsplit_once(ARGUMENTS)?;
    // Other tools take the same arguments.
    let is_ours = |path: &Path| {
        path.file_stem().is_some_and(|name| name.to_string_lossy().starts_with("timestamps"))
            || binary::is_running(path)
    };
    platform::last_shell_word(before).filter(|program| is_ours(Path::new(program)))
}
