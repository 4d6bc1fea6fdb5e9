"""The model folder: a manifest, and each component as JSON and safetensors."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import safetensors.numpy

from dastur.errors import DasturError
from dastur.storage.urls import absolute, locate, redact, reporting

FORMAT_VERSION = 1
MANIFEST = "model.json"
BUNDLED = Path(__file__).with_name("bundled")
DEFAULT = "fast"
NAMES = (DEFAULT, "accurate")
# The bundled folder that every model builds on.
TEXT_LAYER = "text"
# The components that hold a model's taggers. A later one overrides an earlier one.
TAGGERS = ("helper", "tagger")
# The checksums of release 0.1.0's bundled folders, which went into every digest that it stored.
_BENEATH_IN_FIRST_RELEASE = [
    {
        "lemmas.json": "585da23288389a59b71820685928372998d6318001fccb62a73b43ef2f3f252c",
        "tagger.json": "63f91b0e768106528ae7fd369692e3e1bb0fe54551a38706bef499253bc552e0",
        "tagger.safetensors": "a1c4f078c3cbc2680fdc4be4bacf3606a2025f8b271f65f362f9f27ce84c479b",
        "vocabulary.json": "d05b2bd248509c049759269d52beceb1bc627c2b51f144797124470584b7cfe8",
    },
    {
        "lexicon.json": "7a47f1c13f081a0e4a3deba90e2d41d532d2c1f4aa4549e66894bc4922d5f7c1",
        "pairs.json": "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a",
        "pairs.safetensors": "0e0ea51ceb608d2d7d7f1a0d8d403279f860d093192ad5e5bc3deda869614035",
        "splitter.json": "90449e17099fde364a472be91dc611652fede5869ed9fad32fe1fea4cdee2f13",
        "splitter.safetensors": "bf1aad26f577ee1d86f4ec325bffac8e31cdf7cf883328554f5e36d5c7249728",
    },
]

Settings = dict[str, Any]
"""A table of settings, as a recipe gives it and a model keeps it."""
Location = str | PathLike[str] | None
"""A folder, an fsspec URL or one of NAMES. None is the default model."""


@dataclass(frozen=True)
class Component:
    """One trained component of a model, such as its tagger, as plain data."""

    settings: Settings
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelInfo:
    name: str
    digest: str
    """Changes whenever any weight that the annotator would use does."""
    tagset: str
    """The tag set of `xpos`."""
    lineage: str
    """Stays the same from release to release: a bundled name, or a digest of a user's weights."""


class ModelFolder:
    def __init__(self, location: Location = None) -> None:
        url = str(BUNDLED / (location or DEFAULT) if is_bundled(location) else location)
        self._filesystem, self._root = locate(url)
        self._url = redact(url)
        if (content := self._bytes(MANIFEST)) is None:
            raise DasturError(f"{self._url} is not a model: it has no {MANIFEST}.")
        try:
            manifest = json.loads(content)
            version = manifest["format_version"]
            if version != FORMAT_VERSION:
                raise DasturError(f"{self._url} is in model format {version}. Upgrade dastur.")
            self.name: str = manifest["name"]
            self.tagset: str | None = manifest["tagset"]
            self.checksums: dict[str, str] = dict(manifest["files"])
        except (ValueError, KeyError, TypeError):
            raise self._damaged(MANIFEST) from None

    def __contains__(self, component: str) -> bool:
        return f"{component}.json" in self.checksums

    def settings(self, component: str) -> Settings:
        return orjson.loads(self.checked_bytes(f"{component}.json"))

    def read(self, component: str) -> Component:
        settings = self.settings(component)
        if f"{component}.safetensors" not in self.checksums:
            return Component(settings)
        weights = self.checked_bytes(f"{component}.safetensors")
        return Component(settings, safetensors.numpy.load(weights))

    def checked_bytes(self, name: str) -> bytes:
        content = self._bytes(name)
        if content is None or _checksum(content) != self.checksums[name]:
            raise self._damaged(name)
        return content

    def _bytes(self, name: str) -> bytes | None:
        with reporting("read", self._url), suppress(FileNotFoundError, NotADirectoryError):
            return self._filesystem.cat_file(f"{self._root}/{name}")
        return None

    def _damaged(self, name: str) -> DasturError:
        return DasturError(
            f"The model {self._url} is damaged: {name} is missing or not as it was saved. "
            "Copy the model again."
        )


def is_bundled(model: Location) -> bool:
    """A model of the user's own in the working directory comes before a bundled one."""
    return not model or (model in NAMES and not Path(model, MANIFEST).exists())


def for_workers(model: str | None) -> str | None:
    """The same model, named so that a process in any working directory finds it."""
    return model if not model or is_bundled(model) else absolute(model)


def folders_of(model: Location) -> list[ModelFolder]:
    """The model, and after it the bundled ones that supply whatever it lacks."""
    beneath = [] if is_bundled(model) else [BUNDLED / DEFAULT]
    return [*map(ModelFolder, [model, *beneath, BUNDLED / TEXT_LAYER])]


def folder_with(component: str, model: Location) -> ModelFolder:
    return next(folder for folder in folders_of(model) if component in folder)


def has_transformer(model: Location) -> bool:
    folder = ModelFolder(model)
    shapes = (folder.settings(name).get("shape") for name in TAGGERS if name in folder)
    return any(x["encoder"] or x["context"]["kind"] == "encoder" for x in shapes if x)


def identify(model: Location) -> ModelInfo:
    """Check that a model is whole, without loading it."""
    folders = folders_of(model)
    for folder in folders:
        for name in folder.checksums:
            folder.checked_bytes(name)
    own = _digest([folders[0].checksums, *_BENEATH_IN_FIRST_RELEASE])
    lineage = str(model or DEFAULT) if is_bundled(model) else own
    tagset = next(folder.tagset for folder in folders if folder.tagset)
    return ModelInfo(
        folders[0].name, _digest([each.checksums for each in folders]), tagset, lineage
    )


def write_model(
    url: str,
    components: Mapping[str, Component],
    *,
    name: str,
    tagset: str | None,
    recipe: Mapping[str, Any],
) -> None:
    """Write the manifest last, so that a folder that has one is whole."""
    filesystem, root = locate(url)
    filesystem.makedirs(root, exist_ok=True)
    files: dict[str, bytes] = {}
    for stem, component in components.items():
        files[f"{stem}.json"] = _json(component.settings, separators=(",", ":"))
        if component.arrays:
            files[f"{stem}.safetensors"] = safetensors.numpy.save(component.arrays)
    manifest = {
        "format_version": FORMAT_VERSION,
        "name": name,
        "tagset": tagset,
        "recipe": recipe,
        "files": {file: _checksum(content) for file, content in files.items()},
    }
    for file, content in (files | {MANIFEST: _json(manifest, indent=2)}).items():
        filesystem.pipe_file(f"{root}/{file}", content)


def _digest(checksums: list[dict[str, str]]) -> str:
    return _checksum(json.dumps(checksums, sort_keys=True).encode())[:16]


def _json(value: Any, **layout: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, **layout).encode()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
