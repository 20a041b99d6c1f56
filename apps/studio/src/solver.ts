// The page's end of the worker.
import type { InputFile } from "sinew";

import type { Calls, Reply } from "./messages.js";
import type { FileRef } from "./project.js";

export class Solver {
    readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    readonly #waiting = new Map<number, { resolve: (value: never) => void; reject: (error: Error) => void }>();
    #lastId = 0;

    constructor(onProgress: (task: string, share: number) => void) {
        this.#worker.onmessage = ({ data }: MessageEvent<Reply>): void => {
            if ("task" in data) return onProgress(data.task, data.share);
            const waiting = this.#waiting.get(data.id);
            this.#waiting.delete(data.id);
            if ("error" in data) waiting?.reject(new Error(data.error));
            else waiting?.resolve(data.value as never);
        };
    }

    call<Name extends keyof Calls>(call: Name, ...values: Parameters<Calls[Name]>): Promise<ReturnType<Calls[Name]>> {
        return new Promise((resolve, reject) => {
            this.#waiting.set(++this.#lastId, { resolve, reject });
            this.#worker.postMessage({ id: this.#lastId, call, values });
        });
    }

    async keep(file: InputFile): Promise<FileRef> {
        const id = ++this.#lastId;
        await this.call("keep", id, file);
        return { id, name: file.name };
    }
}
