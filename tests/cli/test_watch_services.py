"""Prometheus as a source, and a webhook and Alertmanager as receivers, all on loopback."""

import json
import os
import ssl
import subprocess
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from readings import as_csv, cycles
from servers import alertmanager, eventually, fetch, free_port, prometheus, running, stand_in

NAME = 'a"}, <b>\\ {{x}}'


def spiked(*rows):
    values = cycles()
    values[list(rows)] += 9
    return as_csv(values)


def collector(posts, statuses=()):
    statuses = iter(statuses)

    def answer(request, body):
        status = next(statuses, 200)
        if status == 200:
            posts.append({**json.loads(body), "token": request.headers["Authorization"]})
        return status, ""

    return answer


def test_a_fault_opens_an_alert_and_its_end_resolves_it_through_kills(kalta, tmp_path):
    noise, fault = np.random.default_rng(1), [0]
    label = NAME.replace("\\", "\\\\").replace('"', '\\"')

    def metrics(*_):
        return 200, f'flow{{pump="{label}"}} {0 if fault[0] else noise.normal(50, 1)}\n'

    source, receiver = free_port(), free_port()
    reading = "--prometheus", f"http://127.0.0.1:{source}", "--query", "flow"
    sending = "--alertmanager", f"http://127.0.0.1:{receiver}/", "--alert-seconds", 0
    out = tmp_path / "out"

    def query(expression):
        reply = fetch(f"http://127.0.0.1:{source}/api/v1/query?query={expression}")
        return sum(float(each["value"][1]) for each in json.loads(reply)["data"]["result"])

    def outages():
        alerts = json.loads(fetch(f"http://127.0.0.1:{receiver}/api/v2/alerts"))
        return [each["labels"] for each in alerts if each["labels"]["kind"] == "outage"]

    def watcher():
        command = kalta.path, "watch", *reading, *sending, "--state", "state"
        return running(*command, cwd=tmp_path, stdout=file)

    with stand_in(metrics) as target, prometheus(tmp_path, source, target), out.open("a") as file:
        eventually(lambda: query("count_over_time(flow[1h])") > 150)
        with watcher():
            with alertmanager(tmp_path, receiver):
                eventually((tmp_path / "state").exists)
            fault[0] = 1
            eventually(lambda: "outage" in out.read_text())
        with watcher(), alertmanager(tmp_path, receiver):
            (labels,) = eventually(outages)
            fault[0] = 0
            eventually(lambda: not outages())
        found = json.loads(kalta("scan", *reading, "--json", "--motifs", 0, "--from", ago(300)))
    events = [json.loads(line) for line in out.read_text().splitlines()]
    assert {each["id"] for each in events if each["kind"] == "outage"} == {labels["id"]}
    assert json.dumps(NAME) in labels["channel"]
    assert (found["verdict"], found["channels"]) == ("unusual", [labels["channel"]])


def ago(seconds):
    return np.datetime64("now") - seconds


def test_a_long_range_is_read_in_pages_through_passing_faults(kalta):
    values, statuses = cycles(30_000), iter([200, 503, 200])
    values[20_000], values[5] = 90, np.nan

    def answer(request, _):
        if "query_range" not in request.path:
            return 400, '{"status":"error","error":"ranges only allowed for vector selectors"}'
        asked = dict(parse_qsl(urlsplit(request.path).query))
        start, end, step = (int(float(asked[name])) for name in ("start", "end", "step"))
        assert (asked["query"], step) == ('sum(a{b="c d"}) + 1', 60)
        assert (end - start) / step <= 11_000
        points = [
            [t, str(values[t // 60]).replace("nan", "NaN")] for t in range(start, end + 1, 60)
        ]
        result = {"resultType": "matrix", "result": [{"metric": {}, "values": points}]}
        return next(statuses, 200), json.dumps({"data": result, "warnings": ["partial"]})

    with stand_in(answer) as port:
        flags = "--prometheus", f"http://127.0.0.1:{port}", "--query", 'sum(a{b="c d"}) + 1'
        result = kalta.run("watch", *flags, "--from", "1970-01-01", "--to", "1970-01-21")
    assert json.loads(result.stdout)["start"] == 20_000
    assert result.stderr.count("Prometheus warns: partial") == 1


@pytest.mark.parametrize("command", ["scan", "watch"])
def test_a_refused_query_names_the_servers_reason(kalta, command):
    with stand_in(lambda *_: (400, '{"status":"error","error":"parse error at 3"}')) as port:
        result = kalta.run(command, "--prometheus", f"http://127.0.0.1:{port}", "--query", "up(")
    assert result.returncode == 2
    assert "parse error at 3" in result.stderr


def test_a_webhook_gets_each_line_with_retries_and_a_token_that_is_not_shown(kalta, tmp_path):
    posts = []
    (tmp_path / "token").write_text("s3cret\n")
    environment = {**os.environ, "KALTA_WEBHOOK_TOKEN_FILE": "token"}
    with stand_in(collector(posts, [503, 429, 200, 400])) as port:
        flags = "--webhook", f"http://127.0.0.1:{port}/hidden", "--state", "state"
        result = kalta.run("watch", *flags, input=spiked(900, 1500, 2100), env=environment)
    lines = [{**json.loads(line), "token": "Bearer s3cret"} for line in result.stdout.splitlines()]
    assert posts == [lines[0], lines[2]]
    assert "status 400, so it was dropped" in result.stderr
    for secret in ("s3cret", "hidden"):
        assert secret.encode() not in result.stderr.encode() + (tmp_path / "state").read_bytes()


def test_a_dead_webhook_stalls_nothing_and_its_events_outlive_a_kill(kalta, tmp_path):
    port, posts = free_port(), []
    (tmp_path / "log.csv").write_text(spiked(900, 1500))
    command = "watch", "log.csv", "--webhook", f"http://127.0.0.1:{port}", "--state", "state"
    with running(kalta.path, *command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        ids = [json.loads(process.stdout.readline())["id"] for _ in range(2)]
        eventually((tmp_path / "state").exists)
    with stand_in(collector(posts), port):
        assert kalta(*command, "--no-follow") == ""
    assert [post["id"] for post in posts] == ids


def test_certificates_are_verified(kalta, tmp_path):
    subject = "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"
    making = "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", *subject
    subprocess.run([*making, "-out", "cert"], cwd=tmp_path, check=True, capture_output=True)
    tls, posts = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    trusting = {**os.environ, "SSL_CERT_FILE": "cert"}
    with stand_in(collector(posts), tls=tls) as port:
        for host, environment in (("127.0.0.1", None), ("localhost", trusting)):
            flags = "--prometheus", f"https://{host}:{port}", "--query", "up"
            assert "certificate" in kalta.run("scan", *flags, env=environment).stderr
        kalta("watch", "--webhook", f"https://127.0.0.1:{port}", input=spiked(900), env=trusting)
    assert len(posts) == 1


def test_a_url_with_a_password_is_refused_unshown(kalta):
    assert "s3cret" not in kalta.refusal(
        "watch", "--webhook", "http://me:s3cret@127.0.0.1", input=""
    )
