"""Reads {"schema": ..., "files": [YAML text, ...]} and prints, for each file, its first fault or null."""

import json
import sys

import jsonschema
import yaml

job: dict = json.load(sys.stdin)
jsonschema.Draft7Validator.check_schema(job["schema"])
validator = jsonschema.Draft7Validator(job["schema"])


def fault_in(text: str) -> str | None:
    error = jsonschema.exceptions.best_match(validator.iter_errors(yaml.safe_load(text)))
    return error and f"{error.json_path}: {error.message}"


json.dump([fault_in(text) for text in job["files"]], sys.stdout)
