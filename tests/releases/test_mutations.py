"""Whatever single thing changes in a model, the diff reports it."""

from dataclasses import fields, is_dataclass, replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocbind.codegen.diff.compare import compare
from rocbind.codegen.model import Builtin, CType, Enum, Model, Named, Pointer, releases
from tests.support import CHECKOUT

STORED = sorted(CHECKOUT.glob("specs/*/models/*.json"))

EVERY_CONSTRUCT = """
    #define LIMIT 4
    #define TITLE "demo"
    #define RATIO 0.5
    #define TWICE(x) (2 * (x))
    typedef enum { RED, GREEN = 5 } Color;
    typedef struct Opaque* Handle;
    struct Pixel { Color color; unsigned flag : 1; union { int i; float f; }; char tag[4]; };
    typedef int (*Visitor)(const struct Pixel*, void*);
    extern int verbosity;
    int visit(Handle handle, Visitor visitor, const float* weights, ...);
"""

CHOICES = {
    "linkage": ("c", "inline"),
    "naming": ("tag", "typedef"),
    "form": ("constant", "other"),
    "storage": ("int", "long"),
    "builtin": ("short", "double"),
}


def variants(value, key=""):
    """Every way to change one thing in a part of a model, as functions that give the new part."""
    if isinstance(value, CType):
        yield lambda: Pointer(value)
    if isinstance(value, Named):  # any other name would have to be declared
        yield lambda: Builtin("char")
        yield lambda: replace(value, const=not value.const)
    elif is_dataclass(value):
        for name in (each.name for each in fields(value)):
            for make in variants(getattr(value, name), name):
                yield lambda name=name, make=make: replace(value, **{name: make()})
    elif isinstance(value, tuple):
        for at, item in enumerate(value):
            yield lambda at=at: value[:at] + value[at + 1 :]
            for make in variants(item):
                yield lambda at=at, make=make: (*value[:at], make(), *value[at + 1 :])
    elif key in CHOICES:
        yield lambda: next(each for each in CHOICES[key] if each != value)
    elif isinstance(value, bool):
        yield lambda: not value
    elif isinstance(value, str):
        yield lambda: f"{value}_x"
    else:
        yield lambda: 1 if value is None else value + 1


def assert_reported(model, mutant):
    assert mutant != model
    assert compare(model, mutant)
    assert compare(mutant, model)


@cache
def newest(library):
    model = releases.stored(CHECKOUT / "specs" / library / "models")[-1].model
    return model, list(variants(model))


@settings(max_examples=60)
@given(st.sampled_from(["miopen", "cublaslt"]), st.randoms(use_true_random=True))
def test_any_one_mutation_of_a_real_model_is_reported(library, random):
    model, ways = newest(library)
    assert_reported(model, random.choice(ways)())


def test_every_mutation_of_a_small_model_is_reported(demo):
    demo.store("1.0", EVERY_CONSTRUCT)
    model = releases.read(demo.models / "1.0.json").model
    assert all(getattr(model, kind.name) for kind in fields(Model))
    ways = list(variants(model))
    assert len(ways) > 150
    for make in ways:
        assert_reported(model, make())


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parts[-3]}-{file.stem}")
def test_a_stored_model_equals_itself_in_any_order(file):
    release = releases.read(file)
    assert releases.to_json(release) == file.read_text()

    def turned(each):
        return replace(each, enumerators=each.enumerators[::-1]) if type(each) is Enum else each

    kinds = (getattr(release.model, kind.name) for kind in fields(Model))
    backwards = Model(*(tuple(map(turned, reversed(each))) for each in kinds))
    assert compare(release.model, release.model) == compare(release.model, backwards) == []
