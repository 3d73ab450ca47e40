//! What Codex's tools are. Hooks and rollouts name them differently, and both get the same name.

use crate::timeline::{Tool, ToolKind};

/// Calls that only run or poll other calls.
pub fn is_wrapper(name: &str) -> bool {
    matches!(name, "exec" | "wait" | "write_stdin")
}

pub fn describe(name: &str, in_subagent: bool) -> Tool {
    // Hooks put a tool's namespace before its name, with nothing between.
    let namespaces = ["collaboration", "multi_agent_v1", "clock"];
    let name = namespaces.iter().find_map(|namespace| name.strip_prefix(namespace)).unwrap_or(name);
    let (name, kind) = match name {
        "Bash" | "exec_command" | "shell" | "shell_command" => ("Bash", ToolKind::Shell),
        "apply_patch" | "view_image" | "update_plan" => (name, ToolKind::Local),
        "request_user_input" | "request_permissions" => (name, ToolKind::Question),
        "spawn_agent" | "wait_agent" => (name, ToolKind::Agent),
        _ => (name, ToolKind::Other),
    };
    Tool { kind, name: Some(name.into()), in_subagent, ..Tool::default() }
}

/// The script of a command given as text, or as a shell's arguments.
pub fn script(command: serde_json::Value) -> Option<String> {
    if let Some(text) = command.as_str() {
        return Some(text.to_owned());
    }
    let words: Vec<&str> = command.as_array()?.iter().filter_map(|word| word.as_str()).collect();
    match words[..] {
        [_, "-c" | "-lc", script] => Some(script.to_owned()),
        _ => shlex::try_join(words).ok(),
    }
}
