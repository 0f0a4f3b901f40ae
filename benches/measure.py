"""Timing a command, and timing calls to `tripseal serve`."""

import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Usage:
    seconds: float
    peak_mib: float
    output: str
    cpu_s: float = 0


def run(*command: str | Path) -> Usage:
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert child.stdout
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return Usage(time.perf_counter() - started, usage.ru_maxrss / 1024, output, usage.ru_utime + usage.ru_stime)


def median_run(runs: list[Usage]) -> Usage:
    """The median time, with the highest peak."""
    return Usage(statistics.median(r.seconds for r in runs), max(r.peak_mib for r in runs), runs[0].output)


class Server:
    """`tripseal serve`, over its real pipes."""

    def __init__(self, binary: Path, db: Path, flag: str = "--db") -> None:
        self.started = time.perf_counter()
        self.child = subprocess.Popen(
            [binary, "serve", flag, db], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self.handshake_s = time.perf_counter() - self.started

    def request(self, method: str, params: Json) -> tuple[float, Json]:
        """The time from writing the request to reading the reply, and the result."""
        assert self.child.stdin and self.child.stdout
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n"
        started = time.perf_counter()
        self.child.stdin.write(line)
        self.child.stdin.flush()
        reply = self.child.stdout.readline()
        return time.perf_counter() - started, json.loads(reply)["result"]

    def call(self, tool: str, arguments: Json, times: int = 1) -> tuple[float, Json]:
        """The median time, and the answer. A slow call is made three times at most."""
        calls: list[tuple[float, Json]] = []
        while len(calls) < times and (len(calls) < 3 or sum(call[0] for call in calls) < 1):
            calls.append(self.request("tools/call", {"name": tool, "arguments": arguments}))
        answer = calls[0][1].get("structuredContent")
        if not answer or answer.get("refused"):
            raise SystemExit(f"{tool} {arguments} gave {calls[0][1]}")
        return statistics.median(call[0] for call in calls), answer

    def cpu_s(self) -> float:
        """So far, on all its threads. The clock's number is what clock_getcpuclockid(3) gives on Linux."""
        return time.clock_gettime(~self.child.pid << 3 | 2)

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def flood(self, calls: list[tuple[str, Json]]) -> None:
        """Writes every call before it reads any reply."""
        assert self.child.stdin and self.child.stdout
        for number, (tool, arguments) in enumerate(calls):
            params = {"name": tool, "arguments": arguments}
            call = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
            self.child.stdin.write(json.dumps(call) + "\n")
        self.child.stdin.flush()
        if len({json.loads(self.child.stdout.readline())["id"] for _ in calls}) != len(calls):
            raise SystemExit("a call was answered twice")

    def close(self) -> float:
        """The time that it takes to exit."""
        started = time.perf_counter()
        self.child.communicate()
        if self.child.returncode:
            raise SystemExit("serve failed")
        return time.perf_counter() - started
