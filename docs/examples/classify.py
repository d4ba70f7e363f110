"""Learns each vertex's kind from its place in the graph, with pandas and scikit-learn."""

import io
import json
import os
from pathlib import Path
from urllib.request import Request, urlopen

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

SERVER = os.environ.get("ORRERY_SERVER", "http://localhost:7447")
KEY = os.environ.get("ORRERY_API_KEY")
HERE = Path(__file__).parent


def api(method: str, path: str, body: bytes | None = None) -> io.BytesIO:
    headers = {"Authorization": f"Bearer {KEY}"} if KEY else {}
    with urlopen(Request(f"{SERVER}/v1/{path}", body, headers, method=method)) as reply:
        return io.BytesIO(reply.read())


api("PUT", "graphs/friends", (HERE / "friends.csv").read_bytes())
api("PUT", "graphs/friends/attributes", (HERE / "kinds.csv").read_bytes())

order = {"graph": "friends", "type": "gne", "params": {"dimensions": 8}}
job = json.load(api("POST", "jobs?wait=600", json.dumps(order).encode()))
if job["status"] != "succeeded":
    raise SystemExit(f"the job is {job['status']}: {job['error']}")

# Ids are text: without these options, 007 would become 7, NA would go missing, and =x would gain a quote.
csv = api("GET", f"jobs/{job['id']}/features.csv?attributes=kind&raw=true")
table = pd.read_csv(csv, dtype={"id": str}, keep_default_na=False).set_index("id")
print(table.head())

scores = cross_val_score(LogisticRegression(), table.drop(columns="kind"), table["kind"], cv=3)
print(f"accuracy: {scores.mean():.2f}")
