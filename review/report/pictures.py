"""Embeds a run's pictures as data URLs."""

import base64
import io

from PIL import Image

from curiosity_bt.tracing.reader import Run

_LARGEST_FILE_BYTES = 32_000_000
_FULL_SIZE_BYTES = 600_000
_SMALL_SIZE = (400, 400)


class PictureStore:
    """Holds each picture once. The first ones go in as they are, and later ones smaller."""

    def __init__(self, run: Run) -> None:
        self.urls: list[str] = []
        self._run = run
        self._indices: dict[bytes, int | None] = {}
        self._bytes = 0

    def add(self, name: object) -> int | None:
        """The picture's index in `urls`. None unless it is a whole JPEG or PNG inside the run folder."""
        path = self._run.file(name)
        try:
            if path is None or path.stat().st_size > _LARGEST_FILE_BYTES:
                return None
            content = path.read_bytes()
        except OSError:
            return None
        if content not in self._indices:
            self._indices[content] = self._embed(content)
        return self._indices[content]

    def _embed(self, content: bytes) -> int | None:
        try:
            with Image.open(io.BytesIO(content), formats=("JPEG", "PNG")) as picture:
                kind = "png" if picture.format == "PNG" else "jpeg"
                picture.draft("RGB", _SMALL_SIZE)
                picture.load()
                if self.urls and self._bytes + len(content) > _FULL_SIZE_BYTES:
                    kind, content = "jpeg", _smaller(picture)
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            return None
        self._bytes += len(content)
        self.urls.append(f"data:image/{kind};base64,{base64.b64encode(content).decode()}")
        return len(self.urls) - 1


def _smaller(picture: Image.Image) -> bytes:
    small, file = picture.convert("RGB"), io.BytesIO()
    small.thumbnail(_SMALL_SIZE)
    small.save(file, "JPEG", quality=75)
    return file.getvalue()
