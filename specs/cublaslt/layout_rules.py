"""What a grouped layout needs of the arrays that it points to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocbind.runtime.packages import buffer_of, size_in_bytes

from . import IntegerWidth

if TYPE_CHECKING:
    from . import MatrixLayout


def holds_groups(layout: MatrixLayout, count: int, is_typed: bool) -> bool:
    """Whether the three arrays of a grouped layout each have this many integers."""
    sizes, ld = layout.rows_cols_array_integer_width, layout.ld_array_integer_width
    for name, width in ("rows_array", sizes), ("cols_array", sizes), ("ld_array", ld):
        dtype = "int32" if width == IntegerWidth.WIDTH_32 else "int64"
        if not buffer_of(layout, name).holds(size_in_bytes(count, dtype), dtype * is_typed):
            return False
    return True
