"""Model files, ONNX graphs and decoding. Nothing here imports torch."""
