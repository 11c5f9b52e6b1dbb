"""MIOpen's header and spec several times over, each copy under names of its own."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from rocbind.codegen.generate import shipped_specs
from rocbind.codegen.model import releases
from rocbind.codegen.problems import Problems
from rocbind.codegen.spec import document

_C_START = re.compile(r"miopen(Create|Destroy)?|MIOPEN_")
_ENUM = r"typedef enum\s*\{{[^}}]*\}}\s*{};"
_SET_OUTSIDE = {"MIOPEN_BETA_API", "MIOPEN_EXPORT", "MIOPEN_BACKEND_HIP", "MIOPEN_BACKEND_OPENCL"}


def write(header: Path, copies: int, folder: Path) -> tuple[Path, Path]:
    """Returns the spec's folder and the include folder. What library.yaml declares is shared."""
    source, spec, include = shipped_specs()["miopen"], folder / "spec", folder / "include"
    topics = {file.stem: document.read(file, Problems())[0] for file in source.glob("*.yaml")}
    library, code = topics.pop("library"), header.read_text()
    enums = [_ENUM.format(f"miopen{name}_t") for name in library["enums"]]
    shared = re.findall(r"\w+", " ".join(re.findall("|".join(enums), code)))
    kept = {*shared, *library["functions"], "miopenAcceleratorQueue_t", *_SET_OUTSIDE}
    rules = {file.stem: file.read_text() for file in source.glob("*rules.py")}
    declared = {name for topic in topics.values() for name in _declared(topic)}
    declared |= {*re.findall(r"^(?:def|class) ([^_]\w+)", "".join(rules.values()), re.MULTILINE)}
    constants = releases.stored(source / "models")[-1].model.constants
    unprefixed = {name for name in constants if not _C_START.match(name)}
    spec.mkdir()
    shutil.copy(source / "library.yaml", spec)
    parts = []
    for index in range(copies):
        mark = f"Q{chr(ord('a') + index)}" if index else ""
        rename = _renamer(mark, kept, declared | unprefixed)
        own = re.sub("|".join([*enums, r"#\s*include.*"]), "", code) if index else code
        parts.append(_renamer(mark, kept, unprefixed)(own))
        for name, topic in topics.items():
            text = yaml.dump(_renamed(topic, rename, mark), Dumper=yaml.CDumper, sort_keys=False)
            (spec / f"{name}{mark.lower()}.yaml").write_text(text)
        for name, text in rules.items():  # which are copied, and not run
            renamed = re.sub(r"\b(_?)(\w+_rules)\b", rf"\1{mark.lower()}\2", rename(text))
            (spec / f"{mark.lower()}{name}.py").write_text(renamed)
    (include / "miopen").mkdir(parents=True)
    (include / "miopen/miopen.h").write_text("\n".join(parts))
    return spec, include


def _declared(topic: dict[str, Any]) -> list[str]:
    return [e for key in ("enums", "records", "classes") for e in topic.get(key, ())]


def _renamer(mark: str, kept: set[str], declared: set[str]) -> Callable[[str], str]:
    def word(match: re.Match[str]) -> str:
        name, start = match[0], _C_START.match(match[0])
        if name in declared:
            return mark + name
        if not (start and mark) or name in kept:
            return name
        return start[0] + (f"{mark.upper()}_" if start[0].isupper() else mark) + name[start.end() :]

    return lambda text: re.sub(r"(?<![.\w])\w+", word, text)


def _renamed(part: Any, rename: Callable[[str], str], mark: str, path: tuple[str, ...] = ()) -> Any:
    if isinstance(part, dict):
        return {rename(key): _renamed(e, rename, mark, (*path, key)) for key, e in part.items()}
    if isinstance(part, list):
        return [_renamed(each, rename, mark, path) for each in part]
    if path[-1] == "result" or (path[0], *path[2:]) == ("functions", "name"):
        return mark + part
    return rename(part) if isinstance(part, str) else part
