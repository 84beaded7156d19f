"""What everything else stands on: identity, caches, atomic writes, ranks and checks of settings."""
