"""The signed record, and `cctree verify`."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from cctree import Party
from cctree.study import record as records
from protocols.network.identity import load_certificate, load_identity
from protocols.network.signatures import Signer, is_signed
from tests.study.support import cctree, run_in_threads, write_study


def run(flags="--min-size 100"):
    write_study(flags)
    return [
        run.result() for run in run_in_threads(*(Party("study.toml", n, f"{n}.csv") for n in "ab"))
    ]


def replace_in(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


def edit_record(change):
    record = json.loads(Path("out-0/record.json").read_text())
    change(record)
    Path("out-0/record.json").write_text(json.dumps(record))


def forge(record):
    record["epsilon"] = 0.1
    record["digests"]["epsilon"] = records._digest(0.1)


CHANGES = {
    "tree.json is not the file": lambda: replace_in(
        "out-0/tree.json", '"min_size": 20', '"min_size": 9'
    ),
    "tree.json is missing": Path("out-0/tree.json").unlink,
    "profiles.csv is not the file": lambda: replace_in("out-0/profiles.csv", "\n0,", "\n1,"),
    "The study is not": lambda: replace_in("study.toml", "max_rows = 300", "max_rows = 301"),
    "entry 'time'": lambda: edit_record(lambda record: record.update(time="2020-01-01")),
    "entry 'revealed'": lambda: edit_record(lambda record: record["revealed"].pop()),
    "entry 'epsilon'": lambda: edit_record(lambda record: record.pop("epsilon")),
    "entry 'approved'": lambda: edit_record(lambda record: record.update(approved=True)),
    "signature of b is missing": lambda: edit_record(lambda record: record["signatures"].pop("b")),
    "signature of b does not": lambda: edit_record(lambda record: record["signatures"].update(b=7)),
    "'c' has signed": lambda: edit_record(lambda record: record["signatures"].update(c="")),
    "signature of a does not fit": lambda: edit_record(forge),
    "is damaged": lambda: replace_in("out-0/record.json", "{", '{"epsilon": 0.1,'),
    "upgrade cctree": lambda: edit_record(lambda record: record.update(format=2)),
}


def test_all_get_one_record_and_every_change_is_named(parties, capsys):
    first, second = run("--clusters 2 --reveal profiles")
    assert first.record == second.record == Path("out-0/record.json").read_text()
    assert cctree("verify out-1 study.toml") == 0
    assert "signed by a, b" in capsys.readouterr().out
    study = Path("study.toml").read_text()
    for message, change in CHANGES.items():
        change()
        assert cctree("verify out-0 study.toml") == 1
        assert message in capsys.readouterr().err
        shutil.copytree("out-1", "out-0", dirs_exist_ok=True)
        Path("study.toml").write_text(study)


def test_ctrl_c_while_signing_keeps_the_result(parties, monkeypatch):
    def exchange(network, hub, own, original=records.exchange_signatures):
        if network.me == 1:
            raise KeyboardInterrupt
        return original(network, hub, own)

    monkeypatch.setattr(records, "exchange_signatures", exchange)
    first, second = run()
    assert Path("out-0/tree.json").read_text() == Path("out-1/tree.json").read_text()
    assert "lacks the signature of 'b'" in first.notes[-1]
    assert "cut short" in second.notes[-1]


def test_what_a_key_signed_for_another_purpose_is_no_statement(parties):
    identity = load_identity(Path("a.key"))
    certificate = load_certificate(Path("a.crt"))
    key = serialization.load_pem_private_key(identity.key_file.read_bytes(), None)
    assert is_signed(b"text", Signer(identity).sign(b"text"), certificate)
    assert not is_signed(b"text", key.sign(b"text"), certificate)


def expired_identity(name, key):
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    validity = (datetime(year, 1, 1, tzinfo=UTC) for year in (2001, 2002))
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, *validity)
    pem = serialization.Encoding.PEM
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(pem)
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    Path(f"{name}.crt").write_bytes(certificate)
    Path(f"{name}.key").write_bytes(private + certificate)


def test_pinned_certificates_serve_whatever_their_age_or_kind(parties):
    expired_identity("a", rsa.generate_private_key(65537, 2048))
    expired_identity("b", ec.generate_private_key(ec.SECP256R1()))
    run()
    assert cctree("verify out-0 study.toml") == 0
