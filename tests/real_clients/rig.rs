//! What every real-client test needs: a scratch home, a mock, and a way to type.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::mock::Mock;
use crate::support::terminal::{ENTER, Terminal};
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
    fn wait_for_line(&self, pattern: &str) -> String {
        let screen = self.wait_until(pattern, |screen| !lines_like(screen, pattern).is_empty());
        lines_like(&screen, pattern)[0].to_owned()
    }
}

/// The lines that contain the pattern, in which `#` is any digit and `*` any text.
pub fn lines_like<'a>(text: &'a str, pattern: &str) -> Vec<&'a str> {
    let pattern = regex::escape(pattern).replace(r"\#", r"\d").replace(r"\*", ".*");
    let pattern = regex::Regex::new(&pattern).unwrap();
    text.lines().filter(|line| pattern.is_match(line)).collect()
}

#[track_caller]
pub fn assert_like(text: &str, pattern: &str) {
    assert!(!lines_like(text, pattern).is_empty(), "nothing is like {pattern:?} in:\n{text}");
}
