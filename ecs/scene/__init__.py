"""Scene files: from YAML text to checked descriptions of entities."""
