"""The stock features, a folder each. Importing one loads only what it needs."""
