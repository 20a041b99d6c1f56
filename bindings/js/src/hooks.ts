// The library's callbacks: files, warnings and progress.
import type { Address, Files, Log, Progress } from "./api.js";
import { SinewError } from "./core.js";
import type { Core } from "./core.js";
import type { Resource } from "./owned.js";
import { currentScope } from "./scope.js";

/** A file in memory. Its name says what it is in messages, and where the files that it links to are. */
export interface InputFile {
    name: string;
    bytes: Uint8Array | ArrayBuffer;
}

export interface Listeners {
    /** Hears of what was assumed or left out. The default is console.warn. */
    onWarning?: (message: string) => void;
    /** `task` is a word such as "solve", and `share` rises toward 1. Return false to cancel. */
    onProgress?: (task: string, share: number) => boolean | void;
}

const LOG_WARNING = 1;
const readers = new WeakMap<Core, Switchboard>();

export function bytesOf(file: InputFile): Uint8Array {
    const bytes: unknown = file?.bytes;
    if (typeof file?.name === "string" && bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
    if (typeof file?.name === "string" && ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    throw new SinewError("a file is { name, bytes }, with a string and a Uint8Array or an ArrayBuffer");
}

export function jsonFile(name: string, value: object): InputFile {
    if (typeof value !== "object") throw new SinewError(`${name} is given as an object, or as a file: { name, bytes }`);
    return "bytes" in value ? (value as InputFile) : { name, bytes: new TextEncoder().encode(JSON.stringify(value)) };
}

/** A page is given files without their folders, so a link also finds the only file that has its last part. */
function findFile(files: readonly InputFile[], path: string): InputFile | undefined {
    const lastPart = (name: string) => name.slice(name.lastIndexOf("/") + 1);
    const namesakes = files.filter((file) => lastPart(file.name) === lastPart(path));
    return files.find((file) => file.name === path) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

interface Line extends Listeners {
    files: readonly InputFile[];
}

/** One set of function pointers for a module. Their context is the number of a line. */
class Switchboard {
    readonly lines = new Map<number, Line>();
    lastLine = 0;
    readonly write: Address;
    readonly report: Address;
    readonly read: Address;

    constructor(core: Core) {
        const guarded = (call: (...values: number[]) => unknown) => (...values: number[]): number => {
            try {
                return call(...values) === false ? 0 : 1;
            } catch (value) {
                const scope = currentScope(core);
                if (scope) scope.thrown ??= { value };
                return 0;
            }
        };
        this.write = core.pointerTo(guarded((line, level, message) => {
            if (level === LOG_WARNING) (this.lines.get(line)?.onWarning ?? console.warn)(core.text(message));
        }), "iii", false);
        this.report = core.pointerTo(guarded((line, task, share) => this.lines.get(line)?.onProgress?.(core.text(task), share)), "iid", true);
        this.read = core.pointerTo(guarded((line, path, outBytes, outSize) => {
            const file = findFile(this.lines.get(line)?.files ?? [], core.text(path)), scope = currentScope(core);
            if (!file || !scope) return false;
            const bytes = bytesOf(file), address = scope.bytes(bytes);
            core.view.setUint32(outBytes, address, true);
            core.view.setUint32(outSize, bytes.length, true);
        }), "iiii", true);
    }
}

export interface Hooks {
    log: Log;
    progress: Progress;
    files: Files;
    /** Forgets the listeners, which may hold on to the very object that has the hooks. The files stay. */
    mute(): void;
}

/** They last as long as the resource. */
export function openHooks(core: Core, resource: Resource, listeners: Listeners, files: readonly InputFile[] = []): Hooks {
    const board = readers.get(core) ?? new Switchboard(core), context = ++board.lastLine;
    readers.set(core, board);
    board.lines.set(context, { onWarning: listeners.onWarning, onProgress: listeners.onProgress, files });
    resource.onRelease(board.lines.delete.bind(board.lines, context));
    return {
        log: { write: board.write, context },
        progress: { report: listeners.onProgress ? board.report : 0, context },
        files: { read: board.read, context },
        mute: () => void (board.lines.has(context) && board.lines.set(context, { files })),
    };
}
