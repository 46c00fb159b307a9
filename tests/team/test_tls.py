"""TLS with a private CA. The host name is checked unless the URL says not to."""

import asyncio

import pytest

from handsoff import AsyncRelay, Relay
from handsoff.errors import Unreachable
from tests.support.servers import free_port, running_worker
from tests.support.waiting import until
from tests.team.certificates import issue
from tests.team.programs import await_drop, await_job_queue
from tests.team.topologies import Sentinel, raw

pytestmark = pytest.mark.full


def tls_options(folder):
    return {
        "tls_port": free_port(),
        "tls_cert_file": folder / "server.crt",
        "tls_key_file": folder / "server.key",
        "tls_ca_cert_file": folder / "ca.crt",
        "tls_auth_clients": "no",
    }


def blocking(url):
    with Relay(url=url) as relay:
        return relay.status()


def awaited(url):
    async def status():
        async with AsyncRelay(url=url) as relay:
            return await relay.status()

    return asyncio.run(status())


@pytest.mark.parametrize("status", [blocking, awaited])
def test_the_certificate_must_be_from_the_ca_and_name_the_host(start_server, scratch, status):
    folder = issue(scratch / "tls", "DNS:localhost")
    port = start_server(**tls_options(folder)).options["tls_port"]
    trusting = f"?ssl_ca_certs={folder}/ca.crt"
    assert not status(f"rediss://localhost:{port}{trusting}")
    with pytest.raises(Unreachable, match=r"certificate_refused: .*mismatch"):
        status(f"rediss://127.0.0.1:{port}{trusting}")
    with pytest.raises(Unreachable, match=r"certificate_refused: .*ssl_ca_certs"):
        status(f"rediss://localhost:{port}")
    assert not status(f"rediss://127.0.0.1:{port}{trusting}&ssl_check_hostname=false")


@pytest.mark.parametrize("status", [blocking, awaited])
def test_a_server_may_ask_for_the_clients_certificate(start_server, scratch, status):
    folder = issue(scratch / "tls", "IP:127.0.0.1")
    port = start_server(**tls_options(folder) | {"tls_auth_clients": "yes"}).options["tls_port"]
    url = f"rediss://127.0.0.1:{port}?ssl_ca_certs={folder}/ca.crt"
    assert not status(f"{url}&ssl_certfile={folder}/server.crt&ssl_keyfile={folder}/server.key")
    for unfit in (url, url.replace("ca.crt", "ca.key"), f"redis://127.0.0.1:{port}"):
        with pytest.raises(Unreachable) as failure:
            status(unfit)
        assert failure.value.code == "unreachable"


@pytest.mark.parametrize("kind", ["single", "sentinel", "cluster"])
def test_commands_and_the_worker_speak_tls(start_server, stack, scratch, cli, kind):
    folder = issue(scratch / "tls", "IP:127.0.0.1")
    options, trusting = tls_options(folder), f"?ssl_ca_certs={folder}/ca.crt"
    port = options["tls_port"]
    if kind == "cluster":
        options |= {"cluster_enabled": "yes", "tls_cluster": "yes", "cluster_port": free_port()}
    server = start_server(**options)
    url = f"rediss://127.0.0.1:{port}{trusting}"
    if kind == "cluster":
        raw(server, "CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        until(lambda: b"cluster_state:ok" in raw(server, "CLUSTER", "INFO"))
        url = url.replace("rediss", "rediss+cluster")
    if kind == "sentinel":
        own = tls_options(folder) | {"tls_replication": "yes"}
        lines = [f"{name.replace('_', '-')} {value}" for name, value in own.items()]
        stack.callback(Sentinel(port, 1, lines).close)
        url = f"rediss+sentinel://127.0.0.1:{own['tls_port']}/relay{trusting}"
    with running_worker(url):
        cli("open", "A-1", "--title", "t", "--lease", "200ms", env={"HANDSOFF_URL": url})
        await_drop(server, "default", "A-1")
        if kind != "cluster":
            await_job_queue(server)
