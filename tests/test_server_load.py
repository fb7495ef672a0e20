"""The server under load. Decoding is paused with an event, so no test depends on timing."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

import pytest
from browser import TIMEOUT_SECONDS, EndpointError, launch_page, wait_until

import s2s
from s2s.decoding.translation import translate_sources
from s2s.results import Result
from s2s.ui import endpoints, page, scheduler

pytest_plugins = ["browser"]

LONG_TEXT = " ".join(f"I have {number} red cars." for number in range(10, 210))


class PausableDecoder:
    """Replaces `translate_sources`: records each batch, and pauses those that contain "red"."""

    def __init__(self):
        self.batches, self.resume_event = [], threading.Event()

    def __call__(self, model, sources, *arguments, **options):
        self.batches.append([source.tokens.text for source in sources])
        if any("red" in text for text in self.batches[-1]):
            assert self.resume_event.wait(TIMEOUT_SECONDS)
        return translate_sources(model, sources, *arguments, **options)


@pytest.fixture(scope="module")
def small_model():
    return s2s.load("bahdanau", optimize=True)


@pytest.fixture
def decoder(monkeypatch):
    decoder = PausableDecoder()
    monkeypatch.setattr(scheduler, "translate_sources", decoder)
    yield decoder
    decoder.resume_event.set()


def translate_concurrently(model, texts):
    async def translate_all():
        instance = scheduler.Scheduler()
        tasks = [instance.translate_text(model, text, lambda result: result) for text in texts]
        return await asyncio.gather(*tasks)

    return asyncio.run(translate_all())


def test_200_concurrent_clients_each_get_their_own_response(server):
    def translate_number(number):
        text = f"I have {number} cars."
        if number % 2:
            return server.call_translate(text)["text"]
        response = server.call_action("translate_text", model="default", text=text)
        return response["sentences"][0]["target"]["text"]

    numbers = range(500, 700)
    with ThreadPoolExecutor(len(numbers)) as pool:
        for number, translation in zip(numbers, pool.map(translate_number, numbers), strict=True):
            assert f" {number} " in translation


def test_waiting_requests_are_decoded_in_one_batch(small_model, decoder):
    texts = [f"I have {number} dogs." for number in range(10, 30)]
    results = translate_concurrently(small_model, texts)
    assert decoder.batches == [texts]
    assert [result.text for result in results] == s2s.translate(small_model, texts)


def test_long_texts_alternate_and_match_evaluate(small_model, decoder):
    decoder.resume_event.set()
    texts = [LONG_TEXT, LONG_TEXT.replace("cars", "hats")]
    results = translate_concurrently(small_model, texts)
    assert ["cars" in batch[0] for batch in decoder.batches[:4]] == [True, False, True, False]
    assert [result.text for result in results] == s2s.translate(small_model, texts)


def test_repeated_sentence_is_decoded_once(small_model, decoder):
    (result,) = translate_concurrently(small_model, ["1\n" * 2500])
    assert decoder.batches == [["1"]]
    assert result.text == ("1\n" * 2500).strip()


def test_text_with_too_many_pieces_is_decoded_greedily_with_a_note(default_model, monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_BEAM_SEARCH_PIECES", 8)
    texts = ["Come in.", "Come in. Where does your little sister live?"]
    short_result, long_result = translate_concurrently(default_model, texts)
    assert short_result.sentences[0].notes == ()
    assert long_result.sentences[0].notes == (scheduler.GREEDY_NOTE,)
    assert long_result.text == s2s.evaluate(default_model, texts[1], beam=1).text


def test_short_text_is_answered_while_long_texts_are_decoding(small_model, decoder):
    async def translate_beside_long_texts():
        instance = scheduler.Scheduler()
        long_tasks = asyncio.gather(
            *(instance.translate_text(small_model, LONG_TEXT, Result.to_dict) for _ in range(2))
        )
        await asyncio.to_thread(wait_until, lambda: decoder.batches)
        response = await instance.translate_text(small_model, "Come in.", Result.to_dict)
        assert not long_tasks.done()
        decoder.resume_event.set()
        await long_tasks
        return response

    response = asyncio.run(translate_beside_long_texts())
    assert response["text"] == s2s.evaluate(small_model, "Come in.").text


def test_full_gradio_queue_rejects_requests_and_then_drains(small_model, decoder, monkeypatch):
    monkeypatch.setattr(page, "MAX_QUEUE_SIZE", 3)
    monkeypatch.setattr(endpoints, "MAX_CONCURRENT_TRANSLATIONS", 1)
    path, body = "/gradio_api/call/translate", {"data": ["A red car."]}
    with launch_page(page.Page(small_model)) as server:
        responses = [server.http.post(path, json=body)]
        wait_until(lambda: decoder.batches)
        responses += [server.http.post(path, json=body) for _ in range(4)]
        assert [response.status_code for response in responses] == [200, 200, 200, 200, 503]
        assert server.http.post("/gradio_api/run/translate", json=body).status_code == 404
        decoder.resume_event.set()
        for response in responses[:-1]:
            assert "voiture" in server.http.get(f"{path}/{response.json()['event_id']}").text


def test_full_scheduler_rejects_requests_and_then_drains(small_model, decoder, monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_PENDING_REQUESTS", 3)
    request = {"model": "bahdanau", "text": "A red car."}
    with launch_page(page.Page(small_model)) as server, ThreadPoolExecutor(5) as pool:
        calls = [pool.submit(server.call_action, "translate_text", **request) for _ in range(5)]
        completed_calls = as_completed(calls)
        for call in islice(completed_calls, 2):
            with pytest.raises(EndpointError, match="busy"):
                call.result()
        decoder.resume_event.set()
        texts = [call.result()["sentences"][0]["source"]["text"] for call in completed_calls]
        assert texts == [request["text"]] * 3
        assert server.call_action("list_models")["names"][0] == "bahdanau"
