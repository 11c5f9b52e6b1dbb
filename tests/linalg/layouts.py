"""The ways in which an array can lie in memory."""

LAYOUTS = (
    *("rows", "columns", "padded rows", "padded columns", "every other", "reversed axes"),
    *("shifted", "flipped", "repeated"),  # the last changes the values, and cannot be written
)


def laid(values, how, xp):
    """The same values in new memory. `xp` is NumPy or CuPy, whose array they are."""
    if not values.ndim:
        return values.copy()
    if "columns" in how and values.ndim > 1:
        return laid(values.swapaxes(-1, -2), how.replace("columns", "rows"), xp).swapaxes(-1, -2)
    if how == "reversed axes":
        return values.T.copy(order="C").T
    if how == "flipped":
        return xp.flip(xp.flip(values).copy(order="C"))
    if how == "repeated":
        return xp.broadcast_to(values[..., :1].copy(), values.shape)
    size = values.shape[-1]
    room, part = {
        "padded rows": (size + 3, slice(size)),
        "every other": (2 * size, slice(None, None, 2)),
        "shifted": (size + 1, slice(1, None)),
    }.get(how, (size, slice(None)))
    array = xp.zeros((*values.shape[:-1], room), values.dtype)[..., part]
    array[...] = values
    return array
