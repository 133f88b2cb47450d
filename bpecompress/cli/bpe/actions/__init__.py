"""What `bpe` can be asked to do, with a module for each action."""

from importlib import import_module

from bpecompress.cli.bpe.actions.action import Action


def load_action(name: str) -> type[Action]:
    """The class `Name` in the module `name`. A run imports only its own, so it starts sooner."""
    action: type[Action] = getattr(import_module(f"{__name__}.{name}"), name.capitalize())
    return action
