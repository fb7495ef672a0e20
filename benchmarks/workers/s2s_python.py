"""s2s through its Python API."""

import s2s
from benchmarks.workers.common import Job, run_worker, time_translation


def run_job(job: Job) -> Job:
    model = s2s.load(job["model"], optimize=True)

    def translate(sentences: list[str]) -> list[str]:
        if job["is_bulk"]:
            return s2s.translate(model, sentences, beam=job["beam_size"])
        return [s2s.evaluate(model, text, beam=job["beam_size"]).text for text in sentences]

    result = time_translation(job, translate)
    targets = [model.tokenizer.encode_pair(*pair)[1] for pair in job.get("pairs", ())]
    return result | {"target_token_count": sum(map(len, targets))}


if __name__ == "__main__":
    run_worker(run_job)
