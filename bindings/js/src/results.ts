// What a job gives: contacts with their audit, and a body's motion with its gates.
import type { Address, Gate, JobInfo, Miss, Prop, Structs, Verdict } from "./api.js";
import type { Asset } from "./assets.js";
import { sizeOf } from "./core.js";
import type { Core } from "./core.js";
import type { Script } from "./formats.js";
import { writeBytes, writeJson } from "./output.js";
import { Owned } from "./owned.js";
import type { Resource } from "./owned.js";
import { readClip, Rig } from "./rig.js";
import type { Clip } from "./rig.js";
import { inScope } from "./scope.js";

export type Format = "bvh" | "glb" | "gltf" | "vrm" | "vrma" | "fbx";

/** A prop as the solve saw it. A mesh has triangles, and one that moves has a pose for each frame. */
export interface SolvedProp extends Prop {
    points?: Float64Array;
    indices?: Uint32Array;
    poses?: Float64Array;
}

/** @internal */
export interface Person {
    take: Asset;
    body?: Asset;
    loop: boolean;
    sceneName?: string;
    partner?: Person;
}

/** What touches what in a take, and whether the take bears that out. */
export class Contacts extends Owned {
    protected readonly info: JobInfo;

    /** @internal */
    constructor(core: Core, resource: Resource, job: Address, /** @internal */ readonly person: Person) {
        super(core, resource, job);
        this.info = core.read("snw_job_info", core.raw.snw_get_job_info(job));
    }

    /** A new copy, to edit and to give back as `script`. */
    get script(): Script {
        return this.#scriptOf(this.address && this.info.script);
    }

    /** One verdict for each span of the script. */
    get audit(): Verdict[] {
        const { performance, script } = this.info;
        return inScope(this.core, (scope, raw) => Array.from({ length: raw.snw_get_span_count(this.address && script) }, (_, index) =>
            scope.result("snw_verdict", (out, size) => (raw.snw_audit_span(performance, script, index, out, size), 0))));
    }

    /** A script that passes its audit: each false span is cut down to what the take bears out. */
    repair(): Script {
        const { raw } = this.core;
        const repaired = inScope(this.core, (scope) =>
            scope.address((out) => raw.snw_repair_script(this.address && this.info.performance, this.info.script, out, scope.error)));
        try {
            return this.#scriptOf(repaired);
        } finally {
            raw.snw_destroy_script(repaired);
        }
    }

    /** The take as it was solved, after any cut. Its times are those of the script and of the misses. */
    readTake(): Clip {
        return readClip(this.core, this.address && this.info.take);
    }

    readProps(): SolvedProp[] {
        return inScope(this.core, (scope, raw) => {
            const props: SolvedProp[] = [], size = sizeOf("snw_prop_def"), out = scope.allocate(size), { core } = this;
            while (raw.snw_get_prop(this.address && this.info.performance, props.length, out, size)) {
                const def = core.read("snw_prop_def", out), [points, indices, poses] = [def.points, def.indices, def.poses] as Address[];
                props.push({
                    ...(def.prop as Prop),
                    points: points ? core.doubles(points, 3 * def.pointCount).slice() : undefined,
                    indices: indices ? new Uint32Array(core.bytes(indices, 12 * def.triangleCount).slice().buffer) : undefined,
                    poses: poses ? core.doubles(poses, 7 * def.poseCount).slice() : undefined,
                });
            }
            return props;
        });
    }

    #scriptOf(script: Address): Script {
        const { take, loop, sceneName } = this.person, { clip, figure } = take.parts.source?.options ?? {};
        const written = writeJson<Script>(this.core, "script.json", (scope, output) => this.core.raw.snw_write_figure_script(
            scope.put("snw_script_file", { script, loop, clip }), figure ? scope.text(figure) : 0, output, scope.error));
        return { ...written, take: take.name, ...(sceneName && { scene: sceneName }), spans: written.spans };
    }
}

/** A body's own motion, and the gates that measure it. */
export class Result extends Contacts {
    readonly gates: Gate[];
    /** Where and when a gate fails. */
    readonly misses: Miss[];
    /** That of the clip: the body's, with a root joint added where root motion needed one. */
    readonly rig: Rig;
    /** The other person's. It is disposed with this one. */
    readonly partner?: Result;

    /** @internal */
    constructor(core: Core, resource: Resource, job: Address, person: Person) {
        super(core, resource, job, person);
        this.gates = this.#listOf("snw_gate", core.raw.snw_get_gate);
        this.misses = this.#listOf("snw_miss", core.raw.snw_get_miss);
        this.rig = new Rig(this, core.read("snw_clip_info", core.raw.snw_get_clip_info(this.info.result)).rig);
        if (person.partner) this.partner = new Result(core, resource.share(), this.info.partner, person.partner);
    }

    /** Whether the script passes its audit, and the motion its gates. */
    get ok(): boolean {
        return this.misses.length === 0 && this.audit.every((verdict) => verdict.ok) && (this.partner?.ok ?? true);
    }

    readClip(): Clip {
        return readClip(this.core, this.address && this.info.result);
    }

    /** The motion among the props, before it was cut or its root motion was moved. It is of the body's own rig. */
    readSolved(): Clip {
        return readClip(this.core, this.address && this.info.solved);
    }

    /** The take's rotations on the body with no contact kept, to compare with. */
    readPlainCopy(): Clip {
        const { raw } = this.core, def = { performance: this.address && this.info.performance, body: this.person.body?.parts.rig };
        const copy = inScope(this.core, (scope) => scope.address((out) => raw.snw_retarget(scope.put("snw_retarget_def", def), out, scope.error)));
        try {
            return readClip(this.core, copy);
        } finally {
            raw.snw_destroy_clip(copy);
        }
    }

    /** The file that `sinew retarget` writes. The animation is named after the take, unless a name is given. */
    toBytes(format: Format, name?: string): Uint8Array<ArrayBuffer> {
        const { take, body } = this.person, stem = take.name.replace(/^.*[/\\]/, "").replace(/(?<=.)\.[^.]*$/, "");
        return writeBytes(this.core, `result.${format}`, (scope, output) => this.core.raw.snw_write_clip(
            this.address && this.info.result, body?.parts.rootedRig ? 0 : (body?.parts.asset ?? 0),
            scope.text(name ?? take.parts.source?.options.clip ?? stem), output, scope.error));
    }

    override dispose(): void {
        this.partner?.dispose();
        super.dispose();
    }

    #listOf<Name extends keyof Structs>(name: Name, get: (gates: Address, index: number) => Address): Required<Structs[Name]>[] {
        const items: Required<Structs[Name]>[] = [];
        for (let item; this.info.gates && (item = get(this.info.gates, items.length)); ) items.push(this.core.read(name, item));
        return items;
    }
}
