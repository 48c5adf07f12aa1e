"""The rules that a kernel is judged by."""
