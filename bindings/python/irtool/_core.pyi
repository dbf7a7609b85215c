class UsageError(Exception): ...

version: str

def main(arguments: list[bytes], /) -> int: ...
def rewrite(
    source: bytes,
    name: str,
    passes: list[str],
    skip: list[str],
    level: str,
    unsafe: bool,
    from_versions: dict[str, str],
    to_versions: dict[str, str],
    /,
) -> tuple[str, str]: ...
