"""What would make a kernel faster. Each idea is tried on the recorded program, which is then timed again."""
