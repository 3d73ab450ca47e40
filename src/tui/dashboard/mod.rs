//! The dashboard.
//!
//! ```text
//!  Overview  Projects  Tools  …          chrome: tabs, filters, breadcrumbs
//!  ╭ a page ─────────────────╮           pages: a stack for each tab, made of widgets
//!  ╰─────────────────────────╯
//!  enter open  ? help  q quit            actions: the key table
//! ```
//!
//! A page holds only what it shows. It asks for that through `data`, which computes on another
//! thread, and asks again when the filter changes or the history is read anew.

mod actions;
mod app;
mod chrome;
mod context;
mod data;
mod freshness;
mod input;
mod pages;
#[cfg(test)]
mod tests;
mod widgets;

use color_eyre::eyre::Result;

use super::Inbox;
use crate::library::Origin;
use crate::report::Filter;
use crate::settings::Settings;
use crate::system::Env;

#[derive(Clone, Debug)]
pub enum Source {
    /// Invented data. No file is written, and none but the settings is read.
    Demo,
    Library(Origin),
}

pub fn run(env: &Env, settings: Settings, source: Source, filter: Filter) -> Result<()> {
    let inbox = Inbox::default();
    let context = context::Context::new(env, settings, source, filter, &inbox.waker());
    super::run(&mut app::Dashboard::new(context, inbox.waker()), env, inbox)
}
