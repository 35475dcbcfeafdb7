"""Why something was refused or has failed."""


class Reason(str):
    """The text is for people and models. Programs look at the `code`, never at the words."""

    code: str
    guard: str | None = None
    """The name of the user's guard that gave it, if one did."""

    def __new__(cls, code: str, text: str) -> "Reason":
        reason = super().__new__(cls, text)
        reason.code = code
        return reason

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)
