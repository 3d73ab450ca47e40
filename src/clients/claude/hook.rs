//! Answers Claude Code's hooks, and the hooks module that draws the footer and the pane.

use std::io::Write;
use std::path::Path;

use color_eyre::Result;
use serde_json::{Map, Value, json};

use super::payload::Payload;
use super::transcript::Transcript;
use super::{Claude, tool_hooks, tools};
use crate::clients::{Client, reply};
use crate::report::text::WIDTH;
use crate::report::{self, Detail};
use crate::session::{self, Caller, Live, Start, Tails};
use crate::settings::{Key, Settings};
use crate::system::{Env, platform};
use crate::timeline::{Ending, Header, SpanKind};
use crate::transcript::json::{self, Millis, Raw};
use crate::{SECOND, library, marker};

pub const SKILL: &str = "timestamps:time-awareness";
const NARROWEST_PANE: usize = 20;

pub fn answer(input: &[u8], env: &Env) -> Result<Option<Value>> {
    let payload: Payload = json::payload(input)?;
    let event = &*payload.hook_event_name;
    let entrypoint =
        env.raw("CLAUDE_CODE_ENTRYPOINT").unwrap_or("cli".into()).to_string_lossy().into_owned();
    let unattended = super::is_unattended(&entrypoint)
        || env.var("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("0");
    if event == "MessageDisplay" && (unattended || payload.index > Some(0)) {
        return Ok(None);
    }
    let cwd = payload.cwd.as_deref().map_or(env.cwd.as_path(), Path::new);
    // The session stays in its project, and under that project's rules, wherever the agent goes.
    let settings = Settings::load(env, env.path("CLAUDE_PROJECT_DIR").as_deref().unwrap_or(cwd));
    match event {
        "SessionStart" => session::facts::update(env, &settings, &entrypoint),
        "ModuleTick" if !settings.on(Key::Live) => return Ok(None),
        "ModuleReport" => return pane(env, &settings, &payload).map(Some),
        // The module's calls lack that variable, so they only add to what a hook has begun.
        "ModuleTick" | "ModuleTurnAborted"
            if !session::is_known(env, Header::key_of(Claude.name(), &payload.session_id)) =>
        {
            return Ok(None);
        }
        _ => {}
    }
    let process = env.var("CLAUDE_PID").and_then(|number| number.parse().ok());
    let caller = Caller {
        client: Claude.name(),
        session: &payload.session_id,
        cwd,
        process,
        shares_process: false,
    };
    let Some(mut live) = Live::open(env, &settings, &caller) else { return Ok(None) };
    // The module's child processes get none of the client's variables.
    if !event.starts_with("Module") {
        live.set_unattended(unattended);
    }
    if let Some(path) = payload.transcript() {
        let mut tails: Tails<Transcript> = live.own();
        tails.follow(&mut live, path);
        live.keep(&tails);
    }

    let color = env.color_choice().unwrap_or(entrypoint == "cli");
    let footer = (event == "ModuleTick").then(|| live.footer()).flatten();
    let specific = handle(&mut live, &payload, process, color).unwrap_or_default();
    let said = live.close();
    Ok(footer.map(|footer| json!({"footer": footer})).or_else(|| reply::of(event, said, specific)))
}

/// Returns the reply's own fields, if it has any.
fn handle(
    live: &mut Live,
    payload: &Payload,
    process: Option<u32>,
    color: bool,
) -> Option<Map<String, Value>> {
    let settings = live.settings;
    let paint = |line: String| marker::paint(settings, color, &line);
    match &*payload.hook_event_name {
        "SessionStart" => {
            live.start(start(live, payload), SKILL);
            live.deliver_notes();
        }
        "SessionEnd" => {
            // Claude Code shows nothing that this hook returns, but has left the terminal free.
            let is_leaving = payload.reason.as_deref() == Some("prompt_input_exit");
            let terminal = process.filter(|_| is_leaving).and_then(platform::terminal_of);
            live.end(|summary| {
                terminal.is_some_and(|mut screen| {
                    write!(screen, "{}\r\n", summary.replace('\n', "\r\n")).is_ok()
                })
            });
        }
        "UserPromptSubmit" => {
            let text = payload.prompt.map_or("", |prompt| prompt.head(super::records::HEAD));
            if text.starts_with(tools::NOTIFICATION) {
                tools::finished_work(text).into_iter().for_each(|finished| live.record(finished));
            } else {
                live.note_message(payload.turn());
                live.tell(live.sent_line(live.wall, false).map(paint));
            }
            live.deliver_notes();
            live.prompt(payload.turn()?, live.now);
        }
        "MessageDisplay" if payload.agent_id.is_none() || settings.on(Key::Subagents) => {
            payload.turn().into_iter().for_each(|turn| live.working(turn));
            let text: String = payload.delta.and_then(Raw::parse)?;
            let prefix = live.marker(payload.turn()).prefix(settings, color, &text);
            return (!prefix.is_empty())
                .then(|| Map::from_iter([("displayContent".into(), (prefix + &text).into())]));
        }
        "Stop" => {
            live.end_turn(payload.turn()?, Ending::Stop);
            live.tell(live.done_line(settings.threshold(Key::SlowAfter)).map(paint));
        }
        "StopFailure" => live.end_turn(payload.turn()?, Ending::Error),
        "SubagentStart" => live.open_span(SpanKind::Subagent, payload.agent_id.as_deref()?),
        "SubagentStop" => _ = live.close_span(SpanKind::Subagent, payload.agent_id.as_deref()?),
        "ModuleTick" => live.pulse(),
        "ModuleTurnAborted" => {
            // A prompt that was queued may have begun the next turn already.
            let turn =
                live.session().open_turn().filter(|turn| turn.span.length() >= SECOND / 4)?.id;
            live.end_turn(turn, Ending::Interrupted);
        }
        _ => return tool_hooks::handle(live, payload),
    }
    None
}

fn start(live: &Live, payload: &Payload) -> Start {
    let away = payload.seconds_since_last_response.map(|seconds| Millis::of_seconds(seconds).0);
    match payload.source.as_deref() {
        Some("compact") => Start::Compacted,
        Some("clear") => Start::Cleared,
        Some("resume" | "fork") => {
            Start::Resumed { last_activity: away.map(|away| (live.wall - away).max(0)) }
        }
        _ => Start::New { previous: payload.transcript().and_then(session::newest_sibling) },
    }
}

fn pane(env: &Env, settings: &Settings, payload: &Payload) -> Result<Value> {
    let width = payload.columns.unwrap_or(WIDTH).clamp(NARROWEST_PANE, WIDTH);
    let text = match library::glance(env, Header::key_of(Claude.name(), &payload.session_id))? {
        _ if !settings.on(Key::Enabled) => "timestamps is off here (ENABLED=off).".into(),
        Some(session) => {
            let detail = Detail::of(&session, settings.threshold(Key::IdleAfter), settings.zone());
            let checks = session::snapshot(env, session.key()).map(|now| now.checks);
            report::text::session(&detail.with_checks(checks.unwrap_or_default()), width)
                .render(false)
        }
        None => "Nothing to show until this session has had a turn.".into(),
    };
    Ok(json!({"lines": text.lines().collect::<Vec<_>>()}))
}
