"""A private CA, and what it signs."""

import subprocess


def _new(folder, name, *more):
    files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    request = ["openssl", "req", "-x509", "-days", "2", "-subj", f"/CN={name}", *key, *files]
    subprocess.run([*request, *more], check=True, capture_output=True)


def issue(folder, names):
    """Makes ca.crt, and server.crt and server.key for the subject's alternative names."""
    folder.mkdir()
    _new(folder, "ca", "-addext", "keyUsage=keyCertSign")
    signer = ["-CA", folder / "ca.crt", "-CAkey", folder / "ca.key"]
    extensions = ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
    _new(folder, "server", *signer, *extensions)
    return folder
