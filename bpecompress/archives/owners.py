"""Users and groups, by name and by number. Windows has neither."""

from contextlib import suppress
from functools import lru_cache


@lru_cache
def owner_names(uid: int, gid: int) -> tuple[str, str]:
    """A name is empty if the system has none for the number."""
    user = group = ""
    with suppress(ImportError):
        import grp
        import pwd

        with suppress(KeyError):
            user = pwd.getpwuid(uid).pw_name
        with suppress(KeyError):
            group = grp.getgrgid(gid).gr_name
    return user, group


@lru_cache
def owner_numbers(user: str, group: str) -> tuple[int | None, int | None]:
    uid = gid = None
    with suppress(ImportError):
        import grp
        import pwd

        with suppress(KeyError):
            uid = pwd.getpwnam(user).pw_uid
        with suppress(KeyError):
            gid = grp.getgrnam(group).gr_gid
    return uid, gid
