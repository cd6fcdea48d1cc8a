"""Events and verdicts, in terms that are the same for every agent."""
