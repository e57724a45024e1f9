"""What the README shows must work."""

import re
import shlex
from contextlib import chdir

import pytest

from micromouse.cli.main import main
from simulator import Simulation
from tests.helpers import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
SHELL = [line for block in re.findall(r"```sh\n(.*?)```", README, re.DOTALL) for line in block.splitlines()]


def quick_unless_it_drives(line):
    """Make the parameter of a command. Those that drive a whole run belong to the long tests."""
    return pytest.param(line, marks=[pytest.mark.soak] if line.split()[1] in ("find", "race") else [])


@pytest.mark.parametrize(
    "line", [quick_unless_it_drives(line) for line in SHELL if line.startswith("micromouse")]
)
def test_the_readmes_commands(line, tmp_path):
    with chdir(tmp_path), pytest.raises(SystemExit) as end:
        main(shlex.split(line, comments=True)[1:])
    assert end.value.code == 0


def test_the_readmes_make_targets_exist():
    targets = [line.split()[1] for line in SHELL if line.startswith("make")]
    assert targets == ["demo", "test"]
    assert all(f"\n{target}:" in (ROOT / "Makefile").read_text() for target in targets)


def test_the_readmes_python(capsys):
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "True\n"


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists(), (page, file)
            assert not anchor or f"#-{anchor}\n" in target.read_text("utf-8").lower().replace(" ", "-")


def test_the_source_cites_only_pages_that_exist():
    packages = "controller", "firmware", "hal", "micromouse", "simulator"
    source = "".join(
        path.read_text("utf-8") for package in packages for path in (ROOT / package).rglob("*.py")
    )
    assert [page for page in re.findall(r"docs/[\w-]+\.md", source) if not (ROOT / page).exists()] == []


def test_the_faults_that_can_be_injected_are_those_of_the_manual():
    with pytest.raises(ValueError, match="the faults are") as refusal:
        Simulation("practice").inject("gremlins")
    offered = str(refusal.value).partition("the faults are ")[2].split(", ")
    table = (ROOT / "docs/testing.md").read_text("utf-8").partition("| What fails |")[2].partition("\n\n")[0]
    assert sorted(re.findall("`(.*?)`", table)) == offered
