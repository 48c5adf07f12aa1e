"""Launch files: an Ascend C kernel and its arguments, in YAML."""
