"""The schema of `safety`: how readings and commands are judged."""

from typing import Annotated

from pydantic import Field, model_validator

from curiosity_bt.config.schema.fields import Number, Positive, Section


class Safety(Section):
    still_speed_mps: Annotated[Positive, Field(le=0.2)]  # A turn, at 0.24 m/s, must count as moving.
    dwell_s: Annotated[Positive, Field(le=2)]
    joint_tolerance_rad: Annotated[Positive, Field(le=0.2)]
    state_max_age_s: Positive
    silence_s: Positive
    state_wait_s: Positive
    command_timeout_s: Positive
    reply_timeout_s: Positive
    unanswered_s: Positive
    stop_repeat_s: Positive
    stop_deadline_s: Positive
    slowest_clock_rate: Annotated[Positive, Field(le=1)]
    jump_m: Positive
    max_speed_mps: Annotated[Positive, Field(ge=0.5)]  # A drive, at 0.49 m/s, must not count as a jump.
    stop_margin_m: Annotated[Number, Field(ge=0.1, le=100)]

    @model_validator(mode="after")
    def _a_stop_can_be_confirmed(self) -> "Safety":
        if self.stop_deadline_s <= self.command_timeout_s + self.dwell_s:
            raise ValueError("stop_deadline_s must be longer than command_timeout_s and dwell_s together")
        return self
