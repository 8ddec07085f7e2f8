"""Training, distant supervision, calibration and ONNX export."""
