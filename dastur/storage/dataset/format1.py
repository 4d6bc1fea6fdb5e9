"""Release 0.1.0 wrote format 1, whose footers name no release and whose rows lack four fields."""

from typing import Any

RELEASE = "0.1.0"
LAYERS = ["pos", "lemma", "morphology", "ezafe", "tree", "roles"]
# The digests of that release's `fast` and `open`. A user's own model may have either name.
BUNDLED = ("30f98366efc5e2ae", "be9b1dc62642ca8a")


def migrate_footer(stored: dict[str, Any]) -> dict[str, Any]:
    digest = stored["model"]["digest"]
    return stored | {
        "release": RELEASE,
        "lineage": "fast" if digest in BUNDLED else digest,
        "all_layers": stored["layers"] == LAYERS,
    }
