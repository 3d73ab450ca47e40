//! Answers Codex's hooks. They carry no times or exit codes, so each reads the rollout's tail first.

use std::path::Path;

use color_eyre::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::rollout::Rollout;
use super::{Codex, files, tools};
use crate::clients::{Client, reply};
use crate::marker;
use crate::session::{self, Caller, Ended, Issued, Live, Start, Tails};
use crate::settings::Settings;
use crate::system::{Env, platform};
use crate::timeline::{CallEvidence, Ending, Outcome, SpanKind, Tool, ToolKind, What};
use crate::transcript::json::{self, Raw, Word};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Payload<'a> {
    hook_event_name: Word<'a>,
    session_id: Word<'a>,
    transcript_path: Option<Word<'a>>,
    agent_transcript_path: Option<Word<'a>>,
    cwd: Option<Word<'a>>,
    turn_id: Option<Word<'a>>,
    agent_id: Option<Word<'a>>,
    model: Option<Word<'a>>,
    source: Option<Word<'a>>,
    tool_name: Word<'a>,
    tool_input: Option<Raw<'a>>,
    tool_use_id: Option<Word<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Own {
    tails: Tails<Rollout>,
    parent: Option<u32>,
}

pub fn answer(input: &[u8], env: &Env) -> Result<Option<Value>> {
    let payload: Payload = json::payload(input)?;
    let event = &*payload.hook_event_name;
    let cwd = payload.cwd.as_deref().map_or(env.cwd.as_path(), Path::new);
    let settings = Settings::load(env, cwd);
    if event == "SessionStart" {
        session::facts::update(env, &settings, Codex.name());
    }
    let caller = Caller {
        client: Codex.name(),
        session: &payload.session_id,
        cwd,
        process: None,
        shares_process: true,
    };
    let Some(mut live) = Live::open(env, &settings, &caller) else { return Ok(None) };
    let mut own: Own = live.own();
    // Our parent is Codex, unless the user's shell stays in between, anew for every hook.
    let parent = platform::parent_process();
    live.set_process(parent.filter(|_| std::mem::replace(&mut own.parent, parent) == parent));

    if let Some(path) = payload.transcript_path.as_deref().map(Path::new) {
        let reader = own.tails.follow(&mut live, path);
        if payload.agent_id.is_none() {
            live.set_unattended(reader.is_unattended());
        }
        if let Some(call) = payload
            .tool_use_id
            .as_ref()
            .filter(|id| event == "PreToolUse" && id.starts_with("exec-"))
        {
            reader.calls.watch_scripted(call.id(), tools::describe(&payload.tool_name, false).kind);
        }
    }
    if let Some(path) = payload.agent_transcript_path.as_deref() {
        own.tails.follow(&mut live, Path::new(path));
    }
    live.keep(&own);
    handle(&mut live, &payload, cwd);
    Ok(reply::of(event, live.close(), Map::new()))
}

fn handle(live: &mut Live, payload: &Payload, cwd: &Path) -> Option<()> {
    let (settings, color) = (live.settings, live.env.color_choice().unwrap_or(true));
    let paint = |line: String| marker::paint(settings, color, &line);
    let turn = payload.turn_id.as_ref().filter(|_| payload.agent_id.is_none()).map(Word::id);
    match &*payload.hook_event_name {
        "SessionStart" if payload.agent_id.is_none() => {
            let start = match payload.source.as_deref() {
                Some("compact") => Start::Compacted,
                Some("clear") => Start::Cleared,
                Some("resume" | "fork") => Start::Resumed { last_activity: None },
                _ => Start::New {
                    previous: files::previous_session(live.env, cwd, &payload.session_id),
                },
            };
            live.start(start, "time-awareness");
            live.deliver_notes();
        }
        // Codex shows nothing that this hook writes, anywhere.
        "SessionEnd" => live.end(|_| false),
        "UserPromptSubmit" => {
            let turn = turn?;
            live.note_message(Some(turn));
            live.tell(live.sent_line(live.wall, false).map(paint));
            live.prompt(turn, live.now);
            live.deliver_notes();
            live.record(What::Model { turn, name: payload.model.as_deref()?.into() });
        }
        event @ ("Stop" | "Interrupt") => {
            live.end_turn(turn?, if event == "Stop" { Ending::Stop } else { Ending::Interrupted });
            let marker = live.marker(turn).render(settings, color);
            live.tell(marker);
            live.tell(live.done_line(None).map(paint));
        }
        "PreCompact" if turn.is_some() => live.open_span(SpanKind::Compaction, "compaction"),
        "PostCompact" if turn.is_some() => _ = live.close_span(SpanKind::Compaction, "compaction"),
        "SubagentStart" => live.open_span(SpanKind::Subagent, payload.agent_id.as_deref()?),
        "SubagentStop" => _ = live.close_span(SpanKind::Subagent, payload.agent_id.as_deref()?),
        "PreToolUse" | "PermissionRequest" | "PostToolUse" => {
            turn.into_iter().for_each(|turn| live.working(turn));
            tool(live, payload);
        }
        _ => {}
    }
    Some(())
}

fn tool(live: &mut Live, payload: &Payload) -> Option<()> {
    let tool = tools::describe(&payload.tool_name, payload.agent_id.is_some());
    let name = tool.name.clone()?;
    let input =
        payload.tool_input.filter(|_| tool.kind == ToolKind::Shell).and_then(Raw::parse::<Value>);
    let command = input.and_then(|mut input| tools::script(input.get_mut("command")?.take()));
    let input = command.as_deref().or(payload.tool_input.map(Raw::json)).unwrap_or_default();
    let issued = Issued { tool, input, is_command: command.is_some() };
    if &*payload.hook_event_name == "PermissionRequest" {
        live.ask(&issued);
        return None;
    }
    let call = payload.tool_use_id.as_ref()?.id();
    live.issue(call, issued);
    if &*payload.hook_event_name == "PostToolUse" {
        if live.evidence(call).is_some_and(CallEvidence::is_open) {
            // Only the rollout has the exit code.
            live.record(What::CallIssued { call, tool: Tool { piped: true, ..Tool::default() } });
            live.end_call(call, Ended { outcome: Outcome::Ok, started: None });
        }
        live.describe_call(call, &name);
        if payload.agent_id.is_none() {
            live.heartbeat();
        }
        live.deliver_notes();
    }
    Some(())
}
