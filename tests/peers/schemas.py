"""Checks the JSON Schemas with a validator: they must pass every shipped file, and catch mistakes."""

import json
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

ROOT = Path(__file__).parents[2]
MISTAKES = {
    "skeleton": [
        "[[bones]]",
        "bone = [{ name = 'a' }]",
        "bone = [{ name = 'a', end = [0, 1] }]",
        "bone = [{ name = 'a', end = [0, 1, 0], joint = { type = 'hing' } }]",
        "muscle = [{ name = 'm', origin = 'a', tendon = { bone = 'b', alng = 1 } }]",
    ],
    "sequence": ["loop = 1", "step = [{ ease = 'quick' }]", "step = [{ reach = { bone = 'a' } }]"],
}

for kind, mistakes in MISTAKES.items():
    schema = json.loads((ROOT / "docs" / "schemas" / f"{kind}.json").read_text())
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    files = [*ROOT.glob(f"{kind}s/*.toml"), *ROOT.glob(f"tests/format_1/{kind}s/*.toml")]
    assert files
    for path in files:
        validator.validate(tomllib.loads(path.read_text()))
    for text in mistakes:
        assert not validator.is_valid(tomllib.loads(text)), text
    print(f"The {kind} schema passes {len(files)} files, and catches {len(mistakes)} mistakes.")
