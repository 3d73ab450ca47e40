//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, BufWriter, Stdout};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;

/// Large enough for a whole frame to leave in one write.
const FRAME_BYTES: usize = 1 << 17;

static TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal(ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Terminal {
    pub fn take() -> io::Result<Self> {
        static GUARDS: Once = Once::new();
        GUARDS.call_once(|| {
            restore_on_panic();
            #[cfg(unix)]
            restore_on_signals();
        });
        let output = BufWriter::with_capacity(FRAME_BYTES, io::stdout());
        let terminal = Self(ratatui::Terminal::new(CrosstermBackend::new(output))?);
        enter()?;
        Ok(terminal)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // A signal or a panic on another thread must not give the terminal back in mid-frame.
        let _whole_frame = io::stdout().lock();
        queue!(self.0.backend_mut(), BeginSynchronizedUpdate)?;
        self.0.draw(paint)?;
        execute!(self.0.backend_mut(), EndSynchronizedUpdate)
    }

    /// Stops the job as Ctrl-Z does in a shell, and returns once it is continued.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        #[cfg(unix)]
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        enter()?;
        self.repaint()
    }

    /// Makes the next frame draw every cell.
    pub fn repaint(&mut self) -> io::Result<()> {
        // Unlike `clear`, this does not wait for the terminal to report its cursor.
        self.0.resize(self.0.size()?.into())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn enter() -> io::Result<()> {
    TAKEN.store(true, Ordering::SeqCst);
    enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture)
}

/// True if the terminal was ours. Errors are dropped: they mean that it is gone.
fn restore() -> bool {
    let taken = TAKEN.swap(false, Ordering::SeqCst);
    if taken {
        let mut output = io::stdout();
        let _ = queue!(output, EndSynchronizedUpdate, DisableMouseCapture);
        let _ = execute!(output, LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
    taken
}

fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _no_more_frames = io::stdout().lock();
        let was_taken = restore();
        report(panic);
        // After a worker's panic, the interface would go on drawing over the message.
        if was_taken {
            std::process::exit(101);
        }
    }));
}

#[cfg(unix)]
fn restore_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let endings = [SIGTERM, SIGHUP, SIGINT, SIGQUIT];
    let Ok(mut signals) = signal_hook::iterator::Signals::new(endings) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            let _no_more_frames = io::stdout().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
