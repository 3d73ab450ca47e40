//! Turns the data files that hooks consult into static tables, so that no hook parses them.

mod commands;
mod linking;
mod settings;

fn main() {
    commands::generate();
    settings::generate();
    linking::prefer_static();
    println!("cargo::rerun-if-changed=build");
}
