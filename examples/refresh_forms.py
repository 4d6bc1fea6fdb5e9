"""Work the bundled text layer's precomputed forms out again, after a rule or a row has changed.

    python examples/refresh_forms.py

It needs no data, and takes half a minute.
"""

import json

from dastur.models.folder import BUNDLED, MANIFEST, TEXT_LAYER, ModelFolder, write_model
from dastur.models.text_layer import forms_component, load_normaliser

if __name__ == "__main__":
    path, normaliser = BUNDLED / TEXT_LAYER, load_normaliser()
    folder = ModelFolder(path)
    names = dict.fromkeys(file.partition(".")[0] for file in folder.checksums)
    components = {name: folder.read(name) for name in names}
    components["forms"] = forms_component(normaliser.precomputed(normaliser.table.forms))
    recipe = json.loads((path / MANIFEST).read_text("utf-8"))["recipe"]
    write_model(str(path), components, name=folder.name, tagset=folder.tagset, recipe=recipe)
