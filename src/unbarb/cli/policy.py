from typing import Annotated

import typer


def policy(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[FILE|PRESET]", help="Default: UNBARB_POLICY's, or default."),
    ] = None,
) -> None:
    """Print a policy in full, with comments, as a file to start from."""
    from unbarb.policy.loading import load_policy
    from unbarb.policy.printing import as_toml

    print(as_toml(load_policy(name)), end="")
