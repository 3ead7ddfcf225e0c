"""Published releases: finding them in a registry, and keeping them unpacked in a cache."""
