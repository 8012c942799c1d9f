"""The config's JSON Schema, for editors. `make schema` writes it to workflow/schemas/."""

import json
from typing import Any

from foldwise.config.loading import Config


def config_schema() -> str:
    """The settings' own schema, widened by the short forms that they accept."""
    schema = Config.model_json_schema()
    sections = schema["$defs"]
    for section in sections.values():
        for key, shape in section.get("properties", {}).items():
            if lists := [one for one in shape.get("anyOf", [shape]) if "items" in one]:
                section["properties"][key] = _either(shape, lists[0]["items"])
    sections["Source"] = _either(sections["Source"], {"type": "string"})
    sections["Model"] = _either(sections["Model"], {"type": "null"})
    study = sections["Study"]["properties"]
    sections["Study"]["patternProperties"] = {rf"^({'|'.join(study)})\.": {}}
    study["models"] = _either(study["models"], {"type": ["array", "string"]})
    study["target"] = _either(study["target"], {"type": "array", "items": study["target"]})
    several = {key: value for key, value in schema.items() if key != "$defs"}
    whole = _either(several, {"$ref": "#/$defs/Study"}) | {"$defs": sections}
    return json.dumps(whole, indent=1) + "\n"


def _either(*shapes: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": list(shapes)}


if __name__ == "__main__":
    print(config_schema(), end="")
