"""Build ONNX graphs from a checkpoint's config and weights, without torch."""
