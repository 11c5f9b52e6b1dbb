"""The types that C and its system headers define, on 64-bit Linux."""

from typing import Literal, NamedTuple


class BuiltinType(NamedTuple):
    ctype: str
    size: int
    kind: Literal["int", "float", "bool"]

    @property
    def is_unsigned(self) -> bool:
        return self.ctype.startswith(("c_u", "c_size_t"))


BUILTIN_TYPES = {
    "bool": BuiltinType("c_bool", 1, "bool"),
    "char": BuiltinType("c_char", 1, "int"),
    "signed char": BuiltinType("c_byte", 1, "int"),
    "unsigned char": BuiltinType("c_ubyte", 1, "int"),
    "short": BuiltinType("c_short", 2, "int"),
    "unsigned short": BuiltinType("c_ushort", 2, "int"),
    "int": BuiltinType("c_int", 4, "int"),
    "unsigned int": BuiltinType("c_uint", 4, "int"),
    "long": BuiltinType("c_long", 8, "int"),
    "unsigned long": BuiltinType("c_ulong", 8, "int"),
    "long long": BuiltinType("c_longlong", 8, "int"),
    "unsigned long long": BuiltinType("c_ulonglong", 8, "int"),
    "float": BuiltinType("c_float", 4, "float"),
    "double": BuiltinType("c_double", 8, "float"),
    "long double": BuiltinType("c_longdouble", 16, "float"),
    "wchar_t": BuiltinType("c_wchar", 4, "int"),
    "char16_t": BuiltinType("c_uint16", 2, "int"),
    "char32_t": BuiltinType("c_uint32", 4, "int"),
    "size_t": BuiltinType("c_size_t", 8, "int"),
    "ssize_t": BuiltinType("c_ssize_t", 8, "int"),
    "intptr_t": BuiltinType("c_ssize_t", 8, "int"),
    "uintptr_t": BuiltinType("c_size_t", 8, "int"),
    **{
        f"{sign}int{bits}_t": BuiltinType(f"c_{sign}int{bits}", bits // 8, "int")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
}

POINTER_SIZE = 8
