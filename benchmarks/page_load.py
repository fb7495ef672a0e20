"""The page benchmark's measurements of the server under load."""

import json
import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil

from tests.browser import JSON_HEADERS, TIMEOUT_SECONDS, EndpointError, Server

EXPORT_INTERVAL = 25  # translations for each PNG export
BURST_CLIENT_COUNT = 200
REQUEST_ERRORS = (EndpointError, HTTPException, OSError)


class Client:
    """One connection. It uses http.client, because httpx would take CPU from the server."""

    def __init__(self, server: Server) -> None:
        self.connection = HTTPConnection(urlsplit(server.url).netloc, timeout=TIMEOUT_SECONDS)
        self.response_bytes = 0  # of the last response, uncompressed

    def close(self) -> None:
        self.connection.close()

    def call_action(self, action: str, **request: Any) -> Any:
        body = self._send_request(f"run/{action}", json.dumps(request))
        result = json.loads(json.loads(body)["data"][0])
        if "error" in result:
            raise EndpointError(result["error"])
        return result

    def translate_as_page(self, text: str) -> Any:
        return self.call_action("translate_text", model="default", text=text)

    def translate_as_api(self, text: str) -> Any:
        event_id = json.loads(self._send_request("call/translate", text))["event_id"]
        event, data = self._send_request(f"call/translate/{event_id}").strip().split("\n")[-2:]
        if event != "event: complete":
            raise EndpointError(data)
        return json.loads(data.removeprefix("data: "))[0]

    def export_grid(self, file_format: str, columns: Any, rows: Any, weights: Any) -> Any:
        languages = {"source_language": "English", "target_language": "French"}
        grid = {"columns": columns, "rows": rows, "weights": weights, "blocked_columns": []}
        return self.call_action("export_heatmap", file_format=file_format, **languages, **grid)

    def _send_request(self, path: str, argument: str | None = None) -> str:
        body = None if argument is None else json.dumps({"data": [argument]})
        self.connection.request(
            "POST" if body else "GET", f"/gradio_api/{path}", body, JSON_HEADERS
        )
        response = self.connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise EndpointError(f"HTTP {response.status}")
        self.response_bytes = len(content)
        return content.decode()


def get_cpu_seconds(server: Server) -> float:
    return sum(psutil.Process(server.pid).cpu_times()[:2])


def warm_up(server: Server) -> None:
    """Imports matplotlib and checks the captions, which happens once."""
    with closing(Client(server)) as client:
        client.translate_as_page("Hello.")
        client.export_grid("png", ["a"], ["b"], [[1]])


def measure_burst(server: Server) -> int:
    barrier = threading.Barrier(BURST_CLIENT_COUNT)

    def count_correct_responses(number: int) -> int:
        text = f"My brother bought {number} red cars."
        with closing(Client(server)) as client:
            barrier.wait()
            try:
                page_text = client.translate_as_page(text)["sentences"][0]["target"]["text"]
                api_text = client.translate_as_api(text)["text"]
            except REQUEST_ERRORS:
                return 0
        return (f" {number} " in page_text) + (f" {number} " in api_text)

    start = time.perf_counter()
    with ThreadPoolExecutor(BURST_CLIENT_COUNT) as pool:
        correct_count = sum(pool.map(count_correct_responses, range(500, 500 + BURST_CLIENT_COUNT)))
    print(f"{BURST_CLIENT_COUNT} clients at once, each calling the page's endpoint and /translate")
    print(f"  Duration                  {time.perf_counter() - start:.1f} s")
    print(f"  Correct responses         {correct_count} of {2 * BURST_CLIENT_COUNT}")
    return 2 * BURST_CLIENT_COUNT - correct_count


def run_client(server: Server, number: int, deadline: float) -> tuple[list[float], int]:
    """Translates distinct sentences and exports some. Returns the latencies and the error count."""
    latencies, error_count = [], 0
    with closing(Client(server)) as client:
        for iteration in count(number):
            if time.monotonic() > deadline:
                break
            text = f"My brother bought {number} red cars and {iteration} blue bicycles."
            try:
                start = time.perf_counter()
                sentence = client.translate_as_page(text)["sentences"][0]
                latencies.append(time.perf_counter() - start)
                error_count += sentence["source"]["text"] != text
                if iteration % EXPORT_INTERVAL == 0:
                    start = time.perf_counter()
                    labels = sentence["source"]["words"], sentence["target"]["words"]
                    client.export_grid("png", *labels, sentence["attention"])
                    latencies.append(time.perf_counter() - start)
            except REQUEST_ERRORS:
                error_count += 1
    return latencies, error_count


def measure_load(server: Server, client_count: int, seconds: float) -> int:
    process = psutil.Process(server.pid)
    start, start_cpu, memory = time.monotonic(), get_cpu_seconds(server), []
    with ThreadPoolExecutor(client_count) as pool:
        runs = [pool.submit(run_client, server, n, start + seconds) for n in range(client_count)]
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(process.memory_info().rss // 10**6)
    latencies = [latency for run in runs for latency in run.result()[0]]
    error_count = sum(run.result()[1] for run in runs)
    cpu_milliseconds = 1000 * (get_cpu_seconds(server) - start_cpu) / len(latencies)
    print(f"{client_count} clients for {seconds:g} s, {len(latencies):,} requests")
    print(f"  Requests per second       {len(latencies) / (time.monotonic() - start):.0f}")
    print(f"  95th percentile           {1000 * np.percentile(latencies, 95):.0f} ms")
    print(f"  Server CPU per request    {cpu_milliseconds:.1f} ms")
    print(f"  Errors, wrong responses   {error_count}")
    print(f"  Memory over the run       {', '.join(map(str, memory))} MB")
    print(f"  Files left on the server  {len(server.list_temporary_files())}")
    return error_count


def build_worst_case_texts() -> dict[str, str]:
    rng = random.Random(0)
    words = re.findall(r"\w+", "the my old red car house dog bought saw likes and because in we")
    sentences = (" ".join(rng.choices(words, k=24)).capitalize() + "." for _ in range(60))
    texts = {
        r'"1\n" * 2500': "1\n" * 2500,
        '"{" * 5000': "{" * 5000,
        '"no, " * 1250': "no, " * 1250,
        "distinct numbers": "\n".join(map(str, range(1300))),
        "random words": " ".join(sentences),
        "random letters": "".join(rng.choices("abcdefghijklmnop ,.;{(\n", k=5000)),
        "random symbols": "".join(rng.choices("a§¶†‡※", k=5000)),
    }
    return {name: text[:5000] for name, text in texts.items()}


def build_worst_case_requests(client: Client) -> dict[str, Callable[[], Any]]:
    requests: dict[str, Callable[[], Any]] = {
        name: partial(client.translate_as_page, text)
        for name, text in build_worst_case_texts().items()
    }
    requests['/translate "{" * 5000'] = partial(client.translate_as_api, "{" * 5000)
    labels = [f"word{index}" for index in range(400)]
    weights = np.random.default_rng(0).dirichlet([0.3] * 400, 400).round(4).tolist()
    for file_format in ("svg", "png", "csv"):
        export = partial(client.export_grid, file_format, labels, labels, weights)
        requests[f"{file_format.upper()} of 400 by 400"] = export
    version = client.call_action("get_model", model="default")["version"]

    def bind_sentence(action: str, word_count: int, **request: Any) -> Callable[[], Any]:
        request |= {"model": "default", "version": version, "continues": False}
        return partial(client.call_action, action, source_text="no " * word_count, **request)

    force = {"kind": "force", "text": "non " * 398}
    requests["Force 400 by 400"] = bind_sentence("apply_edits", 398, edits=[force])
    prefix_ids = bind_sentence("apply_edits", 1, edits=[force])()["target"]["ids"][:-1]
    current = {"word": "non", "probability": 0.5, "ids": prefix_ids[-1:]}
    requests["Alternatives, 400 by 400"] = bind_sentence(
        "list_alternatives", 398, prefix_ids=prefix_ids, blocked=[], current=current
    )
    replace = {"kind": "replace", "original": "non", "word": "oui", "ids": []}
    edits = [replace | {"index": index} for index in range(0, 40, 5)]
    requests["8 replacements, 60 words"] = bind_sentence("list_candidates", 58, edits=edits)
    return requests


def measure_worst_cases(server: Server) -> int:
    print("Worst cases: server CPU, response size")
    error_count = 0
    with closing(Client(server)) as client:
        for name, send_request in build_worst_case_requests(client).items():
            start_cpu = get_cpu_seconds(server)
            try:
                send_request()
            except REQUEST_ERRORS as error:
                print(f"  {name:<26}failed: {error}")
                error_count += 1
                continue
            cpu_seconds = get_cpu_seconds(server) - start_cpu
            print(f"  {name:<26}{cpu_seconds:.2f} s, {client.response_bytes / 1e6:.1f} MB")

    def time_translation(text: str) -> float:
        with closing(Client(server)) as client:
            start = time.perf_counter()
            client.translate_as_page(text)
            return time.perf_counter() - start

    print("Slowest response to a short sentence, beside two texts of")
    for name, text in build_worst_case_texts().items():
        with ThreadPoolExecutor(2) as pool:
            long_requests, latencies = [pool.submit(time_translation, text) for _ in range(2)], []
            while not (latencies and all(request.done() for request in long_requests)):
                time.sleep(0.05)
                latencies.append(time_translation("She bought a red car."))
            for request in long_requests:
                request.result()
        print(f"  {name:<26}{1000 * max(latencies):.0f} ms")
    return error_count
