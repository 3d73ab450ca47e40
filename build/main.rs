//! Turns the data files that hooks consult into static tables, so that no hook parses them.

mod commands;
mod settings;

fn main() {
    commands::generate();
    settings::generate();
    println!("cargo::rerun-if-changed=build");
}
