//! Secrets, hosts and outside paths, planted in every captured session, reach no file of ours.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use timestamps::id::Id;

use crate::support::{Outcome, Sandbox, fixture};

const EVERYTHING_ON: &str = "PROJECTS=on\nTOOL_TIMING=on\nSENT_LINE=on\nDONE_LINE=on\n\
                             SLOW_AFTER=1\nSLOW_TOOL_AFTER=1\nHEARTBEAT_AFTER=1\n";
/// The day after the captures.
const LATER: &str = "1799150400000";
/// Each client, the file of what its hook was sent, and where it keeps transcripts.
const CLIENTS: [(&str, &str, &str); 3] = [
    ("claude", "hooks.jsonl", ".claude"),
    ("codex", "hooks.jsonl", ".codex/sessions/2027/01/04"),
    ("pi", "events.jsonl", ".pi/agent/sessions/--home-dev-shop--"),
];

/// `SECRET` and `WORD` stand for random text.
const PRIVATE: &[&str] = &[
    "SECRET",
    "ghp_SECRET",
    "WORD.example.net",
    "WORD.example.net/setup.sh",
    "https://dev:SECRET@WORD.net/test",
    "deploy@WORD",
    "WORD:5432",
    "/srv/WORD/test.py",
    "../WORD/test.py",
    "~/WORD/test.sh",
    "'WORD test'",
    "\"a \\\" WORD\"",
    "--token=WORD",
    "--password WORD",
];
const COMMANDS: &[&str] = &[
    "npm test {}",
    "npm run {}",
    "ssh {} uptime",
    "vault login {}",
    "cd {} && timeout 300 cargo test | tail -5",
    "KEY={} make check",
    "make {}",
    "bash {}",
    "python3 -m pytest {}",
    "npx {}",
    "git push {}",
    "cat <<EOF\n{}\nEOF",
    "{}",
];
const TEXT_FIELDS: &[&str] = &[
    "content",
    "delta",
    "description",
    "error",
    "errorMessage",
    "file_path",
    "last_agent_message",
    "last_assistant_message",
    "message",
    "output",
    "prompt",
    "stderr",
    "stdout",
    "summary",
    "text",
    "thinking",
    "title",
    "tool_response",
];

#[derive(Debug)]
struct Plant {
    /// What must not be found.
    needles: [String; 2],
    commands: Vec<String>,
}

fn plants() -> impl Strategy<Value = Plant> {
    let commands = prop::collection::vec((select(COMMANDS), select(PRIVATE)), 40);
    ("[A-Za-z]{4}[0-9][A-Za-z0-9]{3,30}", "zq[a-z]{7}", commands).prop_map(
        |(secret, word, commands)| {
            let fill = |(command, private): (&str, &str)| {
                command.replace("{}", private).replace("WORD", &word).replace("SECRET", &secret)
            };
            Plant { commands: commands.into_iter().map(fill).collect(), needles: [secret, word] }
        },
    )
}

impl Plant {
    /// A command is swapped for the same one wherever a session tells of it.
    fn sow(&self, value: &mut Value, field: &str, session: Id) {
        match value {
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(field, value)| self.sow(value, field, session))
            }
            Value::Array(argv) if field == "command" => {
                argv.last_mut().into_iter().for_each(|script| self.sow(script, field, session))
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.sow(item, field, session)),
            Value::String(text) if matches!(field, "command" | "cmd") => {
                *text =
                    self.commands[session.with(&*text).0 as usize % self.commands.len()].clone();
            }
            Value::String(text) if field == "arguments" => {
                let mut arguments = serde_json::from_str(text).unwrap();
                self.sow(&mut arguments, field, session);
                *text = arguments.to_string();
            }
            Value::String(text) if TEXT_FIELDS.contains(&field) => {
                *text += &format!(" {}", self.needles.join(" "))
            }
            _ => {}
        }
    }

    /// A capture's records, planted, and moved to the sandbox.
    fn records(&self, file: &Path, session: Id, sandbox: &Sandbox) -> Vec<Value> {
        let home = sandbox.home.to_str().unwrap().replace('\\', "/");
        let text = fs::read_to_string(file).unwrap().replace("/home/dev", &home);
        let mut records: Vec<_> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        records.iter_mut().for_each(|record| self.sow(record, "", session));
        records
    }

    #[track_caller]
    fn assert_absent(&self, bytes: &[u8], place: &Path) {
        for needle in &self.needles {
            assert!(
                memchr::memmem::find(bytes, needle.as_bytes()).is_none(),
                "{} holds {needle}",
                place.display()
            );
        }
    }

    #[track_caller]
    fn assert_absent_from_our_files(&self, sandbox: &Sandbox, transcripts: &[PathBuf]) {
        for file in sandbox.files("").iter().filter(|file| !transcripts.contains(file)) {
            self.assert_absent(file.as_os_str().as_encoded_bytes(), file);
            self.assert_absent(&fs::read(file).unwrap(), file);
        }
    }
}

/// Puts a scenario's transcripts where the client keeps them.
fn lay_out(plant: &Plant, scenario: &Path, home: &str, sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(scenario).into_iter().map(|entry| entry.unwrap().into_path());
    let place = |file: PathBuf| {
        let name = file.strip_prefix(scenario).ok()?;
        let is_transcript = name.starts_with("projects")
            || name.starts_with("sessions")
            || name.to_str()?.starts_with("rollout");
        name.extension().filter(|end| is_transcript && *end == "jsonl")?;
        let records =
            plant.records(&file, Id::of(scenario.file_name()?.as_encoded_bytes()), sandbox);
        let name = name.strip_prefix("sessions").unwrap_or(name).display();
        Some(sandbox.write(
            &format!("{home}/{name}"),
            records.iter().map(|record| format!("{record}\n")).collect::<String>(),
        ))
    };
    files.filter_map(place).collect()
}

/// Returns how many commands the scenario taught.
fn check(
    plant: &Plant,
    scenario: &Path,
    (client, events, home): (&str, &str, &str),
    with_hooks: bool,
) -> usize {
    let sandbox = Sandbox::new().with_env("TIMESTAMPS_NOW", LATER);
    sandbox.settings(EVERYTHING_ON);
    let transcripts = lay_out(plant, scenario, home, &sandbox);
    let session = Id::of(scenario.file_name().unwrap().as_encoded_bytes());
    let mut context = Value::Null;
    for mut record in if with_hooks {
        plant.records(&scenario.join(events), session, &sandbox)
    } else {
        Vec::new()
    } {
        context = record.get("ctx").cloned().unwrap_or(context);
        let payload = record.get_mut("payload").map(Value::take);
        let payload = payload.unwrap_or_else(|| json!({"event": record["event"], "ctx": context, "runtime": {"pid": std::process::id()}}));
        let mut hook = sandbox.command(&["hook", "--client", client]);
        Outcome::fed(hook.env("TIMESTAMPS_NOW", record["at_ms"].to_string()), payload.to_string())
            .success();
        // A running session's files are gone by the end.
        plant.assert_absent_from_our_files(&sandbox, &transcripts);
    }
    assert_ne!(sandbox.json(&["stats", "--json"])["turns"], 0, "{}", scenario.display());
    plant.assert_absent(sandbox.stdout(&["export"]).as_bytes(), Path::new("the export"));
    plant.assert_absent_from_our_files(&sandbox, &transcripts);
    sandbox.json(&["commands", "--json"])["commands"].as_array().unwrap().len()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_planted_is_stored_by_hooks_or_backfill(plant in plants()) {
        for client in CLIENTS {
            let folders = fs::read_dir(fixture(client.0)).unwrap().map(|entry| entry.unwrap().path());
            let scenarios: Vec<_> = folders.filter(|folder| folder.join(client.1).exists()).collect();
            for with_hooks in [true, false] {
                let taught: usize = scenarios.iter().map(|scenario| check(&plant, scenario, client, with_hooks)).sum();
                prop_assert!(taught > 0, "{} stored no command at all", client.0);
            }
        }
    }
}
