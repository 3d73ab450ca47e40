//! Runs a program in a real terminal of fixed size, and reads its screen.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

pub const ENTER: &str = "\r";
pub const ESC: &str = "\x1b";
pub const TAB: &str = "\t";
pub const BACKSPACE: &str = "\x7f";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(90);

type Keyboard = Arc<Mutex<Box<dyn Write + Send>>>;

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    parser: Arc<Mutex<vt100::Parser<Answers>>>,
    keyboard: Keyboard,
    reader: JoinHandle<()>,
    pty: Option<Box<dyn MasterPty + Send>>,
}

/// Answers the two questions that programs wait on: the cursor's place and the terminal's kind.
struct Answers(Keyboard);

impl vt100::Callbacks for Answers {
    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        prefix: Option<u8>,
        _: Option<u8>,
        parameters: &[&[u16]],
        action: char,
    ) {
        let (row, column) = screen.cursor_position();
        let answer = match (prefix, parameters, action) {
            (None, [[6]], 'n') => format!("\x1b[{};{}R", row + 1, column + 1),
            (None, _, 'c') => "\x1b[?62c".into(),
            _ => return,
        };
        // The program may have gone since it asked.
        let _ = self.0.lock().unwrap().write_all(answer.as_bytes());
    }
}

/// Polls until `look` finds something, or gives up at the deadline.
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let found = look();
        if found.is_some() || started.elapsed() > DEADLINE {
            return found;
        }
        // Short waits are measured closely, for the benchmarks; long ones cost little.
        thread::sleep((started.elapsed() / 50).min(Duration::from_millis(20)));
    }
}

impl Terminal {
    /// Starts the command with only the variables that were set on it, and `TERM`.
    pub fn spawn(command: &Command, columns: u16, rows: u16) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().expect("a command from a sandbox"));
        builder.env_clear();
        builder.env("TERM", "xterm-256color");
        for (name, value) in command.get_envs() {
            value.into_iter().for_each(|value| builder.env(name, value));
        }

        let size = PtySize { rows, cols: columns, ..PtySize::default() };
        let pair = native_pty_system().openpty(size).unwrap();
        let child = pair.slave.spawn_command(builder).unwrap();
        let keyboard = Arc::new(Mutex::new(pair.master.take_writer().unwrap()));
        let [rows, columns] = [rows, columns].map(|cells| NonZeroU16::new(cells).unwrap());
        let parser = vt100::Parser::new_with_callbacks(rows, columns, 0, Answers(keyboard.clone()));
        let parser = Arc::new(Mutex::new(parser));

        let (mut output, screen) = (pair.master.try_clone_reader().unwrap(), parser.clone());
        let reader = thread::spawn(move || {
            let mut bytes = [0; 8192];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                screen.lock().unwrap().process(&bytes[..count]);
            }
        });
        Self { child, parser, keyboard, reader, pty: Some(pair.master) }
    }

    pub fn send(&self, keys: &str) {
        self.keyboard.lock().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// The screen with its colours and modes.
    pub fn screen(&self) -> vt100::Screen {
        self.parser.lock().unwrap().screen().clone()
    }

    /// The screen's text, without trailing blanks.
    pub fn text(&self) -> String {
        let parser = self.parser.lock().unwrap();
        let rows = parser.screen().rows(0, parser.screen().size().1.get());
        let rows: Vec<String> = rows.map(|row| row.trim_end().to_owned()).collect();
        rows.join("\n").trim_end().to_owned()
    }

    /// Waits until the screen shows `text`, and returns that screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Waits for a screen that passes the test, and returns it. `what` names it in a failure.
    #[track_caller]
    pub fn wait_until(&self, what: &str, mut test: impl FnMut(&str) -> bool) -> String {
        let last = eventually(|| {
            let closed = self.reader.is_finished();
            let screen = self.text();
            let passed = test(&screen);
            (passed || closed).then_some(passed.then_some(screen))
        });
        match last.flatten() {
            Some(screen) => screen,
            None => panic!("the screen never showed {what:?}:\n{}", self.text()),
        }
    }

    /// Waits until the program has ended and all its output is drawn. Returns its exit code.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> u32 {
        let Some(status) = eventually(|| self.child.try_wait().unwrap()) else {
            panic!("the program did not exit:\n{}", self.text());
        };
        // Windows ends the output only once the terminal is closed.
        self.pty = None;
        eventually(|| self.reader.is_finished().then_some(()));
        status.exit_code()
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
