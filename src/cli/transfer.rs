//! `timestamps export` and `timestamps import`.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use color_eyre::eyre::{Result, WrapErr, bail};

use super::{WrongCall, reporting};
use crate::format::count;
use crate::history::transfer::Imported;
use crate::history::{self, Access, Names, Store};
use crate::library::{Borrow, Origin};
use crate::report::wording;
use crate::settings::{Key, Settings};
use crate::system::Env;
use crate::system::files::DataDir;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ssh workstation timestamps export | timestamps import -")]
pub struct Args {
    /// Files that `timestamps export` wrote, or - for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also bring back sessions that `forget` or HISTORY_LIMIT removed
    #[arg(long)]
    restore: bool,
}

pub fn export(env: &Env) -> Result<ExitCode> {
    let library = reporting::open(env, &Settings::user(env), Origin::History, Borrow::Nothing)?;
    library.export(BufWriter::with_capacity(1 << 16, io::stdout().lock()))?;
    wording::remarks(&library.remarks)
        .iter()
        .for_each(|remark| _ = writeln!(io::stderr(), "{remark}"));
    Ok(ExitCode::SUCCESS)
}

pub fn import(args: &Args, env: &Env) -> Result<ExitCode> {
    let settings = Settings::user(env);
    if let Some(unread) = settings.unread_files().next() {
        bail!("{unread}");
    }
    if let Some(key) = [Key::Enabled, Key::History].into_iter().find(|&key| !settings.on(key)) {
        let setting = key.setting();
        bail!(
            "nothing is imported while {}=off; run `timestamps configure --{}=on` first",
            setting.name,
            setting.flag
        );
    }
    let inputs = args.files.iter().map(|path| open(path, env)).collect::<Result<Vec<_>>>()?;
    let explain = |error| history::explain(error, env);
    let store = Store::open(&DataDir::locate(env)?, Access::MUST_WRITE).map_err(explain)?;
    let (mut imported, mut problems) = (Imported::default(), Vec::new());
    store.begin().map_err(explain)?;
    for (name, input) in inputs {
        let damaged = imported.take(input, &store, Names::kept(&settings), args.restore).map_err(
            |error| {
                if error.is::<io::Error>() {
                    error.wrap_err(format!("nothing was imported: cannot read {name}"))
                } else {
                    explain(error)
                }
            },
        )?;
        if let Some(first) = damaged.first() {
            let lines = count(damaged.len(), "line");
            problems.push(format!("{name}: skipped {lines} that `timestamps export` did not write whole, from line {first}; export it again"));
        }
    }
    store.commit().map_err(explain)?;

    let (seen, changed, forgotten) =
        (imported.seen.len(), imported.changed.len(), imported.forgotten.len());
    let mut said = format!(
        "Read {}: {changed} new or extended, {} here already.\n",
        count(seen, "session"),
        seen.saturating_sub(changed + forgotten)
    );
    if forgotten > 0 {
        said += &format!(
            "Left out {} that you removed here; --restore brings them back.\n",
            count(forgotten, "session")
        );
    }
    if imported.lost_names && forgotten < seen {
        said += "Names were left out. To keep them, run `timestamps configure --projects=on --tool-timing=on` and import again.\n";
    }
    super::print(said)?;
    if problems.is_empty() { Ok(ExitCode::SUCCESS) } else { bail!(problems.join("\n")) }
}

fn open(path: &Path, env: &Env) -> Result<(String, Box<dyn Read>)> {
    if path == Path::new("-") {
        return Ok(("stdin".into(), Box::new(io::stdin())));
    }
    let name = env.display(path);
    let file = File::open(path).wrap_err_with(|| {
        WrongCall(format!("cannot open {name}; name a file that `timestamps export` wrote"))
    })?;
    Ok((name, Box::new(file)))
}
