"""Asks GCC, which reads the machine's own system headers, about all that a raw layer claims."""

import ctypes
import re
import subprocess
from collections import Counter

from rocbind.codegen.plan.names import field_name, raw_name
from rocbind.runtime.native.records import BitField

_RECORDS = (ctypes.Structure, ctypes.Union)
_NO_FUNCTIONS = {"__attribute__", "visibility", "deprecated", "sizeof"}
_FILLERS = re.compile(r"_padding\d+|_empty")


def assert_equals_compiler(raw, model, header, folder, flags=(), language="c", skipped=()):
    """Compare sizes, alignments, offsets and values. Returns how many there were of each."""
    claims = list(_claims(raw, model, skipped))
    # Nothing else is included, as the kernel's headers clash with the C library's.
    program = [f'#include "{header}"', "#define printf __builtin_printf", "int main() {"]
    constants = sum(kind in ("enumerator", "macro") for kind, _, _ in claims)
    prints = [_print(expression, value) for _, expression, value in claims]
    fields = {each.name for record in model.records for each in record.fields}
    program += [*prints[:constants], *(f"#undef {each}" for each in fields), *prints[constants:]]
    source, probe = folder / "probe.c", folder / "probe"
    source.write_text("\n".join([*program, "}\n"]))
    compiler = {"c": "gcc", "c++": "g++"}[language]
    subprocess.run([compiler, "-w", *flags, source, "-o", probe], check=True)
    answers = subprocess.check_output([probe], text=True).splitlines()
    wrong = [
        f"{expression} is {answer}, not {value!r}"
        for (_, expression, value), answer in zip(claims, answers, strict=True)
        if repr(_read(answer, value)) != repr(value)  # so that NaN equals itself
    ]
    assert not wrong, wrong
    return Counter(kind for kind, _, _ in claims)


def declared(header, flags=(), language="c"):
    """The functions and the macros that the header itself has, by GCC's preprocessor."""
    command = ["gcc", f"-x{language}", "-E", "-dD", *flags, header]
    code, macros, file = [], set(), None
    for line in subprocess.check_output(command, text=True).splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            file = marker[1]
        elif file == str(header) and (definition := re.match(r"#define (\w+)", line)):
            macros.add(definition[1])
        elif file == str(header):
            code.append(re.sub(r'".*?"', "", line))
    return set(re.findall(r"(\w+)\s*\((?!\s*\*)", " ".join(code))) - _NO_FUNCTIONS, macros


def _claims(raw, model, skipped):
    for enum in model.enums:
        for each in enum.enumerators:
            if hasattr(raw, raw_name(each.name)) or each.name not in skipped:
                yield "enumerator", each.name, getattr(raw, raw_name(each.name))
    for macro in model.macros:
        if macro.form == "constant":
            yield "macro", macro.name, getattr(raw, raw_name(macro.name))
    ordinary = {*model.function, *model.typedef, *model.constants}
    ordinary |= {each.name for each in model.variables}
    for record in model.records:
        if record.size is not None and record.naming != "nested" and record.name not in skipped:
            keyword = "union" if record.union else "struct"
            spelled = f"{keyword} {record.name}" if record.naming == "tag" else record.name
            name = f"{keyword}_{record.name}" if record.name in ordinary else record.name
            yield from _type_claims(getattr(raw, raw_name(name)), spelled)
    for typedef in model.typedefs:
        ctype = None if typedef.name in skipped else getattr(raw, raw_name(typedef.name))
        is_function = ctype and issubclass(ctype, ctypes._CFuncPtr)
        if ctype and ctypes.sizeof(ctype) and not is_function:
            yield from _type_claims(ctype, typedef.name)


def _type_claims(ctype, spelled):
    yield "size", f"sizeof({spelled})", ctypes.sizeof(ctype)
    yield "alignment", f"__alignof__({spelled})", ctypes.alignment(ctype)
    if getattr(ctype, "_type_", None) in list("bBhHiIlLqQ"):
        yield "sign", f"({spelled})-1 < 0", int(ctype(-1).value < 0)
    yield from _field_claims(ctype, spelled, "", 0)
    for name in [key for key, each in vars(ctype).items() if isinstance(each, BitField)]:
        record = ctype(**{name: -1})
        ones = f"({{ static {spelled} it = {{.{_c_name(name)} = -1}}; &it; }})"
        yield "bit-field", ones, bytes(record)
        yield "bit-field", f"(long){ones}->{_c_name(name)} < 0", int(_is_negative(record, name))


def _is_negative(record, name):
    return getattr(record, name) < 0 or getattr(record, name) >= 2**63


def _c_name(name):
    return name[:-1] if field_name(name[:-1]) == name else name


def _field_claims(ctype, spelled, path, start):
    for name, member in getattr(ctype, "_fields_", ()):
        offset = start + getattr(ctype, name).offset
        if name in getattr(ctype, "_anonymous_", ()):
            yield from _field_claims(member, spelled, path, offset)
        elif not _FILLERS.fullmatch(name):
            field = path + _c_name(name)
            yield "offset", f"__builtin_offsetof({spelled}, {field})", offset
            if ctypes.sizeof(member):
                yield "size", f"sizeof((({spelled}*)0)->{field})", ctypes.sizeof(member)
            if issubclass(member, _RECORDS):
                yield from _field_claims(member, spelled, f"{field}.", offset)


def _print(expression, value):
    if isinstance(value, bytes):
        each = f"((unsigned char*){expression})[i]"
        return f'for (int i = 0; i < {len(value)}; i++) printf("%02x", {each}); printf("\\n");'
    if isinstance(value, str):
        each = f"(unsigned char)({expression})[i]"
        loop = f"for (unsigned i = 0; i + 1 < sizeof({expression}); i++)"
        return f'{loop} printf("%02x", {each}); printf("\\n");'
    if isinstance(value, float):
        return f'printf("%a\\n", (double)({expression}));'
    # A pointer counts as signed.
    is_negative = f"(long)({expression}) < 0 && (__typeof__({expression}))-1 < 1"
    is_negative = f"({is_negative}) || __builtin_classify_type({expression}) == 5"
    return f'printf({is_negative} ? "%ld\\n" : "%lu\\n", (long)({expression}));'


def _read(answer, like):
    if isinstance(like, bytes):
        return bytes.fromhex(answer)
    if isinstance(like, str):
        return bytes.fromhex(answer).decode()
    return float.fromhex(answer) if isinstance(like, float) else int(answer)
