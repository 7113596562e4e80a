"""A user of the web app's API, and an invented archive export."""

import os
import time
from pathlib import Path

import polars as pl

import hemicycle
from pages import ROOT

ARTICLES = hemicycle.read(ROOT / "examples" / "commentaries.csv")
GERMAN = {"Accept-Language": "de"}
ARCHIVE = ARTICLES.select(
    Nr=pl.int_range(1, 19),
    Erschienen=pl.col("date").cast(pl.String).str.to_date().dt.strftime("%d.%m.%Y"),
    Blatt="outlet",
    Titel="title",
    Artikel=pl.int_range(40_001, 40_019),
    Volltext="text",
)
"""Neither the groups nor the dates have a usual name, and the numbers could be days."""


class StoredAnalysis:
    def __init__(self, api, files, name="Test"):
        self.api, self.id = api, api.post("/analyses", json={"name": name}).json()["id"]
        self.path = f"/analyses/{self.id}"
        self.folder = Path(api.get("/options").json()["folder"], self.id)
        for file, content in files.items():
            self.add(file, content).raise_for_status()

    def add(self, name, content):
        return self.api.put("/files", params={"analysis": self.id, "name": name}, content=content)

    def read(self):
        return self.api.get(self.path).json()

    def preview(self, headers=None, **reading):
        reply = self.api.post(f"{self.path}/preview", json=reading, headers=headers)
        return reply.raise_for_status().json()

    def wait(self):
        while (found := self.read())["job"]["state"] == "running":
            time.sleep(0.05)
        return found

    def run(self, **scoring):
        self.api.post(f"{self.path}/scoring", json=scoring).raise_for_status()
        found = self.wait()
        assert found["job"]["state"] == "done", found["job"]
        return found

    def get(self, part, headers=None, **query):
        return self.api.get(f"{self.path}/{part}", params=query, headers=headers)

    def view(self, headers=None, **query):
        if self.get("view", **query).raise_for_status().json() is None:
            self.api.post(f"{self.path}/view", params=query).raise_for_status()
            assert (job := self.wait()["job"])["state"] == "done", job
        return self.get("view", headers, **query).raise_for_status().json()

    def texts(self, **body):
        return self.api.post(f"{self.path}/texts", json=body).raise_for_status().json()


def scored(api, files, **scoring):
    analysis = StoredAnalysis(api, files)
    analysis.preview()
    analysis.run(**scoring)
    return analysis


def make_endless(file):
    """Whoever reads the file now waits for ever. The function that is returned puts it back."""
    content = file.read_bytes()
    file.unlink()
    os.mkfifo(file)
    return lambda: (file.unlink(), file.write_bytes(content))
