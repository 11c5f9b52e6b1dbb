"""Prints what a package allows on the library that this process loads. Run as a script."""

import json
import sys
from ctypes import c_uint64
from importlib import import_module

from rocbind import StatusError, UnsupportedError
from rocbind.runtime.attributes.properties import Attribute
from rocbind.runtime.values import check
from rocbind.runtime.values.enums import Enum, Flags


def unless_refused(call, *arguments):
    try:
        return call(*arguments)
    except UnsupportedError as refusal:
        return str(refusal)


def number_sent(member):
    if isinstance(member, Flags):
        return check.flags(member, type(member), c_uint64, "member")._to_c()
    return check.enum(member, type(member), "member")._to_c()


def read(owner, name):
    try:
        getattr(owner, name)
    except StatusError as failure:
        return f"reached C, which gave {failure.status!r}"
    return True


def objects_with_attributes(package):
    if package.__name__ != "rocbind.cublaslt":
        return
    real = package.DataType.R_32F
    yield package.MatrixLayout(real, 2, 2, 2)
    yield package.MatmulDescriptor(package.ComputeType["COMPUTE_32F"], real)
    yield package.MatrixTransformDescriptor(real)
    yield package.MatmulPreference()


def main(name):
    package = import_module(f"rocbind.{name}")
    functions = {
        name: unless_refused(lambda each: bool(each.call), each)
        for name, each in vars(package.raw).items()
        if hasattr(each, "since") and name == each.__name__
    }
    members = {
        f"{enum.__name__}.{name}": unless_refused(number_sent, member)
        for enum in (getattr(package, each) for each in package.__all__)
        if isinstance(enum, type) and issubclass(enum, Enum | Flags)
        for name, member in enum.__members__.items()
    }
    attributes = {
        f"{type(each.key).__name__}.{each.key.name}": unless_refused(read, owner, name)
        for owner in objects_with_attributes(package)
        for name, each in vars(type(owner)).items()
        if isinstance(each, Attribute)
    }
    json.dump({"functions": functions, "members": members, "attributes": attributes}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
