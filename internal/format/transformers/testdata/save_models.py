"""Save small models with random weights, in the ways that labs save theirs: save_models.py OUT

Each folder under OUT loads with its own library, so none may get an error.
"""
import pathlib
import sys

import peft
import sentence_transformers
import tokenizers
import torch
import transformers

out = pathlib.Path(sys.argv[1])
words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijk"]
special = dict(zip(["pad_token", "unk_token", "cls_token", "sep_token", "mask_token"], words))
sizes = dict(vocab_size=len(words), hidden_size=8, num_hidden_layers=2, num_attention_heads=2, intermediate_size=12)


def tokenizer(model=None):
    model = model or tokenizers.models.WordPiece({word: i for i, word in enumerate(words)}, unk_token="[UNK]")
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizers.Tokenizer(model), **special)


def save(name, model, tokens=None, **options):
    model.save_pretrained(out / name, **options)
    (tokens or tokenizer()).save_pretrained(out / name)
    return out / name


def bert(head=transformers.BertForSequenceClassification):
    return head(transformers.BertConfig(**sizes, max_position_embeddings=16, num_labels=3))


def llama():
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes, tie_word_embeddings=True))


save("bert-shards", bert(), max_shard_size="2KB")
save("bert-pickle", bert(transformers.BertForMaskedLM), safe_serialization=False)
save("bert-pickle-shards", bert().half(), safe_serialization=False, max_shard_size="1KB")
save("bert-variant", bert().half(), variant="fp16", max_shard_size="1KB")
save("llama-tied", llama().bfloat16(), tokenizer(tokenizers.models.BPE({word: i for i, word in enumerate(words)}, [])))

t5 = transformers.T5Config(vocab_size=24, d_model=8, d_kv=4, d_ff=12, num_layers=1, num_decoder_layers=3, num_heads=2)
save("t5", transformers.T5ForConditionalGeneration(t5), tokenizer(tokenizers.models.Unigram([(word, -1.0) for word in words], 1)))

gpt2 = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=len(words), n_embd=8, n_layer=2, n_head=2, n_positions=16))
folder = save("gpt2-legacy", gpt2, safe_serialization=False)
torch.save(gpt2.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)

# Its embeddings are narrower than its layers, which all share one set of weights.
save("albert", transformers.AlbertModel(transformers.AlbertConfig(**sizes, embedding_size=4, max_position_embeddings=16)))
clip = transformers.CLIPConfig(text_config=sizes, vision_config=dict(sizes, image_size=4, patch_size=2), projection_dim=4)
save("clip", transformers.CLIPModel(clip))
transformers.ViTModel(transformers.ViTConfig(**sizes, image_size=4, patch_size=2)).save_pretrained(out / "vit")

# Both kinds of weights, and the tokenizer in its older files.
both = bert()
folder = save("bert-both", both)
torch.save(dict(both.named_parameters()), folder / "pytorch_model.bin")
(folder / "tokenizer.json").unlink()
(folder / "vocab.txt").write_text("\n".join(words) + "\n")
transformers.BertTokenizer(folder / "vocab.txt").save_pretrained(folder)

# Saved in shards, then again in one file.
twice = bert()
save("saved-twice", twice, max_shard_size="2KB")
save("saved-twice", twice)

peft.get_peft_model(llama(), peft.LoraConfig(r=2, target_modules=["q_proj"])).save_pretrained(out / "lora")

encoder = sentence_transformers.models.Transformer(str(save(".encoder", bert(transformers.BertModel))))
layers = [encoder, sentence_transformers.models.Pooling(8), sentence_transformers.models.Dense(8, 4), sentence_transformers.models.Normalize()]
sentence_transformers.SentenceTransformer(modules=layers, device="cpu").save(str(out / "sentences"))

# Its card tabulates the accuracy of each step, which differs from the last.
scores = iter([0.25, 0.5, 0.75])
rows = [{"input_ids": [2, 5 + i, 3], "labels": i % 3} for i in range(4)]
arguments = transformers.TrainingArguments(out / "trainer", max_steps=2, save_steps=1, eval_strategy="steps", eval_steps=1,
                                           report_to=[], use_cpu=True, disable_tqdm=True)
trainer = transformers.Trainer(bert(), arguments, train_dataset=rows, eval_dataset=rows, processing_class=tokenizer(),
                               compute_metrics=lambda _: {"accuracy": next(scores), "f1": 1 / 3})
trainer.train()
trainer.save_metrics("eval", trainer.evaluate())
trainer.save_model()
trainer.save_state()
trainer.create_model_card(language="es", license="mit", tasks="text-classification", dataset_tags="reviews", dataset="Reviews")

# The files that the tests of internal/format/pytorch keep.
tied = torch.arange(1.0, 7.0).reshape(2, 3)
state = {"a": tied, "tied": tied, "row": tied[1], "half": torch.ones(4).bfloat16(), "steps": torch.tensor(-1)}
(out / ".files").mkdir()
torch.save(state, out / ".files/legacy.bin", _use_new_zipfile_serialization=False)
state["eighth"] = torch.ones(2).to(torch.float8_e4m3fn)
torch.save(state, out / ".files/zip.bin")
torch.serialization.set_crc32_options(False)
torch.save(state, out / ".files/protocol-4-no-crc.bin", pickle_protocol=4)
