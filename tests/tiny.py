"""Tiny seeded models over a toy vocabulary, and a toy task: drop "darn", and soften "awful"."""

import csv
import random

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WORDS = ["cat", "dog", "bird", "fish", "red", "blue", "runs", "sleeps"]
VOCABULARY = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "darn", "awful", "poor", *WORDS]
TOKENS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "vocab_size": len(VOCABULARY)}
ENCODER = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, **TOKENS}


def marked(mark, count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        words = rng.sample(WORDS, rng.randint(2, 3))
        words.insert(rng.randrange(len(words)), mark)
        yield " ".join(words)


def tokenizer(template="<s> $A </s>"):
    core = Tokenizer(models.WordLevel({w: i for i, w in enumerate(VOCABULARY)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.TemplateProcessing(
        single=template, pair=f"{template} $B", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    names = ["bos_token", "pad_token", "eos_token", "unk_token", "mask_token"]
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, **dict(zip(names, VOCABULARY, strict=False))
    )


def bart(**changes):
    settings = {
        "d_model": 48,
        "encoder_layers": 2,
        "decoder_layers": 2,
        "encoder_attention_heads": 4,
        "decoder_attention_heads": 4,
        "encoder_ffn_dim": 96,
        "decoder_ffn_dim": 96,
        "max_position_embeddings": 96,
        "init_std": 0.1,
    }
    config = transformers.BartConfig(**TOKENS, **settings | changes)
    return transformers.BartForConditionalGeneration(config)


def t5(**changes):
    settings = {"d_model": 48, "d_kv": 16, "d_ff": 96, "num_layers": 2, "num_heads": 4}
    config = transformers.T5Config(**TOKENS, decoder_start_token_id=1, **settings | changes)
    return transformers.T5ForConditionalGeneration(config)


def bert():
    config = transformers.BertConfig(intermediate_size=64, initializer_range=0.2, **ENCODER)
    return transformers.BertModel(config)


def gpt2():
    config = transformers.GPT2Config(n_embd=32, n_layer=1, n_head=2, **TOKENS)
    return transformers.GPT2LMHeadModel(config)


def always(index, labels=("LABEL_0", "LABEL_1")):
    """A RoBERTa classifier that gives one answer, whatever the text."""
    config = transformers.RobertaConfig(
        intermediate_size=64, id2label=dict(enumerate(labels)), **ENCODER
    )
    model = transformers.RobertaForSequenceClassification(config)
    model.classifier.out_proj.bias.data[index] = 10
    return model


def save(folder, make, *arguments, **changes):
    torch.manual_seed(0)
    make(*arguments, **changes).save_pretrained(folder)
    tokenizer({t5: "$A </s>", gpt2: "$A"}.get(make, "<s> $A </s>")).save_pretrained(folder)
    return folder


def toy_pairs(count, seed=0):
    rng, pairs = random.Random(seed), {}
    while len(pairs) < count:
        words = rng.sample(WORDS, rng.randint(2, 4))
        words.insert(rng.randrange(len(words)), rng.choice(["darn", "awful"]))
        source = " ".join(words)
        pairs[source] = source.replace("darn ", "").replace("awful", "poor")
    return list(pairs.items())


def write_pairs(path, pairs):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("source", "reference"), *pairs])
    return path
