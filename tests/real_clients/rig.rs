//! What every real-client test needs: a scratch home, a mock, and a way to type.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::mock::{Mock, Step, say};
use crate::support::terminal::{ENTER, ESC, Terminal, eventually};
use crate::support::{Outcome, Sandbox};

pub struct Rig {
    sandbox: Sandbox,
    pub mock: Mock,
    /// A copy of the binary, as a user has it. Its path has a space, as a user's may.
    pub binary: PathBuf,
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// A file of the pinned packages.
pub fn pinned(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/node_modules").join(path);
    assert!(path.exists(), "{} is missing; run tests/clients/run", path.display());
    path
}

impl Rig {
    /// A home with these lines as its settings, and a repository as its project.
    pub fn new(settings: &str) -> Self {
        // Codex's sandbox may write anywhere in /tmp, and a real home is not there.
        let sandbox = Sandbox::under(Path::new("/var/tmp"));
        sandbox.settings(settings);
        sandbox.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        Outcome::of(sandbox.program("git").arg("init")).success();
        let binary = sandbox.path("my tools/timestamps");
        fs::create_dir(binary.parent().unwrap()).unwrap();
        // A file that this process wrote could still be open in a child of another test.
        Outcome::of(sandbox.program("cp").arg(crate::support::BINARY).arg(&binary)).success();
        Self { sandbox, mock: Mock::start(), binary }
    }

    pub fn install(&self, client: &str) {
        Outcome::of(self.program(&self.binary).args(["install", client])).success();
    }

    /// A script of the pinned packages, on the pinned Node.
    pub fn node(&self, script: &str) -> Command {
        let mut command = self.program(pinned("node/bin/node"));
        command.arg(pinned(script));
        command
    }

    /// The latest session's report.
    pub fn session(&self) -> Value {
        self.json(&["session", "--json"])
    }

    /// How each of the latest session's turns ended.
    pub fn endings(&self) -> Vec<String> {
        let session = self.session();
        let turns = session["turns"].as_array().unwrap().iter();
        turns.map(|turn| turn["how"].as_str().unwrap().to_owned()).collect()
    }

    /// Scripts the model, sends a prompt, and waits for the answer that ends the script.
    #[track_caller]
    pub fn ask(&self, client: &Terminal, steps: impl IntoIterator<Item = Step>, answer: &str) {
        self.mock.script(steps.into_iter().chain([say(answer)]));
        client.enter(&format!("go on, {}", self.mock.requests().len()));
        client.wait_for(answer);
        self.wait_for_turn_end();
    }

    /// A prompt that comes sooner would join the running turn.
    #[track_caller]
    pub fn wait_for_turn_end(&self) {
        let is_over = || self.session()["current_turn"].is_null().then_some(());
        eventually(is_over).expect("the turn's end");
    }

    /// Sends a prompt that the model never answers, and presses Esc a second later.
    pub fn interrupt(&self, client: &Terminal) {
        self.mock.script([Step::Hang]);
        client.enter("think hard");
        self.mock.wait_for_last_step();
        sleep(Duration::from_secs(1));
        client.send(ESC);
    }

    /// Writes `./held.sh`, which runs until the returned function is called.
    pub fn hold(&self) -> impl FnOnce() {
        self.write_script("shop/held.sh", "while [ -e held ]; do sleep 0.1; done");
        let file = self.write("shop/held", "");
        move || fs::remove_file(file).unwrap()
    }

    /// Moves the transcripts in a folder back by [`ABSENCE`], and drops our own record of them.
    pub fn backdate(&self, under_home: &str) {
        let instants = Regex::new(r#""(20\d\d-[\d-]+T[\d:.]+Z)"|":(1\d{12})\b"#).unwrap();
        let earlier = |found: &Captures| match found.get(1) {
            Some(iso) => format!("\"{:.3}\"", iso.as_str().parse::<Timestamp>().unwrap() - ABSENCE),
            None => format!("\":{}", found[2].parse::<i128>().unwrap() - ABSENCE.as_millis()),
        };
        for path in self.files(under_home) {
            let text = fs::read_to_string(&path).unwrap();
            fs::write(&path, &*instants.replace_all(&text, earlier)).unwrap();
        }
        fs::remove_dir_all(self.path(".local/share/timestamps")).unwrap();
    }

    pub fn write_script(&self, under_home: &str, body: &str) {
        let path = self.write(under_home, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
}

/// A client's screen, tall enough that nothing scrolls away.
pub fn open(command: &Command, ready: &str) -> Terminal {
    let terminal = Terminal::spawn(command, 180, 90);
    terminal.wait_for(ready);
    terminal
}

pub trait Chat {
    /// Types a line and sends it.
    fn enter(&self, line: &str);

    /// Takes the first choice of the dialog that shows `text`.
    fn accept(&self, text: &str);

    /// Waits for a line that fits the pattern, in which `#` is any digit and `*` any text.
    fn wait_for_line(&self, pattern: &str) -> String;
}

impl Chat for Terminal {
    #[track_caller]
    fn enter(&self, line: &str) {
        let before = self.text().matches(line).count();
        self.send(line);
        self.wait_until(line, |screen| screen.matches(line).count() > before);
        // The clients take an Enter that comes right after text for part of a paste.
        sleep(Duration::from_millis(500));
        self.send(ENTER);
    }

    #[track_caller]
    fn accept(&self, text: &str) {
        self.wait_for(text);
        // A dialog ignores keys at first, in case they were meant for the prompt.
        sleep(Duration::from_secs(1));
        self.send(ENTER);
    }

    #[track_caller]
    fn wait_for_line(&self, pattern: &str) -> String {
        let screen = self.wait_until(pattern, |screen| !lines_like(screen, pattern).is_empty());
        lines_like(&screen, pattern)[0].to_owned()
    }
}

/// The lines that contain the pattern, in which `#` is any digit and `*` any text.
pub fn lines_like<'a>(text: &'a str, pattern: &str) -> Vec<&'a str> {
    let pattern = regex::escape(pattern).replace(r"\#", r"\d").replace(r"\*", ".*");
    let pattern = Regex::new(&pattern).unwrap();
    text.lines().filter(|line| pattern.is_match(line)).collect()
}

#[track_caller]
pub fn assert_like(text: &str, pattern: &str) {
    assert!(!lines_like(text, pattern).is_empty(), "nothing is like {pattern:?} in:\n{text}");
}

const ABSENCE: SignedDuration = SignedDuration::from_mins(150);

/// Stops the clock of the client's hooks at [`ABSENCE`] from now.
pub fn hours_later(command: &mut Command) -> &mut Command {
    let then = (Timestamp::now() + ABSENCE).as_millisecond();
    command.env("TIMESTAMPS_NOW", then.to_string())
}

/// Checks a figure of a report's `time`: no less than the scenario makes certain, and no more
/// than has passed since `began`.
#[track_caller]
pub fn assert_spent(report: &Value, key: &str, least_ms: u64, began: Instant) {
    let (spent, most) = (report["time"][key].as_u64().unwrap(), began.elapsed().as_millis() as u64);
    assert!((least_ms..=most).contains(&spent), "{key} is not {least_ms} to {most}: {report:#}");
}
