import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_requirements_are_the_wheels_dependencies_and_pytest():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert sorted((ROOT / "requirements.txt").read_text().split()) == sorted(
        [*wheel, "pytest>=9.2"]
    )
