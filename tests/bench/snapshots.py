"""What the git snapshot adds to a save"""

from pathlib import Path

from handsoff import Relay
from tests.bench import rig, texts
from tests.bench.rig import HANDSOFF, ms
from tests.support.repositories import git, new_repository


def _repository(name, files):
    folder = new_repository(Path(name).absolute())
    for number in range(files):
        file = folder / f"part-{number // 100}" / f"file-{number}.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text(str(number))
    git(folder, "add", ".")
    git(folder, "-c", "gc.auto=0", "commit", "-qm", "Add the rest")
    (folder / "first.txt").write_text("dirty")
    return folder


def run():
    rig.start_embedded()
    baton, rows = texts.baton(), []
    places = {
        "Outside a repository": Path.cwd(),
        "50 files": _repository("small", 50),
        "50,000 files": _repository("large", 50_000),
    }
    for number, (label, folder) in enumerate(places.items()):
        with Relay("bench", folder=folder) as relay:
            leg = relay.open(f"SDK-{number}", title="t")
            save = [HANDSOFF, "save", f"CLI-{number}", "-w", "bench"]
            rig.run([HANDSOFF, "open", *save[2:], "--title", "t"])
            actions = {
                "SDK": lambda leg=leg: leg.save(baton),
                "CLI": lambda save=save, folder=folder: rig.run(save, baton.encode(), cwd=folder),
            }
            took = rig.in_turns(actions, 30, pause=0.03)
            for ref in (leg.ref, save[2]):
                place = relay.revision(ref, 33).body.place
                assert (place and place.dirty) == (("first.txt",) if number else None)
        rows.append((label, ms(took["SDK"]), ms(took["CLI"])))
    rig.table(("Where", "SDK save", "CLI save"), rows)
