//! `commands`, on the plugin's sample memory.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, fixture, snapshot};

const PLUGIN_FILE: &str = ".claude/claude-timestamp-commands-v2.tsv";

fn sample() -> String {
    fs::read_to_string(fixture("plugin/commands-v2.tsv")).unwrap()
}

/// On 2027-01-01.
fn switched() -> Sandbox {
    let sandbox = Sandbox::new().with_env("TIMESTAMPS_NOW", "1798761600000");
    sandbox.write(PLUGIN_FILE, sample());
    sandbox
}

fn command(key: &str, [runs, median, last, failed, stopped, limit, max]: [i64; 7]) -> Value {
    json!({"key": key, "runs": runs, "median_ms": median, "last_ms": last, "failed": failed,
           "stopped": stopped, "limit_ms": limit, "max_ms": max})
}

#[test]
fn the_plugins_memory_gives_the_plugins_figures_however_often_we_look() {
    let sandbox = switched();
    let commands = [
        command("bash tests/all.sh", [4, 132910, 133951, 1, 1, 120043, 136202]),
        command("npm run lint", [3, 8120, 9310, 1, 0, 0, 9310]),
        command("git status", [20, 49, 59, 0, 0, 0, 59]),
        command("npx cypress run", [0, 0, 0, 0, 2, 120018, 0]),
    ];
    let orchard =
        json!({"project": "orchard", "all": false, "commands": commands, "damaged_rows": []});
    let inside = sandbox.write("orchard/.git/HEAD", "").with_file_name("");
    assert_eq!(
        Outcome::of(sandbox.command(&["commands", "--json"]).current_dir(inside)).json(),
        orchard
    );
    assert_eq!(sandbox.json(&["commands", "--project=orchard", "--json"]), orchard);

    let mut lint = command("npm run lint", [2, 70260, 69020, 0, 0, 0, 71500]);
    lint["project"] = "tide tables".into();
    let all = sandbox.json(&["commands", "--project=all", "--json"]);
    assert_eq!(
        (&all["all"], &all["project"], &all["commands"][1]),
        (&json!(true), &Value::Null, &lint)
    );
    assert_eq!(sandbox.read(PLUGIN_FILE), sample());
    for file in sandbox.files(".local") {
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains("orchard"));
    }
}

#[test]
fn the_text_shows_later_rows_and_names_damaged_ones() {
    let sandbox = switched();
    let before = sandbox.stdout(&["commands", "--project=orchard"]);
    sandbox.write(PLUGIN_FILE, sample() + "1798700000\tshop\tssh db.example.net\t4200\tok\ntorn\n");
    let pages = [before, sandbox.stdout(&["commands", "--project=all"])];
    snapshot("commands", &pages.join("\n").replace('\\', "/"));
}

#[test]
fn an_empty_list_says_why() {
    let sandbox = switched();
    sandbox.settings("COMMAND_MEMORY=off");
    assert_eq!(sandbox.json(&["commands", "--project=all", "--json"])["commands"], json!([]));
    assert!(sandbox.stdout(&["commands"]).contains("COMMAND_MEMORY=off"));
    sandbox.settings("");
    assert!(sandbox.stdout(&["commands"]).contains("No commands are remembered for shop"));
    assert_eq!(sandbox.run(&["commands", "--project="]).code, Some(2));
}
