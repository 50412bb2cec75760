"""An earlier commit of halolab itself, built beside the peers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from halolab_tools.benchmark.commands import ROOT, Failed, Unavailable, note, run

LAST_RELEASE = "d05fd69"


@dataclass(frozen=True)
class Earlier:
    commit: str  # or the path of a program that is built already
    folder: Path

    @cached_property
    def program(self) -> Path:
        if Path(self.commit).is_file():
            return Path(self.commit).resolve()
        try:
            commit = run(["git", "-C", ROOT, "rev-parse", "--verify", "--short",
                          "--end-of-options", f"{self.commit}^{{commit}}"]).strip()
        except Failed as error:
            raise Unavailable(f"this checkout has no commit {self.commit}") from error
        source = self.folder / f"halolab-{commit}"
        program = source / "build/release/bin/halolab"
        if not program.exists():
            note(f"building halolab {commit}")
            source.mkdir(exist_ok=True)
            run(["git", "-C", ROOT, "archive", "--output", source / "source.tar", commit])
            run(["tar", "-xf", source / "source.tar", "-C", source])
            run(["bash", "-c", 'source "$0" && configure release && build release halolab_program',
                 source / "scripts/lib/build.sh"])
        return program
