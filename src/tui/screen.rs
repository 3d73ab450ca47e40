//! The event loop. It sleeps until a key, a click, a resize or a background result arrives.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use color_eyre::eyre::{Result, WrapErr};
use crossterm::event::{self, Event, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Size;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use super::terminal::Terminal;
use super::{keys, theme};
use crate::system::Env;

const SMALLEST: Size = Size::new(60, 16);

pub trait Screen {
    /// Never called for less than 60 by 16 cells.
    fn draw(&mut self, frame: &mut Frame);

    /// A key press, a click or a turn of the wheel. The loop itself takes Ctrl-C, -Z and -L.
    fn handle(&mut self, event: &Event) -> Flow;

    /// How soon it must be drawn again even if nothing happens. A [`Waker`] asks for a frame too.
    fn next_frame(&self) -> Option<Duration> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    Quit,
}

enum Message {
    Input(io::Result<Event>),
    Wake,
}

/// What the loop waits on. It exists before the loop, so that workers can be given a [`Waker`].
pub struct Inbox(Sender<Message>, Receiver<Message>);

#[derive(Clone)]
pub struct Waker(Sender<Message>);

impl Default for Inbox {
    fn default() -> Self {
        let (sender, receiver) = channel();
        Self(sender, receiver)
    }
}

impl Inbox {
    pub fn waker(&self) -> Waker {
        Waker(self.0.clone())
    }
}

impl Waker {
    pub fn wake(&self) {
        // Nobody listens once the user has quit.
        let _ = self.0.send(Message::Wake);
    }
}

/// Whether a person is at a terminal that can show a full screen.
pub fn is_possible(env: &Env) -> bool {
    io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && env.var("TERM").as_deref() != Some("dumb")
}

/// Shows the screen until it quits or the user presses Ctrl-C.
pub fn run(screen: &mut impl Screen, env: &Env, inbox: Inbox) -> Result<()> {
    let colored = env.color_choice().unwrap_or(true);
    crossterm::style::force_color_output(true);
    show(screen, colored, inbox).wrap_err("cannot use the terminal")
}

fn show(screen: &mut impl Screen, colored: bool, Inbox(sender, inbox): Inbox) -> io::Result<()> {
    let mut terminal = Terminal::take()?;
    std::thread::spawn(move || forward_input(&sender));
    loop {
        terminal.draw(|frame| paint(screen, frame, colored))?;
        let first = inbox.recv_timeout(screen.next_frame().unwrap_or(Duration::MAX));
        // All that is queued is handled before the next frame, so a held key never lags.
        for message in first.into_iter().chain(inbox.try_iter()) {
            let Message::Input(event) = message else { continue };
            let event = event?;
            match keys::name(&event).as_deref() {
                Some("ctrl-c") => return Ok(()),
                Some("ctrl-z") => terminal.suspend()?,
                Some("ctrl-l") => terminal.repaint()?,
                _ if event.is_resize() => {}
                _ if screen.handle(&event) == Flow::Quit => return Ok(()),
                _ => {}
            }
        }
    }
}

fn forward_input(sender: &Sender<Message>) {
    use MouseEventKind::{Drag, Moved, Up};
    loop {
        let event = event::read();
        let (idle, failed) = match &event {
            Ok(Event::Mouse(mouse)) => (matches!(mouse.kind, Moved | Drag(_) | Up(_)), false),
            Ok(event) => (event.is_key_release(), false),
            Err(_) => (false, true),
        };
        if !idle && (sender.send(Message::Input(event)).is_err() || failed) {
            return;
        }
    }
}

pub(super) fn paint(screen: &mut impl Screen, frame: &mut Frame, colored: bool) {
    let area = frame.area();
    if area.width >= SMALLEST.width && area.height >= SMALLEST.height {
        screen.draw(frame);
    } else {
        let lines = vec![
            Line::styled("This window is too small.", theme::STRONG),
            Line::raw(format!("It is {}×{}.", area.width, area.height)),
            Line::raw(format!("Make it at least {}×{}.", SMALLEST.width, SMALLEST.height)),
        ];
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), area);
    }
    if !colored {
        theme::remove_colors(frame.buffer_mut());
    }
}
