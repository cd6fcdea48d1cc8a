"""The packs that come with Hookline. They use only its public API, like a pack from any other package."""
