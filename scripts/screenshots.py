#!/usr/bin/env python3
"""Photographs the real program in a terminal, on a dark and a light background.

    scripts/screenshots.py                       regenerates docs/images/
    scripts/screenshots.py OUT --size 100x30 --keys '4 Enter' -- timestamps stats --demo

The second form writes OUT-dark.png and OUT-light.png. Commands run in an empty scratch home, with
target/debug first on the PATH. Needs tmux, DejaVu Sans Mono and scripts/requirements.txt.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pyte
from PIL import Image, ImageColor, ImageDraw, ImageFont
from pyte.screens import Char

ROOT = Path(__file__).resolve().parent.parent
NOW = "1799077320000"  # Monday 4 January 2027, 15:42 UTC
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 23, 14, 29, 24
PATIENCE_SECONDS = 60

ANSI_NAMES = ["black", "red", "green", "brown", "blue", "magenta", "cyan", "white"]
# Background, text, then the eight ANSI colours.
THEMES = {
    "dark": "16181d dcdfe4 5c6370 e06c75 98c379 e5c07b 61afef c678dd 56b6c2 dcdfe4",
    "light": "ffffff 24292f 24292f cf222e 116329 9a6700 0969da 8250df 1b7c83 6e7781",
}

# Terminals draw these themselves, so that they join up: rectangles in eighths of a cell.
BLOCKS = {
    **{glyph: [(0, 7 - i, 8, 8)] for i, glyph in enumerate("▁▂▃▄▅▆▇█")},
    **{glyph: [(0, 0, i + 1, 8)] for i, glyph in enumerate("▏▎▍▌▋▊▉")},
    "▞": [(4, 0, 8, 4), (0, 4, 4, 8)],
    "▚": [(0, 0, 4, 4), (4, 4, 8, 8)],
}
SHADES = {"░": 0.3, "▒": 0.55, "▓": 0.78}

Color = tuple[int, ...]


@dataclass
class Shot:
    command: Sequence[str]
    size: str = "80x24"
    keys: str = ""
    variables: Sequence[str] = field(default_factory=list)


DEMO = ["timestamps", "stats", "--demo"]
README_SHOTS = {
    "dashboard": Shot(DEMO, "120x32", "p j j j Enter"),
    "waterfall": Shot(DEMO, "120x24", "p j j j Enter l j Enter j Enter"),
    "wizard": Shot(["timestamps", "configure"], "100x24", "Down Down Down Enter Tab"),
    "marker": Shot([sys.executable, str(ROOT / "scripts/conversation.py")], "80x20"),
}


def capture(shot: Shot) -> pyte.Screen:
    columns, rows = shot.size.split("x")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        (home / "shop").mkdir(parents=True)
        variables = {
            "HOME": str(home),
            "PATH": f"{ROOT / 'target/debug'}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "TIMESTAMPS_NOW": NOW,
            **dict(pair.split("=", 1) for pair in shot.variables),
        }

        def tmux(*arguments: str) -> str:
            server = ["tmux", "-u", "-S", f"{scratch}/socket", "-f", os.devnull]
            return subprocess.check_output([*server, *arguments], env=variables, encoding="utf-8")

        def settled(quiet_seconds: float) -> str:
            deadline, before = time.monotonic() + PATIENCE_SECONDS, ""
            while time.monotonic() < deadline:
                time.sleep(quiet_seconds)
                screen = tmux("capture-pane", "-p", "-e", "-N")
                if screen == before and screen.strip():
                    return screen
                before = screen
            raise SystemExit(f"{shlex.join(shot.command)} never showed a still screen")

        # `cat` keeps the screen up after a command that ends by itself.
        script = f"{shlex.join(shot.command)}; cat"
        tmux("new", "-d", "-x", columns, "-y", rows, "-c", str(home / "shop"), "sh", "-c", script)
        try:
            text = settled(1)
            for key in shlex.split(shot.keys):
                tmux("send-keys", key)
                text = settled(0.25)
        finally:
            tmux("kill-server")
    return parse(text, int(columns), int(rows))


def parse(text: str, columns: int, rows: int) -> pyte.Screen:
    class Screen(pyte.Screen):
        """pyte ignores faint text, so it is recorded as blinking, which nothing here uses."""

        def select_graphic_rendition(self, *attrs: int) -> None:
            codes, rest = [], list(attrs)
            while rest:
                length = {5: 3, 2: 5}[rest[1]] if rest[0] in (38, 48) else 1
                if length == 3 and rest[2] < 16:  # An ANSI colour, which follows the theme.
                    codes.append(rest[0] - 8 + rest[2] % 8)
                else:
                    codes += {2: [5], 22: [22, 25]}.get(rest[0], rest[:length])
                del rest[:length]
            super().select_graphic_rendition(*codes)

    screen = Screen(columns, rows)
    pyte.Stream(screen).feed(text.removesuffix("\n").replace("\n", "\r\n"))
    return screen


@cache
def font(bold: bool, size: int = FONT_SIZE) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", size)


def blend(front: Color, back: Color, share: float) -> Color:
    return tuple(round(f * share + b * (1 - share)) for f, b in zip(front, back, strict=True))


def colors(cell: Char, theme: str) -> tuple[Color, Color]:
    background, text, *ansi = THEMES[theme].split()
    named = dict(zip(ANSI_NAMES, ansi, strict=True))

    def resolve(name: str, default: str) -> Color:
        code = default if name == "default" else named.get(name.removeprefix("bright"), name)
        return ImageColor.getrgb(f"#{code}")

    front, back = resolve(cell.fg, text), resolve(cell.bg, background)
    if cell.reverse:
        front, back = back, front
    return blend(front, back, 0.55 if cell.blink else 1), back


def draw_cell(cell: Char, theme: str) -> Image.Image:
    front, back = colors(cell, theme)
    tile = Image.new("RGB", (CELL_WIDTH, CELL_HEIGHT), blend(front, back, SHADES.get(cell.data, 0)))
    pen = ImageDraw.Draw(tile)
    if cell.data in BLOCKS:
        for eighths in BLOCKS[cell.data]:
            x0, y0, x1, y1 = (e * side // 8 for e, side in zip(eighths, tile.size * 2, strict=True))
            pen.rectangle((x0, y0, x1 - 1, y1 - 1), front)
    elif cell.data not in SHADES:
        # Box lines are drawn a little too large, so that they reach the next row.
        size = FONT_SIZE + 3 if "─" <= cell.data <= "╿" else FONT_SIZE
        pen.text((CELL_WIDTH / 2, 22), cell.data, front, font(cell.bold, size), "ms")
    if cell.underscore:
        pen.line((0, 25, CELL_WIDTH, 25), front)
    return tile


def save(screen: pyte.Screen, stem: Path) -> None:
    rows = max(y + 1 for y, line in enumerate(screen.display) if line.strip())
    size = (screen.columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN)
    stem.parent.mkdir(parents=True, exist_ok=True)
    for theme, palette in THEMES.items():
        image = Image.new("RGB", size, f"#{palette.split()[0]}")
        for y in range(rows):
            for x in range(screen.columns):
                corner = (MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT)
                image.paste(draw_cell(screen.buffer[y][x], theme), corner)
        path = stem.with_name(f"{stem.name}-{theme}.png")
        image.quantize(method=Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
        print(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", metavar="OUT -- COMMAND")
    parser.add_argument("--size", default=Shot.size, help="COLUMNSxROWS")
    parser.add_argument("--keys", default="", help="tmux key names or quoted text, sent in turn")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_intermixed_args()
    if not options.words:
        subprocess.run(["cargo", "build"], cwd=ROOT, check=True)
        for name, shot in README_SHOTS.items():
            save(capture(shot), ROOT / "docs/images" / name)
        return
    out, *command = options.words
    if not command:
        parser.error("give the command to run after --")
    save(capture(Shot(command, options.size, options.keys, options.env)), Path(out))


if __name__ == "__main__":
    main()
