//! The dashboard's state, and the way from one page to another.

use std::time::Duration;

use color_eyre::eyre::Result;
use crossterm::event::Event;
use jiff::Span;
use ratatui::Frame;
use ratatui::layout::Rect;
use tui_input::Input;

use super::actions::Action;
use super::context::Context;
use super::data::{Remote, Status, Store};
use super::freshness::Freshness;
use super::pages::picker::{Choice, Picker};
use super::pages::{self, Go, NOW, OVERVIEW, Page, SESSIONS, SETTINGS, TABS};
use crate::report::{Figures, Filter, Period, day_of, wording};
use crate::settings::{self, Key, Origin, Settings, Target};
use crate::tui::{Flow, Screen, Waker};

/// How often a progress bar moves.
const ANIMATION: Duration = Duration::from_millis(125);

pub struct Dashboard {
    pub cx: Context,
    pub tab: usize,
    /// For each tab, its own page and those opened from it.
    pub stacks: [Vec<Box<dyn Page>>; TABS.len()],
    pub picker: Option<Picker>,
    pub search: Option<Input>,
    pub help: bool,
    /// The arrows led to this tab, and go on past it until another key is pressed. Otherwise a walk
    /// along the tabs would change a setting.
    pub passing: bool,
    /// What Esc returns to after Enter on a project or a day: the tab, and the filter's old value.
    pub trail: Vec<(usize, Choice)>,
    pub summary: Summary,
    pub summarising: Remote<Summary>,
    /// What came of the last key, if it needs saying.
    pub reply: Option<String>,
    /// What a click does in each part of the last frame's header.
    pub buttons: Vec<(Rect, Action)>,
    pub freshness: Freshness,
}

/// What the frame around every page says.
#[derive(Default)]
pub struct Summary {
    pub total: Figures,
    pub remarks: Vec<String>,
    pub names_borrowed: bool,
}

fn summarise(store: &mut Store, filter: &Filter) -> Result<Summary> {
    let remarks = &store.library()?.remarks;
    let total = store.report(filter)?.total;
    Ok(Summary {
        total,
        remarks: store.settings.unread_files().chain(wording::remarks(remarks)).collect(),
        names_borrowed: remarks.names_borrowed,
    })
}

impl Dashboard {
    pub fn new(cx: Context, waker: Waker) -> Self {
        Self {
            tab: OVERVIEW,
            stacks: pages::first_pages(&cx).map(|page| vec![page]),
            picker: None,
            search: None,
            help: false,
            passing: false,
            trail: Vec::new(),
            summary: Summary::default(),
            summarising: Remote::default(),
            reply: None,
            buttons: Vec::new(),
            freshness: Freshness::new(&cx, waker),
            cx,
        }
    }

    /// The page that fills the screen.
    pub fn page(&self) -> &dyn Page {
        &*self.stacks[self.tab][self.stacks[self.tab].len() - 1]
    }

    /// Whether the filters mean anything to the current tab.
    pub fn is_filtered(&self) -> bool {
        self.tab <= NOW
    }

    /// The page that takes the keys, which is the picker while one is open.
    pub fn front(&mut self) -> (&mut dyn Page, &Context) {
        let stack = &mut self.stacks[self.tab];
        let last = stack.len() - 1;
        match &mut self.picker {
            Some(picker) => (picker, &self.cx),
            None => (&mut *stack[last], &self.cx),
        }
    }

    /// Asks for whatever is out of date, the visible page first, and takes in the answers.
    pub fn sync(&mut self) {
        self.freshness.update(&mut self.cx, self.tab == NOW);
        self.stacks[self.tab].last_mut().into_iter().for_each(|page| page.sync(&self.cx));
        self.picker.iter_mut().for_each(|picker| picker.sync(&self.cx));
        // Reading the history applies the settings to it, so a value that is only being tried out, such
        // as a limit, must not set that off.
        if !self.is_filtered() {
            return;
        }
        if let Some(summary) = self.summarising.poll(&self.cx, summarise) {
            self.summary = summary;
            self.freshness.figures_arrived();
        }
        // These need nothing but the report, so they can be ready before they are looked at.
        self.stacks[..=SESSIONS].iter_mut().for_each(|stack| stack[0].sync(&self.cx));
    }

    pub fn is_waiting(&self) -> bool {
        let pages = [self.page().status(), self.picker.as_ref().and_then(Page::status)];
        let summary = self.is_filtered().then_some(&self.summarising.status);
        pages.into_iter().flatten().chain(summary).any(Status::is_waiting)
    }

    pub fn follow(&mut self, go: Go) {
        match go {
            Go::Page(page) => self.stacks[self.tab].push(page),
            Go::FreshPage(page) => {
                self.freshness.reload(&mut self.cx);
                self.stacks[self.tab].push(page);
            }
            Go::Tab(tab) => self.tab = tab,
            Go::NextTab(step) => {
                self.tab = (self.tab + TABS.len()).wrapping_add_signed(step) % TABS.len()
            }
            Go::Narrow(choice) => {
                let old = self.choose(choice);
                self.trail.push((self.tab, old));
                self.stacks[OVERVIEW].truncate(1);
                self.tab = OVERVIEW;
            }
            Go::Choose(choice) => {
                self.trail.retain(|(_, old)| old.facet() != choice.facet());
                self.choose(choice);
                self.picker = None;
            }
        }
    }

    /// Returns the value that it replaced.
    fn choose(&mut self, choice: Choice) -> Choice {
        for stack in &mut self.stacks {
            stack.truncate(stack.iter().take_while(|page| page.follows_filters()).count());
        }
        choice.apply(&mut self.cx.filter)
    }

    pub fn can_go_back(&self) -> bool {
        self.picker.is_some() || self.stacks[self.tab].len() > 1 || !self.trail.is_empty()
    }

    pub fn go_back(&mut self) {
        if self.picker.take().is_some() {
            return;
        }
        if self.stacks[self.tab].len() > 1 {
            self.stacks[self.tab].pop();
        } else if let Some((tab, old)) = self.trail.pop() {
            self.choose(old);
            self.tab = tab;
        }
    }

    /// Moves the period by its own length, but not into the future.
    pub fn shift_period(&mut self, steps: i64) {
        let (now, zone, bounds) = (self.cx.env.now(), self.cx.zone(), self.cx.filter.period.bounds);
        let shifted = || {
            let first = day_of(Some(bounds.from).filter(|&from| (0..=now).contains(&from))?, zone);
            let last = day_of(now.min(bounds.to - 1), zone);
            let days = u16::try_from(first.duration_until(last).as_secs() / 86_400 + 1).ok()?;
            let by = Span::new().try_days(steps * i64::from(days)).ok()?;
            let (first, last) = (first.checked_add(by).ok()?, last.checked_add(by).ok()?);
            Some(match last >= day_of(now, zone) {
                true => Period::last_days(days, now, zone),
                false => Period::of_days(first, last, zone),
            })
        };
        match shifted() {
            Some(period) => _ = self.choose(Choice::Period(period)),
            None => self.reply = Some("Choose a period with p first.".into()),
        }
    }

    pub fn keep_names(&mut self) {
        let both = [(Key::Projects, Some("on")), (Key::ToolTiming, Some("on"))];
        self.reply = Some(match settings::write(&self.cx.env, &Target::User, &both) {
            Ok(_) => "PROJECTS and TOOL_TIMING are on: names are kept from now on.".into(),
            Err(error) => format!("{error:#}"),
        });
        self.read_again();
    }

    pub fn read_again(&mut self) {
        self.adopt_settings();
        self.stacks[SETTINGS] = vec![pages::settings::page(&self.cx)];
    }

    pub fn adopt_settings(&mut self) {
        let mut settings = Settings::user(&self.cx.env);
        // `--idle-after` outranks the file.
        if self.cx.settings.origin(Key::IdleAfter) == Origin::Unsaved {
            let _ = settings.set(Key::IdleAfter, self.cx.settings.text(Key::IdleAfter));
        }
        self.cx.filter.idle_after = settings.threshold(Key::IdleAfter);
        self.cx.settings = settings;
        self.freshness.reload(&mut self.cx);
    }
}

impl Screen for Dashboard {
    fn draw(&mut self, frame: &mut Frame) {
        self.sync();
        self.draw_chrome(frame);
    }

    fn handle(&mut self, event: &Event) -> Flow {
        self.sync();
        self.respond(event)
    }

    fn next_frame(&self) -> Option<Duration> {
        let moving = self.is_waiting().then_some(ANIMATION);
        [moving, self.page().next_frame(&self.cx), self.freshness.due_in()]
            .into_iter()
            .flatten()
            .min()
    }
}
