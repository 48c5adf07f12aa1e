"""One YAML file for each chip."""
