"""TensorFlow's messages, as generated classes in a private descriptor pool."""
