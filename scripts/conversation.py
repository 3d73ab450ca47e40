"""Plays a short conversation to the Claude Code hook, and prints each message as the hook draws it.

screenshots.py runs this for the picture of the marker. It keeps its files in a scratch home.
"""

import json
import os
import subprocess
import tempfile

START_MS = 1_799_068_800_000  # Monday 4 January 2027, 13:20 UTC


class Conversation:
    def __init__(self, home: str) -> None:
        self.home, self.seconds, self.turn = home, 0, 0

    def run(self, *arguments: str, stdin: str = "") -> str:
        variables = {
            "HOME": self.home,
            "PATH": os.environ["PATH"],
            "TZ": "UTC",
            "CLAUDE_CODE_ENTRYPOINT": "cli",
            "TIMESTAMPS_NOW": str(START_MS + 1000 * self.seconds),
        }
        command = ["timestamps", *arguments]
        return subprocess.check_output(command, input=stdin, env=variables, encoding="utf-8")

    def hook(self, after_seconds: int, event: str, **fields: object) -> str:
        self.seconds += after_seconds
        ids = {"session_id": "picture", "prompt_id": f"prompt-{self.turn}", "cwd": self.home}
        payload = json.dumps({"hook_event_name": event, **ids, **fields})
        return self.run("hook", "--client", "claude", stdin=payload)

    def ask(self, after_seconds: int, prompt: str) -> None:
        self.turn += 1
        self.hook(after_seconds, "UserPromptSubmit", prompt=prompt)
        print(f"\033[1m> {prompt}\033[0m\n")

    def say(self, after_seconds: int, text: str) -> None:
        message = {"message_id": text, "index": 0, "final": True, "delta": text}
        reply = json.loads(self.hook(after_seconds, "MessageDisplay", **message))
        print(reply["hookSpecificOutput"]["displayContent"], end="\n\n")

    def shell(self, command: str, seconds: int, dialog_seconds: int = 0) -> None:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        self.hook(1, "PreToolUse", **call)
        if dialog_seconds:
            self.hook(0, "PermissionRequest", **call)
        self.hook(dialog_seconds + seconds, "PostToolUse", **call, duration_ms=1000 * seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        chat = Conversation(home)
        chat.run("configure", "--tool-timing=on")
        chat.ask(0, "Fix the rounding in the cart total")
        chat.say(4, "The total is rounded twice. I'll fix that and run the tests.")
        chat.shell("cargo test", 118)
        chat.say(11, "All 212 tests pass.")
        chat.hook(0, "Stop")
        chat.ask(2 * 3600 + 600, "Ship it")
        chat.say(3, "Pushing the branch.")
        chat.shell("git push", 2, dialog_seconds=480)
        chat.say(5, "Pushed.")


if __name__ == "__main__":
    main()
