"""A scripted Chat Completions server on loopback. It plays a script, and is no model."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    """A raw response. With `gate`, it is held back until that event is set.

    The body is sent `times` times. A header that is None is left out.
    """

    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)
    gate: threading.Event | None = None
    times: int = 1


def completion(content, *, finish_reason="stop", usage=True, gate=None, beside=None, **fields):
    """`fields` go into the message, and `beside` into the body."""
    message = {"role": "assistant", "content": content, "refusal": None, **fields}
    body = {"object": "chat.completion", "choices": [{"message": message, "finish_reason": finish_reason}]}
    if usage:
        cached = {"cached_tokens": 40}
        body["usage"] = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": cached}
    return Http(json.dumps({**body, **(beside or {})}), gate=gate)


def choose(subtree, hypothesis="This should tell me more.", observation="So far so dark.", **params):
    """The text of a well-formed reply."""
    reply = {"observation": observation, "hypothesis": hypothesis, "choice": {"subtree": subtree, **params}}
    return json.dumps(reply, ensure_ascii=False)


def step(subtree, **params):
    return {"subtree": subtree, **params}


def steps(first, *then, **more):
    """The text of a reply with a `choice` and a `then`. `more` may hold `require`."""
    reply = {"observation": "", "hypothesis": "This meets the goal.", "choice": first, "then": then, **more}
    return json.dumps(reply, ensure_ascii=False)


def writes(plan, **more):
    """The text of a reply with a plan in the plan language."""
    return json.dumps({"observation": "", "hypothesis": "This meets the goal.", "plan": plan, **more})


def error(status, message="no", **headers):
    return Http(json.dumps({"error": {"message": message}}), status, headers)


def answer(status, body, **headers):
    return Http(json.dumps(body), status, headers)


HANG = object()
GIVE_UP = choose("finish", outcome="give_up", answer="Enough.")
DONE = choose("finish", outcome="done", answer="I did it.")
SURVEY = [choose("capture"), choose("look_around"), choose("relocate", distance_m=5)]
REFUSED_THEN_SOLVED = [
    choose("capture", "Nothing is known of the light yet."),
    choose("drive", "The darkness comes from the place.", distance_m=5),
    choose("close_mast", "The raised mast is why the drive was refused."),
    choose("drive", "The place is dark, so I move on.", distance_m=5),
    choose("open_mast", "The camera needs the mast up."),
    choose("capture", "This place should be brighter."),
]


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128  # Many missions may connect at once.


class ModelServer:
    """Answers with the script's items in turn, and then with the last one for ever.

    An item is a reply's text, an `Http`, `HANG`, or a function from the request to one of those.
    """

    def __init__(self, *script):
        self.script = list(script)
        self.bodies = []
        self.headers = []
        self.paths = []
        self.models = error(404)
        self.bytes_sent = 0
        self.asked = threading.Event()
        self._closing = threading.Event()
        self._lock = threading.Lock()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                outer._answer(self, self.rfile.read(int(self.headers["Content-Length"])))

            def do_GET(self):
                outer._send(self, outer.models)

            def log_message(self, *_):
                pass

        self._http = _Listener(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    def play(self, *script):
        self.script, self.bodies = list(script), []
        return self

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, handler, body):
        with self._lock:
            item = self.script[min(len(self.bodies), len(self.script) - 1)]
            self.bodies.append(body)
            self.paths.append(handler.path)
            self.headers.append({name.lower(): value for name, value in handler.headers.items()})
        self.asked.set()
        if callable(item):
            item = item(json.loads(body))
        if item is HANG:
            self._closing.wait()
        else:
            self._send(handler, completion(item) if isinstance(item, str) else item)

    def _send(self, handler, response):
        if response.gate:
            response.gate.wait(60)
        payload = response.body.encode()
        kind = "text/html" if response.body.startswith("<") else "application/json"
        with contextlib.suppress(OSError):  # The client may have given up.
            handler.send_response_only(response.status)
            headers = {"Content_Type": kind, "Content_Length": len(payload) * response.times}
            for name, value in {**headers, **response.headers}.items():
                if value is not None:
                    handler.send_header(name.replace("_", "-"), str(value))
            handler.end_headers()
            for _ in range(response.times):
                handler.wfile.write(payload)
                self.bytes_sent += len(payload)
