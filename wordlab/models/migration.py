"""Where the classes that earlier saved models name are now."""

MOVED_CLASSES = {
    "lcp.members.regressor:TextRegressor": "lcp.regressor:TextRegressor",
}
