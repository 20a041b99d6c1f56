// Runs the library, so that the page never waits for it.
import { load } from "sinew";
import type { Asset, BoneMap, Clip, InputFile, Result, Script, Sinew } from "sinew";

import type { Actor, Calls, Model, Reply, Request, Solution } from "./messages.js";
import { isCutLoop, sceneOf } from "./project.js";
import type { FileRef, Project } from "./project.js";

const post = (reply: Reply, transfer: Transferable[] = []): void => postMessage(reply, { transfer });
const onProgress = (task: string, share: number): void => post({ task, share });

interface Loaded {
    key: string;
    asset: Asset;
    warnings: string[];
}

class Workshop implements Calls {
    readonly #files = new Map<number, InputFile>();
    /** By the part that each plays. */
    readonly #loaded = new Map<string, Loaded>();
    #sent = new Set<string>();
    #found?: { key: string; script: Script; warnings: string[] };
    #result?: Result;

    constructor(readonly sinew: Sinew) {}

    keep(id: number, file: InputFile): void {
        this.#files.set(id, file);
    }

    sample(): ReturnType<Calls["sample"]> {
        return this.sinew.makeSample();
    }

    write(format: Parameters<Calls["write"]>[0]): Uint8Array<ArrayBuffer>[] {
        return [this.#result, this.#result?.partner].flatMap((result) => (result ? [result.toBytes(format)] : []));
    }

    solve(project: Project): Solution {
        const begun = performance.now(), { from, to, loop, rootMotion } = project, warnings: string[] = [];
        const takes = [this.#load(project, "take", project.take as FileRef, project.takeMap, project.clip)];
        const bodies = [this.#load(project, "body", project.body, project.bodyMap)];
        if (project.partnerTake) {
            takes.push(this.#load(project, "partner's take", project.partnerTake));
            bodies.push(this.#load(project, "partner's body", project.partnerBody));
        }
        const partner = takes[1] && { take: takes[1].asset, body: bodies[1].asset };
        const options = { scene: sceneOf(project), loop, partner, files: this.#linked(project), onProgress, onWarning: (text: string) => void warnings.push(text) };
        // It is solved from the script as that is downloaded, so that the command line gives the same bits.
        const key = JSON.stringify([takes.map((take) => take.key), options.scene, loop]);
        if (!project.script && !isCutLoop(project) && this.#found?.key !== key) {
            const contacts = this.sinew.contacts(takes[0].asset, options);
            this.#found = { key, script: contacts.script, warnings: warnings.splice(0) };
            contacts.dispose();
        }
        const given = isCutLoop(project) ? undefined : (project.script ?? this.#found?.script), script = given && { ...given, loop };
        const result = this.sinew.retarget(takes[0].asset, bodies[0].asset, { ...options, script, from, to, rootMotion });
        this.#result?.dispose();
        this.#result = result;

        const people = result.partner ? [result, result.partner] : [result], start = script ? 0 : (from ?? 0), isInPlace = rootMotion === "none";
        const cast = (models: Loaded[], read: (person: Result) => Clip, at = start): Actor[] =>
            people.map((person, i) => ({ model: models[i].key, clip: read(person), start: at }));
        const loaded = [...takes, ...bodies], models = loaded.filter((each) => !this.#sent.has(each.key)).map(describe);
        this.#sent = new Set(loaded.map((each) => each.key));
        return {
            models, start, props: result.readProps(), duration: takes[0].asset.duration,
            performers: cast(takes, (person) => person.readTake()),
            copies: cast(bodies, (person) => person.readPlainCopy()),
            results: isInPlace ? cast(bodies, (person) => person.readClip(), from ?? 0) : cast(bodies, (person) => person.readSolved()),
            script: script ?? result.script, audit: result.audit, gates: result.gates,
            misses: [...result.misses, ...(result.partner?.misses ?? []).map((miss) => ({ ...miss, part: "", text: `partner: ${miss.text}` }))],
            warnings: [...new Set([...loaded.flatMap((each) => each.warnings), ...((given === this.#found?.script && this.#found?.warnings) || []), ...warnings])],
            seconds: (performance.now() - begun) / 1000,
        };
    }

    #linked(project: Project): InputFile[] {
        return project.linked.map(({ id }) => this.#files.get(id) as InputFile);
    }

    #load(project: Project, part: string, file: FileRef | string, boneMap?: BoneMap, clip?: string): Loaded {
        const isTake = part.endsWith("take"), key = JSON.stringify([isTake, file, boneMap, clip, project.linked]), old = this.#loaded.get(part);
        if (old?.key === key) return old;
        const warnings: string[] = [], source = typeof file === "string" ? file : (this.#files.get(file.id) as InputFile);
        const options = { boneMap, clip, files: this.#linked(project), keepsImages: true, onProgress, onWarning: (text: string) => void warnings.push(text) };
        const asset = isTake ? this.sinew.readTake(source as InputFile, options) : this.sinew.readBody(source, options);
        old?.asset.dispose();
        this.#loaded.set(part, { key, asset, warnings });
        return { key, asset, warnings };
    }
}

function describe({ key, asset }: Loaded): Model {
    const { joints, bones, stature } = asset.rig, { jointNumbers, clipNames } = asset;
    return { key, joints, bones, stature, jointNumbers, clipNames, skin: asset.rig.readSkin(), images: asset.readImages(), boneMap: asset.readBoneMap() };
}

function buffersOf({ performers, copies, results }: Solution): Transferable[] {
    return [...performers, ...copies, ...results].flatMap(({ clip }) => clip.tracks)
        .flatMap(({ rotations, positions }) => [rotations, positions].flatMap((values) => values?.buffer ?? []));
}

const workshop = load().then((sinew) => new Workshop(sinew));

onmessage = async ({ data: { id, call, values } }: MessageEvent<Request>): Promise<void> => {
    try {
        const calls = await workshop, value: unknown = Reflect.apply(calls[call], calls, values);
        post({ id, value }, call === "solve" ? buffersOf(value as Solution) : []);
    } catch (error) {
        post({ id, error: error instanceof Error ? error.message : String(error) });
    }
};
