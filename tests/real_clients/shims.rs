//! The two shims, checked by tsc against the types that the pinned clients publish.

use std::path::Path;

use crate::claude;
use crate::rig::{Rig, open};
use crate::support::Outcome;
use crate::support::terminal::eventually;

const TSC: &str = "typescript/bin/tsc";

#[test]
fn the_pi_extension_fits_pis_types() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/tsconfig.json");
    let rig = Rig::new("");
    Outcome::of(rig.node(TSC).arg("--project").arg(project)).success();
}

/// Claude Code writes its types, and a tsconfig.json, beside a module loaded by `--plugin-dir`.
#[test]
fn the_hooks_module_fits_claude_codes_types() {
    let rig = Rig::new("");
    claude::prepare(&rig);
    rig.write("module/.claude-plugin/plugin.json", r#"{"name":"timestamps"}"#);
    rig.write("module/hooks/hooks.json", r#"{"modules":["./clock.js"]}"#);
    rig.write("module/hooks/clock.js", include_str!("../../assets/claude/hooks/clock.js"));
    let module = rig.path("module");

    let _claude = open(claude::command(&rig).arg("--plugin-dir").arg(&module), claude::READY);
    let written = ["tsconfig.json", ".claude-plugin/types/claude-code/index.d.ts"];
    eventually(|| written.iter().all(|file| module.join(file).exists()).then_some(()))
        .expect("the client's types");
    let flags = ["--allowJs", "--checkJs", "--listFiles", "--project"];
    let checked = Outcome::of(rig.node(TSC).args(flags).arg(&module)).success();
    assert!(checked.contains("hooks/clock.js"), "{checked}");
}
