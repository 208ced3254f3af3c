"""The lines of a Python script that a report's default view shows."""

import collections


def by_line(profile, metric, script):
    """A metric for each call that the script made, by its name and line. No other function may be in the view."""
    nodes = {node["id"]: node for node in profile.json()["nodes"]}
    assert {x["module"] for x in nodes.values() if x["kind"] in ("function", "address")} == {script.name}
    values = collections.Counter()
    for node in nodes.values():
        if node["kind"] == "api" and node["parent"] and nodes[node["parent"]]["kind"] == "function":
            assert node["file"] == str(script), node
            values[node["name"], node["line"]] += node["metrics"].get(metric, 0)
    return +values
