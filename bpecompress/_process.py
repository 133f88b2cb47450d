"""What happens at exit and at a fork, for code that is imported only on first use.

Python calls such hooks by the order of their registration. Ours are registered with the package, so
they keep their place among the program's own, however late it opens its first file.
"""

import _thread
import atexit
import os

TYPE_CHECKING = False  # As in `__init__.py`, which imports this module.
if TYPE_CHECKING:
    from collections.abc import Callable

at_exit: "list[Callable[[], None]]" = []
in_forked_child: "list[Callable[[], None]]" = []
is_command = False  # Whether the program is one of ours, which has no finalizer that needs more.
# A fork waits for this. The child would wait for ever for a module that another thread had begun.
importing = _thread.RLock()


def _call_all(hooks: "list[Callable[[], None]]") -> None:
    for hook in hooks:
        hook()


atexit.register(_call_all, at_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=importing.acquire,
        after_in_parent=importing.release,
        after_in_child=importing.release,
    )
    os.register_at_fork(after_in_child=lambda: _call_all(in_forked_child))
