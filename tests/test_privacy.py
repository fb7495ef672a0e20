"""Sentences from a user's corpus reach only that user's own browser."""

import json

import pytest
from browser import create_user_model, launch_page

import s2s
from s2s.cli import build_parser
from s2s.cli.app import open_page
from s2s.ui.page import Page

SECRET = "Mail zorvane@example.org the key sk-live-4921."


@pytest.fixture(scope="module")
def private_model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("models") / "private"
    create_user_model(directory, "English", [SECRET])
    return s2s.load(directory)


def reveals_secret(server):
    responses = [server.http.get(path).text for path in ("/", "/config", "/gradio_api/info")]
    responses += [
        json.dumps(server.call_action("get_model", model="private")),
        json.dumps(server.call_action("translate_text", model="private", text="Hello.")),
        json.dumps(server.call_action("get_report", model="private")),
    ]
    return "zorvane" in "".join(responses)


def test_loopback_page_shows_examples_only_to_direct_requests(private_model):
    with launch_page(Page(private_model)) as server:
        assert reveals_secret(server)
        for headers in ({"Host": "demo.example.org"}, {"X-Forwarded-For": "192.0.2.1"}):
            server.http.headers = headers
            assert not reveals_secret(server)


@pytest.mark.parametrize(
    ("attribute", "value"), [("share", True), ("space_id", "me/demo"), ("root_path", "/demo")]
)
def test_shared_page_hides_examples(private_model, attribute, value):
    page = Page(private_model)
    with launch_page(page) as server:
        setattr(page, attribute, value)  # as `launch` does, but without opening a tunnel
        assert not reveals_secret(server)


def test_page_on_all_interfaces_hides_examples(private_model):
    with launch_page(Page(private_model), server_name="0.0.0.0") as server:
        assert not reveals_secret(server)


def test_warning_about_a_corrupt_examples_file_does_not_quote_it(tmp_path):
    create_user_model(tmp_path / "private", "English", [{"text": SECRET}])
    model = s2s.load(tmp_path / "private")
    assert model.warnings
    with launch_page(Page(model)) as server:
        assert server.call_action("get_model", model="private")["warnings"] == list(model.warnings)
        server.http.headers = {"X-Forwarded-For": "192.0.2.1"}
        assert not reveals_secret(server)


def test_show_examples_flag_shows_them_on_all_interfaces(private_model):
    arguments = ["app", "--model", str(private_model.directory), "--show-examples"]
    page = open_page(build_parser().parse_args(arguments))
    with launch_page(page, server_name="0.0.0.0") as server:
        assert reveals_secret(server)
