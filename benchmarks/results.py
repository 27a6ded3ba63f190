"""Results as Markdown tables."""


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print()


def print_targets(rows):
    """Each row is a measure, its target, its result and whether that meets it. Returns the exit status."""
    marked = [(*row, {True: "yes", False: "no", None: ""}[met]) for *row, met in rows]
    print_table(("Measure", "Target", "Result", "Met"), marked)
    return int(any(row[-1] == "no" for row in marked))
