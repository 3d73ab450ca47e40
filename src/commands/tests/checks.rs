use std::fs;
use std::path::Path;
use std::process::Command;

use crate::commands::RunOutcome::{Failed, Limit, Ok, Unverified};
use crate::commands::analyse;
use crate::commands::checks::{Check, changed_since, note};
use crate::{HOUR, MINUTE, Ms};

#[test]
fn the_note_lists_three_checks_and_always_the_stale_one() {
    let check =
        |key: &str, outcome, minute| Check { key: key.into(), outcome, at: minute * MINUTE };
    let checks = [
        check("tsc", Failed, 1),
        check("ruff", Ok, 2),
        check("jest", Unverified, 3),
        check("mypy", Ok, 4),
    ];
    assert_eq!(
        note("push", &checks, Some(&[0; 4]), 5 * MINUTE).unwrap(),
        "Before this push: mypy passed 1m00s ago, nothing changed since; jest ran 2m00s ago (its \
         own exit status was not seen), nothing changed since; tsc failed 4m00s ago, not run since."
    );
    assert_eq!(note("push", &checks[1..], None, 5 * MINUTE), None);
    assert_eq!(
        note("commit", &checks[3..], Some(&[1]), 5 * MINUTE).unwrap(),
        "Before this commit: mypy passed 1m00s ago, 1 file changed since."
    );
}

#[test]
fn a_check_is_credited_only_with_what_the_exit_status_proves() {
    let proven = |command, outcome| {
        let analysis = analyse(command, Path::new("/shop"));
        analysis.checks_after(outcome, 0).map(|check| check.outcome).collect::<Vec<_>>()
    };
    assert_eq!(proven("tsc && jest", Ok), [Ok, Ok]);
    assert_eq!(proven("tsc && jest", Failed), [Unverified, Unverified]);
    assert_eq!(proven("jest", Failed), [Failed]);
    assert_eq!(proven("jest | tail", Ok), [Unverified]);
    assert_eq!(proven("jest | tail", Limit), [Limit]);
}

#[test]
fn edits_and_deletions_count_and_ignored_files_do_not() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(root);
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"]);
        git.args(arguments.split(' ')).output().map(|output| assert!(output.status.success()))
    };
    let now: Ms = jiff::Timestamp::now().as_millisecond();
    let changed = || changed_since(root, &[now - HOUR, now + HOUR]);
    assert_eq!(changed(), None);
    if git("init").is_err() {
        return; // Without git, the unknown count above is all there is to see.
    }
    for name in [".gitignore", "edited", "deleted", "removed"] {
        fs::write(root.join(name), "ignored").unwrap();
        let file = fs::File::options().write(true).open(root.join(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    assert_eq!(changed(), Some(vec![0, 0]));
    for step in ["add .", "commit -m start", "rm removed", "config core.fsmonitor >ran;false"] {
        git(step).unwrap();
    }
    fs::remove_file(root.join("deleted")).unwrap();
    for name in ["edited", "new", "ignored"] {
        fs::write(root.join(name), "").unwrap();
    }
    assert_eq!(changed(), Some(vec![4, 0]));
    assert!(!root.join("ran").exists());
}
