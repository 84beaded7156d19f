"""What members read from transformers, and the other inputs of a Gaussian process."""
