//! The arguments of the plugin's `setup.sh`, with its exit codes.

use crate::support::{Outcome, Sandbox};

fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn each_report_is_the_command_of_that_name() {
    let sandbox = Sandbox::new().with_env("TIMESTAMPS_NOW", "1799077320000");
    for (old, new) in [
        ("--show --color=red", "configure --show"),
        ("--doctor --color=red", "doctor"),
        ("--stats --demo", "stats --plain --demo"),
        ("--since=7d --project=shop --demo", "stats --plain --since=7d --project=shop --demo"),
        ("--demo --by=day --json", "stats --demo --by=day --json"),
        ("--json --session", "session --json"),
        ("--turns", "turns"),
        ("--commands --project=all --json", "commands --project=all --json"),
    ] {
        let [old_way, new_way] = [old, new].map(|line| run(&sandbox, line));
        assert_eq!((old_way.code, old_way.stdout), (new_way.code, new_way.stdout), "{old}");
    }
    assert!(!sandbox.path(".claude").exists());
}

#[test]
fn settings_flags_write_to_the_file_that_is_named() {
    let sandbox = Sandbox::new();
    sandbox.settings("TIME_COLOR=red\nCOLOR=cyan\nTZ=UTC\n");
    run(
        &sandbox,
        "--only --tz=local --time-color=inherit --color= --marker= --inject-context=false",
    )
    .success();
    let user = "TIME_COLOR=\nCOLOR=cyan\nTZ=\nMARKER=\nINJECT_CONTEXT=false\n";
    assert_eq!(sandbox.read(".claude/claude-timestamp.conf"), user);

    run(&sandbox, "--display=short --project").success();
    assert!(
        sandbox.read("shop/.claude/claude-timestamp.conf").ends_with("\nDISPLAY_FORMAT=short\n")
    );

    run(&sandbox, "--config=other.conf --context=iso").success();
    assert!(sandbox.read("shop/other.conf").ends_with("\nCONTEXT_FORMAT=iso\n"));
    let shown = run(&sandbox, "--show --json --config=other.conf").json();
    assert_eq!(
        (shown["user_file"].as_str(), shown["project_file"].as_str()),
        (Some("other.conf"), None)
    );
    sandbox.write("shop/other.conf", "COLOR=gren\n");
    let doctor = run(&sandbox, "--doctor --config=other.conf");
    assert_eq!((doctor.code, doctor.stdout.contains("COLOR=gren")), (Some(1), true));
}

#[test]
fn a_wrong_call_exits_2_and_writes_nothing() {
    let mut sandbox = Sandbox::new();
    for line in [
        "--nonsense",
        "--color=red --nonsense",
        "--color=purple",
        "--time-color=",
        "--since=",
        "--project=",
        "--project=on",
        "--stats --color=red",
        "--since=7d --idle-after=60",
        "--session --project",
        "--commands --stats",
        "--commands --turns",
        "--commands --since=7d",
        "--json",
        "--json --color=red",
        "--only",
        "--pane",
    ] {
        let outcome = run(&sandbox, line);
        assert_eq!((outcome.code, outcome.stderr.is_empty()), (Some(2), false), "{line}");
    }
    assert_eq!(
        ["--project", "--project --color="].map(|line| run(&sandbox, line).code),
        [Some(1); 2]
    );
    sandbox.project = sandbox.home.clone();
    assert_eq!(run(&sandbox, "--project --color=red").code, Some(2));
    assert!(sandbox.files("").is_empty());
}
