"""Converts the safetensors weights of SmolLM2 and SmolLM3 to GGUF, which llama.cpp reads."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - importing it lets numpy read bfloat16
import numpy as np
from safetensors import safe_open

# llama.cpp's name for each architecture's pre-tokenizer.
PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}


def convert(folder: Path, target: Path, precision: str) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, config["model_type"])
    _add_hyperparameters(writer, config)
    _add_vocabulary(writer, folder, PRE_TOKENIZERS[config["model_type"]])
    _add_tensors(writer, folder, config, precision)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for add, key in (
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, pre_tokenizer: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {token["id"]: token for token in tokenizer["added_tokens"]}
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    texts |= {number: token["content"] for number, token in added.items()}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_add_bos_token(False)
    writer.add_token_list([texts[number] for number in sorted(texts)])
    writer.add_token_types([_token_type(added.get(number)) for number in sorted(texts)])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _token_type(added: dict[str, Any] | None) -> gguf.TokenType:
    """The server leaves control tokens out of a reply, so a tag such as <think> must not be one."""
    if added is None:
        return gguf.TokenType.NORMAL
    return gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED


def _add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], precision: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, tensor in _tensors(folder):
        name, layer = str(names.get_name(key, try_suffixes=(".weight",))), key.split(".")[-2]
        if heads := rotary_heads.get(layer):
            # The source keeps the two rotary halves of a head apart; llama.cpp expects them in pairs.
            tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            kind = gguf.GGMLQuantizationType["Q8_0" if layer == "embed_tokens" else precision]
            writer.add_tensor(name, gguf.quants.quantize(tensor, kind), raw_dtype=kind)


def _tensors(folder: Path) -> Iterator[tuple[str, Any]]:
    for file in sorted(folder.glob("*.safetensors")):
        with safe_open(file, "np") as tensors:
            for key in tensors.keys():  # noqa: SIM118 - not a dict
                yield key, tensors.get_tensor(key).astype(np.float32)
