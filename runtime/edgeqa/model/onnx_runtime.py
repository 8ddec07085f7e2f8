"""The only import of onnxruntime, so that its telemetry is always off, and the choice of device."""

import os
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; without it, a device id is stored and sent

import onnxruntime

from edgeqa.errors import InputError, ModelError

onnxruntime.disable_telemetry_events()

DEVICES = ("auto", "cpu", "cuda")
_CUDA = "CUDAExecutionProvider"
_SWAP = "pip uninstall -y onnxruntime onnxruntime-gpu && pip install 'onnxruntime-gpu[cuda,cudnn]'"


def open_session(graph: Path, cuda: bool) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # we run windows side by side instead, which is faster and never spins
    options.enable_mem_pattern = False  # its plans are per input length, and ours differ each time
    options.log_severity_level = 4
    if cuda:
        _prepare_cuda()
    slower = [] if cuda else ["SkipLayerNormFusion"]  # the fused CPU kernel costs a third more in all
    try:
        providers = [_CUDA if cuda else "CPUExecutionProvider"]
        session = onnxruntime.InferenceSession(
            str(graph), options, providers=providers, enable_fallback=0, disabled_optimizers=slower
        )
    except Exception as error:  # its errors share no base class
        raise ModelError(f"cannot run {graph} on {'CUDA' if cuda else 'the CPU'}: {error}") from error
    if cuda and _CUDA not in session.get_providers():
        raise ModelError("CUDA did not start: onnxruntime-gpu needs an NVIDIA driver, CUDA 13 and cuDNN 9")
    return session


def wants_cuda(device: str) -> bool:
    if device not in DEVICES:
        raise InputError(f"unknown device {device!r}: choose from {', '.join(DEVICES)}")
    return device == "cuda" or (device == "auto" and _CUDA in onnxruntime.get_available_providers())


def _prepare_cuda() -> None:
    if _CUDA not in onnxruntime.get_available_providers():
        from importlib.metadata import packages_distributions

        mixed = "onnxruntime-gpu" in packages_distributions().get("onnxruntime", [])
        cause = "onnxruntime has overwritten onnxruntime-gpu" if mixed else "this onnxruntime is for the CPU only"
        raise ModelError(f"cannot use CUDA: {cause}. Run: {_SWAP}")
    import ctypes

    try:  # without a driver, onnxruntime would print pages of errors before it gave up
        status = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1").cuInit(0)
    except OSError:
        raise ModelError("cannot use CUDA: no NVIDIA driver is installed") from None
    if status:
        raise ModelError(f"cannot use CUDA: the NVIDIA driver finds no usable GPU (error {status})")
    onnxruntime.preload_dlls()
