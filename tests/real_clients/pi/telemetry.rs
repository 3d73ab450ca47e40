//! The local telemetry files, and the command that controls them.

use std::fs;

use serde_json::{Value, json};

use super::{quit, set_up, start};
use crate::mock::shell;
use crate::rig::{Chat, Rig};

const CTRL_P: &str = "\x10";

fn records(rig: &Rig) -> Vec<Value> {
    let files = rig.files(".pi/agent/telemetry");
    let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn kinds(records: &[Value]) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    records.iter().map(|record| word(&record["type"]) + " " + &word(&record["level"])).collect()
}

#[test]
fn the_five_events_are_written_without_any_text() {
    let rig = set_up("");
    let pi = start(&rig);
    rig.ask(&pi, [shell("sleep 1; echo private"), shell("false")], "Finished.");
    pi.send(CTRL_P);
    pi.wait_for("m2");
    quit(pi);

    let records = records(&rig);
    let expected = [
        "session_start INFO",
        "tool_call INFO",
        "model_call INFO",
        "tool_call ERROR",
        "model_call WARN",
        "model_call INFO",
        "config_change INFO",
        "session_end INFO",
    ];
    assert_eq!(kinds(&records), expected);
    assert_eq!(records[0]["agentVersion"], "1.12.0");
    assert_eq!(records[1]["toolName"], "bash");
    assert!(records[1]["durationMs"].as_u64().unwrap() >= 1000);
    assert_eq!([&records[2]["provider"], &records[2]["modelId"]], ["mock", "m1"]);
    assert_eq!(records[6]["modelId"], "m2");
    assert_eq!(records[7]["reason"], "quit");
    assert!(records.iter().all(|record| record["sessionId"] == records[0]["sessionId"]));
    let text = json!(records).to_string();
    assert!(
        ["private", "sleep", "shop", "go on"].iter().all(|word| !text.contains(word)),
        "{text}"
    );
}

#[test]
fn the_command_changes_and_saves_the_settings() {
    let rig = set_up("");
    let pi = start(&rig);
    pi.enter("/telemetry");
    pi.wait_for("Telemetry: mode=on, level=INFO");
    pi.enter("/telemetry on warn");
    pi.wait_for("Telemetry updated: mode=on, level=WARN");
    rig.ask(&pi, [shell("false")], "It failed.");
    pi.enter("/telemetry off");
    pi.wait_for("Telemetry updated: mode=off, level=WARN");
    quit(pi);

    let pi = start(&rig);
    rig.ask(&pi, [shell("false")], "It failed again.");
    quit(pi);
    assert_eq!(kinds(&records(&rig)), ["session_start INFO", "tool_call ERROR", "model_call WARN"]);
    let saved: Value = serde_json::from_str(&rig.read(".pi/agent/settings.json")).unwrap();
    assert_eq!(saved["telemetry"], json!({"mode": "off", "level": "WARN"}));
    assert_eq!(saved["defaultProvider"], "mock");
    rig.mock.assert_never_told("/telemetry");
}
