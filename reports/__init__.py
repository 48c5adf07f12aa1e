"""Pure functions of a finished run: tables, diagnosis, pictures and exports."""
