"""Prints fitted numbers as .ew tables."""

from typing import Any


def print_table(name: str, values: Any) -> None:
    print(f"const {name} = [")
    for start in range(0, len(values), 3):
        print("   ", *(f"{float(value).hex()}," for value in values[start : start + 3]))
    print("]")
