"""Files as people save them, YAML's surprises, text that looks like code, and the limits."""

import ast
import codecs
import inspect

import pytest

from rocbind.codegen.expressions import compiler as expressions
from rocbind.codegen.headers.parse import macros, source, types
from rocbind.codegen.spec import document

from .support import Project, files_in

HEADER = """\
#define DEMO_LIMIT \\
    (1 << 4)
enum demo_switch { no, on, null };
int demo_add(int left, int right);
"""
SPEC = """\
format: 2
library:
  name: demo
  title: Demo
  header: {include: demo.h}
  load: {sonames: [libdemo.so]}
functions:
  demo_add:
    summary: >-
      Add two
      numbers.
    require:
      Too large: |
        left < DEMO_LIMIT
        and right < DEMO_LIMIT
"""
SAVINGS = {
    "crlf": lambda text, comment: text.replace("\n", "\r\n").encode(),
    "bom": lambda text, comment: codecs.BOM_UTF8 + text.encode(),
    "non-ascii": lambda text, comment: f"{comment} Größe, 尺寸 ✓\n{text}".encode(),
    "no last newline": lambda text, comment: text.rstrip().encode(),
}


def generated(folder, save=lambda text, comment: text.encode()):
    folder.mkdir()
    project = Project(folder)
    project.header.write_bytes(save(HEADER, "//"))
    project.spec.write_bytes(save(SPEC, "#"))
    project.bind()
    return files_in(project.package)


@pytest.fixture
def add(project):
    """A project whose spec goes on, from line 9, with the entry of `demo_add`."""
    project.write("demo.h", HEADER)

    def add(entry):
        project.write_spec(f"functions:\n  demo_add: {entry}")
        return project

    return add


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_saved_another_way_gives_the_same_bytes(tmp_path, saving):
    odd = generated(tmp_path / "my [odd] földer", SAVINGS[saving])
    assert odd == generated(tmp_path / "clean")


def test_latin_1_is_fine_in_a_comment_of_c_and_named_in_a_spec(add):
    project = add("{}")
    project.header.write_bytes(f"/* Größe */\n{HEADER}".encode("latin-1"))
    project.spec.write_bytes(project.spec.read_bytes() + "\n# Größe".encode("latin-1"))
    [line] = project.refusal()
    assert line.startswith("demo.yaml:10: not UTF-8 text")
    assert add("{}").bind().raw.DEMO_LIMIT == 16


def test_what_yaml_would_take_for_a_boolean_or_a_number_stays_as_written(project):
    project.write("demo.h", HEADER)
    project.write_spec("""
        enums:
          Switch: {type: demo_switch, summary: 1.10, names: {no: NO, on: ON, null: Null}}
        functions:
          demo_add: {name: yes, summary: 2001-01-01, returns_status: no}
        """)
    demo = project.bind()
    assert (demo.Switch.__doc__, list(demo.Switch.__members__)) == ("1.10", ["NO", "ON", "Null"])
    assert demo.yes.__doc__.startswith("2001-01-01\n")


@pytest.mark.parametrize(
    ("entry", "error"),
    [
        ("{}\n  demo_add: {}", "10: the key 'demo_add' is given twice"),
        ("{name: a,\n    name: b}", "10: the key 'name' is given twice"),
        ("\n\tname: plus", "10: found character that cannot start any token (this line has a tab"),
        ("{}\n---\nformat: 2", "10: a spec file holds one YAML document"),
        ("*nowhere", "9: found undefined alias"),
        ("{[a]: b}", "9: a key must be text"),
        ("{<<: text}", "9: `<<` takes other mappings"),
        ("!!python/object/apply:os.getcwd []", "9: a spec may not use YAML tags"),
        ("{summary: !!str text}", "9: a spec may not use YAML tags"),
        ('{summary: "two\\nlines"}', "9: 'two\\nlines' is not a valid name, path or single line"),
        ("{parameters: {left: {default: 010}}}", "9: not an expression: leading zeros"),
    ],
)
def test_yaml_that_is_refused(add, entry, error):
    [line] = add(entry).refusal()
    assert line.startswith(f"demo.yaml:{error}")


@pytest.mark.parametrize(
    "expression",
    [
        "__import__('os').getcwd()",
        "open('file')",
        "library",
        "raw.demo_add",
        "left.__class__",
        "len.__self__",
        "(lambda: 1)()",
        "(other := 1)",
        "f'{left}'",
        "[left]",
        "left ** right",
        "sorted((), key=print)",
        "any(1 for left.x in (1,))",
        "left); print(right",
        "1) or (print(1)",
    ],
)
def test_an_expression_reaches_only_its_own_parameters(add, expression):
    [line] = add(f'{{require: {{It must hold: "{expression}"}}}}').refusal()
    assert line.startswith("demo.yaml:9: ")


@pytest.mark.parametrize(
    "text", ['"""; raise SystemExit; """', 'ends in "', "ends in \\", "{{ 1 }} {0} %s \\N{x} | <b>"]
)
def test_text_from_a_spec_or_a_header_stays_text(project, text):
    in_c, quoted = text.replace("\\", "\\\\").replace('"', '\\"'), f"'{text}'"
    project.write("demo.h", f'#define DEMO_TEXT "{in_c}\\n"\nenum e {{ A }};\nint one(int x), f();')
    project.write_spec(
        f"""
        summary: {quoted}
        enums: {{E: {{type: e, summary: {quoted}}}}}
        functions: {{one: {{summary: {quoted}, require: {{{quoted}: x == 1}}}}}}
        raw_only: {{f: {quoted}}}
        """
    )
    project.spec.write_text(project.spec.read_text().replace("Demo", quoted))
    demo = project.bind()
    assert (demo.raw.DEMO_TEXT, demo.E.__doc__) == (f"{text}\n", text)
    assert inspect.getdoc(demo.one).splitlines()[0] == text
    with pytest.raises(ValueError) as refused:
        demo.one(2)
    assert str(refused.value).startswith(text)
    for name, content in files_in(project.package).items():
        if name.endswith(".py") and not name.endswith("_enums.py"):  # which quote no summary
            assert text in ast.get_docstring(ast.parse(content))
        elif name.endswith(".md"):
            assert b" <b>" not in content


def test_limits_on_a_spec(add):
    [line] = add("[" * 100_000).refusal()
    assert line == f"demo.yaml:9: a spec may be nested at most {document.MAX_DEPTH} deep"
    [line] = add(f"{{let: {{x: {'-' * 100}1}}}}").refusal()
    assert line == f"demo.yaml:9: an expression may be nested at most {expressions.MAX_DEPTH} deep"
    [line] = add(f"{{summary: {'long' * 1000}}}").refusal()
    assert line == "demo.yaml:9: summary: string should have at most 2000 characters"
    [line] = add("{}\n#" + " " * document.MAX_BYTES + "x").refusal()
    assert line == "demo.yaml: a spec file may have at most 8 MiB"


@pytest.mark.parametrize("use", ["[{}]", "{{<<: [{}]}}"])
def test_aliases_that_expand_without_bound_are_refused(add, use):
    levels = [f"&a{n + 1} " + use.format(", ".join([f"*a{n}"] * 10)) for n in range(12)]
    [line] = add(f"[&a0 {{a: b}}, {', '.join(levels)}]").refusal()
    assert line.startswith(
        f"demo.yaml:9: a spec file may have at most {document.MAX_NODES:,} values"
    )
    [line] = add(f"&self {use.format('*self')}").refusal()
    assert line.startswith("demo.yaml:9: an alias may not stand inside its own anchor")


def test_limits_on_a_header(project):
    project.write_spec()
    project.write("demo.h", f"int flat;\nint {'*' * 1000}deep(void);")
    assert project.refusal() == [f"demo.h:2: a type may be nested at most {types.MAX_DEPTH} deep"]
    project.write("demo.h", '#include "demo.h"')
    assert project.refusal() == ["demo.h:1: #include nested too deeply"]
    with project.header.open("wb") as file:
        file.truncate(source.MAX_HEADER_BYTES + 1)
    assert project.refusal() == ["demo.h: a header may have at most 64 MiB"]


def test_a_macro_that_expands_without_bound_is_skipped_and_the_rest_is_bound(project):
    lines = [f"#define M{n + 1} (M{n} + M{n})" for n in range(60)]
    project.write("demo.h", "\n".join(["#define M0 1", *lines]))
    project.write_spec()
    assert project.bind().raw.M10 == 1024
    assert f"M{macros.MAX_EXPANSION.bit_length()}" in project.skipped()
