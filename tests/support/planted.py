"""Made-up secrets, and a search for them in all that a command wrote."""

TOKEN = "plantedA1b2C3d4e5"
# Every format escapes some of these characters.
AWKWARD = "plantedZz9\"<y>&q'8|*x_7\\w $v6"
FORMATS = ["text", "json", "markdown", "junit", "html", "github"]


def into(folder):
    """The options that write every format to a file there."""
    return [f"--format={name}={folder}/report.{name}" for name in FORMATS]


def leaks(done, *folders, word="planted"):
    """The names of the streams and files, hidden ones included, that hold the start of a secret."""
    texts = {"stdout": done.out.encode(), "stderr": done.err.encode()}
    for folder in folders:
        files = {str(path): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        assert files, folder
        texts |= files
    return [name for name, text in texts.items() if word.encode() in text]
