//! Turns the data files that hooks consult into static tables, so that no hook parses them.

fn main() {
    println!("cargo::rerun-if-changed=build");
}
