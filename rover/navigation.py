"""Nav2's error codes, in words. The result of its action often holds no text."""

from curiosity_bt.rover.reason import Reason

NO_PROGRESS = 105
_WORDS = {
    100: "its controller failed",
    101: "it has no such controller",
    102: "its controller lacks a transform",
    103: "its path is not valid",
    104: "its controller ran out of patience",
    NO_PROGRESS: "the robot made no progress",
    106: "its controller found no safe velocity",
    107: "its controller timed out",
    108: "its controller did not answer in time",
    200: "its planner failed",
    201: "it has no such planner",
    202: "its planner lacks a transform",
    203: "the robot is outside its map",
    204: "the goal is outside its map",
    205: "the robot stands in an obstacle on its map",
    206: "the goal is in an obstacle",
    207: "its planner timed out",
    208: "there is no valid path",
    9001: "it could not load its behavior tree",
    9002: "it lacks a transform",
    9003: "it timed out",
}


def navigation_failed(why: str) -> Reason:
    return Reason("navigation_failed", f"Navigation failed: {why}")


def error_text(code: int, message: str = "") -> str:
    words = _WORDS.get(code, "it gave up") + (f" (Nav2 error {code})" if code else "")
    return f"{words}: {' '.join(message.split()):.300}" if message.strip() else words
