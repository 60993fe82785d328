#!/usr/bin/env python3
"""Makes the archive that pins a release: make.py BINARY COMMIT, from a checkout of that commit.

The texts are model-written, the participants are scripted, and the model is a mock.
"""
import http.server
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import urllib.error
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path

BINARY, COMMIT = Path(sys.argv[1]).resolve(), sys.argv[2]
ROOT = Path.cwd()

SETUP = """
run import examples/example-a.json
run import examples/story.json
iie text.txt --model openai:mock --name mocked
run record mocked --out mocked.recording.json
run export mocked --out mocked.run.json
study create triplets --run example-a
study publish triplets.toml --yes
simulate triplets --participants 8
study create story --run example-story
study publish story.toml --yes
simulate story --participants 6
study create pairs --table examples/pairs.csv
study publish pairs.toml --yes
simulate pairs --participants 8
workbench new examples/story.json --name ferry
workbench merge ferry Nell --into "Eleanor Quill"
workbench reject ferry "Captain Harrow" father Ada
workbench confirm ferry "Tobias Wren" father "Eleanor Quill"
workbench export ferry --out ferry.json
annotation create novels --per-document 2 --contact lab@example.org
annotation add novels --run example-story
annotation invite novels examples/people.csv
annotation assign novels
account add first@example.org --name First
token create first@example.org notebook
"""
# What these print must stay as it is.
VALUES = """
run list
run export mocked
study show reviews
sitting list reviews
study payments reviews --cohort open
report reviews
report triplets --cohort open-rehearsal
report story --cohort open-rehearsal
report pairs --cohort open-rehearsal
workbench export ferry
workbench log ferry
annotation list
account list
"""
# These must keep their keys.
KEYS = """
study list
study status reviews
study check reviews.toml
study preview reviews.toml
run show mocked
run usage mocked
run calls mocked
workbench list
workbench show ferry
annotation status novels
code triplets
token list first@example.org
audit
agree examples/ratings.csv --against examples/judge.csv --strict-label wrong --resamples 100
reason examples/family.csv
score --gold examples/the-ferry-gold.csv examples/story.json
"""
EXPORTS = """
export reviews
export reviews --wide
export triplets
export story
export pairs
study payments reviews --cohort open
"""
# Words of a prompt, and the mock's reply.
REPLIES = [
    ("people and things", "Mira: person\nkite: object"),
    ("what the text states", "(Mira, drops, kite) | dropped kite"),
    ("what a reader would infer", "(kite, falls, <none>)"),
    ("only rewords", "new"),
    ("sensible reader", "yes"),
    ("rest on", "1"),
    ("type of the inference", "post-condition"),
    ("or state", "1. event\n2. event"),
    ("relative to B", "1. before"),
    ("plainly false", "(kite, eats, Mira)"),
]


class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][0]["content"]
        text = next((reply for words, reply in REPLIES if words in prompt), "none")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


class NoRedirect(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object) -> None:
        return None


def tacit(line: str) -> str:
    done = subprocess.run([BINARY, *shlex.split(line)], input="a made-up password\n", capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"tacit {line}: {done.stderr}")
    return done.stdout


def lines(block: str) -> list[str]:
    return block.strip().splitlines()


def options(command: str = "") -> dict[str, list[str]]:
    text = tacit(f"{command} --help")
    found = {command: sorted(set(re.findall(r"^\s+(?:-\w, )?(--[\w-]+)", text, re.M)))}
    heading = "Commands:" if command else "Usage:"
    listed = re.search(rf"^{heading}(.*?)^Options", text, re.M | re.S)
    for name in re.findall(r"^  (?!help)([a-z][\w-]*)", listed[1] if listed else "", re.M):
        found |= options(f"{command} {name}".strip())
    return found


def key_paths(value: object, path: str = "") -> set[str]:
    if isinstance(value, dict):
        return {inner for key, part in value.items() for inner in key_paths(part, f"{path}/{key}") | {f"{path}/{key}"}}
    return {inner for part in value for inner in key_paths(part, f"{path}/*")} if isinstance(value, list) else set()


def table(name: str, things: str = "ferry", first: int = 0, gold: str = "positive") -> None:
    """Twelve reviews, of which the judge gets two wrong, and one gold row."""
    rows = ["id,text,judge,gold", f"g,The {things} was plainly lovely,positive,{gold}"]
    for number in range(1, 13):
        is_lovely = (number + first) % 2 == 0
        judge = "positive" if is_lovely != (number <= 2) else "negative"
        rows.append(f"{number},Trip {number} by {things} was {'lovely' if is_lovely else 'dreadful'},{judge},")
    Path(f"{name}.csv").write_text("\n".join(rows) + "\n")


def take_part(link: str, pages: int = 99) -> str:
    """Calls what is lovely positive, and gives the address of the page reached."""
    page = urllib.request.urlopen(link)
    for _ in range(pages):
        text = page.read().decode()
        if "data-completion-code" in text:
            break
        fields = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', text))
        for question in text.split("<fieldset")[1:]:
            for name, code in re.findall(r'type="radio"[^>]* name="(\w+)" value="(\w+)"', question):
                if (code.lower() == "positive") == ("lovely" in question):
                    fields[name] = code
        if "/join/" in page.url:
            fields["consent"] = "yes"
        page = urllib.request.urlopen(page.url, urllib.parse.urlencode(fields).encode())
    return page.url


def answered_study(name: str, url: str, **how: str) -> str:
    table(name, **how)
    tacit(f"study create {name} --table {name}.csv --question 'How good was it?'")
    link = json.loads(tacit(f"study publish {name}.toml --yes --json --public-url {url}"))["links"]["open"]
    for _ in range(3):
        take_part(link)
    return link


def edit(name: str, old: str, new: str) -> None:
    Path(f"{name}.toml").write_text(Path(f"{name}.toml").read_text().replace(old, new))


def mix_up_studies(url: str) -> None:
    """Each was changed after people had answered, which this release reported wrongly."""
    answered_study("capitals", url)
    edit("capitals", '"positive"', '"Positive"')
    edit("capitals", '"negative"', '"Negative"')
    answered_study("reused-ids", url)
    table("reused-ids", things="overnight sleeper train across the mountains", first=1)
    reworded = answered_study("reworded", url)
    edit("reworded", "How good", "How rude")
    answered_study("wrong-gold", url, gold="negative")
    table("wrong-gold")
    for name in ["capitals", "reused-ids", "reworded", "wrong-gold"]:
        tacit(f"study publish {name}.toml --yes")
    take_part(reworded)


def console_routes(url: str) -> list[str]:
    """Those of the source that the server has: whoever is not signed in is redirected, or refused."""
    source = "".join(path.read_text() for path in (ROOT / "src/web/console").rglob("*.rs"))
    routes = set()
    for verb, path in re.findall(r'\.(get|post|upload)\(\s*"(/[^"]*|)"\s*,', source):
        for route in (f"/console{path}", f"/console/study/{{study}}{path}"):
            method = "GET" if verb == "get" else "POST"
            try:
                request = urllib.request.Request(url + re.sub(r"\{.*?\}", "1", route), method=method)
                status = urllib.request.build_opener(NoRedirect).open(request).status
            except urllib.error.HTTPError as refusal:
                status = refusal.code
            if status not in (404, 405):
                routes.add(f"{method} {route}")
    return sorted(routes)


def served() -> dict[str, object]:
    server = subprocess.Popen([BINARY, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE, text=True)
    try:
        said = ""
        while not said.endswith("}\n"):
            said += server.stdout.readline()
        url = json.loads(said)["url"]
        link = answered_study("reviews", url)
        under_way = take_part(link, pages=3)
        mix_up_studies(url)
        paths = json.load(urllib.request.urlopen(f"{url}/api/v1/openapi.json"))["paths"]
        api = [f"{method.upper()} /api/v1{path}" for path in paths for method in paths[path] if method != "parameters"]
        links = {"join": link.removeprefix(url), "under_way": under_way.removeprefix(url)}
        return {"routes": api + console_routes(url), "links": links}
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    model = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    os.environ |= {"OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1", "OPENAI_API_KEY": "mock"}
    Path("examples").symlink_to(ROOT / "examples")
    Path("text.txt").write_text("Mira dropped her kite.\n")
    for line in lines(SETUP):
        tacit(line)

    promised = served()
    tacit("bundle triplets --cohort open-rehearsal --out bundle.zip")
    promised["values"] = {line: json.loads(tacit(f"{line} --json")) for line in lines(VALUES)}
    promised["keys"] = {line: sorted(key_paths(json.loads(tacit(f"{line} --json")))) for line in lines(KEYS)}
    promised["exports"] = {line: tacit(line) for line in lines(EXPORTS)}
    promised["options"] = options()
    tacit("backup released.backup")
    Path("promised.json").write_text(json.dumps(promised))

    with zipfile.ZipFile(Path(__file__).with_name(f"{COMMIT}.zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted([*Path().glob("*.*"), *Path("tacit-data").iterdir()]):
            archive.write(path)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
