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
NAMES = (DEFAULT,)
# The bundled folders that every model builds on.
SHARED = ("lemmas", "text")

Location = str | PathLike[str] | None
"""A folder, an fsspec URL or one of NAMES. None is the default model."""


@dataclass(frozen=True)
class Component:
    """One learned part of a model, such as its tagger, as plain data."""

    settings: dict[str, Any]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelInfo:
    name: str
    digest: str
    """Changes whenever any weight that the annotator would use does."""
    tagset: str
    """The tag set of `xpos`."""


class ModelFolder:
    def __init__(self, location: Location = None) -> None:
        url = str(BUNDLED / str(location or DEFAULT) if is_bundled(location) else location)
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

    def settings(self, component: str) -> dict[str, Any]:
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
    return [*map(ModelFolder, [model, *beneath, *(BUNDLED / name for name in SHARED)])]


def folder_with(component: str, model: Location) -> ModelFolder:
    return next(folder for folder in folders_of(model) if component in folder)


def identify(model: Location) -> ModelInfo:
    """Check that a model is whole, without loading it."""
    folders = folders_of(model)
    for folder in folders:
        for name in folder.checksums:
            folder.checked_bytes(name)
    digest = _checksum(json.dumps([each.checksums for each in folders], sort_keys=True).encode())
    tagset = next(folder.tagset for folder in folders if folder.tagset)
    return ModelInfo(folders[0].name, digest[:16], tagset)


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


def _json(value: Any, **layout: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, **layout).encode()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
