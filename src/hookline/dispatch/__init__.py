"""Handle one call from an agent, from its payload to the reply."""
