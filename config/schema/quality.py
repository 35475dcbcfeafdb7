"""The schema of `quality`: how a picture is scored."""

import re

from pydantic import field_validator

from curiosity_bt.config.schema.fields import Fraction, Section, Words

SCORERS = ("position", "image")


class Quality(Section):
    score_threshold: Fraction
    scorer: Words

    @field_validator("scorer")
    @classmethod
    def _is_known_or_names_a_function(cls, scorer: str) -> str:
        if scorer not in SCORERS and not re.fullmatch(r".+:\w+", scorer):
            raise ValueError("must be position, image, or your own function as FILE.py:NAME")
        return scorer
