import { SNW_GRAB_AT_ONCE, SNW_GRAB_LOCKED, SNW_MAX_BODY_TRACKERS, SNW_MAX_PACKED_PLAYER_SIZE, SNW_NEAREST_GRIP } from "./api.js";
import type { Address, BodyId, BodyPose, HandState, PlayerDef, PlayerId, PlayerInfo, PlayerInput, PlayerTuning, Side, TrackerMounts, Vec3 } from "./api.js";
import type { Asset } from "./assets.js";
import { enumValue } from "./core.js";
import type { Core } from "./core.js";
import type { Scope } from "./scope.js";
import type { World } from "./world.js";

export interface PlayerOptions extends Omit<PlayerDef, "rig"> {
    /** It lends its proportions. The default is the adult mannequin. */
    avatar?: Asset;
}

/** @internal `bodyTrackers` may be a short list. */
export function putInput(scope: Scope, { bodyTrackers, ...input }: PlayerInput): Address {
    const length = Math.max(bodyTrackers?.length ?? 0, SNW_MAX_BODY_TRACKERS);
    return scope.put("snw_player_input", { ...input, bodyTrackers: bodyTrackers && Array.from({ length }, (_, i) => bodyTrackers[i]) });
}

/** A physical body that follows a head, two hands and any body trackers. It lasts until it is destroyed, or its world is. */
export class Player {
    /** @internal */
    constructor(readonly world: World, readonly id: PlayerId) {}

    /** @internal */
    static create(world: World, { avatar, ...def }: PlayerOptions): Player {
        return new Player(world, world.call((s, raw, address) => s.result("snw_player_id", (out) =>
            raw.snw_create_player(address, s.put("snw_player_def", { ...def, rig: avatar && world.borrow(avatar).parts.rig }), out, s.error))));
    }

    /**
     * The trackers in play space, and the controls, at the end of the next frame. A pose that is left out is lost.
     * `bodyTrackers` lists the hips and the left and right ankle. With `mounts`, it lists the devices that were calibrated.
     */
    setInput(input: PlayerInput, mounts?: TrackerMounts): void {
        this.#call((s, raw, ...self) => {
            const given = putInput(s, input);
            if (mounts) s.check(raw.snw_apply_tracker_mounts(s.put("snw_tracker_mounts", mounts), given, s.error));
            s.check(raw.snw_set_player_input(...self, given, s.error));
        });
    }

    tune(changes: PlayerTuning): void {
        this.#call((s, raw, ...self) => {
            const tuning = s.result("snw_player_tuning", (out, size) => raw.snw_get_player_tuning(...self, out, size, s.error));
            s.check(raw.snw_tune_player(...self, s.put("snw_player_tuning", { ...tuning, ...changes }), s.error));
        });
    }

    /** Moves play space. A long way is a teleport, which carries the body and what it holds. */
    move(origin: Vec3, yaw = 0): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_move_player(...self, s.put("snw_vec3", origin), yaw, s.error)));
    }

    read(): PlayerInfo {
        return this.#call((s, raw, ...self) => s.result("snw_player_info", (out, size) => raw.snw_get_player(...self, out, size, s.error)));
    }

    readHand(side: Side): HandState {
        return this.#call((s, raw, ...self) =>
            s.result("snw_hand_state", (out, size) => raw.snw_get_player_hand(...self, enumValue("snw_side", side), out, size, s.error)));
    }

    /** The whole body, for drawing. */
    readPose(): BodyPose {
        return this.#call((s, raw, ...self) => s.result("snw_body_pose", (out) => raw.snw_get_player_pose(...self, out, s.error)));
    }

    /** Puts a body into a hand. `atOnce` teleports it there, and `locked` keeps it in an open hand. */
    grab(side: Side, body: BodyId, { grip = SNW_NEAREST_GRIP, atOnce = false, locked = false }: { grip?: number; atOnce?: boolean; locked?: boolean } = {}): void {
        const flags = (atOnce ? SNW_GRAB_AT_ONCE : 0) | (locked ? SNW_GRAB_LOCKED : 0);
        this.#call((s, raw, ...self) => s.check(raw.snw_grab(...self, enumValue("snw_side", side), s.put("snw_body_id", body), grip, flags, s.error)));
    }

    release(side: Side): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_release(...self, enumValue("snw_side", side), s.error)));
    }

    /** Its pose, for a player on another machine to `follow`. */
    pack(): Uint8Array<ArrayBuffer> {
        return this.#call((s, raw, ...self) => {
            const bytes = s.allocate(SNW_MAX_PACKED_PLAYER_SIZE);
            const size = s.address((out) => raw.snw_pack_player(...self, bytes, SNW_MAX_PACKED_PLAYER_SIZE, out, s.error));
            return s.core.bytes(bytes, size).slice();
        });
    }

    follow(packed: Uint8Array): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_follow_player(...self, s.bytes(packed), packed.length, s.error)));
    }

    destroy(): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_destroy_player(...self, s.error)));
    }

    #call<Result>(work: (scope: Scope, raw: Core["raw"], world: Address, player: Address) => Result): Result {
        return this.world.call((scope, raw, world) => work(scope, raw, world, scope.put("snw_player_id", this.id)));
    }
}
