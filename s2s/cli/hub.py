"""`s2s deploy` and `s2s push`."""

import argparse
import sys
from pathlib import Path

from s2s.cli.options import Commands, add_model_option, load_model
from s2s.config import DEFAULT_MODEL
from s2s.errors import S2SError
from s2s.serialization.bundled import find_bundled_models
from s2s.serialization.loading import is_hub_id


def register(commands: Commands) -> None:
    deploy = commands.add_parser("deploy", help="deploy the page to a Hugging Face Space")
    _add_repository_options(deploy, "Space")
    deploy.add_argument(
        "--model", metavar="M", help="the only model to serve (default: all bundled models)"
    )
    deploy.add_argument(
        "--hardware",
        help="such as cpu-basic, or zero-a10g for ZeroGPU, the only choice for free accounts "
        "(default: the Space's current hardware, and cpu-basic for a new Space)",
    )
    deploy.add_argument(
        "--dry-run", type=Path, metavar="DIR", help="write the files to DIR and upload nothing"
    )
    deploy.set_defaults(run=run_deploy)

    push = commands.add_parser("push", help="upload a model to the Hugging Face Hub")
    _add_repository_options(push, "repository")
    add_model_option(push)
    push.set_defaults(run=run_push)


def run_deploy(arguments: argparse.Namespace) -> None:
    from s2s.hub.deploy import deploy_space
    from s2s.hub.space_files import DEFAULT_HARDWARE, build_space_files, write_files
    from s2s.hub.visibility import VisibilityPolicy

    if arguments.model is not None:
        models = [load_model(arguments.model)]
    elif DEFAULT_MODEL in (bundled_models := find_bundled_models()):
        models = [load_model(directory) for directory in bundled_models.values()]
    else:
        raise S2SError(f"the bundled model {DEFAULT_MODEL!r} is missing; pass --model")

    if arguments.dry_run is not None:
        files = build_space_files(arguments.repo_id, models, arguments.hardware or DEFAULT_HARDWARE)
        write_files(files, arguments.dry_run)
        policy = VisibilityPolicy.from_models(models, arguments.visibility)
        _log_message(f"A new Space would be {policy.describe(bool(policy.private_at_creation))}.")
        print(f"Wrote {len(files)} files to {arguments.dry_run}")
        return
    url = deploy_space(
        arguments.repo_id,
        models,
        _log_message,
        hardware=arguments.hardware,
        visibility=arguments.visibility,
        force=arguments.force,
    )
    print(url)


def run_push(arguments: argparse.Namespace) -> None:
    from s2s.hub.push import push_model

    model = load_model(arguments.model)
    print(push_model(arguments.repo_id, model, _log_message, arguments.visibility, arguments.force))


def _add_repository_options(parser: argparse.ArgumentParser, noun: str) -> None:
    parser.add_argument("repo_id", type=_parse_hub_id, metavar="OWNER/NAME", help=f"the {noun}")
    group = parser.add_mutually_exclusive_group()
    for visibility, description in (
        ("private", f"make the {noun} private (the default for a model of your own)"),
        ("public", f"make the {noun} public, with its commit history"),
    ):
        group.add_argument(
            f"--{visibility}",
            dest="visibility",
            action="store_const",
            const=visibility,
            help=description,
        )
    parser.add_argument(
        "--force", action="store_true", help=f"overwrite a {noun} that s2s did not create"
    )


def _parse_hub_id(text: str) -> str:
    if not is_hub_id(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a Hub id such as me/my-demo")
    return text


def _log_message(message: str) -> None:
    print(message, file=sys.stderr)
