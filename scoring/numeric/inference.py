"""Runs ONNX graphs on the processor."""

import os
from pathlib import Path
from typing import Any


def open_session(graph: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # pages are already spread over the cores
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
