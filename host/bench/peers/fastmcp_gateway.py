"""FastMCP's OpenAPI server, with no authentication, logging or output validation.

Usage: fastmcp_gateway.py OPENAPI.json PORT. Uvicorn picks up httptools by itself.
"""

import json
import sys
from pathlib import Path

import uvloop
from fastmcp import FastMCP

if __name__ == "__main__":
    document = json.loads(Path(sys.argv[1]).read_bytes())
    server = FastMCP.from_openapi(document, validate_output=False)
    uvloop.run(
        server.run_http_async(
            host="127.0.0.1",
            port=int(sys.argv[2]),
            stateless_http=True,
            json_response=True,
            show_banner=False,
            log_level="error",
            uvicorn_config={"access_log": False},
        )
    )
