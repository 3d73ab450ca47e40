//! Writes the tables of `src/settings/schema.rs` from `schema.json` and `assets/presets.toml`.

use std::{env, fs, path::Path};

use serde_json::Value;

pub fn generate() {
    let schema: Value = serde_json::from_str(&read("schema.json")).expect("schema.json is JSON");
    let presets: Value =
        toml::from_str(&read("assets/presets.toml")).expect("presets.toml is TOML");
    let variant = |setting: &Value| camel(text(setting, "key"));
    let code = format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Key {{ {variants} }}
        pub const COUNT: usize = {count};
        static SETTINGS: [Setting; COUNT] = [{settings}];
        pub static PRESETS: &[Preset] = &[{presets}];
        pub static NAMED_MARKERS: &[NamedMarker] = &[{markers}];",
        variants = each(&schema, "settings", variant),
        count = schema["settings"].as_array().map_or(0, Vec::len),
        settings = each(&schema, "settings", setting),
        markers = each(&presets, "marker", marker),
        presets = each(&presets, "preset", preset),
    );
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("settings.rs"), code).expect("OUT_DIR is writable");
}

fn setting(row: &Value) -> String {
    let variant = |field| camel(text(row, field));
    format!(
        "Setting {{ key: Key::{}, name: {:?}, group: Group::{}, kind: Kind::{}, project: Trust::{},
            values: &[{}], empty: {:?}, example: {:?}, {} }}",
        variant("key"),
        text(row, "key"),
        variant("group"),
        variant("kind"),
        variant("project"),
        each(row, "values", Value::to_string),
        row["empty"].as_str(),
        row["example"].as_str(),
        fields(row, &["flag", "label", "default", "description"]),
    )
}

fn preset(row: &Value) -> String {
    let sets = row["sets"].as_object().expect("a preset has `sets`");
    let sets: String =
        sets.iter().map(|(key, to)| format!("(Key::{}, {to}),", camel(key))).collect();
    format!("Preset {{ sets: &[{sets}], {} }}", fields(row, &["name", "description"]))
}

fn marker(row: &Value) -> String {
    format!("NamedMarker {{ {} }}", fields(row, &["name", "template"]))
}

fn read(path: &str) -> String {
    println!("cargo::rerun-if-changed={path}");
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

fn each(parent: &Value, list: &str, code: impl Fn(&Value) -> String) -> String {
    let rows = parent[list].as_array().unwrap_or_else(|| panic!("no list `{list}` in {parent}"));
    rows.iter().map(|row| code(row) + ",\n").collect()
}

fn fields(row: &Value, names: &[&str]) -> String {
    names.iter().map(|name| format!("{name}: {:?}, ", text(row, name))).collect()
}

fn text<'a>(row: &'a Value, field: &str) -> &'a str {
    row[field].as_str().unwrap_or_else(|| panic!("no text `{field}` in {row}"))
}

fn camel(name: &str) -> String {
    name.split(['_', '-'])
        .map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase())
        .collect()
}
