"""A strict, scripted OpenAI-compatible server. It is the only thing that tests fake.

    model.script(scheduler=[plans()], coder=[delivers({"app.py": APP})], tester=[passes("pytest")])

Each role's replies are used in order. A reply is a list of calls, a `Says`, a `Raw`, or a
function from the `Request` to one of these. A role's script may also be one such function, which
then answers every call. An unexpected call, a malformed request or an unused reply fails the test.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-scripted-key-0123456789"


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    finish: str = ""


@dataclass
class Raw:
    body: str | bytes | Iterable[bytes]  # Each piece of an iterable is sent as it comes.
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/event-stream"})


class Held:
    """A reply that is not sent until it is released."""

    def __init__(self, reply):
        self.reply, self.reached, self.released = reply, threading.Event(), threading.Event()

    def __call__(self, request):
        self.reached.set()
        self.released.wait(60)
        return self.reply

    def wait(self):
        assert self.reached.wait(30), "the held call never came"

    def release(self):
        self.released.set()


class Request:
    def __init__(self, body):
        self.body, self.messages = body, body["messages"]
        self.system, self.prompt = (message["content"] for message in self.messages[:2])
        self.role = self.system.removeprefix("You are the ").split()[0].strip(".,:")
        self.last = self.messages[-1]["content"]
        self.text = "\n".join(message.get("content") or "" for message in self.messages)
        self.results = [m["content"] for m in self.messages if m["role"] == "tool"]
        self.turn = sum(message["role"] == "assistant" for message in self.messages)

    def section(self, title):
        return self.prompt.partition(f"## {title}\n")[2].split("\n\n## ")[0]

    def check(self):
        """What real providers refuse."""
        assert self.body["stream"] is True
        unanswered = []
        for message in self.messages:
            if message["role"] == "tool":
                assert message["tool_call_id"] == unanswered.pop(0), "a result is out of order"
                continue
            assert not unanswered, "a tool call has no result"
            for each in message.get("tool_calls", ()):
                assert isinstance(json.loads(each["function"]["arguments"]), dict)
                unanswered.append(each["id"])
        assert not unanswered, "a tool call has no result"
        assert self.messages[-1]["role"] != "assistant"


class ScriptedModel:
    def __init__(self):
        self.reset()
        self.server = _Server(("127.0.0.1", 0), _Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "AGENCY_MODEL": "scripted"}

    def reset(self):
        self.replies, self.players = defaultdict(list), {}
        self.requests, self.faults = [], []
        self.pages = {}  # JSON or a `Raw`, by the path of a GET.
        self.headers = []  # Of every request, with its path.

    def script(self, **roles):
        for role, replies in roles.items():
            if callable(replies):
                self.players[role] = replies
            else:
                self.replies[role] += replies

    def asked(self, role):
        return [request for request in self.requests if request.role == role]

    def assert_complete(self):
        assert not self.faults, self.faults
        unused = {role: replies for role, replies in self.replies.items() if replies}
        assert not unused, f"replies were never asked for: {unused}"

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, path, key, body):
        try:
            assert path == "/v1/chat/completions", path
            assert key == f"Bearer {KEY}"
            request = Request(body)
            if request.role == "doctor" and "doctor" not in {*self.replies, *self.players}:
                # An endpoint is tested at its first use, whichever test that falls in.
                return Raw(stream(Says(calls=[("ready", {})]), body))
            self.requests.append(request)
            request.check()
            replies = self.replies[request.role]
            reply = replies.pop(0) if replies else self.players.get(request.role)
            assert reply is not None, f"unexpected call by the {request.role}: {request.last}"
            while callable(reply):
                reply = reply(request)
        except Exception as error:
            self.faults.append(repr(error))
            return Raw(json.dumps({"error": {"message": repr(error)}}), 400)
        if isinstance(reply, Raw):
            return reply
        return Raw(stream(reply if isinstance(reply, Says) else Says(calls=reply), body))


def sse(*chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def stream(says, body):
    def pieces(text):
        size = max(7, len(text) // 40)
        return [text[start : start + size] for start in range(0, len(text), size)]

    deltas = [{"role": "assistant"}, *({"content": piece} for piece in pieces(says.text))]
    for index, (name, arguments) in enumerate(says.calls):
        first = {"index": index, "id": f"call_{index}", "function": {"name": name}}
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        rest = ({"index": index, "function": {"arguments": piece}} for piece in pieces(text))
        deltas += [{"tool_calls": [part]} for part in (first, *rest)]
    finish = says.finish or ("tool_calls" if says.calls else "stop")
    usage = {"prompt_tokens": len(json.dumps(body)) // 4, "completion_tokens": len(deltas)}
    return sse(
        *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        {"choices": [], "usage": usage},
    )


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        """The product hangs up on purpose when a run is cancelled or a worker is killed."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.model.headers.append((self.path, self.headers))
        self.send(self.server.model.answer(self.path, self.headers["Authorization"], body))

    def do_GET(self):
        self.server.model.headers.append((self.path, self.headers))
        page = self.server.model.pages.get(self.path, Raw("Not found", 404))
        self.send(page if isinstance(page, Raw) else Raw(json.dumps(page)))

    def send(self, raw):
        data = raw.body.encode() if isinstance(raw.body, str) else raw.body
        whole = isinstance(data, bytes)
        framing = {"Content-Length": len(data)} if whole else {"Transfer-Encoding": "chunked"}
        self.send_response(raw.status)
        for name, value in {**raw.headers, **framing}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if whole:
            self.wfile.write(data)
            return
        for piece in filter(None, data):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *arguments):
        pass
