//! `hook` and `statusline`, which clients run all day. They bypass the argument parser, whose exit
//! code 2 would block the user's prompt, and whatever happens they exit 0.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use color_eyre::eyre::{OptionExt, Result, ensure};

use crate::clients::{self, Client};
use crate::session::{self, errors};
use crate::settings::Settings;
use crate::system::{Env, platform};
use crate::timeline::Header;

const PAYLOAD_LIMIT: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The client that calls
    #[arg(long, value_parser = clients::names())]
    client: String,
}

/// `None` if the arguments are for the parser.
pub fn intercept(arguments: &[OsString], env: &Env) -> Option<ExitCode> {
    let words: Vec<_> =
        arguments.iter().skip(1).map(|word| word.to_str().unwrap_or_default()).collect();
    match words[..] {
        ["hook", "-h" | "--help"] => None,
        ["hook", ref options @ ..] => {
            let name = options
                .iter()
                .map(|option| option.trim_start_matches("--client="))
                .find(|word| !word.starts_with('-'));
            Some(run(name.unwrap_or(clients::ALL[0].name()), env))
        }
        ["statusline"] => Some(status_line(env)),
        _ => None,
    }
}

impl Args {
    pub fn run(&self, env: &Env) -> ExitCode {
        run(&self.client, env)
    }
}

fn run(name: &str, env: &Env) -> ExitCode {
    if io::stdin().is_terminal() {
        _ = writeln!(
            io::stderr(),
            "timestamps: `hook` is for clients to call; `timestamps install` sets that up"
        );
        return ExitCode::SUCCESS;
    }
    harmless(env, || {
        let payload = read_payload()?;
        let client = clients::named(name)
            .ok_or_eyre("a hook named an unknown client; run `timestamps install`")?;
        Ok(client.hook(&payload, env)?.map(|reply| reply.to_string()))
    })
}

/// Claude Code names its session on stdin. Elsewhere nothing comes, and stdin may stay open.
pub fn status_line(env: &Env) -> ExitCode {
    #[derive(serde::Deserialize)]
    struct Input {
        session_id: String,
    }
    harmless(env, || {
        let is_fed = !io::stdin().is_terminal() && platform::stdin_is_ready();
        let input = is_fed.then(|| {
            serde_json::Deserializer::from_reader(io::stdin().lock().take(1 << 20))
                .into_iter::<Input>()
                .next()
        });
        let named = input.flatten().and_then(Result::ok).map(|input| input.session_id);
        let keys = named.iter().flat_map(|id| {
            clients::ALL.map(|client: &dyn Client| Header::key_of(client.name(), id))
        });
        let settings = Settings::load(env, &env.cwd);
        Ok(match named {
            Some(_) => {
                keys.into_iter().find_map(|key| session::status_line(env, &settings, Some(key)))
            }
            None => session::status_line(env, &settings, None),
        })
    })
}

fn read_payload() -> Result<Vec<u8>> {
    let mut payload = Vec::with_capacity(16 << 10);
    io::stdin().take(PAYLOAD_LIMIT).read_to_end(&mut payload)?;
    // Codex fails a hook that leaves some of its input unread.
    let is_whole =
        (payload.len() as u64) < PAYLOAD_LIMIT || io::copy(&mut io::stdin(), &mut io::sink())? == 0;
    ensure!(
        is_whole,
        "a hook's payload was over the limit of {} MiB, and was ignored",
        PAYLOAD_LIMIT >> 20
    );
    Ok(payload)
}

fn harmless(env: &Env, reply: impl FnOnce() -> Result<Option<String>>) -> ExitCode {
    let logged = env.clone();
    // A panic's message may quote the payload, so only its place is kept.
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        errors::log(&logged, &format!("a hook crashed at {place}; please report this"));
    }));
    match panic::catch_unwind(AssertUnwindSafe(reply)) {
        Ok(Ok(Some(reply))) => _ = io::stdout().write_all((reply + "\n").as_bytes()),
        Ok(Err(error)) => errors::log(env, &format!("{error:#}")),
        _ => {}
    }
    ExitCode::SUCCESS
}
