import type { Address, BalanceTuning, BodyId, BodyPose, PlaybackDef, Pose, RagdollDef, RagdollId, RagdollInfo, RagdollMode, Vec3 } from "./api.js";
import type { Asset } from "./assets.js";
import { enumValue, SinewError } from "./core.js";
import type { Core } from "./core.js";
import type { Scope } from "./scope.js";
import { putPose } from "./world.js";
import type { World } from "./world.js";

export interface FigureOptions extends Omit<RagdollDef, "rig" | "clip"> {
    /** Give this, or `bodies` and `joints`. */
    body?: Asset;
    /** A take that it follows from now on. */
    take?: Asset;
}

export interface FigureState extends Omit<RagdollInfo, "bodies" | "boneBodies" | "bodyCount"> {
    bodies: BodyId[];
}

export interface FigureTuning extends Omit<BalanceTuning, "getUpFromFront" | "getUpFromBack"> {
    /** Takes that start on the floor and end on the feet. With null it has its own way. */
    getUpFromFront?: Asset | null;
    getUpFromBack?: Asset | null;
}

function borrowClip(world: World, take: Asset): Address {
    const { clip } = world.borrow(take).parts;
    if (clip === 0) throw new SinewError(`${take.name} was read as a body, and has no motion`);
    return clip;
}

/** A ragdoll. It lasts until it is destroyed, or its world is. */
export class Figure {
    /** @internal */
    constructor(readonly world: World, readonly id: RagdollId) {}

    /** @internal */
    static create(world: World, { body, take, ...def }: FigureOptions): Figure {
        const rig = body && world.borrow(body).parts.rig, clip = take && borrowClip(world, take);
        return new Figure(world, world.call((s, raw, address) =>
            s.result("snw_ragdoll_id", (out) => raw.snw_create_ragdoll(address, s.put("snw_ragdoll_def", { ...def, rig, clip }), out, s.error))));
    }

    setMode(mode: RagdollMode): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_set_ragdoll_mode(...self, enumValue("snw_ragdoll_mode", mode), s.error)));
    }

    /** From 0, which is limp, to 1; for one of its bodies and all below that, or else for the whole. */
    setStrength(strength: number, body = 0): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_set_ragdoll_strength(...self, body, strength, s.error)));
    }

    /** The pose to reach in this time, usually the frame's. It ends a take. */
    drive(pose: BodyPose, seconds: number): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_drive_ragdoll_pose(...self, s.put("snw_body_pose", pose), seconds, s.error)));
    }

    /** Fades to a take. With none, it changes how the present one plays. */
    play(take?: Asset, options: Omit<PlaybackDef, "clip"> = {}): void {
        const clip = take && borrowClip(this.world, take);
        this.#call((s, raw, ...self) => s.check(raw.snw_play_ragdoll_clip(...self, s.put("snw_playback_def", { ...options, clip }), s.error)));
    }

    /** Turns a balanced one to face along a heading, unless that is zero. The pace multiplies its speed. */
    steer(heading: Vec3, pace = 1): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_steer_ragdoll(...self, s.put("snw_vec3", heading), pace, s.error)));
    }

    /** Changes how it balances. What is left out stays as it is. */
    tune({ getUpFromFront: front, getUpFromBack: back, ...changes }: FigureTuning): void {
        const choose = (take: Asset | null | undefined, old: Address | undefined) => (take ? borrowClip(this.world, take) : take === null ? 0 : old);
        this.#call((s, raw, ...self) => {
            const old = s.result("snw_balance_tuning", (out, size) => raw.snw_get_ragdoll_tuning(...self, out, size, s.error));
            const clips = { getUpFromFront: choose(front, old.getUpFromFront), getUpFromBack: choose(back, old.getUpFromBack) };
            s.check(raw.snw_tune_ragdoll(...self, s.put("snw_balance_tuning", { ...old, ...changes, ...clips }), s.error));
        });
    }

    teleport(pose: Partial<Pose>): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_teleport_ragdoll(...self, putPose(s, pose), s.error)));
    }

    read(): FigureState {
        return this.#call((s, raw, ...self) => {
            const info = s.result("snw_ragdoll_info", (out, size) => raw.snw_get_ragdoll(...self, out, size, s.error));
            return { ...info, bodies: s.core.readAll("snw_body_id", info.bodies, info.bodyCount) };
        });
    }

    /** For drawing. */
    readPose(): BodyPose {
        return this.#call((s, raw, ...self) => s.result("snw_body_pose", (out) => raw.snw_get_ragdoll_pose(...self, out, s.error)));
    }

    destroy(): void {
        this.#call((s, raw, ...self) => s.check(raw.snw_destroy_ragdoll(...self, s.error)));
    }

    #call<Result>(work: (scope: Scope, raw: Core["raw"], world: Address, figure: Address) => Result): Result {
        return this.world.call((scope, raw, world) => work(scope, raw, world, scope.put("snw_ragdoll_id", this.id)));
    }
}
