//! The Settings tab, which is the wizard's editor.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};

use super::Page;
use crate::tui::dashboard::context::Context;
use crate::tui::dashboard::data::Status;
use crate::tui::dashboard::widgets::Listing;
use crate::tui::wizard::SettingsTab;

pub fn page(cx: &Context) -> Box<dyn Page> {
    Box::new(if cx.is_demo() { SettingsTab::demo(&cx.env) } else { SettingsTab::new(&cx.env) })
}

impl Page for SettingsTab {
    fn sync(&mut self, _: &Context) {}

    fn status(&self) -> Option<&Status> {
        None
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &Context) {
        SettingsTab::draw(self, frame, area.inner(Margin::new(1, 0)));
    }

    fn list(&mut self) -> Option<&mut dyn Listing> {
        None
    }

    fn editor(&mut self) -> Option<&mut SettingsTab> {
        Some(self)
    }
}
