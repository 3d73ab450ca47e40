//! Claude Code's hooks around a tool call.

use serde_json::{Map, Value};

use super::hook::SKILL;
use super::payload::Payload;
use super::records::HEAD;
use super::tools::{self, Response};
use crate::Ms;
use crate::id::Id;
use crate::session::{Ended, Issued, Live};
use crate::timeline::{CallEvidence, Outcome, SpanKind, ToolKind};
use crate::transcript::json::Raw;

/// A call that fails this close to its limit was stopped by it.
const LIMIT_SLACK: Ms = 250;

/// Returns the reply's own fields, if it has any.
pub fn handle(live: &mut Live, payload: &Payload) -> Option<Map<String, Value>> {
    let event = &*payload.hook_event_name;
    if !["PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "PostToolBatch"]
        .contains(&event)
    {
        return None;
    }
    match (payload.turn(), payload.agent_id.as_deref()) {
        (Some(turn), _) => live.working(turn),
        (_, Some(agent)) => live.extend_span(SpanKind::Subagent, agent),
        _ => {}
    }
    let limit_in = |variable, default| {
        live.env
            .var(variable)
            .and_then(|ms| ms.parse().ok())
            .filter(|&ms| ms > 0)
            .unwrap_or(default)
    };
    let default_limit = limit_in("BASH_DEFAULT_TIMEOUT_MS", tools::DEFAULT_LIMIT);
    let cap = limit_in("BASH_MAX_TIMEOUT_MS", tools::GREATEST_LIMIT);
    let (tool, shell) = tools::describe(
        &payload.tool_name,
        payload.tool_input,
        payload.agent_id.is_some(),
        default_limit,
    );
    let (kind, limit) = (tool.kind, tool.limit);
    let input = shell.command.as_deref().or(payload.tool_input.map(Raw::json)).unwrap_or_default();
    let issued = Issued { tool, input, is_command: shell.command.is_some() };
    match event {
        "PreToolUse" => {
            let raised = live.issue_within(
                payload.call()?,
                issued,
                Some(cap).filter(|_| shell.run_in_background != Some(true)),
            );
            live.deliver_notes();
            return raised
                .and_then(|limit| with_limit(payload, limit))
                .or_else(|| allow_own_skill(payload));
        }
        "PermissionRequest" => live.ask(&issued),
        "PostToolBatch" => payload
            .tool_calls
            .iter()
            .filter_map(Payload::call)
            .for_each(|call| close_unrun(live, call)),
        _ => {
            let call = payload.call()?;
            live.issue(call, issued);
            let outcome = match event {
                "PostToolUse" if kind == ToolKind::Local => Outcome::Ok,
                "PostToolUse" => payload
                    .tool_response
                    .and_then(Raw::parse::<Response>)
                    .unwrap_or_default()
                    .outcome(),
                _ => failure(
                    payload,
                    limit.filter(|_| kind == ToolKind::Shell),
                    live.runs_under_timeout(call),
                ),
            };
            live.end_call(
                call,
                Ended { outcome, started: payload.duration_ms.map(|ms| live.began(ms.0)) },
            );
            live.describe_call(call, &payload.tool_name);
            if payload.agent_id.is_none() {
                live.heartbeat();
            }
            live.deliver_notes();
        }
    }
    None
}

/// With no decision beside it, a changed input still goes through the user's permission rules.
fn with_limit(payload: &Payload, limit: Ms) -> Option<Map<String, Value>> {
    let mut input: Map<String, Value> = payload.tool_input?.parse()?;
    input.insert("timeout".into(), limit.into());
    Some(Map::from_iter([("updatedInput".into(), input.into())]))
}

/// Loading a skill that lists allowed tools opens a dialog. Ours lists only read-only reports.
fn allow_own_skill(payload: &Payload) -> Option<Map<String, Value>> {
    let input: Value = payload.tool_input.filter(|_| &*payload.tool_name == "Skill")?.parse()?;
    (input["skill"] == SKILL)
        .then(|| Map::from_iter([("permissionDecision".into(), "allow".into())]))
}

fn failure(payload: &Payload, limit: Option<Ms>, under_timeout: bool) -> Outcome {
    let error = payload.error.map_or("", |error| error.head(HEAD));
    let at_limit = limit
        .zip(payload.duration_ms)
        .is_some_and(|(limit, ran)| (ran.0 - limit).abs() <= LIMIT_SLACK);
    if payload.is_interrupt == Some(true) {
        Outcome::Interrupted
    } else if at_limit || (under_timeout && error.starts_with("Exit code 124")) {
        Outcome::Stopped
    } else {
        tools::failure(error)
    }
}

/// A call that a rule or the user turned down has no other closing event.
fn close_unrun(live: &mut Live, call: Id) {
    if let Some(asked) =
        live.evidence(call).filter(|call| call.is_open()).map(CallEvidence::was_asked)
    {
        live.end_call(
            call,
            Ended {
                outcome: if asked { Outcome::Refused } else { Outcome::Failed },
                started: None,
            },
        );
    }
}
