//! The full-screen interfaces, and the base that they share.

pub mod dashboard;
pub mod keys;
mod screen;
mod terminal;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod theme;
pub mod wizard;

pub use screen::{Flow, Inbox, Screen, Waker, is_possible, run};
