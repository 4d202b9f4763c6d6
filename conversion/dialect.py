r"""One Markdown for all engines: pipe tables (HTML where cells span), \( \) and \[ \] math, no base64."""


def normalize(markdown: str) -> str:
    return markdown.strip()
