"""The Ascend C front end: compile the source, run it in a child process, and replay its calls."""
