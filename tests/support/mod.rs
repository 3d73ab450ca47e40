//! Helpers that the test crates share.

// Each test crate uses its own part of these.
#![allow(dead_code)]

pub mod terminal;

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_timestamps");

/// A scratch home with one project in it, `~/shop`. Programs run there see nothing else.
pub struct Sandbox {
    pub home: PathBuf,
    pub project: PathBuf,
    variables: Vec<(String, String)>,
    _root: TempDir,
}

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::under(&std::env::temp_dir())
    }

    pub fn under(parent: &Path) -> Self {
        // macOS reaches its temporary directory through a link, which a child's cwd resolves.
        let parent = if cfg!(unix) { parent.canonicalize().unwrap() } else { parent.to_owned() };
        let root = tempfile::Builder::new().prefix("timestamps-").tempdir_in(parent).unwrap();
        let home = root.path().join("home");
        let project = home.join("shop");
        fs::create_dir_all(&project).unwrap();
        Self { home, project, variables: Vec::new(), _root: root }
    }

    /// Adds a variable to the environment of everything that runs here.
    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Any program, in the project, in UTC, with a cleared environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(&self.project).stdin(Stdio::null());
        command.env("HOME", &self.home).env("TZ", "UTC");
        if cfg!(windows) {
            command.env("USERPROFILE", &self.home);
            command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        } else {
            command.env("PATH", "/usr/bin:/bin");
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    /// `timestamps ARGS`, not started yet.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// What `timestamps ARGS` prints. It must succeed.
    #[track_caller]
    pub fn stdout(&self, args: &[&str]) -> String {
        self.run(args).success()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(args).json()
    }

    pub fn path(&self, under_home: &str) -> PathBuf {
        self.home.join(under_home)
    }

    /// Writes a file under the home, and the directories that lead to it.
    pub fn write(&self, under_home: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(under_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, under_home: &str) -> String {
        match fs::read_to_string(self.path(under_home)) {
            Ok(text) => text,
            Err(error) => panic!("cannot read ~/{under_home}: {error}"),
        }
    }

    /// Replaces the user's settings file.
    pub fn settings(&self, lines: &str) {
        self.write(".claude/claude-timestamp.conf", lines);
    }

    /// Every file below a directory of the home, in order. None if it does not exist.
    pub fn files(&self, under_home: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path(under_home)).sort_by_file_name();
        let files = entries.into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        files.map(walkdir::DirEntry::into_path).collect()
    }

    /// The text with `~` for the home, so that it is the same on every run.
    pub fn masked(&self, text: &str) -> String {
        text.replace(self.home.to_str().unwrap(), "~")
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs the command with `input` on its stdin.
    pub fn fed(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        Self::of(command.stdin(file))
    }

    /// The stdout of a program that must have exited with 0.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        let text = self.success();
        match serde_json::from_str(&text) {
            Ok(value) => value,
            Err(error) => panic!("not JSON ({error}):\n{text}"),
        }
    }
}

/// A path under `tests/fixtures/`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// Compares the text with `snapshots/NAME.snap`.
pub fn snapshot(name: &str, text: &str) {
    insta::with_settings!({
        snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, text);
    });
}
