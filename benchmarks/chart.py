"""The bar chart in docs/performance.md."""

from html import escape

LEFT, WIDTH, ROW = 190, 480, 38


def draw(medians):
    """`medians` has the milliseconds to pass and to deny, by name."""
    scale = WIDTH / max(max(pair) for pair in medians.values())
    parts = ['<text x="12" y="24" font-weight="bold">One hook call, median ms: to pass (upper), to deny (lower)</text>']
    for row, (name, pair) in enumerate(medians.items()):
        top = 44 + row * ROW
        parts.append(f'<text x="{LEFT - 10}" y="{top + 18}" text-anchor="end">{escape(name)}</text>')
        colours = ("#0969da", "#54aeff") if name.startswith("Hookline") else ("#6e7781", "#afb8c1")
        for y, ms, colour in zip((top, top + 14), pair, colours, strict=True):
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{ms * scale:.1f}" height="13" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + ms * scale + 5:.1f}" y="{y + 11}" font-size="11">{ms:.1f}</text>')
    size = f'width="{LEFT + WIDTH + 50}" height="{50 + len(medians) * ROW}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
