import stat
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.cli import main
from cctree.criterion import Thresholds
from cctree.joint.method import Method
from cctree.joint.plan import Plan
from cctree.schema import Attribute, Schema
from cctree.study.file import dump_study, load_study
from cctree.study.study import Study
from cctree.tables import dump_schema
from protocols.errors import InputError, PeerError
from protocols.network.contact import Address, Contact
from protocols.network.hello import Hello
from protocols.network.identity import create_identity, load_certificate, load_identity

SCHEMA = Schema.of({"colour": ["blue", "red"], "shape": ["flat", "round"], "size": ["s", "l"]})
VERTICAL = Method(partition="vertical", id_column="id", match="intersection", label_receivers=(1,))


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    contacts = [
        Contact(name, Address("127.0.0.1", port), create_identity(folder / name).certificate)
        for port, name in enumerate(["north", "south", "west"], 7400)
    ]

    def make(method=VERTICAL, schema=SCHEMA, helpers=0):
        chosen = tuple(contacts[: 2 + helpers])
        owners = (0, 1, 1)[: len(schema)] if method.vertical else ()
        plan = Plan(
            schema, method, 1000, tuple(contact.name for contact in chosen), owners, helpers
        )
        return Study(plan, chosen)

    return make


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    file = tmp_path_factory.mktemp("study") / "study.toml"

    def load(text):
        file.write_bytes(text.encode())
        return load_study(file)

    return load


@pytest.mark.parametrize(
    ("method", "helpers"),
    [
        (Method(), 0),
        (Method(reveal_sizes=True, budget=5), 1),
        (VERTICAL, 1),
        (Method(protocol="compose"), 0),
        (Method(Thresholds(n_clusters=4, epsilon=0.5), reveal_profiles=True), 0),
        (replace(VERTICAL, exact_ids=True), 0),
        (Method(Thresholds(7, 0.25), protocol="paper", backend="paillier", digits=0), 0),
    ],
)
def test_a_study_survives_its_file(make, load, method, helpers):
    study = make(method, helpers=helpers)
    loaded = load(dump_study(study))
    assert loaded.settings == study.settings
    assert replace(loaded.plan.method, backend=method.backend) == method


@given(st.text(), st.text())
def test_any_text_survives_and_can_be_seen(make, load, name, value):
    attributes = (Attribute(f"a{name}", (value,)), Attribute.binned("b", [1, 2.5]))
    study = make(schema=Schema(attributes))
    text = dump_study(study)
    assert load(text).plan.schema == study.plan.schema
    assert text.replace("\n", "").isprintable()


def test_layout_and_spelled_out_defaults_do_not_count(make, load):
    study = make()
    text = dump_study(study).replace('backend = "ot"', "# the default backend")
    assert load("\ufeff" + text.replace("\n", "\r\n")).fingerprint == study.fingerprint


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("min_size = 20", "min_size = 21", "min_size"),
        ("max_rows = 1000", "max_rows = 999", "max_rows"),
        ("reveal_sizes = false", "reveal_sizes = true", "reveal_sizes"),
        ('"south",\n]', '"north",\n]', "labels_to"),
        ('"blue"', '"green"', "the values of 'colour'"),
        ('held_by = "north"', 'held_by = "south"', "who holds 'colour'"),
        ("exact_ids = false", "exact_ids = true", "exact_ids"),
        (":7401", ":7409", "the address of south"),
    ],
)
def test_a_changed_setting_is_named(make, load, old, new, named):
    ours = make()
    theirs = load(dump_study(ours).replace(old, new))
    assert theirs.fingerprint != ours.fingerprint
    with pytest.raises(PeerError, match=rf"on: {named}\. "):
        Hello(ours.settings).compare(Hello(theirs.settings).message, "south")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3", "format 1 and 2"),
        ("format = 2", "format = ", "not TOML"),
        ("format = 2", "format = " + "[" * 5000, "nested"),
        ("min_size", "min_sise", "unknown key 'min_sise' in the study. Did you mean min_size"),
        ("address", "host", "unknown key 'host' in party 1"),
        ("values", "value", "unknown key 'value' in attribute 1"),
        ("min_size = 20", 'min_size = "20"', "min_size must be a whole number"),
        ("max_rows = 1000", "max_rows = true", "max_rows must be a whole number"),
        ("purity = 0.3", "purity = nan", "purity must be"),
        ("purity = 0.3", "purity = 1" + "0" * 400, "purity is not allowed"),
        ("reveal_sizes = false", 'reveal_sizes = "no"', "must be true or false"),
        ("max_rows = 1000", "", "max_rows is missing"),
        ('held_by = "north"', "", "held_by is missing from attribute 1"),
        ('held_by = "north"', 'held_by = "east"', "'east', who is not a party"),
        ('"south",\n]', '"east",\n]', "labels_to names 'east'"),
        ('name = "north"', 'name = "\\u001b[2J"', "printable"),
        ('name = "north"', 'name = "north"\nhelper = true', "helpers after"),
        ('name = "south"', 'name = "south"\nhelper = true', "parties with data, not 1"),
        ('certificate = "', 'certificate = "A', "certificate of north is damaged"),
        (":7400", "", "HOST:PORT"),
        ('backend = "ot"', 'backend = "plain"', "in the clear"),
        ("exact = true", "", "either exact = true or an epsilon"),
        ("exact = true", "exact = true\nepsilon = 1", "either exact = true or an epsilon"),
        ("exact = true", 'exact = true\ncompute = ["north"]', "two different parties"),
        ('address = "127.0.0.1:7400"', "", "north needs an address"),
        ("silence_limit = 60.0", "silence_limit = 0", "silence_limit must be"),
    ],
    ids=lambda text: text[:24],
)
def test_a_faulty_file_is_explained(make, load, old, new, message):
    with pytest.raises(InputError, match=rf"study\.toml.*{message}"):
        load(dump_study(make()).replace(old, new))


def test_format_1_keeps_what_its_parties_approved(make, load):
    _, rest = dump_study(make(Method(), helpers=1)).replace("helper = true", "").split("[[", 1)
    plan = load(f"format = 1\nmax_rows = 9\n[[{rest}").plan
    assert (plan.holders, plan.backend.name, plan.computing) == (3, "mpyc", ())
    assert (plan.method.thresholds.epsilon, plan.method.exact_ids) == (None, True)
    assert load(f'format = 1\nmax_rows = 9\nprotocol = "compose"\n[[{rest}').plan.backend is None
    assert load(f"format = 2\nmax_rows = 9\nexact = true\n[[{rest}").plan.backend.name == "ot"


def test_a_study_too_large_to_read_is_not_written(make, load, monkeypatch):
    size = len(dump_study(make()))
    monkeypatch.setattr("cctree.study.file.MAX_BYTES", size)
    assert load(dump_study(make()))
    monkeypatch.setattr("cctree.study.file.MAX_BYTES", size - 1)
    with pytest.raises(InputError, match="The study would be over"):
        dump_study(make())


@pytest.fixture
def drafts(tmp_path, monkeypatch):
    """A folder with two parties' keys and drafts, which share the column `shape`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all.json").write_text(dump_schema(SCHEMA))
    for name, attributes in (("a", SCHEMA.attributes[:2]), ("b", SCHEMA.attributes[1:])):
        assert main(["keys", name]) == 0
        (tmp_path / f"{name}.json").write_text(dump_schema(Schema(attributes)))
    return tmp_path


STUDY = (
    "study --schema all.json --max-rows 99 --exact --out s.toml --party a h:1 a.crt --party b h:2 "
)
BY_COLUMNS = "b.crt --partition vertical --id id --holds b b.json --holds a a.json "


def test_keys_are_private_and_never_replaced_unasked(drafts, capsys):
    certificate = load_certificate(drafts / "a.crt")
    assert stat.S_IMODE((drafts / "a.key").stat().st_mode) == 0o600
    assert main(["keys", "a"]) == 1
    assert "a.key exists" in capsys.readouterr().err
    assert load_identity(drafts / "a.key").certificate == certificate


def test_a_shared_column_goes_to_the_second_party_and_labels_to_the_named(drafts):
    assert main((STUDY + BY_COLUMNS + "--reveal labels --labels-to b").split()) == 0
    plan = load_study(drafts / "s.toml").plan
    assert (plan.owners, plan.method.label_receivers) == ((0, 1, 1), (1,))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("a.crt", "the same certificate"),
        ("b.crt --party c h:3", "NAME HOST:PORT CERTIFICATE"),
        ("b.crt more", "NAME HOST:PORT CERTIFICATE"),
        ("b.crt --clusters 2 --epsilon 1", "not both"),
        ("b.crt --describe size", "--clusters"),
        ("b.key", "holds a private key"),
        ("b.json", "not a certificate"),
        ("b.crt --backend plain", "in the clear"),
        ("b.crt --labels-to a", "for vertical data"),
        ("b.crt --partition vertical --id id", "--holds NAME DRAFT"),
        (BY_COLUMNS.replace("a.json", "b.json"), "No party holds 'colour'"),
        (BY_COLUMNS + "--reveal labels", "--labels-to NAME"),
    ],
)
def test_a_faulty_study_is_not_written(drafts, capsys, flags, message):
    assert main((STUDY + flags).split()) == 1
    assert message in capsys.readouterr().err
    assert not (drafts / "s.toml").exists()


@pytest.mark.parametrize(("flags", "noted"), [("", True), ("--reveal profiles", False)])
def test_describing_without_profiles_is_noted_before_the_run(drafts, capsys, flags, noted):
    assert main(f"{STUDY} b.crt --clusters 2 --describe size {flags}".split()) == 0
    assert ("add --reveal profiles" in capsys.readouterr().out) == noted


def test_a_new_study_must_choose_noise_or_none(drafts, capsys):
    assert main((STUDY.replace("--exact", "") + "b.crt").split()) == 1
    assert "--epsilon E" in (refusal := capsys.readouterr().err)
    assert "invented rows" in refusal


@pytest.mark.parametrize(
    ("others", "flags", "backend", "computing"),
    [
        ("c", "", "ot", (0, 1)),
        ("cd", "", "ot", (0, 1)),
        ("cde", "--compute b a", "ot", (0, 1)),
        ("cde", "--backend mpyc", "mpyc", ()),
        ("cd", "--helper e h:5 e.crt --compute e b", "ot", (1, 4)),
        ("cde", "", None, None),
        ("cde", "--backend ot", None, None),
    ],
)
def test_whom_many_parties_trust(drafts, capsys, others, flags, backend, computing):
    for name in "cde":
        assert main(["keys", name]) == 0
    address = "h:3" * (backend == "mpyc")  # otherwise they only dial
    parties = "".join(f" --party {name} {address} {name}.crt" for name in others)
    status, shown = main(f"{STUDY}b.crt{parties} {flags}".split()), capsys.readouterr()
    if backend is None:
        assert (status, "--compute" in shown.err, "--backend mpyc" in shown.err) == (1, True, True)
        return
    plan = load_study(drafts / "s.toml").plan
    assert (plan.backend.name, plan.computing) == (backend, computing)
    assert not computing or f"{plan.named(computing)} compute" in shown.out


def test_the_briefing_is_a_page_that_needs_no_key_or_data(drafts, capsys):
    (drafts / "all.json").write_text(dump_schema(Schema.of({"<b>": ["x", "y"], "cured": "ny"})))
    assert main((STUDY + "b.crt --clusters 2 --reveal profiles --describe cured").split()) == 0
    for key in drafts.glob("*.key"):
        key.unlink()
    assert main(["check", "s.toml", "--out", "briefing.html"]) == 0
    fingerprint = load_study(drafts / "s.toml").fingerprint
    assert len(bytes.fromhex(fingerprint)) == 32
    page = (drafts / "briefing.html").read_text()
    for text in (capsys.readouterr().out, page):
        assert all(words in text for words in (fingerprint, "invented rows", "2 clusters", "cured"))
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
