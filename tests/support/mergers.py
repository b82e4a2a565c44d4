"""Merges the traces of several ranks into one, in the two ways that tools do."""

import copy


def labelled(documents, label="[TP{:02}]"):
    """Each pid gets its rank's label and the ids stay, so they collide. The first header stays."""
    events = [
        {**event, "pid": f"{label.format(rank)} {event['pid']}"}
        for rank, document in enumerate(documents)
        for event in document["traceEvents"]
    ]
    return {**documents[0], "traceEvents": events}


def offset(documents, step=10**9):
    """Pids, correlations and flow ids move apart, and events name their rank. No header stays."""
    events = []
    for rank, document in enumerate(documents):
        for event in copy.deepcopy(document["traceEvents"]):
            args = event.setdefault("args", {})
            args["rank"] = rank
            for holder, key in [(event, "pid"), (event, "id"), (args, "correlation")]:
                if isinstance(holder.get(key), int):
                    holder[key] += rank * step
            events.append(event)
    return {"traceEvents": [event for event in events if event.get("cat") != "Trace"]}
