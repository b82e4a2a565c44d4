"""The software accelerator. Importing this builds it if need be, and makes it `torch.soft`.

It takes over `torch.accelerator` for good, so only workers of the `soft` back end import it.
"""

from tracevet.softdev import install

install("plugin")
