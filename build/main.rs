//! Turns the data files that hooks consult into static tables, so that no hook parses them.

mod commands;

fn main() {
    commands::generate();
    println!("cargo::rerun-if-changed=build");
}
