"""How weights are stored at each precision, and how they are read back."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

INT4_BLOCK = 32
# Seven bits: without VNNI, x86 adds pairs of uint8 * int8 products in 16 bits, and eight would overflow.
MATRIX_LIMIT = 63
TABLE_LIMIT = 127
_ALIGNMENT = 64
_INLINE_BYTES = 64


def to_int8(matrix: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """(rows, columns) into int8 of that shape and a float32 scale for each row."""
    scale = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scale[:, None]).astype(np.int8), scale.astype(np.float32)


def to_int4(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(rows, columns) into MatMulNBits' layout: (rows, blocks, INT4_BLOCK / 2) uint8, and (rows, blocks) scales."""
    blocks = matrix.reshape(len(matrix), -1, INT4_BLOCK)
    extreme = np.take_along_axis(blocks, np.abs(blocks).argmax(-1)[..., None], -1)
    scale = np.where(extreme == 0, 1, extreme / -8)
    nibbles = np.clip(np.rint(blocks / scale) + 8, 0, 15).astype(np.uint8)
    return nibbles[..., ::2] | nibbles[..., 1::2] << 4, scale[..., 0].astype(np.float32)


class WeightFile:
    """One file of tensors, each written once however many graphs use it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tensors: dict[str, TensorProto] = {}
        path.write_bytes(b"")

    def tensor(self, name: str, array: np.ndarray) -> TensorProto:
        if array.nbytes <= _INLINE_BYTES:
            return numpy_helper.from_array(array, name)
        if name not in self._tensors:
            with self._path.open("ab") as file:
                file.write(bytes(-file.tell() % _ALIGNMENT))
                place = {"location": self._path.name, "offset": file.tell(), "length": array.nbytes}
                file.write(array.tobytes())
            tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
            self._tensors[name] = tensor
        return self._tensors[name]


def read_weights(graph: Path) -> dict[str, np.ndarray]:
    """An exported graph's weights as float32, under the encoder's own names."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(graph).graph.initializer}
    weights = {}
    for name, array in stored.items():
        scale = stored.get(f"{name}.scale")
        if array.dtype == np.uint8 and scale is not None:
            nibbles = np.stack([array & 15, array >> 4], -1).reshape(*scale.shape, INT4_BLOCK)
            array = ((nibbles - np.float32(8)) * scale[..., None]).reshape(len(array), -1).T
        elif scale is not None:
            array = array * scale
        transposed = name.endswith(".matrix")
        weights[name.replace(".matrix", ".weight")] = (array.T if transposed else array).astype(np.float32)
    return weights
