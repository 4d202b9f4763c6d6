"""Running headers, footers and page numbers, as far as one page can tell."""

from conversion.layout.parts import Part


def mark_furniture(parts: list[Part], height: float, body_size: float) -> None:
    for part in parts:
        if (
            part.role == "body"
            and len(part.lines) < 3
            and part.size < 1.2 * body_size
            and (part.box[3] < 0.08 * height or part.box[1] > 0.92 * height)
        ):
            part.role = "furniture"
