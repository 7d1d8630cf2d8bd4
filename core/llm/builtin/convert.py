"""SmolLM2's makers publish safetensors, and llama.cpp reads GGUF."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - importing it lets numpy read bfloat16
import numpy as np
from safetensors import safe_open

SOURCE_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def convert(folder: Path, target: Path, precision: str) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, config)
    _add_vocabulary(writer, folder)
    _add_tensors(writer, folder, config, precision)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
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


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    by_id = sorted((number, token) for token, number in tokenizer["model"]["vocab"].items())
    control = {added["id"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list([token for _, token in by_id])
    writer.add_token_types([gguf.TokenType.CONTROL if n in control else gguf.TokenType.NORMAL for n, _ in by_id])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], precision: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(folder / "model.safetensors", "np") as tensors:
        for key in tensors.keys():  # noqa: SIM118 - not a dict
            name, layer = str(names.get_name(key, try_suffixes=(".weight",))), key.split(".")[-2]
            tensor = tensors.get_tensor(key).astype(np.float32)
            if heads := rotary_heads.get(layer):
                # The source keeps the two rotary halves of a head apart; llama.cpp expects them in pairs.
                tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            if tensor.ndim == 1:
                writer.add_tensor(name, tensor)
            else:
                kind = gguf.GGMLQuantizationType["Q8_0" if layer == "embed_tokens" else precision]
                writer.add_tensor(name, gguf.quants.quantize(tensor, kind), raw_dtype=kind)
