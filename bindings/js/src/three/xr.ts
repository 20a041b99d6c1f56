import type { Object3D } from "three";

import type { PlayerInfo, PlayerInput, Pose } from "../api.js";
import type { Player, PlayerOptions } from "../player.js";
import type { World } from "../world.js";
import type { Avatar } from "./avatar.js";

// The "xr-standard" layout of a gamepad.
const [TRIGGER, SQUEEZE, FIRST_BUTTON] = [0, 1, 4], [STICK_X, STICK_Y] = [2, 3];
const DEAD_ZONE = 0.15, PUSHED_STICK = 0.6;
const FULL_BUZZ_N = 600, BUZZ_MS = 30;

export interface XRPlayerOptions extends Omit<PlayerOptions, "avatar"> {
    /** The parent of the camera and the controllers. It is moved to the origin of play space. */
    cameraRig: Object3D;
    avatar?: Avatar;
}

function pastDeadZone(value = 0): number {
    return Math.sign(value) * Math.max((Math.abs(value) - DEAD_ZONE) / (1 - DEAD_ZONE), 0);
}

function poseOf(seen: XRPose | null | undefined): Pose | undefined {
    return seen ? { position: seen.transform.position, rotation: seen.transform.orientation } : undefined;
}

/**
 * A player in a WebXR session whose reference space is "local-floor". In each frame call `readInput`, step the world, and
 * call `show`. Squeezing grips, the left stick walks, the left trigger sprints, and the right stick turns, jumps and crouches.
 */
export class XRPlayer {
    readonly player: Player;
    readonly #cameraRig: Object3D;
    readonly #avatar?: Avatar;
    #pads: (Gamepad | undefined)[] = [];

    constructor(world: World, { cameraRig, avatar, ...options }: XRPlayerOptions) {
        this.player = world.createPlayer({ ...options, avatar: avatar?.body });
        this.#cameraRig = cameraRig;
        this.#avatar = avatar;
    }

    /** `controls` replaces any of the usual ones. Outside a session there is no frame, and the trackers stay where they were. */
    readInput(frame: XRFrame | undefined, space: XRReferenceSpace | null, controls: PlayerInput = {}): void {
        if (!frame || !space) return this.player.setInput(controls);
        const sources = (["left", "right"] as const).map((side) => [...frame.session.inputSources].find((source) => source.handedness === side));
        const [left, right] = (this.#pads = sources.map((source) => source?.gamepad ?? undefined)), rise = -(right?.axes[STICK_Y] ?? 0);
        this.player.setInput({
            head: poseOf(frame.getViewerPose(space)),
            hands: sources.map((source) => poseOf(source?.gripSpace && frame.getPose(source.gripSpace, space))) as Pose[],
            // A tracked hand has one button, which is its pinch.
            grips: this.#pads.map((pad, side) => pad?.buttons[sources[side]?.hand ? TRIGGER : SQUEEZE]?.value ?? 0),
            moveX: pastDeadZone(left?.axes[STICK_X]),
            moveY: -pastDeadZone(left?.axes[STICK_Y]),
            turn: pastDeadZone(right?.axes[STICK_X]),
            sprint: left?.buttons[TRIGGER]?.value ?? 0,
            jump: Number(rise > PUSHED_STICK || (!sources[1]?.hand && right?.buttons[FIRST_BUTTON]?.pressed === true)),
            crouch: Number(rise < -PUSHED_STICK),
            ...controls,
        });
    }

    /** Moves the camera rig, poses the avatar, and buzzes a controller whose hand has struck something. */
    show(): PlayerInfo {
        const info = this.player.read();
        this.#cameraRig.position.copy(info.drawnOrigin.position);
        this.#cameraRig.quaternion.copy(info.drawnOrigin.rotation);
        this.#avatar?.setPose(this.player.readPose(), info.rigScale);
        for (const { kind, body, other, value } of this.player.world.readEvents())
            info.hands.forEach((hand, side) => {
                if (kind === "impact" && (body.slot === hand.body.slot || other.slot === hand.body.slot))
                    void this.#pads[side]?.hapticActuators?.[0]?.pulse(Math.min(value / FULL_BUZZ_N, 1), BUZZ_MS);
            });
        return info;
    }
}
