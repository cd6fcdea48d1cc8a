"""Find and load the hooks that apply in a project, from each source."""
