"""Output formats. Each module here that is named in FORMATS has `render(reports) -> str`."""

FORMATS = ("text", "concise", "json", "github", "gitlab", "sarif", "junit")
