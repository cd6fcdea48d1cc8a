"""Put Hookline into a project and into other programs' settings files, and take it out again."""
