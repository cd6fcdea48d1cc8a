- id: hookline-test
  name: hookline test
  description: Check that the project's hooks load and pass their examples.
  entry: hookline test
  language: python
  pass_filenames: false
  # pre-commit lists no deleted files, so `files` would miss a commit that only removes a hook's helper or a config.
  always_run: true
