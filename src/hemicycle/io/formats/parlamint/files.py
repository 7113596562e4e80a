"""What the files of a ParlaMint corpus are called, and which belong together."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hemicycle.errors import HemicycleError

CORPUS = r"ParlaMint-(?P<country>[A-Z]{2}(?:-[A-Z]{2})?)(?P<translated>-en)?"
SITTING_ENDING = r"(?:\.ana)?\.xml|\.txt|-meta(?:-en)?\.tsv"

_SITTING = re.compile(rf"(?P<sitting>{CORPUS}_.*\d.*?)(?:{SITTING_ENDING})")
_ROOT = re.compile(rf"{CORPUS}(?:\.ana)?\.xml")
_ANY_XML = re.compile(r"ParlaMint-.*\.xml")
_DOCUMENTATION = re.compile(r"ParlaMint.*/(?:(?:00)?README[^/]*|Schema/.*)$")


def is_corpus_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(_SITTING.fullmatch(name) or _ANY_XML.fullmatch(name))


def is_documentation(path: str) -> bool:
    return bool(_DOCUMENTATION.search(path))


def with_companions(paths: Iterable[Path]) -> list[Path]:
    """Add what a root file includes, and the files that say who speaks in a sitting."""
    found = []
    for path in paths:
        is_root = _ROOT.fullmatch(path.name) and path.is_file()
        found += [path, *(_included(path) if is_root else filter(Path.is_file, _companions(path)))]
    return found


def _companions(path: Path) -> Iterator[Path]:
    if (found := _SITTING.fullmatch(path.name)) and path.suffix != ".xml":
        for ending in (".txt", "-meta.tsv", "-meta-en.tsv"):
            yield path.with_name(found["sitting"] + ending)
    elif found or (path.name.isdigit() and any(path.glob("ParlaMint-*.xml"))):
        # From release 3.0 on, sittings lie in a folder for each year.
        folder = path.absolute().parent
        folder = folder.parent if found and folder.name.isdigit() else folder
        for own in sorted(folder.glob(f"ParlaMint-{found['country'] if found else ''}*.xml")):
            if _ROOT.fullmatch(own.name) or own.stem.endswith(("-listPerson", "-listOrg")):
                yield own


def _included(root: Path) -> list[Path]:
    from hemicycle.io.xml import parse_xml

    try:
        includes = parse_xml(root.read_bytes()).iter("{http://www.w3.org/2001/XInclude}include")
    except HemicycleError:  # Reading it will say why.
        return []
    paths = [root.parent / include.get("href", "") for include in includes]
    paths = [path for path in paths if is_corpus_file(path.name) and "-taxonomy" not in path.name]
    if not all(path.resolve().is_relative_to(root.parent.resolve()) for path in paths):
        raise HemicycleError(f"{root} includes files outside its folder. Name those yourself.")
    return paths
