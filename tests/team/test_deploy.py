"""The files in deploy/ start a working team server.

No container engine or systemd runs here. Their own tools read the files, and the commands in them
run as plain processes, with the paths and ports of a scratch folder and loopback.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from contextlib import suppress

import pytest
import redis

from handsoff.store import keys
from tests.support.batons import baton
from tests.support.servers import BIN, OUTER, REPOSITORY, free_port, server_binary
from tests.support.waiting import until
from tests.team.certificates import issue
from tests.team.programs import await_on_board

UNITS = ("server", "worker", "dashboard")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def tool(name):
    found = shutil.which(name, path=f"{REPOSITORY}/.tools/compose/bin:{OUTER['PATH']}")
    assert found, f"this test needs {name} on PATH"
    return found


def variables_in(file):
    return dict(line.split("=", 1) for line in file.read_text().splitlines())


class Host:
    """Stands in for the machine, or the containers."""

    def __init__(self, scratch, stack):
        self._stack = stack
        self.root = scratch
        self.deploy = shutil.copytree(
            REPOSITORY / "deploy", scratch / "deploy", ignore=shutil.ignore_patterns(".env", "tls")
        )
        self.bin = scratch / "bin"
        self.bin.mkdir()
        programs = [BIN / "handsoff", BIN / "handsoff-worker", self.deploy / "start-server"]
        for program in programs:
            (self.bin / program.name).symlink_to(program)
        (self.bin / "redis-server").symlink_to(server_binary())
        self.ports = {port: str(free_port()) for port in ("6379", "6380", "7433")}
        configuration = self.deploy / "server.conf"
        configuration.write_text(self.here(configuration.read_text()))

    def here(self, text):
        text = re.sub(r"\b(6379|6380|7433)\b", lambda port: self.ports[port[0]], text)
        text = text.replace("0.0.0.0", "127.0.0.1").replace("@server:", "@127.0.0.1:")
        text = text.replace("/opt/handsoff/bin", str(self.bin))
        return text.replace("/etc/handsoff", str(self.deploy))

    def start(self, name, command, variables):
        folder = self.root / name
        folder.mkdir(exist_ok=True)
        env = {name: self.here(value) for name, value in variables.items()}
        env |= {"PATH": f"{self.bin}:/usr/bin:/bin", "HOME": str(folder), "HANDSOFF_TIMEOUT": "10"}
        process = subprocess.Popen(list(map(self.here, command)), env=env, cwd=folder)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def check(self, cli, services, secrets, url):
        """`url` has a {} for the login."""

        def login(user, role):
            return url.format(f"handsoff-{user}:{secrets[f'HANDSOFF_{role}_PASSWORD']}@")

        def start_server():
            process = self.start("server", *services["server"])
            until(lambda: process.poll() is not None or answers())
            return process

        def answers():
            with suppress(redis.ConnectionError):
                return admin.ping()

        admin = redis.Redis.from_url(login("admin", "ADMIN"))
        server = start_server()
        for name in ("worker", "dashboard"):
            self.start(name, *services[name])
        writer = {"HANDSOFF_URL": login("billing-rw", "RW"), "HANDSOFF_WORKSPACE": "billing"}
        cli("open", "A-1", "--title", "t", env=writer)
        assert cli("save", "A-1", stdin=baton(), env=writer).lines[0] == "accepted as r1"
        assert "login_refused" in cli("status", env={"HANDSOFF_URL": url.format("")}, code=5).err
        dashboard = f"http://127.0.0.1:{self.ports['7433']}/"
        await_on_board(dashboard, "billing", "A-1", secrets["HANDSOFF_UI_TOKEN"])
        added = {"HANDSOFF_URL": login("admin", "ADMIN"), "HANDSOFF_RO_PASSWORD": "x" * 16}
        assert not cli("acl", "read-only", "-w", "other", "--apply", env=added).err

        server.kill()
        server.wait()
        (written,) = self.root.glob("server/appendonlydir/*.incr.aof")
        whole = written.read_bytes()
        written.write_bytes(whole + b"*1\r\n$5\r\nMULTI\r\n*1\r\n$8\r\nFLUSHALL\r\n*3\r\n$3\r\nSE")
        start_server()
        assert written.read_bytes().startswith(whole)
        assert b"FLUSHALL" not in written.read_bytes()
        assert "handsoff-other-ro" in admin.acl_users()
        assert admin.config_get("appendfsync") == {"appendfsync": "always"}
        reader = writer | {"HANDSOFF_URL": login("billing-ro", "RO")}
        assert cli("show", "A-1", "--json", env=reader).json["rev"] == 1
        cli("renew", "A-1", "--lease", "200ms", env=writer)
        until(lambda: admin.zcard(keys.key("billing", "dropped")))
        admin.close()


@pytest.fixture
def host(scratch, stack):
    return Host(scratch, stack)


def unit(name):
    return REPOSITORY / "deploy" / "systemd" / f"handsoff-{name}.service"


def test_the_units_commands_serve_a_team(host, cli):
    secrets = host.deploy / "secrets.env"
    run(host.deploy / "make-secrets", secrets, "billing")
    run(host.deploy / "systemd" / "split-secrets", secrets)
    assert {file.stat().st_mode & 0o777 for file in host.deploy.glob("*.env")} == {0o600}
    services = {}
    for name in UNITS:
        lines = [line.partition("=")[::2] for line in unit(name).read_text().splitlines()]
        words = [word for key, value in lines if key == "Environment" for word in value.split()]
        file = host.deploy / os.path.basename(dict(lines)["EnvironmentFile"])
        variables = dict(word.split("=", 1) for word in words) | variables_in(file)
        services[name] = shlex.split(dict(lines)["ExecStart"]), variables
    url = f"redis://{{}}127.0.0.1:{host.ports['6379']}"
    host.check(cli, services, variables_in(secrets), url)


def test_secrets_are_never_overwritten(host):
    (secrets := host.deploy / ".env").write_text("kept")
    assert subprocess.run([host.deploy / "make-secrets", secrets, "billing"]).returncode == 2
    assert secrets.read_text() == "kept"


@pytest.mark.full
def test_systemd_accepts_the_units(host):
    for name in UNITS:
        (host.root / unit(name).name).write_text(host.here(unit(name).read_text()))
    assert not run(tool("systemd-analyze"), "verify", *host.root.glob("*.service")).stderr


@pytest.mark.full
@pytest.mark.parametrize("tls", [False, True])
def test_the_compose_files_commands_serve_a_team(host, cli, tls):
    run("./make-secrets", ".env", "billing", cwd=host.deploy)
    files = ["-f", "compose.yaml", *["-f", "compose.tls.yaml"] * tls]
    read = run(tool("docker-compose"), *files, "config", "--format", "json", cwd=host.deploy)
    composed = json.loads(read.stdout)["services"]
    ports = [port for service in composed.values() for port in service.get("ports", ())]
    assert [port["target"] for port in ports if port.get("host_ip") != "127.0.0.1"] == [6380] * tls

    url = f"redis://{{}}127.0.0.1:{host.ports['6379']}"
    if tls:
        folder = issue(host.deploy / "tls", "IP:127.0.0.1")
        url = f"rediss://{{}}127.0.0.1:{host.ports['6380']}?ssl_ca_certs={folder}/ca.crt"
    services = {name: (one["command"], one["environment"]) for name, one in composed.items()}
    host.check(cli, services, variables_in(host.deploy / ".env"), url)


def test_the_image_is_built_from_files_that_exist_and_are_not_ignored():
    lines = (REPOSITORY / "deploy" / "Dockerfile").read_text().splitlines()
    copied = {path for line in lines if line.startswith("COPY") for path in line.split()[1:-1]}
    assert copied == set(re.findall(r"^!(.+)", (REPOSITORY / ".dockerignore").read_text(), re.M))
    assert all((REPOSITORY / path).exists() for path in copied)
