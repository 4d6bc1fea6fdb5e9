"""Training a network: the loop, calibration and export to ONNX."""
