"""Markdown tables, as the docs show them."""


def table(title, headings, rows):
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        cells = (cell if isinstance(cell, str) else f"{float(f'{cell:.2g}'):g}" for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
