//! All three clients in one home.

use std::fs;
use std::time::Instant;

use crate::mock::shell;
use crate::rig::{Rig, assert_like, assert_spent};
use crate::support::Outcome;
use crate::{claude, codex, pi};

#[test]
fn one_report_shows_the_sessions_of_every_client() {
    let rig = Rig::new("");
    claude::prepare(&rig);
    codex::prepare(&rig);
    pi::prepare(&rig);
    Outcome::of(rig.program(&rig.binary).arg("install")).success();
    rig.write_script("shop/slow.sh", "sleep 1");
    let began = Instant::now();
    let work = |client| {
        rig.ask(&client, [shell("./slow.sh")], "Finished.");
        client
    };
    claude::exit(work(claude::start(&rig)));
    codex::quit(work(codex::start(&rig)));
    pi::quit(work(pi::start(&rig)));
    Outcome::of(rig.program(&rig.binary).arg("doctor")).success();

    let check = |arguments: &[&str]| {
        let stats = rig.json(arguments);
        assert_eq!([&stats["sessions"], &stats["turns"]], [3, 3], "{arguments:?}");
        let clients = stats["by_client"].as_array().unwrap();
        assert_eq!(clients.len(), 3);
        clients.iter().for_each(|client| assert_spent(client, "tools_ms", 700, began));
    };
    check(&["stats", "--json"]);
    check(&["stats", "--json", "--transcripts"]);
    // The history outlives the transcripts.
    for folder in [".claude/projects", ".codex/sessions", ".pi/agent/sessions"] {
        fs::remove_dir_all(rig.path(folder)).unwrap();
    }
    check(&["stats", "--json"]);

    let table = rig.stdout(&["stats", "--by=client"]).to_lowercase();
    ["claude* 1 ", "codex* 1 ", "pi* 1 "].into_iter().for_each(|row| assert_like(&table, row));
}
