"""`renalmap list`"""

from renalmap.library.store.inventory import everything_stored


def list_() -> None:
    """Show the stored cohorts, signatures and references."""
    stored = everything_stored()
    width = max(len(name) for _, name, contents in stored if contents)
    for shown in dict.fromkeys(kind for kind, _, _ in stored):
        rows = (f"{name:<{width}}  {contents}".rstrip() for kind, name, contents in stored if kind == shown)
        print(f"{shown.capitalize()}s", *rows, sep="\n  ")
