"""Draws Trace lines as a picture, which unlike a marker can hold Japanese."""

import re
import subprocess
from collections.abc import Iterator, Sequence

from PIL import Image, ImageDraw, ImageFont

from curiosity_bt.common.errors import InputError
from curiosity_bt.nodes.visualizer.recent_lines import Entry

SIZE_PX = (800, 480)
_FONT_PX, _LINE_PX, _MARGIN_PX, _HEAD_PX = 18, 26, 12, 175
_COLOURS = {None: "#e8e4dc", True: "#8ce99a", False: "#ffa08c"}
_PIECES = re.compile(r"[!-~]{1,40} *|.[、。」）]?")  # A word stays whole, and Japanese breaks anywhere.


def japanese_font() -> str | None:
    """The file of a system font that covers Japanese."""
    try:
        asked = ["fc-match", "--format", "%{lang}\n%{file}", "sans-serif:lang=ja"]
        languages, _, file = subprocess.check_output(asked, text=True, timeout=20).partition("\n")
    except (OSError, subprocess.SubprocessError):
        return None
    return file if "ja" in languages.split("|") else None


class Panel:
    def __init__(self, font_file: str | None) -> None:
        try:
            self._font = ImageFont.truetype(font_file, _FONT_PX) if font_file else ImageFont.load_default()
        except OSError as error:
            raise InputError(f"ros.font: {font_file} cannot be read as a font.") from error
        self._has_japanese = font_file is not None

    def draw(self, entries: Sequence[Entry]) -> Image.Image:
        """The newest lines that fit."""
        picture = Image.new("RGB", SIZE_PX, "#1c1b1f")
        pen = ImageDraw.Draw(picture)
        rows = [
            (entry.head if number == 0 else "", text, entry.ok)
            for entry in entries
            for number, text in enumerate(self._wrapped(entry.text))
        ] or [("", "Waiting for a mission.", None)]
        for number, (head, text, ok) in enumerate(rows[-((SIZE_PX[1] - _MARGIN_PX) // _LINE_PX) :]):
            top_px = _MARGIN_PX // 2 + number * _LINE_PX
            pen.text((_MARGIN_PX, top_px), head, font=self._font, fill="#9aa5b8")
            pen.text((_HEAD_PX, top_px), text, font=self._font, fill=_COLOURS[ok])
        return picture

    def _wrapped(self, text: str) -> Iterator[str]:
        row = ""
        for piece in _PIECES.findall(
            text if self._has_japanese else text.encode("ascii", "replace").decode()
        ):
            if row and self._font.getlength(row + piece.rstrip()) > SIZE_PX[0] - _HEAD_PX - _MARGIN_PX:
                yield row
                row = ""
            row += piece
        yield row
