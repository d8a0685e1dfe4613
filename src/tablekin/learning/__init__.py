"""Fine-tuning and evaluation. What imports `backend` needs the `train` extra."""
