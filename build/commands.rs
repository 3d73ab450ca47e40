//! Turns `assets/commands.toml` into constants and `match` expressions.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

const SOURCE: &str = "assets/commands.toml";

pub fn generate() {
    println!("cargo::rerun-if-changed={SOURCE}");
    let text = fs::read_to_string(SOURCE).expect(SOURCE);
    let tables: BTreeMap<String, BTreeMap<String, String>> = toml::from_str(&text).expect(SOURCE);
    let mut code = String::new();
    for (name, list) in &tables["lists"] {
        writeln!(code, "pub const {}: Words = {};", name.to_uppercase(), words(list)).unwrap();
    }
    for table in ["subcommands", "switches", "options"] {
        let arms = tables[table].iter().map(|(names, list)| (names.split('|'), words(list)));
        code += &lookup(table, "Words", arms, "Words(\"\")");
    }
    let arms = tables["next"].iter().map(|(kind, names)| {
        (names.split(','), format!("Next::{}{}", kind[..1].to_uppercase(), &kind[1..]))
    });
    code += &lookup("next", "Next", arms, "Next::Nothing");
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("commands.rs"), code).expect("OUT_DIR is writable");
}

/// One string, not a slice of them: every pointer in a static is relocated at each start.
fn words(list: &str) -> String {
    format!("Words({:?})", list.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn lookup<'a>(
    name: &str,
    returns: &str,
    arms: impl Iterator<Item = (std::str::Split<'a, char>, String)>,
    otherwise: &str,
) -> String {
    let mut code = format!("pub fn {name}(command: &str) -> {returns} {{ match command {{\n");
    for (commands, value) in arms {
        let patterns: Vec<_> = commands.map(|command| format!("{:?}", command.trim())).collect();
        writeln!(code, "{} => {value},", patterns.join(" | ")).unwrap();
    }
    code + &format!("_ => {otherwise} }} }}\n")
}
