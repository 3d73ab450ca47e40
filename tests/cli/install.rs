//! `install` and `uninstall`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

#[cfg(unix)]
use crate::support::terminal::Terminal;
use crate::support::{BINARY, Outcome, Sandbox, snapshot};

const HOOKS: &str = ".codex/hooks.json";
const PLUGIN_HOOKS: &str = ".claude/skills/timestamps/hooks/hooks.json";
const OTHERS: &str = r#"{
	"note": "caf\u00e9 1.0e3",
	"hooks": {
		"Stop": [ {"hooks": [{"type": "command", "command": "bell hook --client codex"}]} ],
		"Future": []
	}
}"#;

/// A home in which all three clients have run.
pub fn home_with_clients() -> Sandbox {
    let sandbox = Sandbox::new();
    for settings in [".claude/settings.json", ".pi/agent/settings.json"] {
        sandbox.write(settings, "{}");
    }
    sandbox.write(".codex/config.toml", "");
    sandbox
}

/// A copy of the binary. A file that this process wrote could still be open in another test's child.
#[cfg(unix)]
pub fn copy_of_binary(sandbox: &Sandbox, under_home: &str) -> PathBuf {
    let copy = sandbox.path(under_home);
    fs::create_dir_all(copy.parent().unwrap()).unwrap();
    Outcome::of(sandbox.program("cp").arg(BINARY).arg(&copy)).success();
    copy
}

/// Every file and directory of the home.
fn tree(sandbox: &Sandbox) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = walkdir::WalkDir::new(&sandbox.home).into_iter().map(Result::unwrap);
    let content = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file().then(|| fs::read(entry.path()).unwrap())
    };
    entries.map(|entry| (entry.path().to_owned(), content(&entry))).collect()
}

fn parsed(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&sandbox.read(file)).unwrap()
}

#[test]
fn install_repeats_safely_and_uninstall_leaves_the_home_as_it_was() {
    let sandbox = home_with_clients();
    let before = tree(&sandbox);
    assert!(sandbox.stdout(&["install", "--dry-run"]).contains("would create"));
    assert_eq!(tree(&sandbox), before);

    let said = sandbox.stdout(&["install"]);
    if cfg!(unix) {
        snapshot("install", &said);
    }
    let installed = tree(&sandbox);
    assert_eq!(sandbox.stdout(&["install"]).matches("already set up").count(), 3);
    assert!(sandbox.stdout(&["uninstall", "--dry-run"]).contains("would remove"));
    assert_eq!(tree(&sandbox), installed);
    assert_eq!(sandbox.read(".codex/config.toml"), "", "trust is the user's to give");
    for text in installed.values().flatten().map(|bytes| String::from_utf8_lossy(bytes)) {
        let is_skill = text.starts_with("---");
        assert!(!text.contains(if is_skill { "{{" } else { "__TIMESTAMPS" }), "{text}");
    }

    sandbox.stdout(&["uninstall"]);
    assert_eq!(tree(&sandbox), before);
    assert_eq!(sandbox.stdout(&["uninstall"]).matches("not set up").count(), 3);
}

#[test]
fn only_clients_that_are_found_or_named_are_set_up() {
    let sandbox = Sandbox::new().with_env("PATH", "");
    assert!(sandbox.stdout(&["install"]).contains("Found no client"));
    assert_eq!(sandbox.run(&["install", "cursor"]).code, Some(2));
    assert_eq!(sandbox.files(""), [] as [PathBuf; 0]);

    let moved = sandbox.path("elsewhere");
    let sandbox = sandbox.with_env("PI_CODING_AGENT_DIR", moved.to_str().unwrap());
    sandbox.stdout(&["install", "Pi"]);
    assert!(
        sandbox.read("elsewhere/extensions/timestamps.ts").contains(&json!(BINARY).to_string())
    );
    assert_eq!(sandbox.files(""), sandbox.files("elsewhere"));
}

#[test]
fn other_hooks_keep_their_place_and_every_byte() {
    let compact = serde_json::from_str::<Value>(OTHERS).unwrap().to_string();
    for original in [OTHERS, &OTHERS.replace('\n', "\r\n"), &compact, "{\"hooks\": {}}\n"] {
        let sandbox = Sandbox::new();
        sandbox.write(HOOKS, original);
        let theirs =
            parsed(&sandbox, HOOKS)["hooks"]["Stop"].as_array().cloned().unwrap_or_default();
        sandbox.stdout(&["install", "codex"]);
        let merged = parsed(&sandbox, HOOKS);
        let (ours, before) = merged["hooks"]["Stop"].as_array().unwrap().split_last().unwrap();
        assert_eq!(before, theirs);
        assert_eq!(*ours, merged["hooks"]["PreToolUse"][0]);
        sandbox.stdout(&["uninstall", "codex"]);
        assert_eq!(sandbox.read(HOOKS), original);
    }
}

#[test]
fn a_hook_added_after_ours_is_not_shifted_by_uninstall() {
    let sandbox = Sandbox::new();
    sandbox.stdout(&["install", "codex"]);
    let later = json!({"hooks": [{"type": "command", "command": "bell"}]});
    let mut file = parsed(&sandbox, HOOKS);
    file["hooks"]["Stop"].as_array_mut().unwrap().push(later.clone());
    sandbox.write(HOOKS, file.to_string());
    sandbox.stdout(&["uninstall", "codex"]);
    assert_eq!(parsed(&sandbox, HOOKS), json!({"hooks": {"Stop": [{"hooks": []}, later]}}));
}

#[test]
fn a_hooks_file_that_does_not_parse_is_left_alone_and_stops_only_codex() {
    let broken: [&[u8]; 5] = [
        b"{\"hooks\": {},}",
        b"[]",
        b"{\"hooks\": []}",
        b"{\"hooks\": {\"Stop\": {}}}",
        b"{\"a\": \"\xe9\"}",
    ];
    for bytes in broken {
        let sandbox = home_with_clients();
        let path = sandbox.write(HOOKS, bytes);
        let outcome = sandbox.run(&["install"]);
        assert_eq!(outcome.code, Some(1));
        assert!(outcome.stderr.contains("hooks.json does not parse"), "{}", outcome.stderr);
        assert_eq!((fs::read(path).unwrap(), sandbox.files(".codex").len()), (bytes.into(), 2));
        assert!(outcome.stdout.contains("Pi: set up"));
    }
}

#[test]
fn a_file_that_someone_else_wrote_is_neither_replaced_nor_removed() {
    let sandbox = home_with_clients();
    sandbox.write(".pi/agent/extensions/timestamps.ts", "// Mine.");
    let before = tree(&sandbox);
    let outcome = sandbox.run(&["install", "pi"]);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("timestamps.ts is in the way"));
    sandbox.stdout(&["uninstall"]);
    assert_eq!(tree(&sandbox), before);
}

#[test]
fn the_tools_that_this_one_replaces_are_named_with_the_way_to_remove_them() {
    let sandbox = home_with_clients();
    let plugins = json!({"enabledPlugins": {"timestamps@old": true, "other@old": true}});
    sandbox.write(".claude/settings.json", plugins.to_string());
    sandbox
        .write("shop/.claude/settings.json", r#"{"enabledPlugins": {"claude-timestamp@a": true}}"#);
    sandbox.write(".codex/config.toml", "[plugins.\"timestamps@old\"]\nenabled = true\n");
    let pi = json!({
        "packages": ["npm:pi-timestamp@0.1.9", {"source": "npm:pi-telemetry"}, "npm:pi-timestamp-x"],
        "telemetry": {"mode": "off"},
    });
    sandbox.write(".pi/agent/settings.json", pi.to_string());
    let said = sandbox.stdout(&["install"]);
    let fixes: Vec<_> = said
        .lines()
        .filter_map(|line| line.split_once("→ "))
        .map(|(_, fix)| fix.replace('\'', ""))
        .collect();
    assert_eq!(
        fixes,
        [
            "claude plugin uninstall claude-timestamp@a --scope project",
            "claude plugin uninstall timestamps@old",
            "codex plugin remove timestamps@old",
            "pi remove npm:pi-timestamp@0.1.9",
            "pi remove npm:pi-telemetry",
        ]
    );
    assert!(said.starts_with("Claude Code: written, but not ready"), "{said}");
    assert!(!said.contains("telemetry is on"));
}

#[cfg(unix)]
#[test]
fn an_awkward_path_reaches_each_client_whole() {
    let sandbox = home_with_clients();
    let copy = copy_of_binary(&sandbox, "dev's \"$tools\" é/timestamps");
    sandbox.stdout(&["install"]);
    Outcome::of(sandbox.program(&copy).arg("install")).success();

    assert_eq!(
        parsed(&sandbox, PLUGIN_HOOKS)["hooks"]["Stop"][0]["hooks"][0]["command"],
        json!(copy)
    );
    assert_eq!(
        fs::read_link(sandbox.path(".claude/skills/timestamps/bin/timestamps")).unwrap(),
        copy
    );
    let groups = parsed(&sandbox, HOOKS)["hooks"]["Stop"].clone();
    assert_eq!(groups.as_array().unwrap().len(), 1);
    let command = groups[0]["hooks"][0]["command"].as_str().unwrap();
    let words = Outcome::of(sandbox.program("sh").args(["-c", &format!("printf '%s|' {command}")]));
    assert_eq!(words.success(), format!("{}|hook|--client|codex|", copy.display()));
}

#[cfg(unix)]
#[test]
fn links_that_the_user_or_a_package_manager_made_are_kept() {
    use std::os::unix::fs::symlink;
    let sandbox = home_with_clients();
    let stable = sandbox.path("shop/timestamps");
    symlink(BINARY, &stable).unwrap();
    symlink(sandbox.write("dotfiles/hooks.json", OTHERS), sandbox.path(HOOKS)).unwrap();
    let path = format!("{0}/.claude/skills/timestamps/bin:{0}/shop", sandbox.home.display());
    let sandbox = sandbox.with_env("PATH", &path);
    for _ in 0..2 {
        sandbox.stdout(&["install"]);
        assert_eq!(
            parsed(&sandbox, PLUGIN_HOOKS)["hooks"]["Stop"][0]["hooks"][0]["command"],
            json!(stable)
        );
    }
    assert!(sandbox.read("dotfiles/hooks.json").contains("Interrupt"));
    sandbox.stdout(&["uninstall"]);
    assert_eq!(sandbox.read("dotfiles/hooks.json"), OTHERS);
}

#[cfg(unix)]
#[test]
fn in_a_terminal_the_first_install_offers_to_keep_names() {
    for (answer, kept) in [("\r", 0), ("Y\r", 2)] {
        let sandbox = home_with_clients();
        sandbox.settings("");
        let mut first = Terminal::spawn(&sandbox.command(&["install"]), 100, 50);
        first.wait_for("[y/N]");
        first.send(answer);
        assert_eq!(first.wait_for_exit(), 0);
        assert_eq!(sandbox.read(".claude/claude-timestamp.conf").matches("=on").count(), kept);
        assert_eq!(Terminal::spawn(&sandbox.command(&["install"]), 100, 50).wait_for_exit(), 0);
    }
}
