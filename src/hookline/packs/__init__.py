"""The packs that come with Hookline. They use only its public API, as any other package would."""
