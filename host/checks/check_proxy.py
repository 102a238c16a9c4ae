#!/usr/bin/env python3
"""Check the host behind tinyproxy, against a stand-in for Learn with a private authority.

Everything is on loopback, and the proxy refuses all but the two stand-ins' ports.
"""

import argparse
import base64
import json
import re
import ssl
import subprocess
import sys
import tempfile
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from http.client import HTTPSConnection
from pathlib import Path
from urllib.parse import quote

from checks import check, finish, require
from sites import (
    LIVE_PAGE,
    LIVE_QUERY,
    TlsSite,
    has_live_page,
    script_live_page,
    tls_site,
)

sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))

from processes import Command, Server, environment, free_port, listening, program, run

USER, PASSWORD, WRONG_PASSWORD = "alice", "open-sesame", "shut-barley"
BASIC = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


def certificate(work: Path, name: str, *options: str) -> Path:
    command = [
        *(program("openssl"), "req", "-x509", "-nodes", "-days", "2"),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
        *("-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"),
    ]
    run([*command, *options], work)
    return work / f"{name}.pem"


def tinyproxy(work: Path, ports: list[int]) -> AbstractContextManager[Server]:
    port, config, allowed = free_port(), work / "proxy.conf", work / "allowed"
    allowed.write_text("".join(f"^localhost:{each}$\n" for each in ports))
    lines = [
        *(f"Port {port}", "Listen 127.0.0.1", "Allow 127.0.0.1"),
        *(f'LogFile "{work / "proxy.log"}"', "LogLevel Connect"),
        *(f'Filter "{allowed}"', "FilterURLs On", "FilterDefaultDeny Yes"),
        *(f"ConnectPort {each}" for each in ports),
        f"BasicAuth {USER} {PASSWORD}",
    ]
    config.write_text("\n".join(lines) + "\n")
    return listening([program("tinyproxy"), "-d", "-c", config], port, work)


@dataclass(frozen=True)
class Outcome:
    code: int
    output: str
    # The targets that the proxy was asked for, whether or not it agreed.
    proxied: set[str]

    def require_learn(self) -> None:
        require(self.code == 0, self)
        require(has_live_page(json.loads(self.output)["results"]), self)

    def require_guide(self, reason: str) -> None:
        require(self.code == 0, self)
        reply = json.loads(self.output)
        require({hit["source"] for hit in reply["results"]} == {"guide"}, self)
        require(
            re.search(f"Learn.*({reason})", " ".join(reply["notes"])), reply["notes"]
        )


@dataclass(frozen=True)
class Network:
    host: Path
    work: Path
    authority: Path
    proxy: Server
    learn: TlsSite
    other: TlsSite

    def proxy_url(self, password: str = PASSWORD, scheme: str = "http") -> str:
        return f"{scheme}://{USER}:{password}@127.0.0.1:{self.proxy.port}"

    def targets(self) -> list[str]:
        log = (self.work / "proxy.log").read_text()
        return re.findall(r"Request \(file descriptor \d+\): \w+ (\S+)", log)

    def run(self, arguments: Command, variables: dict[str, str]) -> Outcome:
        """Runs the host with an empty data folder. It must never print a password."""
        self.learn.forget()
        self.other.forget()
        before = len(self.targets())
        data = tempfile.mkdtemp(dir=self.work)
        options = ["--data-dir", data, "--learn-url", self.learn.origin]
        done = subprocess.run(
            [self.host, *arguments, *options],
            cwd=self.work,
            env=environment(options, self.work) | variables,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        printed = done.stdout + done.stderr
        require(
            all(s not in printed for s in (PASSWORD, WRONG_PASSWORD, BASIC)), printed
        )
        return Outcome(
            done.returncode, done.stdout or printed, set(self.targets()[before:])
        )

    def search(self, *options: str | Path, **variables: str) -> Outcome:
        return self.run(["search", LIVE_QUERY, "--json", *options], variables)

    def doctor(self, **variables: str) -> Outcome:
        return self.run(["doctor", "--ca-file", self.authority], variables)

    def tunnel(self, port: int) -> int:
        """The status of a request that this script makes through the proxy."""
        tls = ssl.create_default_context(cafile=self.authority)
        proxy = HTTPSConnection("127.0.0.1", self.proxy.port, timeout=30, context=tls)
        with closing(proxy):
            proxy.set_tunnel(
                "localhost", port, {"Proxy-Authorization": f"Basic {BASIC}"}
            )
            proxy.request("GET", "/")
            return proxy.getresponse().status


def check_proxying(net: Network) -> None:
    trust: Command = ["--ca-file", net.authority]
    learn = {f"localhost:{net.learn.port}"}
    for name in ("HTTPS_PROXY", "https_proxy"):
        with check(f"{name} is used, and Learn never sees its credentials"):
            got = net.search(*trust, **{name: net.proxy_url()})
            got.require_learn()
            require(got.proxied == learn, got)
            seen = "".join(net.learn.requests)
            require(BASIC not in seen and "authorization" not in seen.lower(), seen)
    with check("a percent-encoded password is decoded"):
        encoded = quote(PASSWORD).replace("-", "%2D")
        got = net.search(*trust, HTTPS_PROXY=net.proxy_url(encoded))
        got.require_learn()
        require(got.proxied == learn, got)
    for bypassed, proxied in [("a.invalid, localhost", set()), ("a.invalid", learn)]:
        with check(
            f"NO_PROXY={bypassed!r} {'keeps' if proxied else 'bypasses'} the proxy"
        ):
            got = net.search(*trust, HTTPS_PROXY=net.proxy_url(), NO_PROXY=bypassed)
            got.require_learn()
            require(got.proxied == proxied, got)
    for name, url in [
        ("wrong", net.proxy_url(WRONG_PASSWORD)),
        ("no", net.proxy.origin),
    ]:
        with check(f"with {name} credentials the guide answers, with a note"):
            got = net.search(*trust, HTTPS_PROXY=url)
            got.require_guide("proxy|tunnel")
            require(got.proxied == learn and net.learn.connections == 0, got)


def check_trust(net: Network) -> None:
    proxy, stranger = net.proxy_url(), certificate(net.work, "stranger")
    with check("SSL_CERT_FILE makes the authority trusted"):
        net.search(HTTPS_PROXY=proxy, SSL_CERT_FILE=str(net.authority)).require_learn()
    with check("--ca-file adds to SSL_CERT_FILE"):
        for added, system in [(net.authority, stranger), (stranger, net.authority)]:
            got = net.search(
                "--ca-file", added, HTTPS_PROXY=proxy, SSL_CERT_FILE=str(system)
            )
            got.require_learn()
    for name, options in [("no", []), ("another", ["--ca-file", str(stranger)])]:
        with check(f"with {name} authority named the guide answers, with a note"):
            net.search(*options, HTTPS_PROXY=proxy).require_guide("certificate")
            require(
                net.learn.connections > 0 and not net.learn.requests, net.learn.requests
            )


def check_redirects(net: Network) -> None:
    with check("the proxy would reach the second origin, and logs it"):
        require(net.tunnel(net.other.port) == 200 and net.other.requests, "no request")
        require(net.targets()[-1] == f"localhost:{net.other.port}", net.targets())
    net.learn.stand_in.script(redirect_to=net.other.origin)
    for command in (["search", LIVE_QUERY, "--json"], ["fetch", LIVE_PAGE]):
        with check(
            f"{command[0]}: a redirect reaches neither that origin nor the proxy"
        ):
            got = net.run(
                [*command, "--ca-file", net.authority], {"HTTPS_PROXY": net.proxy_url()}
            )
            require(net.learn.requests, "Learn was not asked")
            require(net.other.connections == 0, net.other.requests)
            require(got.proxied == {f"localhost:{net.learn.port}"}, got)
            if command[0] == "search":
                got.require_guide("may not contact")
    script_live_page(net.learn.stand_in)


def check_doctor(net: Network) -> None:
    address = re.escape(f"127.0.0.1:{net.proxy.port}")
    for name, url, code, line in [
        ("reports the proxy", net.proxy_url(), 0, f"ok +proxy .*{address}"),
        (
            "reports wrong credentials",
            net.proxy_url(WRONG_PASSWORD),
            1,
            "broken +Learn .*PROXY",
        ),
        (
            "names SOCKS",
            net.proxy_url(scheme="socks5"),
            1,
            "broken +proxy .*SOCKS.*cannot be",
        ),
        (
            "names PAC",
            f"{net.proxy_url()}/proxy.pac",
            1,
            "broken +proxy .*PAC.*cannot be",
        ),
    ]:
        with check(f"doctor {name}, without the password"):
            got = net.doctor(HTTPS_PROXY=url)
            require(got.code == code and re.search(f"(?m)^{line}", got.output), got)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", type=Path, help="the dotnet-docs or host program")
    parser.add_argument("stand_in", type=Path, help="eval's learn-stand-in program")
    options = parser.parse_args()
    host = options.host.absolute()
    stand_in = options.stand_in.absolute()
    with check("set-up", is_setup=True), tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        authority = certificate(work, "authority", "-addext", "keyUsage=keyCertSign")
        leaf = certificate(
            work,
            "localhost",
            *("-CA", "authority.pem", "-CAkey", "authority.key"),
            *("-addext", "subjectAltName=DNS:localhost"),
            *("-addext", "basicConstraints=critical,CA:FALSE"),
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(leaf, leaf.with_suffix(".key"))
        with (
            tls_site(stand_in, tls) as learn,
            tls_site(stand_in, tls) as other,
            tinyproxy(work, [learn.port, other.port]) as proxy,
        ):
            for part in (check_proxying, check_trust, check_redirects, check_doctor):
                part(Network(host, work, authority, proxy, learn, other))
    finish()


if __name__ == "__main__":
    main()
