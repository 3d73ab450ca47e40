//! Whether a client is set up, with files that fit this program, and really runs its hooks.

use std::path::Path;

use color_eyre::Result;

use super::{Finding, hooks};
use crate::clients::Client;
use crate::format::count;
use crate::install::{Site, binary};
use crate::system::Env;

pub fn examine(env: &Env, client: &'static dyn Client) -> Vec<Finding> {
    let install = format!("timestamps install {}", client.name());
    let findings = Site::of(client, env).and_then(|site| setup(env, &site, &install));
    findings.unwrap_or_else(|error| vec![Finding::of_error(&error)])
}

fn setup(env: &Env, site: &Site, install: &str) -> Result<Vec<Finding>> {
    let installer = site.client.installer();
    let Some(program) = installer.binary(&site.home)? else {
        return Ok(vec![if !site.plan_uninstall()?.is_empty() {
            Finding::problem("set up only in part", install)
        } else if site.is_found(env) {
            Finding::note("not set up", install)
        } else {
            Finding::note("not found on this machine", format!("once it is: {install}"))
        }]);
    };
    let mut findings = vec![files(env, site, &program, install)?];
    findings.extend(installer.conflicts(env, &site.home));
    findings.extend(installer.missing_consent(&site.home));
    findings.push(hooks::activity(env, site.client.name()));
    Ok(findings)
}

fn files(env: &Env, site: &Site, program: &str, install: &str) -> Result<Finding> {
    let path = Path::new(program);
    let shown = env.display(path);
    if !path.is_file() {
        return Ok(Finding::problem(format!("its hooks run {shown}, which is gone"), install));
    }
    let stale = site.plan_install(program)?;
    Ok(if let Some(first) = stale.first() {
        let (files, first) = (count(stale.len(), "file"), env.display(&first.path));
        Finding::problem(format!("{files} missing or out of date, such as {first}"), install)
    } else if !binary::is_running(path) {
        Finding::warning(format!("its hooks run another copy of timestamps, {shown}"), install)
    } else {
        Finding::ok(format!("set up, and its hooks run {shown}"))
    })
}
