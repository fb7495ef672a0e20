"""The page benchmark's count of junk among the runners-up that the page lists."""

import re
from pathlib import Path

from tests.browser import Server

# A doubled word, or punctuation after a final stop.
DEFECT_PATTERN = re.compile(r"\b(?!nous|vous)(\w+) \1\b|[.?!]\s*[.?!,;:]", re.IGNORECASE)


def is_junk(candidate: str, best: str, listed: list[str]) -> bool:
    """A listed text with something appended, or a defect that the best translation lacks."""
    stems = [re.sub(r"[.?!\s]+$", "", other) for other in listed if len(other) < len(candidate)]
    extends_another = any(re.match(rf"{re.escape(stem)}(?!\w)", candidate) for stem in stems)
    return extends_another or count_defects(candidate) > count_defects(best)


def count_defects(text: str) -> int:
    unbalanced_count = sum(text.count(left) != text.count(right) for left, right in ("«»", "()"))
    return len(DEFECT_PATTERN.findall(text)) + unbalanced_count


def measure_candidates(server: Server, path: Path) -> int:
    if not path.is_file():
        print(f"Runners-up: skipped, since {path} is missing; pass --sentences")
        return 0
    texts = dict.fromkeys(line.split("\t")[0] for line in path.read_text("utf-8").splitlines())
    runner_up_count, junk, sentence_count, empty_count = 0, [], 0, 0
    for text in texts:
        response = server.call_action("translate_text", model="default", text=text)
        for sentence in response["sentences"]:
            candidates = server.call_action(
                "list_candidates",
                model="default",
                version=response["model"]["version"],
                source_text=sentence["source"]["text"],
                continues=sentence["continues"],
                edits=[],
            )["candidates"]
            listed = [candidate["text"] for candidate in candidates]
            sentence_count += 1
            empty_count += len(listed) < 2
            runner_up_count += len(listed[1:])
            junk += [text for text in listed[1:] if is_junk(text, listed[0], listed)]
    print(f"Runners-up for {sentence_count} sentences of {path.name}")
    print(f"  Listed                    {runner_up_count}; none for {empty_count} sentences")
    print(f"  Junk                      {len(junk)} ({len(junk) / max(runner_up_count, 1):.1%})")
    for text in junk[:5]:
        print(f"    {text}")
    return 0
