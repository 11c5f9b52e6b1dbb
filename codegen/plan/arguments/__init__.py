"""The kinds of C parameter, and what each adds to a generated function."""
