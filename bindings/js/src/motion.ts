import type { Prop } from "./api.js";
import { analyseArrays, readAsset } from "./assets.js";
import type { Asset, ReadOptions, SkeletonArrays } from "./assets.js";
import { SinewError } from "./core.js";
import type { Core } from "./core.js";
import type { Scene } from "./formats.js";
import type { InputFile } from "./hooks.js";
import { runJob } from "./jobs.js";
import type { BodySource, ContactOptions, RetargetOptions, TakeSource } from "./jobs.js";
import { writeBytes } from "./output.js";
import { Resource } from "./owned.js";
import { Contacts, Result } from "./results.js";
import { inScope } from "./scope.js";

const SAMPLE_RATE_HZ = 60;

/** The motion half: files, contacts and retargeting. Every call runs to its end, so make long ones in a worker. */
export class Sinew {
    /** @internal */
    constructor(/** The raw layer. */ readonly core: Core) {}

    get version(): string {
        return this.core.text(this.core.raw.snw_get_version_string());
    }

    /** From BVH, FBX, glTF, GLB or VRM. */
    readTake(file: InputFile, options: ReadOptions = {}): Asset {
        return readAsset(this.core, file, options, "take");
    }

    /** The same, or a mannequin by its name. */
    readBody(file: InputFile | string, options: ReadOptions = {}): Asset {
        return readAsset(this.core, file, options, "body");
    }

    /** A body or, with frames, a take that is in memory. The name is for messages. */
    fromArrays(name: string, arrays: SkeletonArrays): Asset {
        return analyseArrays(this.core, name, arrays);
    }

    /** Finds a take's contacts, or audits those of a script. */
    contacts(take: TakeSource, options: ContactOptions = {}): Contacts {
        return runJob(this.core, take, undefined, options, Contacts);
    }

    /** A failed audit or gate is no error: see `ok`. */
    retarget(take: TakeSource, body: BodySource, options: RetargetOptions = {}): Result {
        if (!body) throw new SinewError("retarget needs a body");
        return runJob(this.core, take, body, options, Result);
    }

    /** A synthetic pole routine that loops, made in code. */
    makeSample(): { take: InputFile; scene: Scene } {
        const made = new Resource();
        try {
            return inScope(this.core, (scope, raw) => {
                const rig = made.own(scope.address((out) => raw.snw_create_mannequin(scope.text("adult"), 0, 0, out, scope.error)), raw.snw_destroy_rig);
                const outs = [scope.allocate(4), scope.allocate(4)], name = "synthetic_pole.bvh";
                const pole: Prop = scope.result("snw_prop", (out) => raw.snw_create_pole_routine(rig, SAMPLE_RATE_HZ, outs[0], outs[1], out, scope.error));
                const clip = made.own(this.core.view.getUint32(outs[0], true), raw.snw_destroy_clip), { x, y, z } = pole.pose.position;
                made.own(this.core.view.getUint32(outs[1], true), raw.snw_destroy_script);
                return {
                    take: { name, bytes: writeBytes(this.core, name, (inner, output) => raw.snw_write_clip(clip, 0, 0, output, inner.error)) },
                    scene: { version: 1, objects: [{ name: "pole", shape: "cylinder", radius: pole.radius, height: pole.height, position: [x, y, z] }] },
                };
            });
        } finally {
            made.release();
        }
    }
}
