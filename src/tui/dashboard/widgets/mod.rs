//! The parts that pages are made of.

pub mod charts;
mod column;
pub mod panels;
mod table;

pub use column::Column;
pub use table::{Listing, Motion, Table};
