//! Checks of everything that timestamps needs. They change nothing.

mod clients;
mod finding;
mod hooks;
mod settings;
mod storage;

pub use finding::{Finding, Level};

use crate::settings::Settings;
use crate::system::Env;

pub fn examine(env: &Env) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut add = |subject, found: Vec<Finding>| {
        findings.extend(found.into_iter().map(|finding| Finding { subject, ..finding }));
    };
    add("Settings", settings::examine(env, &Settings::load(env, &env.cwd)));
    add("Storage", storage::examine(env));
    for client in crate::clients::ALL {
        add(client.title(), clients::examine(env, client));
    }
    add("Hooks", hooks::errors(env));
    findings
}
