"""The default encoders as graphs. Each takes transformers' network, and gives its token vectors and its pooled one."""

from typing import Any

import numpy as np
import torch
from onnx import ModelProto, TensorProto
from torch import Tensor

from .graph import STEPS, Graph, Value


def _rows(graph: Graph, table: Tensor) -> Value:
    """The row of each input id, in float32."""
    return graph.op("Cast", graph.op("Gather", table, graph.INPUT), to=TensorProto.FLOAT)


def _int8_rows(graph: Graph, table: Tensor) -> Value:
    """Each row has its own scale. The table is rounded in pieces, since a copy of it would take 770 MB."""
    codes, scales = torch.empty(table.shape, dtype=torch.int8), torch.empty(table.shape[0], 1)
    for piece, own_codes, own_scales in zip(*(each.split(1_024) for each in (table, codes, scales)), strict=True):
        own_scales[:] = piece.abs().amax(1, keepdim=True).clamp(min=1e-12) / STEPS
        own_codes[:] = (piece / own_scales).round().char()
    return graph.op("Mul", _rows(graph, codes), graph.op("Gather", scales, graph.INPUT))


def roberta(graph: Graph, network: Any, pooled_states: range, int8_words: bool) -> ModelProto:
    """Reads the ids of texts of one length, with no padding."""
    embeddings, op = network.embeddings, graph.op
    table = embeddings.word_embeddings.weight
    words = _int8_rows(graph, table) if int8_words else _rows(graph, table.half())
    places = embeddings.position_embeddings.weight[embeddings.padding_idx + 1 :]
    places = op("Slice", places + embeddings.token_type_embeddings.weight[0], [0], op("Shape", graph.INPUT, start=1))
    states = [graph.norm(op("Add", words, places), embeddings.LayerNorm)]
    for layer in network.encoder.layer:
        x, reads, writes = states[-1], layer.attention.self, layer.attention.output
        attended = graph.attention(x, network.config.num_attention_heads, reads.query, reads.key, reads.value)
        x = graph.norm(op("Add", x, graph.linear(attended, writes.dense)), writes.LayerNorm)
        hidden = op("Gelu", graph.linear(x, layer.intermediate.dense))
        x = op("Add", x, graph.linear_after_gelu(hidden, layer.output.dense))
        states.append(graph.norm(x, layer.output.LayerNorm))
    tokens = op("Mean", *(states[number] for number in pooled_states))
    return graph.finish(np.dtype(np.int64), tokens, op("ReduceMean", tokens, [1], keepdims=0))


def siglip(graph: Graph, network: Any, mean: list[float], deviation: list[float]) -> ModelProto:
    """Reads bytes of shape (batch, side, side, 3)."""
    patches, op = network.embeddings.patch_embedding, graph.op
    x = op("Cast", op("Transpose", graph.INPUT, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
    x = op("Div", op("Sub", op("Div", x, 255.0), np.reshape(mean, (3, 1, 1))), np.reshape(deviation, (3, 1, 1)))
    x = op("Conv", x, patches.weight, patches.bias, strides=patches.stride)
    x = op("Transpose", op("Reshape", x, [0, 0, -1]), perm=[0, 2, 1])
    x = op("Add", x, network.embeddings.position_embedding.weight)
    for layer in network.encoder.layers:
        own = layer.self_attn
        attended = graph.attention(graph.norm(x, layer.layer_norm1), own.num_heads, own.q_proj, own.k_proj, own.v_proj)
        x = op("Add", x, graph.linear(attended, own.out_proj))
        hidden = op("FastGelu", graph.linear(graph.norm(x, layer.layer_norm2), layer.mlp.fc1))
        x = op("Add", x, graph.linear_after_gelu(hidden, layer.mlp.fc2))
    tokens = graph.norm(x, network.post_layernorm)
    return graph.finish(np.dtype(np.uint8), tokens, _attention_pool(graph, tokens, network.head))


def _attention_pool(graph: Graph, tokens: Value, head: Any) -> Value:
    """In float32, which is cheap: the query is fixed, so no token needs a key or a value of its own."""
    attention, op = head.attention, graph.op
    (queries, keys, values), biases = attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3)
    by_head = (attention.num_heads, attention.head_dim)
    query = (queries @ head.probe.flatten() + biases[0]).view(by_head) / attention.head_dim**0.5
    scores = op("MatMul", tokens, torch.einsum("hd,hdw->wh", query, keys.unflatten(0, by_head)))
    mixed = op("MatMul", op("Softmax", op("Transpose", scores, perm=[0, 2, 1])), tokens)
    read = op("MatMul", op("Unsqueeze", mixed, [2]), values.unflatten(0, by_head).mT)
    x = op("Add", op("Reshape", read, [0, -1]), biases[2])
    x = graph.exact_linear(x, attention.out_proj)
    hidden = op("FastGelu", graph.exact_linear(graph.norm(x, head.layernorm), head.mlp.fc1))
    return op("Add", x, graph.exact_linear(hidden, head.mlp.fc2))
