"""The wire contract, as generated messages and stubs."""
