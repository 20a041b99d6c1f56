// A physical world. Bodies, joints and the like are named by ids, which are plain objects.
import type {
    Address, BodyDef, BodyId, BodyInfo, Event, GripDef, HostBody, ItemDef, JointDef, JointId, JointInfo, MechanismDef, MechanismId,
    MechanismInfo, Motion, MovedBody, Place, PlayerId, PlayerTuning, Pose, QueryDef, QueryHit, RagdollId, Region, SceneId, Structs, Vec3,
    WaterDef, WaterId, WorldDef,
} from "./api.js";
import type { Asset } from "./assets.js";
import { enumValue, SinewError, sizeOf } from "./core.js";
import type { Core } from "./core.js";
import { Figure } from "./figure.js";
import type { FigureOptions } from "./figure.js";
import type { Scene } from "./formats.js";
import { openHooks } from "./hooks.js";
import type { InputFile, Listeners } from "./hooks.js";
import { Owned, Resource } from "./owned.js";
import { Player } from "./player.js";
import type { PlayerOptions } from "./player.js";
import { readScene } from "./scenes.js";
import { inScope } from "./scope.js";
import type { Scope } from "./scope.js";

export type WorldOptions = Omit<WorldDef, "allocator" | "log" | "tasks" | "threadCount"> & Pick<Listeners, "onWarning">;

export interface AddedScene {
    id: SceneId;
    places: Place[];
    /** What the scene asks of players: give it to Player.tune. */
    playerTuning?: PlayerTuning;
}

/** In a joint, it stands for the world. */
export const NO_BODY: BodyId = Object.freeze({ slot: 0, generation: 0 });
const STILL: Vec3 = { x: 0, y: 0, z: 0 };

export function isSameBody(a: BodyId, b: BodyId): boolean {
    return a.slot === b.slot && a.generation === b.generation;
}

/** @internal Every kind of id has the layout of a body's. */
export function putId(scope: Scope, id: BodyId): Address {
    return scope.put("snw_body_id", id);
}

/** @internal */
export function putPose(scope: Scope, pose: Partial<Pose>): Address {
    return scope.put("snw_pose", { rotation: pose.rotation ?? { ...STILL, w: 1 }, position: pose.position });
}

export class World extends Owned {
    /** @internal What it borrows, which must go after it. */
    readonly loans: Resource;

    /** @internal */
    constructor(core: Core, resource: Resource, address: Address, loans: Resource) {
        super(core, resource, address);
        this.loans = loans;
    }

    /** @internal */
    static lend(core: Core, loans: Resource, asset: Asset): Asset {
        if (asset.core !== core) throw new SinewError(`${asset.name} was read by another load()`);
        loans.borrow(asset.resource);
        return asset;
    }

    /** @internal */
    borrow(asset: Asset): Asset {
        return World.lend(this.core, this.loans, asset);
    }

    /** @internal */
    call<Result>(work: (scope: Scope, raw: Core["raw"], world: Address) => Result): Result {
        return inScope(this.core, (scope, raw) => work(scope, raw, this.address));
    }

    /** Advances by a frame's time, in whole ticks, and returns how many ran. */
    step(seconds: number): number {
        return this.call((_, raw, world) => raw.snw_step_world(world, seconds));
    }

    get time(): number {
        return this.core.raw.snw_get_world_time(this.address);
    }

    /** Those of the last frame. */
    readEvents(): Event[] {
        return this.call((s, raw, world) => s.list("snw_event", (out, capacity, size) => raw.snw_get_events(world, out, capacity, size)));
    }

    /** The bodies whose drawn pose the last frame changed. */
    readMovedBodies(): MovedBody[] {
        return this.call((s, raw, world) => s.list("snw_moved_body", (out, capacity) => raw.snw_get_moved_bodies(world, out, capacity)));
    }

    /** Scene JSON, or a glTF level. `files` holds what it links to. Its gravity does not change the world's. */
    addScene(scene: Scene | InputFile, options: Listeners & { files?: readonly InputFile[] } = {}): AddedScene {
        return Resource.fill((file) => this.call((s, raw, world) => {
            const hooks = openHooks(this.core, file, options, options.files), address = readScene(s, file, scene, hooks);
            const id = s.result("snw_scene_id", (out) => raw.snw_add_scene(world, address, out, s.error));
            const { places, placeCount, playerTuning } = this.core.read("snw_scene_def", address);
            hooks.mute();
            this.loans.onRelease(file.release.bind(file));
            return {
                id,
                places: this.core.readAll("snw_place", places as Address, placeCount),
                playerTuning: playerTuning ? this.core.read("snw_player_tuning", playerTuning as Address) : undefined,
            };
        }));
    }

    removeScene(scene: SceneId): void {
        this.#destroy("snw_remove_scene", scene);
    }

    createBody(def: BodyDef): BodyId {
        return this.#create("snw_create_body", "snw_body_def", def);
    }

    destroyBody(body: BodyId): void {
        this.#destroy("snw_destroy_body", body);
    }

    findBody(name: string): BodyId | undefined {
        const found = this.call((s, raw, world) => s.result("snw_body_id", (out) => (raw.snw_find_body(out, world, s.text(name)), 0)));
        return found.generation ? found : undefined;
    }

    readBody(body: BodyId): BodyInfo {
        return this.#read("snw_get_body", "snw_body_info", body);
    }

    /** Changes its mass, surface, layers and the like. */
    configureBody(body: BodyId, changes: BodyDef): void {
        const def = { ...this.#read("snw_get_body_def", "snw_body_def", body), ...changes };
        this.call((s, raw, world) => s.check(raw.snw_configure_body(world, putId(s, body), s.put("snw_body_def", def), s.error)));
    }

    setMotion(body: BodyId, motion: Motion): void {
        this.call((s, raw, world) => s.check(raw.snw_set_body_motion(world, putId(s, body), enumValue("snw_motion", motion), s.error)));
    }

    teleportBody(body: BodyId, pose: Partial<Pose>): void {
        this.call((s, raw, world) => s.check(raw.snw_teleport_body(world, putId(s, body), putPose(s, pose), s.error)));
    }

    /** Drives a kinematic body there, usually over the frame's time. */
    moveBody(body: BodyId, target: Partial<Pose>, seconds: number): void {
        this.call((s, raw, world) => s.check(raw.snw_move_body(world, putId(s, body), putPose(s, target), seconds, s.error)));
    }

    setVelocity(body: BodyId, velocity: Vec3, spin: Vec3 = STILL): void {
        this.#push("snw_set_body_velocity", body, velocity, spin);
    }

    addImpulse(body: BodyId, impulse: Vec3, point: Vec3 = this.readBody(body).centreOfMass): void {
        this.#push("snw_add_impulse", body, impulse, point);
    }

    /** It acts through the next frame. */
    addForce(body: BodyId, force: Vec3, point: Vec3 = this.readBody(body).centreOfMass): void {
        this.#push("snw_add_force", body, force, point);
    }

    /** Gives a body its grips. With no def it is a plain body again. */
    setItem(body: BodyId, def?: Omit<ItemDef, "grips"> & { grips?: GripDef[] }): void {
        this.call((s, raw, world) => s.check(raw.snw_set_item(world, putId(s, body), def ? s.put("snw_item_def", def) : 0, s.error)));
    }

    /** `frame` is in the world, and the joint's axis is its X. Without it the def gives the frame in each body. */
    createJoint(parent: BodyId, child: BodyId, def: JointDef, frame?: Partial<Pose>): JointId {
        return this.call((s, raw, world) => {
            const ends = [putId(s, parent), putId(s, child)] as const, address = s.put("snw_joint_def", def);
            if (frame) s.check(raw.snw_place_joint(world, ...ends, putPose(s, frame), address, s.error));
            return s.result("snw_joint_id", (out) => raw.snw_create_joint(world, ...ends, address, out, s.error));
        });
    }

    configureJoint(joint: JointId, changes: JointDef): void {
        const def = { ...this.#read("snw_get_joint_def", "snw_joint_def", joint), ...changes };
        this.call((s, raw, world) => s.check(raw.snw_configure_joint(world, putId(s, joint), s.put("snw_joint_def", def), s.error)));
    }

    readJoint(joint: JointId): JointInfo {
        return this.#read("snw_get_joint", "snw_joint_info", joint);
    }

    destroyJoint(joint: JointId): void {
        this.#destroy("snw_destroy_joint", joint);
    }

    /** A socket, a blade or a latch. */
    createMechanism(def: MechanismDef): MechanismId {
        return this.#create("snw_create_mechanism", "snw_mechanism_def", def);
    }

    readMechanism(mechanism: MechanismId): MechanismInfo {
        return this.#read("snw_get_mechanism", "snw_mechanism_info", mechanism);
    }

    destroyMechanism(mechanism: MechanismId): void {
        this.#destroy("snw_destroy_mechanism", mechanism);
    }

    createWater(def: WaterDef): WaterId {
        return this.#create("snw_create_water", "snw_water_def", def);
    }

    destroyWater(water: WaterId): void {
        this.#destroy("snw_destroy_water", water);
    }

    /** The first hit of a ray or a shape. */
    cast(query: QueryDef): QueryHit | undefined {
        return this.call((s, raw, world) => {
            const found = s.allocate(1);
            const hit = s.result("snw_query_hit", (out, size) => raw.snw_cast(world, s.put("snw_query_def", query), found, out, size, s.error));
            return this.core.view.getUint8(found) ? hit : undefined;
        });
    }

    createPlayer(options: PlayerOptions = {}): Player {
        return Player.create(this, options);
    }

    createFigure(options: FigureOptions): Figure {
        return Figure.create(this, options);
    }

    /** By its id, as after a saved world is loaded. */
    getPlayer(id: PlayerId): Player {
        return new Player(this, id);
    }

    /** Likewise. */
    getFigure(id: RagdollId): Figure {
        return new Figure(this, id);
    }

    /** A save, for `loadWorld`. */
    toBytes(): Uint8Array<ArrayBuffer> {
        return this.call((s, raw, world) => {
            const size = s.address((out) => raw.snw_store_world(world, 0, 0, out, s.error)), bytes = s.allocate(size);
            s.address((out) => raw.snw_store_world(world, bytes, size, out, s.error));
            return this.core.bytes(bytes, size).slice();
        });
    }

    /** For an engine of your own: the boxes within which its bodies matter. "sinew/rapier" shows the whole exchange. */
    readHostRegions(reach: number): Region[] {
        return this.call((s, raw, world) => s.list("snw_region", (out, capacity) => raw.snw_get_host_regions(world, reach, out, capacity)));
    }

    /** In place of `step`. It returns an order for each report. */
    stepBesideHost(seconds: number, reports: readonly HostBody[]): Required<HostBody>[] {
        return this.call((s, raw, world) => {
            const bodies = s.putAll("snw_host_body", reports);
            s.check(raw.snw_step_beside_host(world, seconds, bodies, reports.length, s.error));
            return this.core.readAll("snw_host_body", bodies, reports.length);
        });
    }

    #create<Name extends keyof Structs>(call: `snw_create_${"body" | "water" | "mechanism"}`, name: Name, def: Structs[Name]): BodyId {
        return this.call((s, raw, world) => s.result("snw_body_id", (out) => raw[call](world, s.put(name, def), out, s.error)));
    }

    #read<Name extends keyof Structs>(call: `snw_get_${"body" | "body_def" | "joint" | "joint_def" | "mechanism"}`, name: Name, id: BodyId): Required<Structs[Name]> {
        return this.call((s, raw, world) => s.result(name, (out) => raw[call](world, putId(s, id), out, sizeOf(name), s.error)));
    }

    #destroy(call: `snw_destroy_${"body" | "joint" | "mechanism" | "water"}` | "snw_remove_scene", id: BodyId): void {
        this.call((s, raw, world) => s.check(raw[call](world, putId(s, id), s.error)));
    }

    #push(call: "snw_set_body_velocity" | "snw_add_impulse" | "snw_add_force", body: BodyId, first: Vec3, second: Vec3): void {
        this.call((s, raw, world) => s.check(raw[call](world, putId(s, body), s.put("snw_vec3", first), s.put("snw_vec3", second), s.error)));
    }
}
