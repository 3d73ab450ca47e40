//! One file for each tab, and for each page that opens from one.

mod commands;
mod doctor;
mod marks;
mod now;
mod occurrences;
mod overview;
pub mod picker;
mod projects;
mod sessions;
pub mod settings;
mod tools;
mod turns;
mod waterfall;

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::actions::Binding;
use super::context::Context;
use super::data::Status;
use super::widgets::Listing;
use crate::tui::wizard::SettingsTab;

pub const TABS: [&str; 8] =
    ["Overview", "Projects", "Tools", "Sessions", "Commands", "Now", "Settings", "Doctor"];
pub const OVERVIEW: usize = 0;
pub const SESSIONS: usize = 3;
pub const NOW: usize = 5;
pub const SETTINGS: usize = 6;

pub fn first_pages(cx: &Context) -> [Box<dyn Page>; TABS.len()] {
    [
        Box::new(overview::Overview::new()),
        Box::new(projects::Projects::new()),
        Box::new(tools::Tools::new()),
        Box::new(sessions::Sessions::new()),
        Box::new(commands::Commands::new()),
        Box::new(now::Now::new()),
        settings::page(cx),
        Box::new(doctor::Doctor::new()),
    ]
}

/// Where a page sends the user.
pub enum Go {
    Page(Box<dyn Page>),
    /// A page about work that may be newer than what was last read.
    FreshPage(Box<dyn Page>),
    Tab(usize),
    NextTab(isize),
    /// Shows the overview of one project or day, until Esc.
    Narrow(picker::Choice),
    Choose(picker::Choice),
}

pub trait Page {
    /// Asks for its data if that is out of date, and takes in any that has arrived.
    fn sync(&mut self, cx: &Context);

    /// `None` for a page that waits for nothing. Any other is drawn only once it has data.
    fn status(&self) -> Option<&Status>;

    fn draw(&mut self, frame: &mut Frame, area: Rect, cx: &Context);

    /// The table that the keys move in.
    fn list(&mut self) -> Option<&mut dyn Listing>;

    /// Its keys, beyond those of any table.
    fn bindings(&self) -> Vec<Binding> {
        Vec::new()
    }

    /// Its name in the breadcrumbs.
    fn title(&self) -> String {
        String::new()
    }

    fn open(&mut self, _: &Context) -> Option<Go> {
        None
    }

    fn sideways(&mut self, step: isize) -> Option<Go> {
        Some(Go::NextTab(step))
    }

    fn regroup(&mut self) -> Option<Go> {
        None
    }

    /// Gives the focus to the pane under the mouse. False if the mouse is not over the page.
    fn point_at(&mut self, _: Position) -> bool {
        true
    }

    /// A page that does not is closed when the filters change.
    fn follows_filters(&self) -> bool {
        true
    }

    fn next_frame(&self, _: &Context) -> Option<Duration> {
        None
    }

    /// The settings' editor has a key table of its own, and sees each event first.
    fn editor(&mut self) -> Option<&mut SettingsTab> {
        None
    }
}
