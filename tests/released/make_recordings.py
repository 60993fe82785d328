#!/usr/bin/env python3
"""Makes recordings of an unruly mock with a release's binary: make_recordings.py BINARY COMMIT.

The mock has every habit that a later release reads differently. The texts are model-written.
"""
import http.server
import json
import os
import subprocess
import sys
import tempfile
import threading
import zipfile
from pathlib import Path

BINARY, COMMIT = Path(sys.argv[1]).resolve(), sys.argv[2]

# Words of a prompt's instructions, and the reply to a first and to any later attempt.
REPLIES = [
    ("people and things", "Mira: person\nkite: object\nLet me know if you want more", "Mira: person"),
    ("what the text states", "[THINK](Mira, may, fly)[/THINK]\n(Mira, drops, kite) | dropped", "(Mira, drops, kite) | a"),
    ("what a reader would infer", "<think>Hm.</think>(kite, falls, <none>)\n(kite, is, red)", ""),
    ("only rewords", "new", ""),
    ("rest on", "1", ""),
    ("type of the inference", "post-condition", ""),
    ("or state", "1. event (she lets go of it)\n2. event", ""),
    ("relative to B", "1. before", ""),
    ("plainly false", "(kite, drops, Mira)", ""),
    ("List the characters", "Ann (female)\nBo | male\nCy\nLet me know if you want more", ""),
    ("how the listed characters", "Ann | godmother of | Bo\nCy | father of | Ann\nCy | boss of | Bo", ""),
]


def reply(request: dict) -> tuple[str, str]:
    """The text, and why it ended."""
    instructions, question = request["messages"][0]["content"], request["messages"][-1]["content"]
    if "rest on" in instructions and request["max_tokens"] < 6000:
        return "", "length"
    if "sensible reader" in instructions:
        return "yes" if "falls" in question else "no: Nothing says so.\n\nTo explain, it names no colour.", "stop"
    first, later = next(((first, later) for words, first, later in REPLIES if words in instructions), ("none", ""))
    return later if "was unusable" in question else first, "stop"


class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        text, reason = reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": text}, "finish_reason": reason}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
environment = os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
target = Path(__file__).with_name(f"{COMMIT}-recordings.zip")

with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
    Path(scratch, "iie.csv").write_text("text\nMira dropped the kite.\n")
    Path(scratch, "relations.csv").write_text("title,text\nThe Font,Cy's daughter Ann stood godmother to Bo.\n")
    for pipeline in ("iie", "relations"):
        for command in (f"{pipeline} {pipeline}.csv --model openai:mock --name {pipeline}", f"run record {pipeline} --out out.json"):
            subprocess.run([BINARY, *command.split()], cwd=scratch, env=environment, check=True)
        archive.write(Path(scratch, "out.json"), f"{pipeline}.recording.json")
