//! Claude Code loads a plugin that lies among the user's skills, with no edit to its settings.

use std::collections::BTreeMap;
use std::path::Path;

use color_eyre::Result;
use serde_json::{Map, Value, json};

use crate::VERSION;
use crate::doctor::Finding;
use crate::install::skills::{self, Dialect};
use crate::install::{self, Content, HOOK_TIMEOUT_SECONDS, Installer, Part};
use crate::system::{Env, platform};

const PLUGIN: &str = "skills/timestamps";
const MODULE: &str = "hooks/clock.js";
const OUR_ID: &str = "timestamps@skills-dir";
/// Not PreCompact or PostCompact: each would print a line under `/compact`.
const EVENTS: [&str; 13] = [
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "MessageDisplay",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
];

pub struct Setup;

impl Installer for Setup {
    fn parts(&self, home: &Path, binary: &str) -> Vec<Part> {
        let plugin = home.join(PLUGIN);
        let module = install::shim(include_str!("../../../assets/claude/hooks/clock.js"), binary);
        let dialect = Dialect {
            program: "timestamps",
            configure: "configure",
            allows_tools: true,
            on_writing: "",
        };
        let mut parts = Vec::from(skills::parts(&plugin.join("skills"), &dialect));
        if platform::HAS_SYMLINKS {
            // Puts the program on the agent's PATH, under the name that the skills allow.
            let content = Content::Link(binary.into());
            parts.push(Part { path: plugin.join("bin/timestamps"), content });
        }
        parts.extend([
            Part::text(plugin.join(MODULE), module),
            Part::text(plugin.join("hooks/hooks.json"), format!("{:#}\n", hooks(binary))),
            // Last, since it is what makes the folder a plugin.
            Part::text(plugin.join(".claude-plugin/plugin.json"), format!("{:#}\n", manifest())),
        ]);
        parts
    }

    fn binary(&self, home: &Path) -> Result<Option<String>> {
        install::binary_of_shim(&home.join(PLUGIN).join(MODULE))
    }

    fn conflicts(&self, env: &Env, home: &Path) -> Vec<Finding> {
        let scopes = [
            ("user", home.join("settings.json")),
            ("project", env.cwd.join(".claude/settings.json")),
            ("local", env.cwd.join(".claude/settings.local.json")),
        ];
        let (mut findings, mut plugins, mut silenced_by) = (Vec::new(), BTreeMap::new(), None);
        // In the home directory, the user's file would pass for a project's as well.
        for (scope, path) in
            scopes.iter().filter(|(scope, path)| *scope == "user" || *path != scopes[0].1)
        {
            let settings = install::read_json(path);
            let Ok(settings) = settings.map_err(|finding| findings.push(finding)) else { continue };
            for (id, on) in settings["enabledPlugins"].as_object().into_iter().flatten() {
                plugins.insert(id.clone(), (on != false, *scope));
            }
            if let Some(is_silenced) = settings["disableAllHooks"].as_bool() {
                silenced_by = is_silenced.then(|| env.display(path));
            }
        }
        findings.extend(silenced_by.map(|file| {
            Finding::problem(
                "disableAllHooks keeps every hook from running",
                format!("remove it from {file}"),
            )
        }));
        let installed =
            install::read_json(&home.join("plugins/installed_plugins.json")).unwrap_or_default();
        findings.extend(plugins.iter().filter_map(|(id, &(is_on, scope))| {
            plugin_conflict(id, is_on, installed["plugins"].get(id).is_some(), scope)
        }));
        findings
    }

    fn next_steps(&self, _env: &Env, _home: &Path) -> Vec<String> {
        vec!["Start a new session, or type /reload-plugins in an open one.".into()]
    }
}

fn plugin_conflict(id: &str, is_on: bool, is_installed: bool, scope: &str) -> Option<Finding> {
    let scope = if scope == "user" { String::new() } else { format!(" --scope {scope}") };
    let command = |verb| format!("claude plugin {verb} {}{scope}", platform::shell_word(id));
    if id == OUR_ID {
        return (!is_on).then(|| Finding::problem("the plugin is disabled", command("enable")));
    }
    let harm = match id.split_once('@')?.0 {
        "timestamps" if is_on || is_installed => "keeps this one from loading, even when disabled",
        "claude-timestamp" if is_on => "would double the markers and notes",
        _ => return None,
    };
    Some(Finding::problem(format!("the old plugin {id} {harm}"), command("uninstall")))
}

fn manifest() -> Value {
    json!({
        "name": "timestamps",
        "version": VERSION,
        "license": env!("CARGO_PKG_LICENSE"),
        "description": "A clock, and where the time went. `timestamps install` wrote this plugin.",
    })
}

fn hooks(binary: &str) -> Value {
    // With `args` no shell is started, and the path needs no quoting.
    let groups = json!([{"hooks": [{
        "type": "command",
        "command": binary,
        "args": ["hook", "--client", "claude"],
        "timeout": HOOK_TIMEOUT_SECONDS,
    }]}]);
    json!({
        "description": "`timestamps install` wrote this file.",
        "hooks": Map::from_iter(EVENTS.map(|event| (event.into(), groups.clone()))),
        "modules": ["./clock.js"],
    })
}
