"""The command line: a thin caller of the public API."""

import gc
import logging
import os
import sys

import click

from motifind.cli import discover, index, irregular, serve
from motifind.errors import MotifindError, UsageError

INTERRUPTED = 130

app = click.Group(
    help="Find what recurs in unlabelled pictures, and where.",
    commands=[
        discover.demo,
        discover.discover,
        index.index,
        index.remove,
        index.info,
        index.search,
        irregular.irregular,
        serve.serve,
        serve.review,
    ],
    context_settings={"max_content_width": 120},
)


def main() -> None:
    """Run a command. An expected failure is one sentence and an exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tasks fill the cores; idle BLAS threads only slow the start
    gc.set_threshold(200_000)  # importing makes about 100,000 objects and no garbage
    sys.setswitchinterval(0.0005)  # a thread that returns from a kernel gets the interpreter back sooner
    logging.getLogger("motifind").addHandler(logging.StreamHandler())
    logging.getLogger("motifind").setLevel(logging.INFO)
    try:
        app(prog_name="motifind", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except MotifindError as error:
        print(f"motifind: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()  # spares the interpreter a last collection on its way out
