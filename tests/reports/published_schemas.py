"""Validation against the published JSON Schemas."""

import json
from pathlib import Path

from jsonschema import Draft202012Validator

ROOT = Path(__file__).parents[2]
RESULTS = json.loads((ROOT / "schemas/results.schema.json").read_text())
CONFIG = json.loads((ROOT / "schemas/config.schema.json").read_text())


def closed(schema):
    """Readers must allow for new keys, but this release may write none that is not described."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


def validate_output(command, document):
    own = {"$ref": f"#/$defs/{command}", "$defs": closed(RESULTS["$defs"])}
    Draft202012Validator(own).validate(document)
    Draft202012Validator(RESULTS).validate(document)
