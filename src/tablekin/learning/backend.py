"""The packages of the `train` extra, or a message that says how to get them."""

from tablekin.errors import UsageError

try:
    import torch
    import transformers
except ImportError as error:
    raise UsageError("Transformers need the train extra; install it with: pip install 'tablekin[train]'") from error

__all__ = ["torch", "transformers"]
