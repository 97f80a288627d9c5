"""Makes a content file of some objects: Blender's exporter, then `fit` where it is needed, then `split`."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from bpy.types import Context, Scene

from ..program import Outcome, Program, RigError
from .selection import Selection
from .skeletons import SKELETON_NAME, is_made_from, source_of
from .staging import export_selection
from .template import POSED, pose_for_binding

EXPORTED, FITTED, PART = "selection.glb", "fitted.glb", "content"
EXTENDED = "SKELETON_EXTENDED"


def export_content(program: Program, context: Context, target: Path) -> None:
    project, source = context.scene.gltf_rig, source_of(program, context.scene)
    check_target(target, source)
    selection = Selection(context, program.report)
    export_selection(context, selection, program.folder / EXPORTED, program.report)
    garment = fit(program, source, project.replace_weights) if selection.needs_fit else EXPORTED

    # Content in this folder may need what an earlier export added to its skeleton file, so that file is built upon.
    beside = target.with_name(SKELETON_NAME)
    outcome = None if project.is_plain else split(program, context.scene, garment, source)
    writes_skeleton = outcome is None or outcome.has(EXTENDED)
    if writes_skeleton and beside.exists():
        if not is_made_from(program, beside, source):
            raise RigError(
                f'This content needs a skeleton file of "{source.name}" beside it, and "{beside}" is another '
                "character's, or an older one. Choose another folder, or remove that file."
            )
        outcome = split(program, context.scene, garment, beside)
    outcome = outcome or split(program, context.scene, garment, source)
    program.relay(outcome, lambda code: code != EXTENDED)

    made = program.folder / "split"
    replace_all({**({beside: made / SKELETON_NAME} if writes_skeleton else {}), target: made / f"{PART}.glb"})
    if writes_skeleton and project.is_plain:
        program.report({"INFO"}, f'Wrote "{beside}".')
    elif writes_skeleton:
        program.report({"WARNING"}, f'The content needs more than "{source.name}" exposes. Use it with "{beside}".')
    hidden = outcome.reports["splitAvatar"]["contents"][0]["hides"]
    if project.hide == "AUTO":
        ids = {part.name: part.body_id for part in project.parts}
        project.tick([ids.get(each, each) for each in hidden if each in ids or isinstance(each, int)])
    program.report({"INFO"}, f'Wrote "{target}", which hides {", ".join(map(str, hidden)) or "nothing"}.')


def check_target(target: Path, source: Path) -> None:
    if target.suffix.lower() != ".glb":
        raise RigError(f'The name of a content file must end in .glb, unlike "{target.name}".')
    if target.name.lower() == SKELETON_NAME or (target.exists() and target.samefile(source)):
        raise RigError(f'"{target.name}" is the name of the skeleton file. Choose another.')
    if target.is_dir():
        raise RigError(f'"{target}" is a folder.')


def fit(program: Program, source: Path, replaces_weights: bool) -> str:
    """To the body as the template shows it, so that `fit` need not guess which pose the cloth was modelled on."""
    pose_for_binding(program, source)
    weights = "transfer" if replaces_weights else "auto"
    outcome = program.write("fit", POSED, EXPORTED, "--weights", weights, "-o", FITTED)
    program.relay(outcome)
    for line in outcome.summary:
        program.report({"INFO"}, line)
    return FITTED


def split(program: Program, scene: Scene, garment: str, skeleton: Path) -> Outcome:
    project = scene.gltf_rig
    ticked = sorted((part for part in project.parts if part.hidden), key=lambda part: part.body_id)
    hides = "auto" if project.hide == "AUTO" else ",".join(str(part.body_id) for part in ticked)
    options = {
        "skeleton": skeleton,
        "join-as": PART,
        "hides": hides and f"{PART}={hides}",
        "author": project.author.strip(),
        "license": project.license.strip(),
    }
    outcome = program.write(
        "split", garment, *(f"--{key}={text}" for key, text in options.items() if text), "-o", "split"
    )
    [content] = outcome.reports["splitAvatar"]["contents"]
    for part, name in zip(ticked, content["hides"], strict=True) if project.hide == "TICKED" else ():
        if name not in (part.name, part.body_id):
            raise RigError(f'The body part "{part.name}" is "{name}" in "{skeleton}". Make the template again.')
    return outcome


def replace_all(files: dict[Path, Path]) -> None:
    """Copies each file beside its place first, so that a full disk leaves all the old ones."""
    with ExitStack() as stack:
        staged = {}
        for target, made in files.items():
            place = target.resolve()
            place.parent.mkdir(parents=True, exist_ok=True)
            folder = stack.enter_context(TemporaryDirectory(prefix=".gltf-rig-", dir=place.parent))
            staged[place] = shutil.copy(made, folder)
        for place, copy in staged.items():
            os.replace(copy, place)
