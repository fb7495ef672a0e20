"""Create or update a Space, then wait for its build."""

import time
from collections import deque
from collections.abc import Callable, Sequence

from huggingface_hub import HfApi, SpaceHardware, SpaceRuntime, SpaceStage

from s2s.errors import S2SError
from s2s.hub.repository import Repository
from s2s.hub.space_files import DEFAULT_HARDWARE, ZERO_GPU, build_space_files, is_managed_path
from s2s.hub.visibility import Visibility, VisibilityPolicy
from s2s.serialization.checkpoint import Model
from s2s.serialization.hub_errors import collapse_whitespace, wrap_hub_errors

FREE_PLAN_HINT = (
    f"a free account can host only on ZeroGPU (--hardware {ZERO_GPU}): "
    "two Spaces, once it is verified and 30 days old"
)
HEALTHY_STAGES = (SpaceStage.RUNNING, "SLEEPING")
POLL_INTERVAL_SECONDS = 2.0
BUILD_START_TIMEOUT_SECONDS = 60.0
BUILD_TIMEOUT_SECONDS = 30 * 60.0
LOG_TAIL_LINES = 30


def deploy_space(
    repo_id: str,
    models: Sequence[Model],
    log_message: Callable[[str], None],
    hardware: str | None = None,
    visibility: Visibility | None = None,
    force: bool = False,
) -> str:
    """Return the Space's URL, once it serves `models` with the first one selected."""
    policy = VisibilityPolicy.from_models(models, visibility)
    with wrap_hub_errors(repo_id):
        space = Repository(repo_id, "space", policy, force)
        current_hardware = _get_current_hardware(space)
        hardware = hardware or current_hardware or DEFAULT_HARDWARE
        files = build_space_files(repo_id, models, hardware)
        space.validate_card(files)
        with wrap_hub_errors(repo_id, plan_hint=FREE_PLAN_HINT):
            if not space.existed:
                space.create(SpaceHardware(hardware))
            elif hardware != current_hardware:
                space.api.request_space_hardware(repo_id, SpaceHardware(hardware))
        commit_hash = space.upload(files, is_managed_path)
        log_message(space.describe_visibility())
        log_message(f"Waiting for {space.url} to build; Ctrl+C does not cancel the build.")
        runtime = _wait_for_build(space.api, repo_id, commit_hash)
        if runtime.stage not in HEALTHY_STAGES:
            for line in _fetch_log_tail(space, runtime):
                log_message(line.rstrip())
            reason = collapse_whitespace(f"{runtime.stage} {runtime.raw.get('errorMessage') or ''}")
            raise S2SError(f"the Space is not running ({reason}); see {space.url}")
    return space.url


def _get_current_hardware(space: Repository) -> str | None:
    if not space.existed:
        return None
    runtime = space.api.get_space_runtime(space.id)
    return runtime.requested_hardware or runtime.hardware or DEFAULT_HARDWARE


def _wait_for_build(api: HfApi, repo_id: str, commit_hash: str) -> SpaceRuntime:
    """Poll for `commit_hash`: just after a commit, the Hub still reports the previous build."""
    start_time = time.monotonic()
    while (elapsed := time.monotonic() - start_time) < BUILD_TIMEOUT_SECONDS:
        try:
            runtime = api.wait_for_space(
                repo_id,
                timeout=BUILD_TIMEOUT_SECONDS - elapsed,
                poll_interval=POLL_INTERVAL_SECONDS,
            )
        except TimeoutError:
            break
        built_hash = runtime.raw.get("sha")
        if built_hash == commit_hash:
            return runtime
        # A failed or paused Space may never report the hash, so that case needs a timeout.
        is_previous_build_running = built_hash is not None and runtime.stage == SpaceStage.RUNNING
        start_timed_out = time.monotonic() - start_time > BUILD_START_TIMEOUT_SECONDS
        if start_timed_out and not is_previous_build_running:
            return runtime
        time.sleep(POLL_INTERVAL_SECONDS)
    raise S2SError(
        f"{repo_id} is uploaded but not built after {BUILD_TIMEOUT_SECONDS / 60:.0f} minutes; "
        "see the logs on its page"
    )


def _fetch_log_tail(space: Repository, runtime: SpaceRuntime) -> Sequence[str]:
    if runtime.stage not in (SpaceStage.BUILD_ERROR, SpaceStage.RUNTIME_ERROR):
        return []
    log = space.api.fetch_space_logs(space.id, build=runtime.stage == SpaceStage.BUILD_ERROR)
    return deque(log, maxlen=LOG_TAIL_LINES)
