"""A one-operation API, and all that puts the gateway before it with JWTs and an audit file."""

import json
import time
from pathlib import Path

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from processes import Command
from workspace import Workspace

TOOL = "getItem"
AUDIENCE = "dotnet-docs-bench"


class Gateway:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.folder = workspace, workspace.new_folder("gateway")
        self.openapi, self.audit = self.folder / "openapi.json", self.folder / "audit.jsonl"
        self.key, self.issuer = rsa.generate_private_key(65537, 2048), ""
        public = RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        self.jwks = json.dumps({"keys": [{**public, "kid": "only"}]}).encode()

    def token(self, subject: str) -> str:
        claims = {"iss": self.issuer, "aud": AUDIENCE, "sub": subject}
        expiry = {"exp": int(time.time()) + 86_400}
        return jwt.encode(claims | expiry, self.key, "RS256", {"kid": "only"})

    def configure(self, upstream: str, issuer: str) -> Command:
        """Returns the server's options. `issuer` must serve `jwks` at /jwks."""
        self.issuer = issuer
        write_openapi(self.openapi, upstream)
        catalog, key, config = (self.folder / name for name in ("tools.json", "key", "host.toml"))
        steps: list[Command] = [
            ["generate", self.openapi, "-o", catalog, "--all", "--docs"],
            ["keygen", "-o", key],
            ["sign", catalog, "--key", key],
        ]
        for step in steps:
            self.workspace.host(self.workspace.empty_library, "catalog", *step)
        config.write_text(
            f'[auth.jwt]\nissuer = "{issuer}"\naudiences = ["{AUDIENCE}"]\n'
            f'jwks_url = "{issuer}/jwks"\n'
        )
        return [
            *("--config", config, "--catalog", catalog, "--public-key", f"{key}.pub"),
            *("--audit-file", self.audit, "--rate-limit", "0"),
        ]


def write_openapi(path: Path, upstream: str) -> None:
    number, text = {"type": "integer", "minimum": 0}, {"type": "string", "maxLength": 40}
    operation = {
        "operationId": TOOL,
        "summary": "Get an item.",
        "parameters": [
            {"name": "id", "in": "path", "required": True, "schema": number},
            {"name": "variant", "in": "query", "schema": text},
        ],
        "responses": {"200": {"description": "The item."}},
    }
    document = {
        "openapi": "3.0.3",
        "info": {"title": "Items", "version": "1"},
        "servers": [{"url": upstream}],
        "paths": {"/items/{id}": {"get": operation}},
    }
    path.write_text(json.dumps(document))
