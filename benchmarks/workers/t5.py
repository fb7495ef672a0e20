"""T5 on CTranslate2 in int8."""

import sys

from benchmarks.workers.common import Job, run_worker, time_translation

PROMPT = "translate English to French: "


def run_job(job: Job) -> Job:
    # CTranslate2 imports these for its converters if it can, which would count as its memory.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    import ctranslate2
    import sentencepiece

    settings = job["settings"]
    tokenizer = sentencepiece.SentencePieceProcessor(f"{job['model']}/spiece.model")
    translator = ctranslate2.Translator(
        job["model"],
        compute_type="int8",
        inter_threads=settings["inter_threads"],
        intra_threads=settings["intra_threads"],
    )

    def translate(sentences: list[str]) -> list[str]:
        sources = [[*tokenizer.encode(PROMPT + text, out_type=str), "</s>"] for text in sentences]
        results = translator.translate_batch(
            sources, beam_size=job["beam_size"], max_batch_size=settings["max_batch_size"]
        )
        return [
            tokenizer.decode([piece for piece in result.hypotheses[0] if piece != "<unk>"])
            for result in results
        ]

    return time_translation(job, translate)


if __name__ == "__main__":
    run_worker(run_job)
