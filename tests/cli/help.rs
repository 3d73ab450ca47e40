//! What the program says about itself.

use crate::support::Sandbox;

#[test]
fn the_manual_and_the_completions_have_every_commands_flags() {
    let sandbox = Sandbox::new();
    let manual = sandbox.stdout(&["man"]).replace("\\-", "-");
    for text in
        [manual, sandbox.stdout(&["completions", "bash"]), sandbox.stdout(&["completions", "zsh"])]
    {
        for flag in ["--dry-run", "--slow-after", "--idle-after", "--restore", "--before"] {
            assert!(text.contains(flag), "{flag} is missing");
        }
    }
}
