"""One module a command. Each imports its heavy parts in `run`, so that help is instant."""
