"""What is particular to a rig that Rigify generated: its deform bones follow controls, and form no single tree."""

from typing import Any


def is_rigify(armature: Any) -> bool:
    """An exported and imported one has kept its names and lost its mechanism, so it counts as plain bones."""
    return any("IK_FK" in bone for bone in armature.pose.bones) and any(
        bone.name.startswith("ORG-") and bone.constraints for bone in armature.pose.bones
    )


def is_control(name: str) -> bool:
    return not name.startswith(("ORG-", "DEF-", "MCH-", "VIS_"))


def deform_tree(armature: Any) -> dict[str, str | None]:
    """Each joint's parent. There is one joint for a bone of the metarig, however many segments deform it."""
    bones = armature.data.bones
    joints = {bone.name for bone in bones if bone.name.startswith("DEF-") and "ORG-" + bone.name[4:] in bones}
    root = "root" if "root" in bones else None
    tree: dict[str, str | None] = {"root": None} if root else {}
    for name in sorted(joints):
        above = (joint_name(bone.name) for bone in bones[name].parent_recursive)
        tree[name] = next((each for each in above if each in joints and each != name), root)
    return tree


def joint_name(name: str) -> str:
    return "DEF-" + name[4:] if name.startswith("ORG-") else name


def find_control(armature: Any, joint: str, role: str | None) -> str | None:
    """The FK control of a joint, whose humanoid bone is `role`."""
    base = joint.removeprefix("DEF-")
    stem, dot, rest = base.partition(".")
    names = [f"{stem}_fk{dot}{rest}", *([role] if role in ("neck", "head") else []), base]
    return next((name for name in names if name in armature.pose.bones and is_control(name)), None)


def fk_switches(armature: Any) -> list[str]:
    """The data paths that put each limb in FK at 1."""
    return [bone.path_from_id() + '["IK_FK"]' for bone in armature.pose.bones if "IK_FK" in bone]
