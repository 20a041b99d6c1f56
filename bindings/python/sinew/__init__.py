"""Sinew puts a human body into a physical world, and keeps its contacts true.

    sinew.retarget("dance.fbx", "knight.glb").save("out.glb")

Space is in metres, seconds and radians. It is right-handed, with Y up and -Z forward. A pose is seven numbers: the
position x, y, z and then the rotation x, y, z, w. Warnings go to the logger "sinew".
"""

from . import raw
from ._calls import Progress
from ._job import Partner
from .bodies import Body, BodyState
from .clips import Clip, save_clips
from .contacts import LIMBS, SPAN_TYPES, Script, Span, Verdict, load_script
from .errors import (
    BadArgumentError,
    BadFileError,
    CancelledError,
    FileAccessError,
    NoRoomError,
    SinewError,
    StaleIdError,
)
from .figures import Ragdoll, RagdollState, Walker, WalkerState
from .players import HandState, Player, PlayerInput, PlayerState, Poser, TrackerMounts, read_trackers
from .reading import MANNEQUINS, analyse_rig, analyse_take, load_rig, load_take
from .results import Gate, Miss, Result
from .retargeting import audit, find_contacts, repair, retarget
from .rigs import Analysis, BodyPose, Rig
from .scenes import Prop, Scene, Shape, load_scene
from .skeleton import BONES, Skeleton, Skin, infer_bones
from .world import Event, Hit, Snapshot, World

__version__: str = raw.snw_get_version_string().decode()
__all__ = [
    "Analysis",
    "BONES",
    "BadArgumentError",
    "BadFileError",
    "Body",
    "BodyPose",
    "BodyState",
    "CancelledError",
    "Clip",
    "Event",
    "FileAccessError",
    "Gate",
    "HandState",
    "Hit",
    "LIMBS",
    "MANNEQUINS",
    "Miss",
    "NoRoomError",
    "Partner",
    "Player",
    "PlayerInput",
    "PlayerState",
    "Poser",
    "Progress",
    "Prop",
    "Ragdoll",
    "RagdollState",
    "Result",
    "Rig",
    "SPAN_TYPES",
    "Scene",
    "Script",
    "Shape",
    "SinewError",
    "Skeleton",
    "Skin",
    "Snapshot",
    "Span",
    "StaleIdError",
    "TrackerMounts",
    "Verdict",
    "Walker",
    "WalkerState",
    "World",
    "analyse_rig",
    "analyse_take",
    "audit",
    "find_contacts",
    "infer_bones",
    "load_rig",
    "load_scene",
    "load_script",
    "load_take",
    "raw",
    "read_trackers",
    "repair",
    "retarget",
    "save_clips",
]
