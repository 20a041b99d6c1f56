// From a program's files and options to one snw_run_job.
import type { Address, EditDef, JobDef, RootMotion } from "./api.js";
import { Asset, readAsset } from "./assets.js";
import type { ReadOptions, Role } from "./assets.js";
import { SinewError } from "./core.js";
import type { Core } from "./core.js";
import type { Scene, Script } from "./formats.js";
import { jsonFile, openHooks } from "./hooks.js";
import type { Hooks, InputFile, Listeners } from "./hooks.js";
import { Resource } from "./owned.js";
import type { Person } from "./results.js";
import { putInput, readScene } from "./scenes.js";
import { inScope } from "./scope.js";
import type { Scope } from "./scope.js";

export type TakeSource = Asset | InputFile;
/** A string names a mannequin: "adult", "child", "lanky" or "stocky". */
export type BodySource = Asset | InputFile | string;

export interface ContactOptions extends Listeners {
    /** Without one, the contacts are found in the take. */
    script?: Script | InputFile;
    /** Scene JSON, or a glTF level. Its props keep their place and size. */
    scene?: Scene | InputFile;
    /** The end leads back to the start. A script can say so too. */
    loop?: boolean;
    /** Another person in the same space. Spans between the two are in the first one's script. */
    partner?: { take: TakeSource; body?: BodySource; script?: Script | InputFile };
    /** What the other files link to. */
    files?: readonly InputFile[];
}

export interface RetargetOptions extends ContactOptions, Pick<EditDef, "from" | "to" | "frameRateHz" | "recentres" | "facesForward" | "turn"> {
    rootMotion?: RootMotion;
    /** Saves the time of measuring the result, which then has no gates and no misses. */
    skipsGates?: boolean;
}

class JobBuilder {
    readonly hooks: Hooks;
    readonly edit: EditDef;
    readonly scene: Address;
    readonly sceneName?: string;
    loop: boolean;

    constructor(readonly scope: Scope, readonly resource: Resource, readonly options: RetargetOptions) {
        const { onWarning, onProgress, script, scene, loop, partner, files, skipsGates, ...edit } = options;
        this.hooks = openHooks(scope.core, resource, { onWarning, onProgress }, files);
        this.edit = edit;
        this.loop = loop ?? false;
        this.scene = scene ? readScene(scope, resource, scene, this.hooks) : 0;
        this.sceneName = scene && jsonFile("scene.json", scene).name;
        if (script && loop && this.cuts)
            throw new SinewError("a script covers the whole take, so a stretch that is cut from it cannot loop. Leave out the script");
        if ((edit.to ?? Infinity) <= (edit.from ?? 0)) throw new SinewError(`to (${edit.to}) must lie after from (${edit.from ?? 0})`);
        if (partner && !partner.take) throw new SinewError("a partner needs a take");
    }

    get cuts(): boolean {
        return (this.edit.from ?? 0) > 0 || (this.edit.to ?? Infinity) < Infinity;
    }

    readScript(script: Script | InputFile | undefined): { script: Address; reading: ReadOptions } {
        if (!script) return { script: 0, reading: {} };
        const { scope } = this, { core } = scope, { raw } = core, file = jsonFile("script.json", script);
        const loaded = this.resource.own(scope.address((out) =>
            raw.snw_load_script_from(scope.text(file.name), putInput(scope, file, this.hooks), out, scope.error)), raw.snw_destroy_script_file);
        const held = core.read("snw_script_file", loaded), figure = raw.snw_get_script_figure(loaded);
        this.loop ||= held.loop;
        return { script: held.script as Address, reading: { ...(held.clip && { clip: held.clip }), ...(figure ? { figure: core.text(figure) } : {}) } };
    }

    /** An asset that was read in a way that does not suit this job is read again, with `changes`. */
    borrow(source: BodySource, role: Role, changes: ReadOptions, suits: (asset: Asset) => boolean): Asset {
        if (source instanceof Asset && source.core !== this.scope.core) throw new SinewError(`${source.name} was read by another load()`);
        const { onWarning, onProgress, files } = this.options;
        const origin = !(source instanceof Asset) ? { file: source, options: { files, onWarning } }
            : source.address && !suits(source) && source.parts.source;
        const asset = origin ? readAsset(this.scope.core, origin.file, { onWarning() {}, onProgress, ...origin.options, ...changes }, role) : (source as Asset);
        this.resource.borrow(asset.resource);
        if (origin) asset.dispose();
        return asset;
    }

    borrowTake(source: TakeSource, reading: ReadOptions, first?: Asset): Asset {
        // A floor that drifted would not come back to where it began.
        const keepsFloor = this.loop && (!this.cuts || this.options.script !== undefined);
        const changes: ReadOptions = { ...reading, ...(keepsFloor && { floorDrifts: "no" }) };
        const take = this.borrow(source, "take", changes, ({ parts }) => !keepsFloor || !parts.info?.floorDrift || !!parts.source?.options.floorDrifts);
        if (!take.parts.clip) throw new SinewError(`${take.name} was read as a body, and has no motion`);
        if (first?.format !== take.format || first.metresPerUnit === take.metresPerUnit || !take.parts.source) return take;
        // Partners share one space, so the unit that was inferred for the first holds for the second.
        const { file, options } = take.parts.source;
        return this.borrow(file, "take", { ...options, metresPerUnit: first.metresPerUnit, onWarning() {} }, () => true);
    }

    describe(given: NonNullable<ContactOptions["partner"]>, first?: Asset): { def: JobDef; person: Person } {
        const { script, reading } = this.readScript(given.script), take = this.borrowTake(given.take, reading, first);
        const isRooted = this.edit.rootMotion === "root";
        const body = given.body === undefined ? undefined : this.borrow(given.body, isRooted ? "rooted body" : "body", {}, () => !isRooted);
        const { log, progress } = this.hooks, { loop, scene, sceneName } = this;
        const def: JobDef = {
            name: take.name, script, body: body?.parts.rig, rootedRig: body?.parts.rootedRig, groundVelocity: take.parts.groundVelocity, log,
            skipsGates: this.options.skipsGates,
            performance: { take: take.parts.clip, scene, loop, progress, findsTouches: true },
        };
        return { def, person: { take, body, loop, sceneName } };
    }
}

export function runJob<Made>(core: Core, take: TakeSource, body: BodySource | undefined, options: RetargetOptions,
                             Make: new (core: Core, resource: Resource, job: Address, person: Person) => Made): Made {
    return Resource.fill((resource) => inScope(core, (scope, raw) => {
        const builder = new JobBuilder(scope, resource, options), first = builder.describe({ take, body, script: options.script });
        const second = options.partner && builder.describe({ ...options.partner, body: body && options.partner.body }, first.person.take);
        const def = scope.put("snw_job_def", { ...first.def, edit: builder.edit, partner: second?.def });
        const job = resource.own(scope.address((out) => raw.snw_run_job(def, out, scope.error)), raw.snw_destroy_job);
        scope.check(0);
        builder.hooks.mute();
        return new Make(core, resource, job, { ...first.person, partner: second?.person });
    }));
}
