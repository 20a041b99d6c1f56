import type { Address, PlayerInput, TrackerMounts } from "./api.js";
import type { Asset } from "./assets.js";
import { Core } from "./core.js";
import type { LoadOptions } from "./core.js";
import { openHooks } from "./hooks.js";
import { Sinew } from "./motion.js";
import { Resource } from "./owned.js";
import { putInput } from "./player.js";
import type { PlayerOptions } from "./player.js";
import { inScope } from "./scope.js";
import type { Scope } from "./scope.js";
import { World } from "./world.js";
import type { WorldOptions } from "./world.js";

export { SNW_FIND_SENSORS, SNW_SKIP_BONES, SNW_SKIP_DYNAMIC, SNW_SKIP_KINEMATIC, SNW_SKIP_STATIC, SNW_SKIP_WALKERS } from "./api.js";
export { SinewError } from "./core.js";
export type { Figure, FigureOptions, FigureState, FigureTuning } from "./figure.js";
export type { Player, PlayerOptions } from "./player.js";
export { isSameBody, NO_BODY } from "./world.js";
export type { AddedScene, World, WorldOptions } from "./world.js";

export interface SavedWorldOptions extends WorldOptions {
    /** A save does not hold these: players' avatars, and figures' takes, by the player's or the figure's name. */
    avatars?: Record<string, Asset>;
    takes?: Record<string, Asset>;
}

/** All of Sinew: the motion half, and worlds. */
export class SinewPhysics extends Sinew {
    /** The rig or the clip for each name, while a save loads. */
    #lent: Record<string, Address>[] = [];
    #findLent?: Address[];

    createWorld(options: WorldOptions = {}): World {
        return this.#make(options, (scope, def, out) => this.core.raw.snw_create_world(def, out, scope.error));
    }

    /**
     * Finds which of `bodyTrackers` is which, and how each is strapped on, for Player.setInput. The person stands upright
     * and looks ahead, with the feet under the hips. It reads the player's avatar and stature.
     */
    calibrateTrackers(standing: PlayerInput, { avatar, ...def }: PlayerOptions = {}): TrackerMounts {
        const loans = new Resource();
        try {
            const rig = avatar && World.lend(this.core, loans, avatar).parts.rig;
            return inScope(this.core, (scope, raw) => scope.result("snw_tracker_mounts", (out) =>
                raw.snw_calibrate_trackers(scope.put("snw_player_def", { ...def, rig }), putInput(scope, standing), out, scope.error)));
        } finally {
            loans.release();
        }
    }

    /** From World.toBytes. Everything keeps its id. */
    loadWorld(saved: Uint8Array, { avatars = {}, takes = {}, ...options }: SavedWorldOptions = {}): World {
        const { core } = this;
        const [findRig, findClip] = (this.#findLent ??= [0, 1].map((which) =>
            core.pointerTo((_context, _id, name) => this.#lent[which][core.text(name)] ?? 0, "iii", true)));
        return this.#make(options, (scope, world, out, loans) => {
            this.#lent = ([[avatars, "rig"], [takes, "clip"]] as const).map(([assets, part]) => Object.assign(Object.create(null),
                Object.fromEntries(Object.entries(assets).map(([name, asset]) => [name, World.lend(core, loans, asset).parts[part]]))));
            const def = scope.put("snw_stored_world_def", { bytes: scope.bytes(saved), size: saved.length, world, findRig, findClip });
            return core.raw.snw_load_world(def, out, scope.error);
        });
    }

    #make({ onWarning, ...def }: WorldOptions, create: (scope: Scope, def: Address, out: Address, loans: Resource) => number): World {
        return Resource.fill((resource) => inScope(this.core, (scope, raw) => {
            const loans = new Resource(), { log } = openHooks(this.core, resource, { onWarning });
            resource.onRelease(loans.release.bind(loans));
            const world = scope.address((out) => create(scope, scope.put("snw_world_def", { ...def, log }), out, loans));
            return new World(this.core, resource, resource.own(world, raw.snw_destroy_world), loans);
        }));
    }
}

/** Starts all of Sinew, with memory of its own. */
export async function load(options: LoadOptions = {}): Promise<SinewPhysics> {
    return new SinewPhysics(await Core.start(options.wasm ?? new URL("./physics.wasm", import.meta.url)));
}
