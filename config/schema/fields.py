"""The building blocks of the config's schema."""

import re
import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    """A group of keys: frozen, and strict about unknown ones."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def typed_number(value: Any) -> Any:
    """Prepares a number as people type it: quoted, full-width, or with a decimal comma."""
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    if not isinstance(value, str):
        return value
    text = unicodedata.normalize("NFKC", value).strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("has a comma that may mean decimals or thousands; write a point or nothing")
    return text.replace(",", ".") if re.fullmatch(r"[-+]?\d+,\d+", text) else text


Number = Annotated[float, BeforeValidator(typed_number)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
Whole = Annotated[int, BeforeValidator(typed_number), Field(ge=0)]
Count = Annotated[int, BeforeValidator(typed_number), Field(ge=1)]
Words = Annotated[str, Field(pattern=r"\S")]
