"""One idea of weights, which checkpoints, SavedModels and Keras's files all answer to."""
