//! The one renderer of `[13:22:13 +2m14s · Bash 1m58s]`, for hooks, `preview` and the wizard.

mod color;
mod markdown;
mod template;
#[cfg(test)]
mod tests;

pub use color::Color;
pub use template::{Template, TemplateError};

use crate::settings::{Key, Settings};
use crate::{Ms, SECOND, format};
use color::RESET;
use template::Part;

/// The facts behind one message's marker.
#[derive(Clone, Debug, Default)]
pub struct Marker {
    pub at: Ms,
    /// The time since the prompt.
    pub elapsed: Option<Ms>,
    /// What took most of that time, as in `Bash 1m58s`. It shows only in a slow turn.
    pub culprit: Option<String>,
    /// When the session's last marker was drawn. The date shows if that was on another day.
    pub previous_at: Option<Ms>,
    /// The length of the break before this message, which gets a divider.
    pub after_break: Option<Ms>,
}

/// The text of each part of a template.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    pub time: String,
    pub elapsed: String,
    pub tool: String,
    pub date: String,
    pub is_slow: bool,
}

/// A run of text in one colour.
pub type Piece<'a> = (&'a str, Color);

impl Marker {
    /// A slow turn that ends now, as these settings would report it.
    pub fn sample(settings: &Settings, at: Ms) -> Self {
        let elapsed = settings.threshold(Key::SlowAfter).unwrap_or(0).max(134 * SECOND);
        let culprit = format!("Bash {}", format::duration(elapsed - 16 * SECOND));
        let culprit = settings.on(Key::ToolTiming).then_some(culprit);
        Self { at, elapsed: Some(elapsed), culprit, ..Self::default() }
    }

    /// The marker, under the divider if there is one.
    pub fn render(&self, settings: &Settings, color: bool) -> String {
        self.prefix_with(settings, color, "", "")
    }

    /// What to put before a message so that its Markdown still means the same.
    pub fn prefix(&self, settings: &Settings, color: bool, message: &str) -> String {
        let separator = markdown::separator(message);
        self.prefix_with(
            settings,
            color,
            separator,
            if separator == " " { "\n" } else { separator },
        )
    }

    fn prefix_with(
        &self,
        settings: &Settings,
        color: bool,
        after_marker: &str,
        after_lone_divider: &str,
    ) -> String {
        let marker = self.parts(settings).render(settings, color);
        match (self.divider().map(|line| paint(settings, color, &line)), marker.is_empty()) {
            (None, true) => marker,
            (None, false) => marker + after_marker,
            (Some(divider), true) => divider + after_lone_divider,
            (Some(divider), false) => format!("{divider}\n{marker}{after_marker}"),
        }
    }

    pub fn divider(&self) -> Option<String> {
        self.after_break.map(|length| format!("-- {} later --", format::gap(length)))
    }

    pub fn parts(&self, settings: &Settings) -> Parts {
        let elapsed = self.elapsed.filter(|elapsed| *elapsed >= 0);
        let is_slow = elapsed.is_some_and(|elapsed| is_slow(settings, elapsed));
        let day = |at| format::local(at, settings.zone()).date();
        let new_day = self
            .previous_at
            .map(|previous| (day(previous), day(self.at)))
            .filter(|(then, now)| then != now);
        let culprit = self.culprit.as_deref().filter(|_| is_slow).unwrap_or_default();
        Parts {
            time: settings.clock(Key::DisplayFormat, self.at),
            elapsed: elapsed
                .map(|elapsed| format!("+{}", format::duration(elapsed)))
                .unwrap_or_default(),
            tool: format::printable(culprit).into_owned(),
            date: new_day.map(|(_, today)| today.strftime("%b %d").to_string()).unwrap_or_default(),
            is_slow,
        }
    }
}

impl Parts {
    /// The parts laid out by the template, without those that are switched off.
    pub fn pieces<'a>(&'a self, settings: &'a Settings) -> Vec<Piece<'a>> {
        let value = |part| match part {
            Part::Time => self.time.as_str(),
            Part::Elapsed if settings.on(Key::Elapsed) => &self.elapsed,
            Part::Tool if settings.on(Key::Elapsed) => &self.tool,
            Part::Date if settings.on(Key::DateRollover) => &self.date,
            _ => "",
        };
        let color = |part| {
            let key = match part {
                Some(Part::Time | Part::Date) => Key::TimeColor,
                Some(Part::Elapsed) if self.is_slow => Key::SlowColor,
                Some(Part::Elapsed) => Key::ElapsedColor,
                Some(Part::Tool) => Key::ToolColor,
                None => Key::Color,
            };
            Color::named(settings.text(key)).unwrap_or_else(|| Color::base(settings))
        };
        let template = Template::parse(settings.text(Key::Marker)).unwrap_or_default();
        template.fill(value).into_iter().map(|(text, part)| (text, color(part))).collect()
    }

    pub fn render(&self, settings: &Settings, color: bool) -> String {
        escaped(&self.pieces(settings), color)
    }
}

pub fn is_slow(settings: &Settings, elapsed: Ms) -> bool {
    settings.threshold(Key::SlowAfter).is_some_and(|threshold| elapsed >= threshold)
}

/// One plain line in the marker's colour.
pub fn paint(settings: &Settings, color: bool, line: &str) -> String {
    escaped(&[(line, Color::base(settings))], color)
}

/// Each colour is reset before the next begins, or `dim` would dull the one after it.
fn escaped(pieces: &[Piece], color: bool) -> String {
    let mut out = String::new();
    for run in pieces.chunk_by(|one, next| one.1 == next.1) {
        let escape = if color { run[0].1.escape() } else { "" };
        out.push_str(escape);
        out.extend(run.iter().map(|(text, _)| *text));
        out.push_str(if escape.is_empty() { "" } else { RESET });
    }
    out
}
