"""``harness label`` as a process of its own."""

import signal
import subprocess
from contextlib import contextmanager

import pandas as pd
import requests
from support import HARNESS, ROOT, hear_ctrl_c, wait_until

TICKETS = ROOT / "examples" / "tickets.csv"
ANSWERS = "rows.csv.answers.jsonl"


def write_rows(texts=None):
    """The tickets without their labels, unless other texts are given."""
    table = pd.read_csv(TICKETS)[["id", "text"]] if texts is None else pd.DataFrame({"text": texts})
    table.to_csv("rows.csv", index=False)
    return "rows.csv"


class Server:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), process.stderr.read()
        self.http = requests.Session()
        self.http.trust_env = False  # no proxy
        wait_until(lambda: self.state()["started"])

    def state(self):
        return self.http.get(self.address + "state").json()

    def step(self, kind, **fields):
        return self.http.post(self.address + kind, json={"revision": self.state()["revision"], **fields})

    def answer(self, label):
        row = self.state()["row"]
        self.step("answer", row=row["id"], label=label, sought=False).raise_for_status()
        return row


@contextmanager
def labelling(file, *flags):
    command = [*HARNESS, "label", str(file), "--no-browser", "--jobs", "1", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, preexec_fn=hear_ctrl_c, **pipes) as process:
        try:
            yield Server(process)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=30)[1]
            assert process.returncode in (0, -signal.SIGKILL)
        finally:
            process.kill()
