"""Where the classes that earlier saved models name are now."""

MOVED_CLASSES = {
    "lcp.members.regressor:TextRegressor": "lcp.regressor:TextRegressor",
    "lcp.members.states:StateReader": "lcp.states.views:StateReader",
    "lcp.members.surprisal:SurprisalReader": "lcp.states.surprisal:SurprisalReader",
}
