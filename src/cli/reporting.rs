//! What the commands that print a report have in common.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use color_eyre::Result;
use indicatif::{ProgressDrawTarget, ProgressStyle};

use super::WrongCall;
use crate::library::{Borrow, Library, Origin, Progress};
use crate::report::text::Page;
use crate::settings::{Key, Settings};
use crate::system::Env;

/// A scan that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);
const PROGRESS: &str = "Reading transcripts {wide_bar} {decimal_bytes} of {decimal_total_bytes}";

/// The user's settings, with `--idle-after` in place of `IDLE_AFTER`.
pub fn settings(env: &Env, idle_after: Option<&str>) -> Result<Settings> {
    let mut settings = Settings::user(env);
    if let Some(typed) = idle_after {
        let refuse = |why| WrongCall(format!("--idle-after is not valid: {why}"));
        // The key is in seconds, which nobody means by 15.
        if let Ok(number @ 1..) = typed.trim().parse::<u64>() {
            return Err(refuse(format!("it needs a unit, as in {number}m or {number}s")).into());
        }
        settings.set(Key::IdleAfter, typed).map_err(refuse)?;
    }
    Ok(settings)
}

pub fn open(env: &Env, settings: &Settings, origin: Origin, borrow: Borrow) -> Result<Library> {
    let mut library =
        with_progress(|progress| Library::open(env, settings, origin, borrow, progress))?;
    library.remarks.warnings.extend(settings.unread_files());
    Ok(library)
}

pub fn with_progress<T>(scan: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let progress = Progress::hidden();
    let open = || scan(&progress);
    if !io::stderr().is_terminal() {
        return open();
    }
    progress.set_style(ProgressStyle::with_template(PROGRESS)?);
    let library = thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        let progress = &progress;
        scope.spawn(move || {
            if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                progress.set_draw_target(ProgressDrawTarget::stderr());
            }
        });
        open()
    });
    progress.finish_and_clear();
    library
}

pub fn print_page(mut page: Page, notes: &[String], env: &Env) -> Result<ExitCode> {
    notes.iter().for_each(|note| page.note(note));
    let capable = || io::stdout().is_terminal() && env.var("TERM").as_deref() != Some("dumb");
    let text = page.render(env.color_choice().unwrap_or_else(capable));
    anstream::AutoStream::always(io::stdout()).write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<ExitCode> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    // As an `io::Error`, a closed pipe is recognised and ends the program quietly.
    serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
    writeln!(out)?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
