"""The scenarios whose facts are read in a way of their own. Any other is named nowhere but by its file."""

# They look at the npm package, so their facts are for packagers, and a local build has none.
PACKAGE, PLATFORMS = "package", "platforms"
# What all of these show is seen everywhere, so a sentence need not say where.
EVERYWHERE = frozenset({"exec", "exec-signed-in", "app-server", "terminal"})
# They provoke errors, so a warning that only they show is no part of a healthy log.
GOING_WRONG = frozenset({"failures", PACKAGE, "app-server-calls", "user-files"})
