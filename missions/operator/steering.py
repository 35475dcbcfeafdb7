"""What an operator may do to a running mission, short of aborting it, and the words for that."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

LONGEST_HINT = 500


@dataclass(frozen=True)
class Steer:
    kind: Literal["pause", "resume", "hint"]
    text: str = ""


Steering = Callable[[], Sequence[Steer]]
"""Asked before each tick for what the operator has done since."""

_BEFORE = (
    "please|pls|rover|robot|emergency|e|all|full|now|no|oh|ok|okay|hey|just|quick|danger|lookout|watchout"
    "|今すぐ|いますぐ|すぐに?|緊急|非常|(ろーばー|みっしょん|走行)を?|ちょっと|一旦|いったん|そこで|危ない|あぶない|だめ|おい|お願い"
)
_AFTER = (
    "it|that|now|right|please|pls|here|there|immediately|everything|moving|driving|turning"
    "|(the)?(rover|robot|mission|drive|turn|wheels)|して|しろ|せよ|します|だ|です|ください|下さい|くれ|なさい|よ|お願い|危ない"
)
_STOP_WORDS = (
    "s+t+o+p+|halt|abort|cancel|freeze|brake|whoa|tomare|tomatte|yamete|teishi"
    "|[止停と]ま(れ|って|りなさい|る)|[止停とや]め(て|ろ|る)?|停止|停車|中止|中断|ていし|ちゅうし|すとっぷ|動くな|動かないで"
)
_PAUSE_WORDS = "pause|wait|holdon|一時停止|ぽーず|[待ま](って|て)"


def _phrases(words: str, beside: str = "(?!)") -> re.Pattern[str]:
    return re.compile(f"({_BEFORE}|{beside})*({words})({words}|{beside}|{_AFTER})*")


_STOP = _phrases(_STOP_WORDS, beside=_PAUSE_WORDS)
_PAUSE = _phrases(_PAUSE_WORDS)
_ANY_STOP = re.compile(r"\b(stop|halt|abort)\b|[止停]ま[れっ]|止め[てろ]|停止|中止|ストップ")
_RESUME = _phrases("resume|continue|再開|続けて|つづけて")
_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_LONGEST_PHRASE = 200


def is_stop(text: str) -> bool:
    """Whether a line says only "stop", in English or Japanese. "Stop at the rock" does not."""
    return bool(_STOP.fullmatch(_letters(text)))


def mentions_stop(text: str) -> bool:
    """Whether the writer of a hint may think that it has stopped the rover."""
    return bool(_ANY_STOP.search(unicodedata.normalize("NFKC", text).casefold()))


def steer_of(text: str) -> Steer:
    """What a line that is no stop means during a mission."""
    letters = _letters(text)
    if _PAUSE.fullmatch(letters):
        return Steer("pause")
    return Steer("resume") if _RESUME.fullmatch(letters) else Steer("hint", text)


def _letters(text: str) -> str:
    """In one case, width and kana, without spaces, punctuation or a drawn-out last vowel."""
    plain = unicodedata.normalize("NFKC", text[:_LONGEST_PHRASE]).casefold().translate(_TO_HIRAGANA)
    letters = re.sub(r"(?<!ろ)(?<!ろーば)(?<!ぽ)ー", "", "".join(filter(str.isalnum, plain)))
    return letters.rstrip("っぇぃ")
