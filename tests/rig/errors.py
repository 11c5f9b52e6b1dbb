"""What the rig raises."""


class RigError(Exception):
    """The rig could not be set up. The message says why, and is fit to show as it is."""


class ReleaseGone(RigError):
    """Debian's archive was reached, and no longer offers this release."""

    def __init__(self, library: str, release: str, detail: str) -> None:
        super().__init__(f"Debian no longer offers {library} {release}: {detail}")
        self.release = release
