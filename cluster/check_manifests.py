"""Check the manifests against KubeRay's own schemas, and refuse keys that those do not know.

Usage: python cluster/check_manifests.py KUBERAY_CHECKOUT
"""

import sys
from pathlib import Path

import jsonschema
import yaml


def strict(schema):
    if isinstance(schema, list):
        return [strict(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {"additionalProperties": False} if "properties" in schema and "type" in schema else {}
    return closed | {key: strict(part) for key, part in schema.items()}


def main(kuberay):
    for name, plural in (("ray-cluster", "rayclusters"), ("ray-job", "rayjobs")):
        definition = kuberay / f"ray-operator/config/crd/bases/ray.io_{plural}.yaml"
        versions = yaml.safe_load(definition.read_text())["spec"]["versions"]
        schema = next(one["schema"]["openAPIV3Schema"] for one in versions if one["name"] == "v1")
        manifest = Path(__file__).parent / f"kuberay/{name}.yaml"
        jsonschema.Draft4Validator(strict(schema)).validate(yaml.safe_load(manifest.read_text()))
        print(f"{manifest.name} is valid")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
