//! The plugin's facts file, which other tools read.

use serde_json::{Value, json};

use crate::settings::Settings;
use crate::system::Env;
use crate::system::files::{self, DataDir};
use crate::{SECOND, VERSION};

pub fn update(env: &Env, settings: &Settings, client: &str) {
    let Ok(path) =
        env.path_or_home("CLAUDE_TIMESTAMP_FACTS", ".claude/claude-timestamp.facts.json")
    else {
        return;
    };
    let old = files::read_text(&path, 64 << 10).ok().flatten();
    let old = old.and_then(|text| serde_json::from_str::<Value>(&text).ok());
    let old = old.filter(|facts| facts["facts_version"] == 2 && facts["clients"].is_object());
    let mut facts = old.unwrap_or_else(|| json!({"facts_version": 2, "clients": {}}));

    let is_plain =
        !client.is_empty() && client.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let is_writable = |data: DataDir| files::append_private(&data.join("errors.log"), b"").is_ok();
    facts["clients"][if is_plain { client } else { "unknown" }] = json!({
        "jq": crate::install::binary::on_path(env, "jq").next().is_some(),
        "tz_database": settings.zones().get("Asia/Tokyo").is_some(),
        "state_dir_writable": DataDir::locate(env).is_ok_and(is_writable),
        "version": VERSION,
        "written_at": env.now() / SECOND,
    });
    _ = files::replace_private(&path, format!("{facts:#}\n").as_bytes());
}
