// All that the user has chosen. It is never changed in place, so undo is a list of these.
import type { BoneMap, Format, RootMotion, Scene, SceneObject, Script } from "sinew";

/** The worker keeps the bytes. */
export interface FileRef {
    id: number;
    name: string;
}

export interface PlacedProp {
    name: string;
    kind: "pole" | "box" | "chair";
    x: number;
    z: number;
    turnDegrees: number;
    /** Of a chair, its seat's. */
    height: number;
    width: number;
}

export interface Project {
    take?: FileRef;
    clip?: string;
    /** A string is a mannequin. */
    body: FileRef | string;
    partnerTake?: FileRef;
    partnerBody: FileRef | string;
    linked: FileRef[];
    takeMap?: BoneMap;
    bodyMap?: BoneMap;
    /** One that was dropped. The placed props are added to it. */
    scene?: Scene;
    props: PlacedProp[];
    /** Once it has been edited. Until then the contacts are found again after every change. */
    script?: Script;
    from?: number;
    to?: number;
    loop: boolean;
    rootMotion: RootMotion;
}

export const EMPTY_PROJECT: Project = { body: "stocky", partnerBody: "lanky", linked: [], props: [], loop: false, rootMotion: "hips" };
export const SAVED_NAMES = { script: "script.json", scene: "scene.json", takeMap: "take_map.json", bodyMap: "body_map.json" };
const CHAIR_BACK_M = { height: 0.42, thickness: 0.04 };

export function nameOf(file: FileRef | string): string {
    return typeof file === "string" ? file : file.name;
}

/** A script covers the whole take, so a loop that is cut from it has its own contacts found. */
export function isCutLoop({ loop, from, to }: Project): boolean {
    return loop && (!!from || to !== undefined);
}

function describeProp({ name, kind, x, z, turnDegrees, height, width }: PlacedProp): SceneObject {
    const half = (turnDegrees * Math.PI) / 360, rotation = [0, Math.sin(half), 0, Math.cos(half)];
    if (kind === "pole") return { name, shape: "cylinder", radius: width / 2, height, position: [x, height / 2, z] };
    if (kind === "box") return { name, shape: "box", size: [width, height, width], position: [x, height / 2, z], rotation };
    const back = { shape: "box", size: [width, CHAIR_BACK_M.height, CHAIR_BACK_M.thickness], position: [0, height + CHAIR_BACK_M.height / 2, width / 2] };
    return { name, shape: "compound", position: [x, 0, z], rotation, children: [{ shape: "box", size: [width, height, width], position: [0, height / 2, 0] }, back] };
}

export function sceneOf({ scene, props }: Project): Scene | undefined {
    return scene || props.length ? { version: 1, ...scene, objects: [...(scene?.objects ?? []), ...props.map(describeProp)] } : undefined;
}

export function outputName(project: Project, format: Format, isPartner = false): string {
    const stem = (file: FileRef | string | undefined): string => nameOf(file ?? "").replace(/\.[^.]*$/, "");
    return `${stem(isPartner ? project.partnerTake : project.take)}_on_${stem(isPartner ? project.partnerBody : project.body)}.${format}`;
}

/** What gives the same file, in a folder that has the downloads and the files that were dropped. */
export function commandOf(project: Project, format: Format): string {
    const { take, partnerTake } = project;
    const flags: [string, string | number | undefined | false][] = [
        ["--body", nameOf(project.body)], ["--clip", project.clip], ["--script", !isCutLoop(project) && SAVED_NAMES.script],
        ["--scene", sceneOf(project) && SAVED_NAMES.scene], ["--take-map", project.takeMap && SAVED_NAMES.takeMap],
        ["--body-map", project.bodyMap && SAVED_NAMES.bodyMap], ["--from", project.from || undefined], ["--to", project.to],
        ["--root-motion", project.rootMotion !== "hips" && project.rootMotion], ["--partner", partnerTake?.name],
        ["--partner-body", partnerTake && nameOf(project.partnerBody)], ["--partner-output", partnerTake && outputName(project, format, true)],
        ["-o", outputName(project, format)],
    ];
    const parts = flags.flatMap(([flag, value]) => (value === undefined || value === false ? [] : [flag, String(value)]));
    const quoted = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
    return take ? ["sinew", "retarget", take.name, ...(project.loop ? ["--loop"] : []), ...parts].map(quoted).join(" ") : "";
}

export class History {
    #done: Project[] = [EMPTY_PROJECT];
    #undone: Project[] = [];

    constructor(readonly onChange: (project: Project) => void) {}

    get project(): Project {
        return this.#done[this.#done.length - 1];
    }

    get canUndo(): boolean {
        return this.#done.length > 1;
    }

    get canRedo(): boolean {
        return this.#undone.length > 0;
    }

    change(changes: Partial<Project>): void {
        this.#done.push({ ...this.project, ...changes });
        this.#undone = [];
        this.onChange(this.project);
    }

    undo(): void {
        if (this.canUndo) this.#move(this.#done, this.#undone);
    }

    redo(): void {
        this.#move(this.#undone, this.#done);
    }

    #move(from: Project[], to: Project[]): void {
        to.push(...from.splice(-1));
        this.onChange(this.project);
    }
}
