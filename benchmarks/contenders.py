"""Ways to run the shipped generator. Each imports only what it needs.

python benchmarks/contenders.py NAME FOLDER THREADS   answers one sentence, to time the start
"""

import sys

BATCH = 32


def transformers(folder, threads):
    """Greedy, cached and batched by length, with the adapter merged: Transformers at its best."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(threads)
    model = AutoModelForSeq2SeqLM.from_pretrained(f"{folder}/merged").eval()
    tokenizer = AutoTokenizer.from_pretrained(f"{folder}/merged")

    @torch.inference_mode()
    def generate(texts):
        order = sorted(range(len(texts)), key=lambda index: len(tokenizer(texts[index]).input_ids))
        outputs = {}
        for start in range(0, len(order), BATCH):
            rows = order[start : start + BATCH]
            inputs = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
            tokens = model.generate(**inputs, max_length=2 * inputs.input_ids.shape[1] + 22)
            written = tokenizer.batch_decode(tokens, skip_special_tokens=True)
            outputs |= zip(rows, written, strict=True)
        return [outputs[index].strip() for index in range(len(texts))]

    return generate, generate


def ctranslate2(folder, threads, workers=1):
    sys.modules["torch"] = sys.modules["transformers"] = None  # It would import them, needlessly.
    from ctranslate2 import Translator
    from tokenizers import Tokenizer

    model = Translator(
        f"{folder}/int8", compute_type="int8", intra_threads=threads, inter_threads=workers
    )
    tokenizer = Tokenizer.from_file(f"{folder}/merged/tokenizer.json")

    def generate(texts):
        rows = [tokenizer.encode(text).tokens for text in texts]
        limit = 2 * max(map(len, rows)) + 22
        results = model.translate_batch(
            rows, beam_size=1, max_batch_size=BATCH, max_decoding_length=limit
        )
        written = [list(map(tokenizer.token_to_id, result.hypotheses[0])) for result in results]
        return [text.strip() for text in tokenizer.decode_batch(written)]

    return generate, generate


def ctranslate2_workers(folder, threads):
    """A batch for each core: better for many sentences, and worse for one."""
    return ctranslate2(folder, 1, workers=threads)


def unbarb(_, threads):
    from unbarb import Rewriter

    rewriter = Rewriter.load(threads=threads)
    return rewriter.generate, lambda texts: [r.text for r in rewriter.rewrite_many(texts)]


# Each gives two functions: the bare generation, and what its user would call on a comment.
CONTENDERS = {
    make.__name__: make for make in (transformers, ctranslate2, ctranslate2_workers, unbarb)
}

if __name__ == "__main__":
    name, folder, threads = sys.argv[1:]
    print(CONTENDERS[name](folder, int(threads))[1](["Who moved my damn chair?"]))
