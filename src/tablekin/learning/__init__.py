"""Fine-tuning and evaluation. Only `encoder` and `finetuning` need the `train` extra."""
