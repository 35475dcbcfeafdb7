"""Keeps a plan as a skill in skills.yaml. The entry is put into the text, so the user's own lines stay."""

import contextlib
import json
import shutil
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from curiosity_bt.behaviors.readings import places_of
from curiosity_bt.common.errors import InputError
from curiosity_bt.common.files import written_whole
from curiosity_bt.common.text import MAX_FILE_BYTES, read_text
from curiosity_bt.config.loader.files import parse_yaml, read_mapping
from curiosity_bt.config.loader.folder import files_in
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.skills import Skill
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.plans.model import Block, Call, Compound, Name, Plan, PlanError, Value
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.plans.printer import plan_text
from curiosity_bt.trees.approval import title_of
from curiosity_bt.trees.compiler import compile_plan
from curiosity_bt.trees.execution import PLAN
from curiosity_bt.world.places import Places

_MOST_SKILLS = 200


def save_skill(name: str, text: str, config: Config, places: Places, folder: Path) -> tuple[Config, Path]:
    """Returns the config with the skill, and its file. Raises `InputError`, and then nothing is changed."""
    catalogue, plan = load_catalogue(config), _as_a_skill(parse_plan(text))
    if name in (*catalogue.known, PLAN):
        raise InputError(f"'{name}' is a subtree or a skill already. Choose another name.")
    skill = Skill(description=f"Runs {title_of(plan)}.", parameters={}, plan=plan.text)
    include = (*config.agent.include, name) if config.agent.include else ()
    agent = config.agent.model_copy(update={"include": include})
    changed = config.model_copy(update={"skills": {**config.skills, name: skill}, "agent": agent})
    compile_plan(plan, catalogue, places)
    try:
        compile_plan(plan, catalogue, places_of(config))
    except PlanError as error:
        raise InputError(
            f"Nothing was saved: {error}. A skill outlasts a marked place, so put that in places.yaml."
        ) from None
    load_catalogue(changed)
    return changed, _write(folder, name, {"description": skill.description, "plan": f"{plan.text}\n"})


def _as_a_skill(plan: Plan) -> Plan:
    """A closing `finish("done")` would end each mission that uses the skill. Comments stay if they can."""
    body = _without_finish(plan.body)
    if body == plan.body:
        return plan
    with contextlib.suppress(PlanError):
        cut = parse_plan("\n".join(plan.text.split("\n")[: plan.steps[-1].line - 1]))
        if cut.body == body:
            return cut
    return parse_plan(plan_text(body))


def _without_finish(block: Block) -> Block:
    match block:
        case (*before, Call("finish", arguments, keywords)):
            outcome = arguments[0] if arguments else dict(keywords).get("outcome")
            return tuple(before) if outcome in (Value("done"), Name("done")) else block
        case (*before, Compound(clauses)) if clauses[0].keyword not in ("for", "while"):
            return (*before, Compound(tuple(replace(c, body=_without_finish(c.body)) for c in clauses)))
    return block


def _write(folder: Path, name: str, entry: dict[str, str]) -> Path:
    files = files_in(folder) if folder.exists() else []
    path = next((each for each in files if each.stem.lower() == "skills"), folder / "skills.yaml")
    taken = [each for file in files for each in _skills_in(read_mapping(file))]
    if name in taken:
        raise InputError(f"{folder} holds a skill '{name}' already. Choose another name.")
    text = read_text(path) if path in files else ""
    text += "\n" if text and not text.endswith("\n") else ""
    before, new = parse_yaml(text, source=str(path)) or {}, _with_entry(text, name, entry)
    if len(taken) >= _MOST_SKILLS or len(new.encode()) > MAX_FILE_BYTES:
        raise InputError(f"{path}: is full. Remove a skill from it.")
    after = None
    with contextlib.suppress(InputError):
        after = parse_yaml(new, source=str(path))
    if after != {**before, "skills": {**_skills_in(before), name: entry}}:
        raise InputError(f"{path}: a skill cannot be added without changing what is there. Add it by hand.")
    with written_whole(path.resolve()) as draft:
        folder.mkdir(parents=True, exist_ok=True)
        has_crlf = path in files and b"\r\n" in path.read_bytes()
        draft.write_text(new, encoding="utf-8", newline="\r\n" if has_crlf else "\n")
        if path in files:
            shutil.copymode(path, draft)
    return path


def _skills_in(values: dict[str, Any]) -> dict[str, Any]:
    return skills if isinstance(skills := values.get("skills"), dict) else {}


class _Dumper(yaml.SafeDumper):
    """Writes a plan as a block of lines."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _with_entry(text: str, name: str, entry: dict[str, str]) -> str:
    def block(column: int) -> str:
        dumped = yaml.dump({name: entry}, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)
        return textwrap.indent(dumped, " " * column)

    root = yaml.compose(text.replace("\u00a0", " "), Loader=yaml.CSafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else ()
    if (skills := next((value for key, value in pairs if key.value == "skills"), None)) is None:
        return f"{text}skills:\n{block(2)}"
    start, end = skills.start_mark.index, skills.end_mark.index
    if not (isinstance(skills, yaml.MappingNode) and skills.value):  # It is `{}`, `null` or nothing.
        comment, _, rest = text[end:].partition("\n")
        return f"{text[:start].rstrip(' ')}{comment}\n{block(2)}{rest}"
    if skills.flow_style:
        return (
            f"{text[: start + 1]}{json.dumps({name: entry}, ensure_ascii=False)[1:-1]}, {text[start + 1 :]}"
        )
    return f"{text[:end]}{block(skills.value[0][0].start_mark.column)}{text[end:]}"
