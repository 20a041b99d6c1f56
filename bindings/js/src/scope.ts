// Arguments for calls into the module, in memory that is freed when the calls are done.
import { ENUMS, LAYOUTS } from "./api.js";
import type { Address, Structs } from "./api.js";
import { enumValue, SinewError, sizeOf } from "./core.js";
import type { Core } from "./core.js";
import type { Kind } from "./layout.js";

const encoder = new TextEncoder();

export class Scope {
    readonly #blocks: Address[] = [];
    #error = 0;
    /** What a callback of the program threw. It cannot pass through the library, so it waits here. */
    thrown?: { value: unknown };

    constructor(readonly core: Core) {}

    /** Zeroed. */
    allocate(size: number): Address {
        const address = size < 2 ** 31 ? this.core.raw.malloc(size || 1) : 0;
        if (!address) throw new SinewError(`out of memory for ${size} bytes`, "noMemory");
        this.#blocks.push(address);
        this.core.bytes(address, size).fill(0);
        return address;
    }

    bytes(bytes: Uint8Array): Address {
        const address = this.allocate(bytes.length);
        this.core.bytes(address, bytes.length).set(bytes);
        return address;
    }

    text(text: string): Address {
        return this.bytes(encoder.encode(`${text}\0`));
    }

    /** A struct with these fields, and the rest at their defaults. */
    put<Name extends keyof Structs>(name: Name, value: Partial<Structs[Name]> = {}): Address {
        return this.putAll(name, [value]);
    }

    putAll(kind: Kind, values: ArrayLike<unknown>): Address {
        const step = sizeOf(kind), address = this.allocate(step * values.length);
        const isDef = typeof kind === "string" && LAYOUTS[kind as keyof Structs]?.isDef;
        const init = isDef ? this.core.raw[`snw_init_${kind.slice(4)}` as "snw_init_body_def"] : undefined;
        for (let i = 0; i < values.length; i++) {
            if (isDef) this.core.view.setUint32(address + i * step, step, true);
            init?.(address + i * step, step);
            this.write(kind, address + i * step, values[i], String(kind));
        }
        return address;
    }

    /** The snw_error for the calls of this scope. */
    get error(): Address {
        return (this.#error ||= this.allocate(sizeOf("snw_error")));
    }

    check(status: number): void {
        if (this.thrown) throw this.thrown.value;
        if (status === 0) return;
        const { message, status: name } = this.core.read("snw_error", this.error);
        throw new SinewError(message, name);
    }

    /** For a call that fills one struct. */
    result<Name extends keyof Structs>(name: Name, call: (out: Address, size: number) => number): Required<Structs[Name]> {
        const out = this.allocate(sizeOf(name));
        this.check(call(out, sizeOf(name)));
        return this.core.read(name, out);
    }

    /** For a call that gives a pointer or a size. */
    address(call: (out: Address) => number): Address {
        const out = this.allocate(4), status = call(out);
        if (status !== 0) this.check(status);
        return this.core.view.getUint32(out, true);
    }

    /** For a call that writes up to a capacity, and returns how many there are. */
    list<Name extends keyof Structs>(name: Name, call: (out: Address, capacity: number, size: number) => number): Required<Structs[Name]>[] {
        const size = sizeOf(name), count = call(0, 0, size), out = this.allocate(count * size);
        return this.core.readAll(name, out, Math.min(count, call(out, count, size)));
    }

    write(kind: Kind, address: Address, value: unknown, place: string): void {
        if (typeof kind !== "string") {
            if ("pointer" in kind) this.#writePointer(kind.pointer, address, value);
            else this.#writeArray(kind.array, kind.count, address, value as ArrayLike<unknown>, place);
        } else if (kind === "text") {
            const text = value === null ? 0 : this.text(String(value));
            this.core.view.setUint32(address, text, true);
        } else if (kind in LAYOUTS) {
            this.#writeStruct(kind as keyof Structs, address, value, place);
        } else if (kind === "bool") {
            this.core.view.setUint8(address, value ? 1 : 0);
        } else {
            this.#writeNumber(kind, address, kind in ENUMS ? enumValue(kind, value) : value, place);
        }
    }

    #writeNumber(kind: string, address: Address, value: unknown, place: string): void {
        const view = this.core.view;
        if (typeof value !== "number") throw new SinewError(`${place} must be a number`);
        if (kind === "double") view.setFloat64(address, value, true);
        else if (kind === "float") view.setFloat32(address, value, true);
        else if (kind === "uint64_t") view.setBigUint64(address, BigInt(value), true);
        else if (kind === "uint16_t") view.setUint16(address, value, true);
        else if (kind === "uint8_t") view.setUint8(address, value);
        else view.setUint32(address, value, true);
    }

    #writeArray(kind: Kind, count: number, address: Address, values: ArrayLike<unknown>, place: string): void {
        if (values.length !== count) throw new SinewError(`${place} must be a list of ${count}`);
        for (let i = 0; i < count; i++) if (values[i] !== undefined) this.write(kind, address + i * sizeOf(kind), values[i], place);
    }

    /** Takes an address, one item or a list, and returns how many items it wrote. Points may be a flat list of numbers. */
    #writePointer(kind: Kind, address: Address, value: unknown): number {
        const items = typeof value === "number" ? [] : (value as ArrayLike<unknown>).length === undefined ? [value] : (value as ArrayLike<unknown>);
        const isFlat = kind === "snw_vec3" && typeof items[0] === "number";
        const target = typeof value === "number" ? value : this.putAll(isFlat ? "double" : kind, items);
        this.core.view.setUint32(address, target, true);
        return isFlat ? Math.floor(items.length / 3) : items.length;
    }

    #writeStruct(name: keyof Structs, address: Address, value: unknown, place: string): void {
        const { fields, isDef } = LAYOUTS[name], given = value as Record<string, unknown>;
        if (typeof value !== "object" || value === null || Array.isArray(value))
            throw new SinewError(`${place} must be an object, with ${Object.keys(fields).slice(0, 4).join(", ")}`);
        const unknown = isDef && Object.keys(given).find((key) => !Object.hasOwn(fields, key));
        if (unknown) throw new SinewError(`${name} has no "${unknown}". It has ${Object.keys(fields).join(", ")}`);
        for (const key in fields) {
            const [offset, kind, countOffset, itemsInOne = 1] = fields[key];
            if (given[key] === undefined) continue;
            if (countOffset === undefined) {
                this.write(kind, address + offset, given[key], key);
            } else {
                const count = this.#writePointer((kind as { pointer: Kind }).pointer, address + offset, given[key]);
                this.core.view.setUint32(address + countOffset, Math.floor(count / itemsInOne), true);
            }
        }
    }

    free(): void {
        for (const block of this.#blocks.splice(0)) this.core.raw.free(block);
    }
}

const openScopes = new WeakMap<Core, Scope>();

/** The innermost scope that is calling into the module. */
export function currentScope(core: Core): Scope | undefined {
    return openScopes.get(core);
}

export function inScope<Result>(core: Core, work: (scope: Scope, raw: Core["raw"]) => Result): Result {
    const scope = new Scope(core), outer = openScopes.get(core);
    openScopes.set(core, scope);
    try {
        const result = work(scope, core.raw);
        scope.check(0);
        return result;
    } finally {
        scope.free();
        if (outer) openScopes.set(core, outer);
        else openScopes.delete(core);
    }
}
