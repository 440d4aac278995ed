"""What is timed, as functions of a list of texts. Each imports only what it needs.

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

    return {"rewrite": generate}


def ctranslate2(folder, threads):
    sys.modules["torch"] = sys.modules["transformers"] = None  # It would import them, needlessly.
    from ctranslate2 import Translator
    from tokenizers import Tokenizer

    model = Translator(f"{folder}/int8", compute_type="int8", intra_threads=threads)
    tokenizer = Tokenizer.from_file(f"{folder}/merged/tokenizer.json")

    def generate(texts):
        rows = [tokenizer.encode(text).tokens for text in texts]
        limit = 2 * max(map(len, rows)) + 22
        results = model.translate_batch(
            rows, beam_size=1, max_batch_size=BATCH, max_decoding_length=limit
        )
        written = [list(map(tokenizer.token_to_id, result.hypotheses[0])) for result in results]
        return [text.strip() for text in tokenizer.decode_batch(written)]

    return {"rewrite": generate}


def toxic_bert(_, threads):
    """Whole comments, batched by length."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(threads)
    model = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert").eval()
    tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")

    @torch.inference_mode()
    def score(texts):
        rows, found = sorted(texts, key=len), {}
        for some in (rows[start : start + 8] for start in range(0, len(rows), 8)):
            inputs = tokenizer(some, padding=True, truncation=True, return_tensors="pt")
            found |= zip(some, model(**inputs).logits[:, 0].sigmoid().tolist(), strict=True)
        return list(map(found.get, texts))

    return {"score": score}


def default(_, threads, model=None):
    from unbarb import Rewriter

    rewriter = Rewriter.load(model, threads=threads)
    return {
        "rewrite": lambda texts: [result.text for result in rewriter.rewrite_many(texts)],
        "score": lambda texts: [score.toxicity for score in rewriter.score_many(texts)],
    }


def small(folder, threads):
    return default(folder, threads, "small")


def release(folder, threads):
    sys.path.insert(0, f"{folder}/src")
    return default(folder, threads)


CONTENDERS = {
    make.__name__: make for make in (transformers, ctranslate2, toxic_bert, release, small, default)
}

if __name__ == "__main__":
    name, folder, threads = sys.argv[1:]
    print(CONTENDERS[name](folder, int(threads))["rewrite"](["Who moved my damn chair?"]))
